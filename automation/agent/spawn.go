package agent

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
)

// What a spawned agent finds in its environment.
const (
	MCPURLVariable    = "LOCALTERM_MCP_URL"
	MCPBearerVariable = "LOCALTERM_MCP_TOKEN"
	// MCPPath is where the supervisor serves MCP to spawned agents.
	MCPPath = "/mcp"
)

// DefaultAgent is the one that is spawned when none is named.
const DefaultAgent = "claude"

// The roles that localterm acts on. The others are only names.
const (
	Worker      = "Worker"
	Coordinator = "Coordinator"
)

// Roles is what an agent can be spawned as.
func Roles() []string { return []string{Worker, "Reviewer", "Planner", Coordinator, "Integrator"} }

// Order says what to start in a workspace.
type Order struct {
	Workspace string // if empty, the one whose directory is Cwd
	Agent     string // "" for a shell
	Cwd       string // the workspace's directory if empty
	Prompt    string // handed over once the agent can take it; a shell runs it
	Role      string
	Args      []string // more arguments for the agent
	// ForceNew starts another even if one of this kind runs there.
	ForceNew bool
	// Supervisor is the origin at which MCP is served.
	Supervisor string
}

// Spawned is the outcome of an Order.
type Spawned struct {
	client.Session
	Meta     registry.Meta
	Reused   bool // it was running already
	Warnings []string
}

// Check refuses an order that is wrong in itself, and spells its role properly.
func (f Fleet) Check(order *Order) error {
	if order.Agent != "" {
		if _, err := f.recipe(order.Agent); err != nil {
			return err
		}
	}
	role := slices.IndexFunc(Roles(), func(role string) bool { return strings.EqualFold(role, order.Role) })
	switch {
	case role >= 0:
		order.Role = Roles()[role]
	case order.Role != "":
		return fmt.Errorf("the role %.100q is none of %s", order.Role, strings.Join(Roles(), ", "))
	}
	if len(order.Prompt) > wire.MaxInjectBytes {
		return fmt.Errorf("the prompt is over the limit of %d MiB: name a file instead", wire.MaxInjectBytes>>20)
	}
	return nil
}

// Spawn starts an agent or a shell as an ordinary session, with this process's environment.
func (f Fleet) Spawn(ctx context.Context, order Order) (spawned Spawned, err error) {
	if err := f.Check(&order); err != nil {
		return spawned, err
	}
	// Under a lock, so that two orders for one workspace give one agent.
	err = registry.WithLock(f.Home.Path("spawn.lock"), func() error {
		w, err := f.WorkspaceFor(ctx, order)
		if err == nil {
			spawned, err = f.spawn(ctx, w, order)
		}
		return err
	})
	if err == nil && order.Agent != "" && strings.TrimSpace(order.Prompt) != "" {
		if _, err := spawned.Inject(ctx, wire.InjectRequest{Text: order.Prompt}); err != nil {
			spawned.Warnings = append(spawned.Warnings, "the prompt was not handed over: "+err.Error())
		}
	}
	return spawned, err
}

// WorkspaceAmong is the one that the order names, or else the one at its directory.
func (o Order) WorkspaceAmong(all []Workspace) (w Workspace, found bool) {
	if o.Workspace != "" || o.Cwd == "" {
		return findWorkspace(all, o.Workspace)
	}
	if i := slices.IndexFunc(all, func(w Workspace) bool { return w.Dir == filepath.Clean(o.Cwd) }); i >= 0 {
		return all[i], true
	}
	return w, false
}

// WorkspaceFor is the order's workspace. Where it names none, its directory is one, or becomes one.
func (f Fleet) WorkspaceFor(ctx context.Context, order Order) (Workspace, error) {
	all, _, err := f.Workspaces()
	if err != nil {
		return Workspace{}, err
	}
	if w, found := order.WorkspaceAmong(all); found {
		return w, nil
	} else if order.Workspace != "" || order.Cwd == "" {
		return w, errNoWorkspace(order.Workspace)
	}
	name := filepath.Base(order.Cwd)
	key := KeyFor(name)
	for n := 2; slices.ContainsFunc(all, func(w Workspace) bool { return w.Key == key }); n++ {
		key = fmt.Sprintf("%s-%d", KeyFor(name), n)
	}
	return f.Add(ctx, NewWorkspace{Name: name, Key: key, Dir: order.Cwd})
}

func (f Fleet) spawn(ctx context.Context, w Workspace, order Order) (Spawned, error) {
	if order.Agent != "" && !order.ForceNew {
		if t, found, err := f.terminal(ctx, w.Key, func(s *registry.Spawn) bool { return s.Agent == order.Agent }); found || err != nil {
			return Spawned{Session: t.Session, Meta: t.Meta, Reused: true}, err
		}
	}
	spec := client.Spec{Cwd: cmp.Or(order.Cwd, w.Dir), Size: wire.Size{Cols: wire.DefaultCols, Rows: wire.DefaultRows}}
	spec.Label, spec.Spawn = w.Key, &registry.Spawn{Workspace: w.Key, Agent: order.Agent, Role: cmp.Or(order.Role, w.Role), Args: order.Args}
	var warnings []string
	var err error
	if order.Agent == "" {
		spec.Label, spec.Command = w.Key+"-shell", order.Prompt
	} else if warnings, err = f.prepare(&spec, order.Supervisor, false); err != nil {
		return Spawned{}, err
	}
	err = f.change(func(file *workspaceFile) error {
		file.LastTerminal++
		spec.Spawn.Terminal = file.LastTerminal
		return nil
	})
	if err != nil {
		return Spawned{}, err
	}
	started, err := client.Start(f.Home, spec)
	if err == nil && order.Role != "" && order.Role != w.Role {
		if _, err := f.Update(w.Key, func(w *Workspace) { w.Role = order.Role }); err != nil {
			warnings = append(warnings, "the role is not stored: "+err.Error())
		}
	}
	return Spawned{Session: started.Session, Meta: started.Meta, Warnings: append(warnings, started.Warnings...)}, err
}

// prepare fills in how an agent is started or resumed, with a fresh bearer.
func (f Fleet) prepare(spec *client.Spec, supervisor string, resume bool) (warnings []string, err error) {
	recipe, err := f.recipe(spec.Spawn.Agent)
	if err != nil {
		return nil, err
	}
	bearer := registry.NewToken() + registry.NewToken()
	spec.Spawn.BearerHash = hashOf(bearer)
	spec.Env = append(spec.Env, MCPURLVariable+"="+supervisor+MCPPath, MCPBearerVariable+"="+bearer)
	return recipe(&launch{Spec: spec, home: f.Home, mcpURL: supervisor + MCPPath, args: spec.Spawn.Args, resume: resume})
}

// Revive is client.Session.Revive, in which a spawned agent resumes its conversation. supervisor gives its origin if need be.
func (f Fleet) Revive(session client.Session, revival client.Revival, supervisor func() (string, error)) (client.Started, error) {
	var warnings []string
	started, err := session.Revive(revival, func(meta registry.Meta, spec *client.Spec) error {
		if meta.Spawn == nil || meta.Spawn.Agent == "" {
			return nil
		}
		origin, err := supervisor()
		spec.Spawn = new(*meta.Spawn)
		if err == nil {
			warnings, err = f.prepare(spec, origin, true)
		}
		return err
	})
	started.Warnings = append(warnings, started.Warnings...)
	return started, err
}
