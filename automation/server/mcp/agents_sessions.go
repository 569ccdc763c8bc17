package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"localterm/automation/agent"
	"localterm/automation/agent/messages"
	"localterm/host/wire"
	"localterm/registry/schema"
)

type listArguments struct {
	Filter string `json:"filter" doc:"A part of a name or repository."`
}

type readArguments struct {
	Workspace string `json:"workspace" is:"required"`
	Tail      *int   `json:"tail" doc:"Lines, 40 by default and 500 at most."`
}

type blockerArguments struct {
	Reason string `json:"reason" is:"required"`
	Kind   string `json:"kind" doc:"dependency, external, decision (the default), credential, review, merge-order, contract or other."`
}

func (c caller) addSessionTools(server *sdk.Server) {
	addTool(server, "whoami", "Your own session key, workspace and state.", c.whoami)
	addTool(server, "list_sessions", "The running agents, with their workspaces and states.", c.listSessions)
	addTool(server, "read_session", "The end of another agent's terminal output.", c.readSession)
	addTool(server, "report_blocker", "Say that you cannot go on, and why. It stands until you clear it.", c.reportBlocker)
	addTool(server, "clear_blocker", "Take back your blocker.", c.clearBlocker)
}

func describeAgent(t agent.Terminal) object {
	return object{
		"session_key": t.Workspace.Key, "workspace_name": t.Workspace.Name, "repo": schema.OrNull(t.Workspace.Repo),
		"agent": t.Spawn.Agent, "state": schema.OrNull(agent.StateName(t.Agent)),
	}
}

func (c caller) whoami(context.Context, none) (any, error) { return describeAgent(c.self), nil }

func (c caller) listSessions(ctx context.Context, a listArguments) (any, error) {
	terminals, _, err := c.Agents.Terminals(ctx)
	sessions := []object{}
	for _, t := range terminals {
		searched := strings.ToLower(t.Workspace.Name + "\n" + t.Workspace.Repo)
		if t.Spawn.Agent != "" && strings.Contains(searched, strings.ToLower(a.Filter)) {
			session := describeAgent(t)
			session["last_prompt"] = schema.OrNull(cmp.Or(t.Agent, &wire.Agent{}).LastPrompt)
			session["blocker"] = t.Workspace.Blocker
			sessions = append(sessions, session)
		}
	}
	return object{"sessions": sessions}, err
}

func (c caller) readSession(ctx context.Context, a readArguments) (any, error) {
	target, err := c.Agents.AgentIn(ctx, a.Workspace)
	if err != nil {
		return nil, err
	}
	count := agent.DefaultTail
	if a.Tail != nil {
		count = max(*a.Tail, 1)
	}
	output, lines, err := agent.Output(ctx, target.Session, count)
	return object{"workspace": target.Workspace.Key, "terminal_id": target.Spawn.Terminal, "output": output, "lines": lines}, err
}

func (c caller) reportBlocker(_ context.Context, a blockerArguments) (any, error) {
	if err := messages.CheckText(a.Reason); err != nil {
		return nil, err
	}
	blocker := &agent.Blocker{Kind: cmp.Or(strings.ToLower(a.Kind), "decision"), Reason: a.Reason, Since: time.Now().UnixMilli()}
	knownKinds := []string{"dependency", "external", "decision", "credential", "review", "merge-order", "contract", "cycle"}
	if !slices.Contains(knownKinds, blocker.Kind) {
		blocker.Kind = "other"
	}
	_, err := c.Agents.Update(c.self.Workspace.Key, func(w *agent.Workspace) { w.Blocker = blocker })
	return object{"workspace": c.self.Workspace.Key, "blocker": blocker}, err
}

func (c caller) clearBlocker(context.Context, none) (any, error) {
	key := c.self.Workspace.Key
	cleared := false
	_, err := c.Agents.Update(key, func(w *agent.Workspace) {
		cleared = w.Blocker != nil
		w.Blocker = nil
	})
	return object{"workspace": key, "cleared": cleared}, err
}
