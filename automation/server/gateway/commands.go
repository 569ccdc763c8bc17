package gateway

import (
	"context"
	"fmt"
	"path/filepath"

	"localterm/automation/agent"
	"localterm/automation/task/assign"
	"localterm/registry/schema"
)

const (
	shellKind         = "Shell"
	maxRequestIDBytes = 256
)

type spawn struct {
	Workspace string `json:"session_key"`
	Kind      any    `json:"kind"`
	Cwd       string `json:"cwd"`
	Prompt    string `json:"initial_prompt"`
	Role      string `json:"role"`
	ForceNew  bool   `json:"force_new"`
}

func (c *spawn) agent() string {
	kind, _ := c.Kind.(object)
	id, _ := kind["Agent"].(string)
	return id
}

func (c *spawn) check() error {
	switch {
	case c.agent() == "" && c.Kind != shellKind:
		return invalid(`kind must be "Shell" or {"Agent":"<id>"}`)
	case c.Workspace == "" && c.Cwd == "":
		return invalid("session_key is missing")
	case c.Cwd != "" && !filepath.IsAbs(c.Cwd):
		return invalid("cwd must be an absolute path")
	}
	return nil
}

func (c *spawn) run(ctx context.Context, manager assign.Manager, supervisor string) (event, error) {
	spawned, err := manager.Spawn(ctx, assign.Assignment{SpawnRequest: agent.SpawnRequest{
		Workspace: c.Workspace, Agent: c.agent(), Cwd: c.Cwd, Prompt: c.Prompt, Role: c.Role, ForceNew: c.ForceNew, Supervisor: supervisor,
	}})
	if err != nil {
		return nil, err
	}
	row := terminalRow(spawned.Meta, nil)
	row["reused"] = spawned.Reused
	row["warnings"] = schema.OrEmpty(spawned.Warnings)
	return event{"TerminalSpawned": row}, nil
}

type createWorkspace struct {
	Name     string `json:"name"`
	Key      string `json:"key"`
	Dir      string `json:"dir"`
	Worktree bool   `json:"worktree"`
	Branch   string `json:"branch"`
}

func (c *createWorkspace) check() error {
	if c.Name == "" || c.Dir == "" {
		return invalid("a workspace needs a name and a dir")
	}
	return nil
}

func (c *createWorkspace) run(ctx context.Context, manager assign.Manager, _ string) (event, error) {
	w, err := manager.Agents.Add(ctx, agent.NewWorkspace{Name: c.Name, Key: c.Key, Dir: c.Dir, Worktree: c.Worktree, Branch: c.Branch})
	return event{"WorkspaceUpserted": state{}.workspaceRow(w)}, err
}

type removeWorkspace struct {
	Workspace string `json:"session_key"`
	Force     bool   `json:"force"`
}

func (c *removeWorkspace) check() error {
	if c.Workspace == "" {
		return invalid("session_key is missing")
	}
	return nil
}

func (c *removeWorkspace) run(ctx context.Context, manager assign.Manager, _ string) (event, error) {
	return workspaceRemoved(c.Workspace), manager.Agents.Remove(ctx, c.Workspace, c.Force)
}

type closeTerminal struct {
	Terminal int64 `json:"terminal_id"`
}

func (c *closeTerminal) check() error {
	if c.Terminal <= 0 {
		return invalid("terminal_id is missing")
	}
	return nil
}

func (c *closeTerminal) run(ctx context.Context, manager assign.Manager, _ string) (event, error) {
	t, err := byNumber(ctx, manager.Agents, c.Terminal)
	if err == nil {
		_, err = t.Session.Kill(ctx)
	}
	return nil, err
}

func byNumber(ctx context.Context, agents agent.Manager, number int64) (agent.Terminal, error) {
	t, found, err := agents.ByNumber(ctx, number)
	if !found && err == nil {
		err = fmt.Errorf("no terminal %d is running", number)
	}
	return t, err
}
