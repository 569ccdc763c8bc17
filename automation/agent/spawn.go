package agent

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
)

// MCPPath is where the supervisor serves MCP to spawned agents.
const MCPPath = "/mcp"

// DefaultAgent is the one that is spawned when none is named.
const DefaultAgent = "claude"

// The roles that localterm acts on. The others are only names.
const (
	Worker      = "Worker"
	Coordinator = "Coordinator"
)

// Roles is what an agent can be spawned as.
func Roles() []string { return []string{Worker, "Reviewer", "Planner", Coordinator, "Integrator"} }

// SpawnRequest says what to start in a workspace.
type SpawnRequest struct {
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

// Spawned is the outcome of a SpawnRequest.
type Spawned struct {
	client.Session
	Meta     registry.Meta
	Reused   bool // it was running already
	Warnings []string
}

// Check refuses a request that is wrong in itself, and corrects the case of its role.
func (m Manager) Check(request *SpawnRequest) error {
	if request.Agent != "" {
		if _, err := m.launchFunc(request.Agent, false); err != nil {
			return err
		}
	}
	role := slices.IndexFunc(Roles(), func(role string) bool { return strings.EqualFold(role, request.Role) })
	switch {
	case role >= 0:
		request.Role = Roles()[role]
	case request.Role != "":
		return fmt.Errorf("the role %.100q is none of %s", request.Role, strings.Join(Roles(), ", "))
	}
	if len(request.Prompt) > wire.MaxInjectBytes {
		return fmt.Errorf("the prompt is over the limit of %d MiB: name a file instead", wire.MaxInjectBytes>>20)
	}
	return nil
}

// Spawn starts an agent or a shell as an ordinary session, with this process's environment.
func (m Manager) Spawn(ctx context.Context, request SpawnRequest) (spawned Spawned, err error) {
	if err := m.Check(&request); err != nil {
		return spawned, err
	}
	// Under a lock, so that two requests for one workspace give one agent.
	err = registry.WithLock(m.Home.Path("spawn.lock"), func() error {
		w, err := m.WorkspaceFor(ctx, request)
		if err == nil {
			spawned, err = m.spawn(ctx, w, request)
		}
		return err
	})
	if err == nil && request.Agent != "" && strings.TrimSpace(request.Prompt) != "" {
		if _, err := spawned.Inject(ctx, wire.InjectRequest{Text: request.Prompt}); err != nil {
			spawned.Warnings = append(spawned.Warnings, "the prompt was not handed over: "+err.Error())
		}
	}
	return spawned, err
}

// WorkspaceAmong is the one that the request names, or else the one at its directory.
func (r SpawnRequest) WorkspaceAmong(all []Workspace) (w Workspace, found bool) {
	if r.Workspace != "" || r.Cwd == "" {
		return findWorkspace(all, r.Workspace)
	}
	if i := slices.IndexFunc(all, func(w Workspace) bool { return w.Dir == filepath.Clean(r.Cwd) }); i >= 0 {
		return all[i], true
	}
	return w, false
}

// WorkspaceFor is the request's workspace. If it names none, that is the one at its directory, which is made if need be.
func (m Manager) WorkspaceFor(ctx context.Context, request SpawnRequest) (Workspace, error) {
	all, _, err := m.Workspaces()
	if err != nil {
		return Workspace{}, err
	}
	if w, found := request.WorkspaceAmong(all); found {
		return w, nil
	} else if request.Workspace != "" || request.Cwd == "" {
		return w, errNoWorkspace(request.Workspace)
	}
	name := filepath.Base(request.Cwd)
	key := KeyFor(name)
	for n := 2; slices.ContainsFunc(all, func(w Workspace) bool { return w.Key == key }); n++ {
		key = fmt.Sprintf("%s-%d", KeyFor(name), n)
	}
	return m.Add(ctx, NewWorkspace{Name: name, Key: key, Dir: request.Cwd})
}

func (m Manager) spawn(ctx context.Context, w Workspace, request SpawnRequest) (Spawned, error) {
	if request.Agent != "" && !request.ForceNew {
		running, found, err := m.terminal(ctx, w.Key, func(s *registry.Spawn) bool { return s.Agent == request.Agent })
		if found || err != nil {
			return Spawned{Session: running.Session, Meta: running.Meta, Reused: true}, err
		}
	}
	spec := launch.Spec{Cwd: cmp.Or(request.Cwd, w.Dir), Size: wire.Size{Cols: wire.DefaultCols, Rows: wire.DefaultRows}}
	spec.Spawn = &registry.Spawn{Workspace: w.Key, Agent: request.Agent, Role: cmp.Or(request.Role, w.Role), Args: request.Args}
	var warnings []string
	var err error
	if request.Agent == "" {
		spec.Label = w.Key + "-shell"
		spec.Command = request.Prompt
	} else {
		spec.Label = w.Key
		warnings, err = m.prepare(&spec, request.Supervisor, false)
		if err != nil {
			return Spawned{}, err
		}
	}
	err = m.change(func(file *workspaceFile) error {
		file.LastTerminal++
		spec.Spawn.Terminal = file.LastTerminal
		return nil
	})
	if err != nil {
		return Spawned{}, err
	}
	started, err := launch.Start(m.Home, spec)
	if err == nil && request.Role != "" && request.Role != w.Role {
		if _, err := m.Update(w.Key, func(w *Workspace) { w.Role = request.Role }); err != nil {
			warnings = append(warnings, "the role is not stored: "+err.Error())
		}
	}
	return Spawned{Session: started.Session, Meta: started.Meta, Warnings: append(warnings, started.Warnings...)}, err
}

// prepare fills in how an agent is started or resumed, with a fresh bearer.
func (m Manager) prepare(spec *launch.Spec, supervisor string, resume bool) (warnings []string, err error) {
	command, err := m.agentCommand(spec.Spawn, supervisor, resume)
	if err != nil {
		return nil, err
	}
	spec.Argv = command.Argv
	spec.Env = append(spec.Env, command.Env...)
	return command.Warnings, nil
}

// Revive is client.Session.Revive, in which a spawned agent resumes its conversation. supervisor gives its origin if need be.
func (m Manager) Revive(session client.Session, revival launch.Revival, supervisor func() (string, error)) (launch.Started, error) {
	var warnings []string
	started, err := launch.Revive(session, revival, func(meta registry.Meta, spec *launch.Spec) error {
		if meta.Spawn == nil || meta.Spawn.Agent == "" {
			return nil
		}
		origin, err := supervisor()
		spec.Spawn = new(*meta.Spawn)
		if err == nil {
			warnings, err = m.prepare(spec, origin, true)
		}
		return err
	})
	started.Warnings = append(warnings, started.Warnings...)
	return started, err
}
