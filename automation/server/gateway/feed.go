package gateway

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"localterm/automation/agent"
	"localterm/automation/task/assign"
	"localterm/host/bus"
	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/schema"
	"localterm/registry/watch"
)

// A feed translates the events on the bus into the gateway's, once for all streams, and publishes those there too.
type feed struct {
	assign.Manager
	events *bus.Bus
	source *bus.Subscription

	// sessions caches records by id, for run's goroutine alone. A session outside the workspaces has a nil Spawn.
	sessions map[string]registry.Meta
	// exits has a channel for each ended session, which is closed once its TerminalExited is published.
	exits sync.Map

	mu    sync.Mutex // guards known, and keeps the events of two syncs in order
	known map[string]agent.Workspace
}

func newFeed(manager assign.Manager, events *bus.Bus) *feed {
	f := &feed{Manager: manager, events: events, source: events.Subscribe(), sessions: map[string]registry.Meta{}}
	workspaces, _, _ := manager.Agents.Workspaces() // if the file is damaged, they count as new once it is repaired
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

func (f *feed) publish(e event) { f.events.Announce(e) }

func (f *feed) run(ctx context.Context) {
	var working sync.WaitGroup
	defer working.Wait()
	working.Go(func() {
		watch.FollowFiles(ctx, []string{f.Agents.Home.Path()}, func(name string) bool { return name == agent.WorkspacesFile }, func() { f.syncWorkspaces(ctx) })
	})
	metas, _ := f.Agents.Home.Running() // a terminal's files may be gone by the time that its exit arrives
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
			f.events.Announce(eventsMissed{})
		case err != nil:
			return
		case e.Session != "":
			f.translate(ctx, e, &working)
		default:
			if poll, ok := e.Payload.(bus.RepoPolled); ok {
				f.publish(pollEnded(poll))
			}
		}
	}
}

// translate publishes what the gateway's clients hear of a session's event, if anything.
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
		fields["terminal_id"] = meta.Spawn.Terminal
		fields["session_key"] = meta.Spawn.Workspace
		return fields
	}
	switch payload := e.Payload.(type) {
	case bus.RequestReplied:
		f.publish(event{"AgentRequestReplied": about(object{"request_id": payload.RequestID})})
	case bus.SnippetDelivered:
		f.publish(event{"SnippetDelivered": about(object{"snippet_key": payload.Key})})
	}
	switch e.Type {
	case wire.EventCreated:
		if published, revived := f.exits.Load(e.Session); revived {
			<-published.(chan struct{})
		}
		f.syncWorkspaces(ctx) // its workspace may be as new as it is
		spawned := event{"TerminalSpawned": terminalRow(meta, nil)}
		f.events.Announce(terminalSpawned{event: spawned, session: e.Session})
	case wire.EventAgent:
		f.publish(event{"AgentState": stateRow(meta.Spawn, e.Agent)})
	case wire.EventRejected:
		f.publish(event{"TerminalInputRejected": about(object{"message": e.Text, "delivery_id": e.MessageID})})
	case wire.EventDelivered:
		f.publish(event{"TerminalInputDelivered": about(object{"delivery_id": e.MessageID})})
	case wire.EventExited:
		if meta.Spawn.Agent != "" {
			f.publish(event{"AgentState": about(object{"state": object{"Exited": object{"code": e.ExitCode}}, "question": nil})})
		}
		published := make(chan struct{})
		f.exits.Store(e.Session, published)
		working.Go(func() { // the output comes from the log, which must not hold up other agents' states
			output, _, _ := agent.Output(ctx, session, agent.DefaultTail) // a session that was removed has none
			f.publish(event{"TerminalExited": about(object{"exit_code": e.ExitCode, "last_output": schema.OrNull(output)})})
			f.exits.Delete(e.Session)
			close(published)
		})
	}
}

// syncWorkspaces publishes how the workspaces have changed since its last call.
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
	isUnchanged := func(w agent.Workspace) bool { return reflect.DeepEqual(w, f.known[w.Key]) }
	changed := slices.DeleteFunc(workspaces, isUnchanged)
	if len(changed) > 0 {
		s := readState(ctx, f.Manager)
		for _, w := range changed {
			f.publish(event{"WorkspaceUpserted": s.workspaceRow(w)})
		}
	}
	f.known = now
}
