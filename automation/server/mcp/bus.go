package mcp

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"localterm/automation/agent"
	"localterm/automation/agent/messages"
	"localterm/automation/server/route"
	"localterm/automation/task/assign"
	"localterm/host/bus"
	"localterm/host/wire"
	"localterm/registry/schema"
)

const maxRequestBytes = 1 << 20

// Bus is the MCP server of spawned agents. The bearer that one shows is its identity.
type Bus struct {
	assign.Manager
	Requests *messages.Requests
	Events   *bus.Bus
}

// A caller is the Bus as one agent uses it.
type caller struct {
	Bus
	self   agent.Terminal
	origin string // of the supervisor
	// leaving ends when the supervisor stops, or the agent hangs up.
	leaving context.Context
}

// ServeHTTP keeps no state between requests, so a restart costs a client nothing.
func (b Bus) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	self, found, err := b.Agents.ByBearer(r.Context(), strings.TrimSpace(bearer))
	if err != nil { // not a 401, on which a client gives up its bearer and looks for OAuth
		route.WriteJSON(w, http.StatusServiceUnavailable, route.Error{Code: "unavailable", Message: "the bearer cannot be checked: " + err.Error()})
		return
	}
	if !found || !strings.EqualFold(scheme, "Bearer") {
		route.WriteJSON(w, http.StatusUnauthorized, route.Error{Code: "unauthorized", Message: "the bearer is not that of a running agent (see `localterm spawn`)"})
		return
	}
	r.Header.Set("Accept", "application/json, text/event-stream") // the SDK wants both, though the answer is always JSON
	server := newServer(instructionsFor(self))
	c := caller{b, self, route.OwnOrigin(r), r.Context()}
	c.addRosterTools(server)
	c.addMessageTools(server)
	c.addTaskTools(server)
	reply := &splicer{ResponseWriter: w}
	server.AddReceivingMiddleware(reply.takeLongTexts)
	sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxRequestBytes,
	}).ServeHTTP(reply, r.WithContext(context.WithoutCancel(r.Context()))) // so that a waiting asker still learns its request's id
}

func describe(t agent.Terminal) object {
	return object{
		"session_key": t.Workspace.Key, "workspace_name": t.Workspace.Name, "repo": schema.OrNull(t.Workspace.Repo),
		"agent": t.Spawn.Agent, "state": schema.OrNull(agent.StateName(t.Agent)),
	}
}

type listArguments struct {
	Filter string `json:"filter" doc:"A part of a name or repository."`
}

type readArguments struct {
	Workspace string `json:"workspace" is:"required"`
	Tail      *int   `json:"tail" doc:"Lines, 40 by default and 500 at most."`
}

type postArguments struct {
	Text  string   `json:"text" is:"required"`
	Scope string   `json:"scope" is:"max=200" doc:"Your own key by default; global reaches everybody."`
	Tags  []string `json:"tags" is:"max=16" each:"min=1,max=64"`
}

type notesArguments struct {
	Scope string   `json:"scope" is:"max=200" doc:"By default, global and your own."`
	Tags  []string `json:"tags" is:"max=16" doc:"Any one matches."`
	Since int64    `json:"since" doc:"Epoch milliseconds."`
}

type blockerArguments struct {
	Reason string `json:"reason" is:"required"`
	Kind   string `json:"kind" doc:"dependency, external, decision (the default), credential, review, merge-order, contract or other."`
}

func (c caller) addRosterTools(server *sdk.Server) {
	key, notes := c.self.Workspace.Key, messages.Notes{Home: c.Agents.Home}
	addTool(server, "whoami", "Your own session key, workspace and state.", func(context.Context, none) (any, error) { return describe(c.self), nil })
	addTool(server, "list_sessions", "The running agents, with their workspaces and states.", c.listSessions)
	addTool(server, "read_session", "The end of another agent's terminal output.", func(ctx context.Context, a readArguments) (any, error) {
		target, err := c.Agents.AgentIn(ctx, a.Workspace)
		if err != nil {
			return nil, err
		}
		output, lines, err := agent.Output(ctx, target.Session, max(*cmp.Or(a.Tail, new(agent.DefaultTail)), 1))
		return object{"workspace": target.Workspace.Key, "terminal_id": target.Spawn.Terminal, "output": output, "lines": lines}, err
	})
	addTool(server, "post_note", "Leave a note on the shared board. It interrupts nobody.", func(_ context.Context, a postArguments) (any, error) {
		note, pruned, err := notes.Post(messages.Note{Author: key, Scope: cmp.Or(a.Scope, key), Tags: a.Tags, Text: a.Text})
		return object{"scope": note.Scope, "seq": note.Seq, "ts": note.TS, "pruned": pruned}, err
	})
	addTool(server, "read_notes", "Read the shared board, newest first.", func(_ context.Context, a notesArguments) (any, error) {
		found, err := notes.Read([]string{cmp.Or(a.Scope, messages.GlobalScope), cmp.Or(a.Scope, key)}, a.Tags, a.Since)
		return object{"notes": found}, err
	})
	addTool(server, "report_blocker", "Say that you cannot go on, and why. It stands until you clear it.", c.reportBlocker)
	addTool(server, "clear_blocker", "Take back your blocker.", func(context.Context, none) (any, error) {
		var cleared bool
		_, err := c.Agents.Update(key, func(w *agent.Workspace) { cleared, w.Blocker = w.Blocker != nil, nil })
		return object{"workspace": key, "cleared": cleared}, err
	})
}

func (c caller) listSessions(ctx context.Context, a listArguments) (any, error) {
	terminals, _, err := c.Agents.Terminals(ctx)
	sessions := []object{}
	for _, t := range terminals {
		if t.Spawn.Agent != "" && strings.Contains(strings.ToLower(t.Workspace.Name+"\n"+t.Workspace.Repo), strings.ToLower(a.Filter)) {
			session := describe(t)
			session["last_prompt"], session["blocker"] = schema.OrNull(cmp.Or(t.Agent, &wire.Agent{}).LastPrompt), t.Workspace.Blocker
			sessions = append(sessions, session)
		}
	}
	return object{"sessions": sessions}, err
}

func (c caller) reportBlocker(_ context.Context, a blockerArguments) (any, error) {
	if err := messages.CheckText(a.Reason); err != nil {
		return nil, err
	}
	blocker := &agent.Blocker{Kind: cmp.Or(strings.ToLower(a.Kind), "decision"), Reason: a.Reason, Since: time.Now().UnixMilli()}
	if !slices.Contains([]string{"dependency", "external", "decision", "credential", "review", "merge-order", "contract", "cycle"}, blocker.Kind) {
		blocker.Kind = "other"
	}
	_, err := c.Agents.Update(c.self.Workspace.Key, func(w *agent.Workspace) { w.Blocker = blocker })
	return object{"workspace": c.self.Workspace.Key, "blocker": blocker}, err
}
