package gateway

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"localterm/automation/agent"
	"localterm/automation/board"
	"localterm/host/wire"
	"localterm/registry"
)

// A state is the fleet at one moment. What cannot be read is a warning, and the rest is there.
type state struct {
	workspaces []agent.Workspace
	terminals  []agent.Terminal
	snippets   map[string]board.Usage
	warnings   []string
}

func survey(ctx context.Context, fleet agent.Fleet) state {
	workspaces, warnings, workspacesError := fleet.Workspaces()
	terminals, _, terminalsError := fleet.Terminals(ctx)
	snippets, snippetsError := board.Snippets{Home: fleet.Home}.Usages()
	for _, err := range []error{workspacesError, terminalsError, snippetsError} {
		if err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	return state{workspaces, terminals, snippets, list(slices.Compact(warnings))}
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
	return object{
		"key": w.Key, "name": w.Name, "dir": w.Dir, "repo": orNull(w.Repo), "branch": orNull(w.Branch), "role": orNull(w.Role),
		"blocker": w.Blocker, "created_at": w.CreatedAt, "sessions": sessions, "pr": nil, "gh_issues": []object{},
		"recent_snippets": list(s.snippets[w.Key].Recent), "snippet_count": s.snippets[w.Key].Count,
	}
}

func terminalRow(meta registry.Meta, known *wire.Agent) object {
	var kind any = shellKind
	if meta.Spawn.Agent != "" {
		kind = object{"Agent": meta.Spawn.Agent}
	}
	row := stateRow(meta.Spawn, known)
	row["session_id"], row["kind"] = meta.ID, kind
	return row
}

func stateRow(spawn *registry.Spawn, known *wire.Agent) object {
	return object{
		"terminal_id": spawn.Terminal, "session_key": spawn.Workspace,
		"state": orNull(agent.StateName(known)), "question": orNull(cmp.Or(known, &wire.Agent{}).Question),
	}
}

func agentRow(t agent.Terminal) object {
	known := cmp.Or(t.Agent, &wire.Agent{})
	return object{
		"terminal_id": t.Spawn.Terminal, "session_id": t.ID, "workspace_key": t.Workspace.Key, "workspace_name": t.Workspace.Name,
		"repo": orNull(t.Workspace.Repo), "agent": t.Spawn.Agent, "state": orNull(agent.StateName(known)), "question": orNull(known.Question),
		"last_prompt": orNull(known.LastPrompt), "last_prompt_at": orNull(known.LastPromptAt), "session_started_at": t.StartedAt,
		"task": nil, "model": orNull(modelOf(t.Args)), "on_main": t.Workspace.Source == "", "no_permission": skipsPermissions(t.Args),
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

func orNull[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

// list is [] in JSON where items would be null.
func list[T any](items []T) []T { return append([]T{}, items...) }
