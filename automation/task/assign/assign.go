// Package assign joins the tracker to the agents: who is on a task, how an epic stands, and the workers that a
// coordinator starts. It works on files and hosts, so the CLI and the supervisor share it.
package assign

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"localterm/automation/agent"
	"localterm/automation/task/tracker"
	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
)

// Manager is the tasks, epics and agents of one state folder.
type Manager struct {
	Agents  agent.Manager
	Tracker *tracker.Store
}

// New does no I/O.
func New(home registry.Home) Manager { return Manager{agent.Manager{Home: home}, tracker.New(home)} }

// A snapshot is the tracker, the workspaces and their sessions at one moment.
type snapshot struct {
	*tracker.Index
	now        time.Time
	workspaces map[string]*agent.Workspace
	holders    map[tracker.Ref][]*agent.Workspace // by the record that they were made for
	archived   map[tracker.Ref]agent.Archived
	sessions   map[string][]wire.Status // by workspace, oldest first, ended ones too
	// unreadable is set if a workspace or a session could not be read, so that somebody may be at work unseen.
	unreadable error
}

func (m Manager) takeSnapshot(ctx context.Context) (*snapshot, error) {
	index, indexError := m.Tracker.Index()
	stored, workspacesError := m.Agents.WorkspaceList()
	statuses, unreadable, err := client.List(ctx, m.Agents.Home)
	if err := cmp.Or(indexError, workspacesError, err, ctx.Err()); err != nil {
		return nil, err
	}
	s := &snapshot{
		Index:      index,
		now:        time.Now(),
		workspaces: map[string]*agent.Workspace{},
		holders:    map[tracker.Ref][]*agent.Workspace{},
		archived:   map[tracker.Ref]agent.Archived{},
		sessions:   map[string][]wire.Status{},
	}
	for _, warning := range stored.Warnings {
		unreadable = append(unreadable, errors.New(warning))
	}
	s.unreadable = errors.Join(unreadable...)
	for i := range stored.Workspaces {
		w := &stored.Workspaces[i]
		s.workspaces[w.Key] = w
		if w.Task != (tracker.Ref{}) {
			task := index.Canonical(w.Task)
			s.holders[task] = append(s.holders[task], w)
		}
	}
	for _, old := range stored.Archived {
		s.archived[index.Canonical(old.Task)] = old
	}
	for _, status := range statuses {
		if status.Spawn == nil {
			continue
		}
		// The sessions of an earlier workspace with the same key say nothing about this one.
		w := s.workspaces[status.Spawn.Workspace]
		if w != nil && status.StartedAt >= w.CreatedAt {
			s.sessions[w.Key] = append(s.sessions[w.Key], status)
		}
	}
	return s, nil
}

// checkComplete fails unless the snapshot can be trusted to show everybody who works on a record.
func (s *snapshot) checkComplete(ref tracker.Ref) error {
	if err := cmp.Or(s.Readable(ref.Repo), s.unreadable); err != nil {
		return fmt.Errorf("it cannot be told who works on %s: %w", ref, err)
	}
	return nil
}

// workspacesOf is those that hold a record, or its pull request or issue. Its own comes first.
func (s *snapshot) workspacesOf(ref tracker.Ref) (all []*agent.Workspace) {
	for _, part := range s.Unit(ref) {
		all = append(all, s.holders[part]...)
	}
	return all
}

// agentsOf is the running agents of the workspaces, and for each that has none, the last one that ran there.
func (s *snapshot) agentsOf(workspaces ...*agent.Workspace) (agents []wire.Status) {
	for _, w := range workspaces {
		var running, last []wire.Status
		for _, session := range s.sessions[w.Key] {
			if session.Spawn.Agent == "" {
				continue
			}
			last = []wire.Status{session}
			if isRunning(session) {
				running = append(running, session)
			}
		}
		if running == nil {
			running = last
		}
		agents = append(agents, running...)
	}
	return agents
}

func isRunning(session wire.Status) bool { return session.Status == registry.Running }

// claimElsewhere is another machine's claim on a record, or on its pull request or issue.
func (s *snapshot) claimElsewhere(ref tracker.Ref) (tracker.Claim, bool) {
	for _, part := range s.Unit(ref) {
		if r := s.Get(part); r != nil {
			if claim, ok := r.ClaimElsewhere(s.Device, s.now); ok {
				return claim, true
			}
		}
	}
	return tracker.Claim{}, false
}

// newKey is the key for a record's workspace. It has only letters, digits and dashes, and none of the record's text.
func newKey(ref tracker.Ref, taken func(key string) bool) string {
	provider := "github "
	if ref.IsLocal() {
		provider = ""
	}
	stem := agent.KeyFor(provider + ref.Repo)
	key := fmt.Sprintf("%.72s-%d", stem, ref.Number)
	if taken(key) {
		key = fmt.Sprintf("%s-%.3x", key, sha256.Sum256([]byte(ref.String())))
	}
	return key
}
