package gateway

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"localterm/automation/agent"
	"localterm/automation/agent/messages"
	"localterm/automation/task/assign"
	"localterm/automation/task/tracker"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/schema"
)

// A state is the workspaces and their terminals at one time. What cannot be read is a warning, and the rest is there.
type state struct {
	workspaces []agent.Workspace
	terminals  []agent.Terminal
	snippets   map[string]messages.Usage
	warnings   []string
	tasks      tracker.Index
}

func readState(ctx context.Context, manager assign.Manager) state {
	agents := manager.Agents
	workspaces, warnings, workspacesError := agents.Workspaces()
	terminals, _, terminalsError := agents.Terminals(ctx)
	snippets, snippetsError := messages.Snippets{Home: agents.Home}.Usages()
	tasks, tasksError := manager.Tracker.Index()
	if tasksError != nil {
		tasks = &tracker.Index{}
	}
	for _, err := range []error{workspacesError, terminalsError, snippetsError, tasksError} {
		if err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	return state{workspaces, terminals, snippets, schema.OrEmpty(slices.Compact(warnings)), *tasks}
}

func (s state) snapshot() event {
	terminals := []object{}
	for _, t := range s.terminals {
		terminals = append(terminals, terminalRow(t.Meta, t.Agent))
	}
	return event{"Snapshot": {"workspaces": s.workspaceRows(), "terminals": terminals, "warnings": s.warnings}}
}

func (s state) workspaceRows() []object {
	rows := []object{}
	for _, w := range s.workspaces {
		rows = append(rows, s.workspaceRow(w))
	}
	return rows
}

func (s state) workspaceRow(w agent.Workspace) object {
	sessions := []object{}
	for _, t := range s.terminals {
		if t.Spawn.Workspace == w.Key {
			sessions = append(sessions, terminalRow(t.Meta, t.Agent))
		}
	}
	issues := []*assign.Summary{}
	for _, ref := range s.tasks.Unit(w.Task) {
		if r := s.tasks.Get(ref); r != nil && r.Kind == tracker.Issue {
			issues = append(issues, assign.Summarize(&s.tasks, r))
		}
	}
	return object{
		"key": w.Key, "name": w.Name, "dir": w.Dir, "repo": schema.OrNull(w.Repo), "branch": schema.OrNull(w.Branch), "role": schema.OrNull(w.Role),
		"blocker": w.Blocker, "created_at": w.CreatedAt, "sessions": sessions, "pr": assign.Summarize(&s.tasks, s.tasks.PullRequest(w.Task)), "gh_issues": issues,
		"recent_snippets": schema.OrEmpty(s.snippets[w.Key].Recent), "snippet_count": s.snippets[w.Key].Count,
	}
}

func terminalRow(meta registry.Meta, known *wire.Agent) object {
	var kind any = shellKind
	if meta.Spawn.Agent != "" {
		kind = object{"Agent": meta.Spawn.Agent}
	}
	row := stateRow(meta.Spawn, known)
	row["session_id"] = meta.ID
	row["kind"] = kind
	return row
}

func stateRow(spawn *registry.Spawn, known *wire.Agent) object {
	return object{
		"terminal_id": spawn.Terminal, "session_key": spawn.Workspace,
		"state": schema.OrNull(agent.StateName(known)), "question": schema.OrNull(cmp.Or(known, &wire.Agent{}).Question),
	}
}

// taskRow is the record that leads a workspace: its pull request, or else its issue.
func (s state) taskRow(w agent.Workspace) object {
	lead := assign.Summarize(&s.tasks, cmp.Or(s.tasks.PullRequest(w.Task), s.tasks.Get(w.Task)))
	if lead == nil {
		return nil
	}
	return object{"id": lead.Task, "kind": lead.Kind, "number": lead.Number, "title": lead.Title, "url": lead.URL, "repo": lead.Repo, "ci": schema.OrNull(lead.CI)}
}

func (s state) agentRow(t agent.Terminal) object {
	known := cmp.Or(t.Agent, &wire.Agent{})
	return object{
		"terminal_id": t.Spawn.Terminal, "session_id": t.ID, "workspace_key": t.Workspace.Key, "workspace_name": t.Workspace.Name,
		"repo": schema.OrNull(t.Workspace.Repo), "agent": t.Spawn.Agent, "state": schema.OrNull(agent.StateName(known)), "question": schema.OrNull(known.Question),
		"last_prompt": schema.OrNull(known.LastPrompt), "last_prompt_at": schema.OrNull(known.LastPromptAt), "session_started_at": t.StartedAt,
		"task": s.taskRow(t.Workspace), "model": schema.OrNull(modelOf(t.Args)), "on_main": t.Workspace.Source == "", "no_permission": skipsPermissions(t.Args),
	}
}

// modelOf is the model that an agent's arguments name, if any.
func modelOf(args []string) string {
	for i, arg := range args {
		if arg == "--model" && i+1 < len(args) {
			return args[i+1]
		} else if model, ok := strings.CutPrefix(arg, "--model="); ok {
			return model
		}
	}
	return ""
}

func skipsPermissions(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return arg == "--dangerously-skip-permissions" || arg == "--dangerously-bypass-approvals-and-sandbox" || arg == "--yolo"
	})
}
