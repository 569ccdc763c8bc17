package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"localterm/host/agentstate"
	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
)

// Limits of Output.
const (
	DefaultTail = 40
	MaxTail     = 500
)

// Terminal is a running session that was spawned in a workspace: an agent's, or a shell's.
type Terminal struct {
	Session client.Session
	wire.Status
	Workspace Workspace
}

// StateName is an agent's state as the gateway and the MCP tools call it, or "" while it is not known.
func StateName(agent *wire.Agent) string {
	if agent == nil {
		return ""
	}
	return map[agentstate.State]string{
		agentstate.Idle: "Idle", agentstate.Working: "Working", agentstate.Blocked: "InputNeeded", agentstate.Done: "Done", agentstate.Failed: "Stalled",
	}[agent.State]
}

// runningIn is the records of the running terminals of one workspace, or of all for "", oldest first.
func (m Manager) runningIn(key string) (spawned []registry.Meta, err error) {
	metas, err := m.Home.Running()
	for _, meta := range metas {
		if meta.Spawn != nil && (key == "" || meta.Spawn.Workspace == key) {
			spawned = append(spawned, meta)
		}
	}
	return spawned, err
}

// standInWorkspace is for a terminal whose workspace cannot be read.
func standInWorkspace(meta registry.Meta) Workspace {
	return Workspace{Key: meta.Spawn.Workspace, Name: meta.Spawn.Workspace, Dir: meta.Cwd}
}

// Terminals lists the running ones, by workspace and then by age.
func (m Manager) Terminals(ctx context.Context) (terminals []Terminal, warnings []string, err error) {
	workspaces, warnings, err := m.Workspaces()
	statuses, listError := client.ListRunning(ctx, m.Home)
	for _, status := range statuses {
		if status.Spawn == nil {
			continue
		}
		t := Terminal{Session: client.Session{Dir: m.Home.Dir(status.ID)}, Status: status, Workspace: standInWorkspace(status.Meta)}
		if i := slices.IndexFunc(workspaces, func(w Workspace) bool { return w.Key == t.Workspace.Key }); i >= 0 {
			t.Workspace = workspaces[i]
		}
		terminals = append(terminals, t)
	}
	slices.SortStableFunc(terminals, func(a, b Terminal) int { return cmp.Compare(a.Workspace.Key, b.Workspace.Key) })
	return terminals, warnings, cmp.Or(err, listError)
}

// terminal is the newest running one that matches.
func (m Manager) terminal(ctx context.Context, key string, matches func(*registry.Spawn) bool) (t Terminal, found bool, err error) {
	metas, err := m.runningIn(key)
	for _, meta := range slices.Backward(metas) {
		if !matches(meta.Spawn) {
			continue
		}
		t.Session = client.Session{Dir: m.Home.Dir(meta.ID)}
		t.Status, err = t.Session.LiveStatus(ctx)
		if err != nil {
			continue // it has ended just now
		}
		t.Workspace, err = m.Workspace(meta.Spawn.Workspace)
		if err != nil {
			t.Workspace = standInWorkspace(meta)
		}
		return t, true, nil
	}
	if wire.CodeOf(err) == wire.CodeExited {
		err = nil
	}
	return Terminal{}, false, err
}

// AgentIn is the agent that runs in a workspace; of several, the newest.
func (m Manager) AgentIn(ctx context.Context, workspace string) (Terminal, error) {
	w, err := m.Workspace(workspace)
	if err != nil {
		return Terminal{}, err
	}
	t, found, err := m.terminal(ctx, w.Key, func(s *registry.Spawn) bool { return s.Agent != "" })
	if !found && err == nil {
		err = fmt.Errorf("%w in workspace %s (start one with `localterm spawn %s`)", ErrNoAgent, w.Key, w.Key)
	}
	return t, err
}

// AgentByNumber is the agent that runs in a workspace's terminal with this number.
func (m Manager) AgentByNumber(ctx context.Context, workspace string, number int64) (Terminal, error) {
	w, err := m.Workspace(workspace)
	if err != nil {
		return Terminal{}, err
	}
	t, found, err := m.terminal(ctx, w.Key, func(s *registry.Spawn) bool { return s.Agent != "" && s.Terminal == number })
	if !found && err == nil {
		err = fmt.Errorf("%w in terminal %d of workspace %s", ErrNoAgent, number, w.Key)
	}
	return t, err
}

// ByNumber is the running terminal with this number.
func (m Manager) ByNumber(ctx context.Context, number int64) (t Terminal, found bool, err error) {
	return m.terminal(ctx, "", func(s *registry.Spawn) bool { return s.Terminal == number })
}

// ByBearer is the running agent that was given this token for MCP.
func (m Manager) ByBearer(ctx context.Context, bearer string) (t Terminal, found bool, err error) {
	hash := []byte(hashOf(bearer))
	return m.terminal(ctx, "", func(s *registry.Spawn) bool { return subtle.ConstantTimeCompare([]byte(s.BearerHash), hash) == 1 })
}

func hashOf(bearer string) string {
	sum := sha256.Sum256([]byte(bearer))
	return hex.EncodeToString(sum[:])
}

// Output is a session's last lines as plain text. A count of 0 is the default, and others are brought into range.
func Output(ctx context.Context, session client.Session, count int) (text string, lines int, err error) {
	count = min(max(cmp.Or(count, DefaultTail), 1), MaxTail)
	tail, err := session.Tail(ctx, client.TailQuery{Lines: count})
	all := client.LastOf(append(tail.Lines, tail.Partial...), count)
	return strings.Join(all, "\n"), len(all), err
}
