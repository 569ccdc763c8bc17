package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"

	"localterm/automation/agent"
	"localterm/automation/server/route"
	"localterm/automation/task/assign"
	"localterm/registry/schema"
)

const (
	shellKind         = "Shell"
	maxRequestIDBytes = 256
)

// An envelope is a command as it is sent.
type envelope struct {
	Type    string                     `json:"type"`
	Payload map[string]json.RawMessage `json:"payload"`
}

// A command is what one name in an envelope asks for.
type command interface {
	check() error
	// run returns the event that it has caused, if there is one by then. supervisor is that one's origin.
	run(ctx context.Context, team assign.Manager, supervisor string) (event, error)
}

// An order is a command that has been read and checked.
type order struct {
	command
	requestID string
}

// open gives the order's id even where it fails, if that can be read.
func (e envelope) open() (o order, err error) {
	if e.Type != "Command" || len(e.Payload) != 1 {
		return o, invalid(`a command is {"type":"Command","payload":{"<Name>":{...}}}, with one name`)
	}
	for name, fields := range e.Payload {
		var common struct {
			ID string `json:"client_request_id"`
		}
		if err := decode(fields, &common); err != nil {
			return o, err
		} else if len(common.ID) > maxRequestIDBytes {
			return o, invalid("client_request_id is over the limit of %d bytes", maxRequestIDBytes)
		}
		o.requestID = common.ID
		switch name {
		case "Spawn":
			o.command = &spawn{}
		case "CreateWorkspace":
			o.command = &createWorkspace{}
		case "RemoveWorkspace":
			o.command = &removeWorkspace{}
		case "Close":
			o.command = &closeTerminal{}
		case "Write", "Resize":
			return o, invalid("terminal input and resizes go to POST %s", terminalPath)
		default:
			return o, invalid("there is no command %.100q: there are Spawn, CreateWorkspace, RemoveWorkspace and Close", name)
		}
		err = decode(fields, o.command)
	}
	return o, cmp.Or(err, o.check())
}

func (o order) failed(err error) event {
	return event{"CommandFailed": {"client_request_id": schema.OrNull(o.requestID), "message": err.Error()}}
}

// execute runs an order, and tells all streams how it has ended. That is the last of its events.
func (g *Gateway) execute(ctx context.Context, o order, supervisor string) (events []event, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout) // a caller that leaves must not leave half a worktree
	defer cancel()
	caused, err := o.run(ctx, g.Manager, supervisor)
	outcome := event{"CommandCompleted": {"client_request_id": schema.OrNull(o.requestID)}}
	if err != nil {
		outcome = o.failed(err)
	} else if caused != nil {
		events = append(events, caused)
	}
	g.feed.syncWorkspaces(ctx)
	g.feed.publish(outcome)
	return append(events, outcome), err
}

func (g *Gateway) command(r *http.Request, body envelope) (object, error) {
	o, err := body.open()
	if err != nil {
		return nil, err
	}
	events, err := g.execute(r.Context(), o, route.OwnOrigin(r))
	reply := object{"ok": err == nil, "completed": true, "error": nil, "client_request_id": schema.OrNull(o.requestID), "events": events}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, err
	} else if err != nil {
		reply["error"] = err.Error()
	}
	return reply, nil
}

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

func (c *spawn) run(ctx context.Context, team assign.Manager, supervisor string) (event, error) {
	spawned, err := team.Spawn(ctx, assign.Assignment{SpawnRequest: agent.SpawnRequest{
		Workspace: c.Workspace, Agent: c.agent(), Cwd: c.Cwd, Prompt: c.Prompt, Role: c.Role, ForceNew: c.ForceNew, Supervisor: supervisor,
	}})
	if err != nil {
		return nil, err
	}
	row := terminalRow(spawned.Meta, nil)
	row["reused"], row["warnings"] = spawned.Reused, schema.OrEmpty(spawned.Warnings)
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

func (c *createWorkspace) run(ctx context.Context, team assign.Manager, _ string) (event, error) {
	w, err := team.Agents.Add(ctx, agent.NewWorkspace{Name: c.Name, Key: c.Key, Dir: c.Dir, Worktree: c.Worktree, Branch: c.Branch})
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

func (c *removeWorkspace) run(ctx context.Context, team assign.Manager, _ string) (event, error) {
	return workspaceRemoved(c.Workspace), team.Agents.Remove(ctx, c.Workspace, c.Force)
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

func (c *closeTerminal) run(ctx context.Context, team assign.Manager, _ string) (event, error) {
	t, err := byNumber(ctx, team.Agents, c.Terminal)
	if err == nil {
		_, err = t.Session.Kill(ctx)
	}
	return nil, err
}

func byNumber(ctx context.Context, fleet agent.Manager, number int64) (agent.Terminal, error) {
	t, found, err := fleet.ByNumber(ctx, number)
	if !found && err == nil {
		err = fmt.Errorf("no terminal %d is running", number)
	}
	return t, err
}
