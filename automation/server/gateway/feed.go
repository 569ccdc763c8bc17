package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"sync"

	"localterm/automation/agent"
	"localterm/automation/agent/messages"
	"localterm/automation/task/assign"
	"localterm/host/bus"
	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/schema"
)

// An event is one name with its fields.
type event map[string]object

func (e event) line() string {
	data, _ := json.Marshal(struct { // its fields are plain values
		Type    string `json:"type"`
		Payload event  `json:"payload"`
	}{"Event", e})
	return string(data) + "\n"
}

// What the feed's bus carries. Text is a line for clients, and an entry with an Owner is for that stream alone.
const (
	entryLine    = "line"
	entrySpawned = "spawned" // a line about a new terminal, whose Session it names
	entryMissed  = "missed"  // the feed itself has lost events
	entryEnd     = "end"
)

// A feed puts what happens in the gateway's words, once for all streams.
type feed struct {
	assign.Manager
	source  *bus.Subscription
	entries *bus.Bus

	// These are the translator's, by session. A session outside the workspaces has a nil Spawn.
	sessions map[string]registry.Meta
	exits    sync.Map // of channels, each closed once its session's exit is told

	mu    sync.Mutex // also keeps the events of two looks at the workspaces in order
	known map[string]agent.Workspace
}

func newFeed(team assign.Manager, events *bus.Bus) *feed {
	f := &feed{Manager: team, source: events.Subscribe(), entries: bus.New(), sessions: map[string]registry.Meta{}}
	workspaces, _, _ := team.Agents.Workspaces() // those of a file that is mended later are new then
	f.known = byKey(workspaces)
	return f
}

func byKey(workspaces []agent.Workspace) map[string]agent.Workspace {
	all := map[string]agent.Workspace{}
	for _, w := range workspaces {
		all[w.Key] = w
	}
	return all
}

func entry(kind, text string) bus.Event { return bus.Event{Event: wire.Event{Type: kind, Text: text}} }

func (f *feed) publish(e event) { f.entries.Publish(entry(entryLine, e.line())) }

func (f *feed) run(ctx context.Context) {
	var working sync.WaitGroup
	defer working.Wait()
	working.Go(func() {
		agent.Follow(ctx, []string{f.Agents.Home.Path()}, func(name string) bool { return name == agent.WorkspacesFile }, func() { f.syncWorkspaces(ctx) })
	})
	metas, _ := f.Agents.Home.Running() // a terminal's files may be gone by the time that its exit is heard of
	for _, meta := range metas {
		if meta.Spawn != nil {
			f.sessions[meta.ID] = meta
		}
	}
	for {
		e, err := f.source.Next(ctx)
		switch {
		case errors.Is(err, bus.ErrMissed):
			clear(f.sessions)
			f.entries.Publish(entry(entryMissed, ""))
		case err != nil:
			return
		case e.Type == assign.EventPolled && e.Text == "":
			f.publish(event{"PollCompleted": {"repo": e.Title}})
		case e.Type == assign.EventPolled:
			f.publish(event{"ProviderError": {"repo": e.Title, "message": e.Text}})
		case e.Session != "":
			f.translate(ctx, e, &working)
		}
	}
}

func (f *feed) translate(ctx context.Context, e bus.Event, working *sync.WaitGroup) {
	session := client.Session{Dir: f.Agents.Home.Dir(e.Session)}
	meta, seen := f.sessions[e.Session]
	if !seen {
		meta, _ = session.Dir.Meta() // one that is gone counts as no terminal
		f.sessions[e.Session] = meta
	}
	if e.Type == wire.EventExited {
		delete(f.sessions, e.Session)
	}
	if meta.Spawn == nil {
		return
	}
	about := func(fields object) object {
		fields["terminal_id"], fields["session_key"] = meta.Spawn.Terminal, meta.Spawn.Workspace
		return fields
	}
	switch e.Type {
	case wire.EventCreated:
		if told, revived := f.exits.Load(e.Session); revived {
			<-told.(chan struct{})
		}
		f.syncWorkspaces(ctx) // its workspace may be as new as it is
		spawned := entry(entrySpawned, event{"TerminalSpawned": terminalRow(meta, nil)}.line())
		spawned.Session = e.Session
		f.entries.Publish(spawned)
	case wire.EventAgent:
		f.publish(event{"AgentState": stateRow(meta.Spawn, e.Agent)})
	case wire.EventRejected:
		f.publish(event{"TerminalInputRejected": about(object{"message": e.Text})})
	case wire.EventDelivered:
		f.publish(event{"TerminalInputDelivered": about(object{})})
	case messages.EventReplied:
		f.publish(event{"AgentRequestReplied": about(object{"request_id": e.MessageID})})
	case messages.EventSnippet:
		f.publish(event{"SnippetDelivered": about(object{"snippet_key": e.Text})})
	case wire.EventExited:
		if meta.Spawn.Agent != "" {
			f.publish(event{"AgentState": about(object{"state": object{"Exited": object{"code": e.ExitCode}}, "question": nil})})
		}
		told := make(chan struct{})
		f.exits.Store(e.Session, told)
		working.Go(func() { // the output comes from the log, which must not hold up other agents' states
			output, _, _ := agent.Output(ctx, session, agent.DefaultTail) // a session that was removed has none
			f.publish(event{"TerminalExited": about(object{"exit_code": e.ExitCode, "last_output": schema.OrNull(output)})})
			f.exits.Delete(e.Session)
			close(told)
		})
	}
}

// syncWorkspaces tells how the workspaces differ from those last told.
func (f *feed) syncWorkspaces(ctx context.Context) {
	f.mu.Lock()
	defer f.mu.Unlock()
	workspaces, _, err := f.Agents.Workspaces()
	if err != nil {
		return // a file that cannot be read has removed nothing
	}
	now := byKey(workspaces)
	for key := range f.known {
		if _, ok := now[key]; !ok {
			f.publish(workspaceRemoved(key))
		}
	}
	if changed := slices.DeleteFunc(workspaces, func(w agent.Workspace) bool { return reflect.DeepEqual(w, f.known[w.Key]) }); len(changed) > 0 {
		s := survey(ctx, f.Manager)
		for _, w := range changed {
			f.publish(event{"WorkspaceUpserted": s.workspaceRow(w)})
		}
	}
	f.known = now
}

func workspaceRemoved(key string) event { return event{"WorkspaceRemoved": {"key": key}} }
