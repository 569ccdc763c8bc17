package assign

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"localterm/automation/agent"
	"localterm/automation/task/github"
	"localterm/automation/task/tracker"
	"localterm/registry"
)

// startTimeout bounds a start, which goes on when its caller leaves, so that nothing is left half done.
const startTimeout = 5 * time.Minute

// Assignment is a request for an agent, with the work that it is for.
type Assignment struct {
	agent.SpawnRequest
	Task tracker.Ref // if set, its workspace is used or made, in place of the request's
	Epic string      // if set, the workspace joins it
}

// withLock runs one start or one update of claims at a time, across processes, so that each sees what the last has done.
func (m Manager) withLock(ctx context.Context, work func(context.Context) error) error {
	if err := m.Agents.Home.Create(); err != nil {
		return err
	}
	return registry.WithLock(m.Agents.Home.Path("crew.lock"), func() error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
		defer cancel()
		return work(ctx)
	})
}

// Spawn is agent.Manager.Spawn with claims, tasks and epics. A failure leaves no new workspace for a task, and no new member.
func (m Manager) Spawn(ctx context.Context, a Assignment) (spawned agent.Spawned, err error) {
	err = m.Agents.Check(&a.SpawnRequest)
	if err == nil && a.Epic != "" {
		_, err = m.Epics(a.Epic)
	}
	if err != nil {
		return spawned, err
	}
	if !m.involvesTaskOrEpic(a) { // it need not wait for another's calls to GitHub
		return m.Agents.Spawn(ctx, a.SpawnRequest)
	}
	err = m.withLock(ctx, func(ctx context.Context) (err error) {
		spawned, err = m.start(ctx, a, nil)
		return err
	})
	return spawned, err
}

// involvesTaskOrEpic says whether an assignment has to do with a task or an epic.
func (m Manager) involvesTaskOrEpic(a Assignment) bool {
	workspaces, _, _ := m.Agents.Workspaces() // the spawn reports a damaged file
	w, _ := a.WorkspaceAmong(workspaces)
	return a.Epic != "" || a.Task != (tracker.Ref{}) || w.Task != (tracker.Ref{})
}

// start is called under withLock. prompt, if set, makes the first prompt once the workspace is known.
func (m Manager) start(ctx context.Context, a Assignment, prompt func(agent.Workspace) string) (spawned agent.Spawned, err error) {
	var w agent.Workspace
	made := false
	if a.Task == (tracker.Ref{}) {
		w, err = m.Agents.WorkspaceFor(ctx, a.SpawnRequest)
	} else {
		a.Cwd = ""
		w, made, err = m.workspaceFor(ctx, a.Task)
	}
	if err != nil {
		return spawned, err
	}
	defer func() {
		if err != nil && made {
			err = errors.Join(err, m.Agents.Discard(ctx, w.Key))
		}
	}()
	var warnings []string
	if w.Task != (tracker.Ref{}) && a.Agent != "" {
		problem := github.Claim(ctx, m.Tracker, w.Task, w.Key)
		if errors.Is(problem, github.ErrClaimed) && !a.ForceNew {
			return spawned, problem
		}
		if problem != nil {
			warnings = append(warnings, fmt.Sprintf("%s is not claimed: %v", w.Task, problem))
		}
	}
	a.Workspace = w.Key
	if prompt != nil {
		a.Prompt = prompt(w)
	}
	spawned, err = m.startInEpic(ctx, a)
	spawned.Warnings = append(warnings, spawned.Warnings...)
	return spawned, err
}

// startInEpic adds the workspace to the epic first, since its agent may ask for its epic at once.
func (m Manager) startInEpic(ctx context.Context, a Assignment) (agent.Spawned, error) {
	if a.Epic == "" {
		return m.Agents.Spawn(ctx, a.SpawnRequest)
	}
	running, err := m.Agents.AgentIn(ctx, a.Workspace)
	hasAgent := err == nil
	before, err := m.moveToEpic(a.Epic, a.Workspace)
	if err != nil {
		return agent.Spawned{}, err
	}
	changesEpic := before != "" && before != a.Epic
	changesRole := hasAgent && !a.ForceNew && a.Role != "" && a.Role != running.Spawn.Role
	var spawned agent.Spawned
	if hasAgent && (changesEpic || changesRole) {
		err = fmt.Errorf("session %s runs in workspace %s for another epic or role: end it, or name another workspace (see `localterm workspace add`)", running.ID, a.Workspace)
	} else {
		spawned, err = m.Agents.Spawn(ctx, a.SpawnRequest)
	}
	if err == nil {
		return spawned, nil
	}
	_, undoError := m.moveToEpic(before, a.Workspace)
	return spawned, errors.Join(err, undoError)
}

// workspaceFor is a record's one workspace. If it has none, it gets one in a new worktree.
func (m Manager) workspaceFor(ctx context.Context, ref tracker.Ref) (w agent.Workspace, made bool, err error) {
	s, err := m.takeSnapshot(ctx)
	if err == nil {
		_, err = s.Need(ref)
	}
	if err != nil {
		return w, false, err
	}
	if known := s.workspacesOf(ref); known != nil {
		return *known[0], false, nil
	}
	ref = s.Canonical(ref)
	clone, err := s.cloneOf(ctx, ref.Repo)
	if err == nil {
		key := newKey(ref, func(key string) bool { return s.workspaces[key] != nil })
		w, err = m.Agents.Add(ctx, agent.NewWorkspace{Name: ref.String(), Key: key, Dir: clone, Worktree: true, Task: ref})
	}
	return w, err == nil, err
}

// cloneOf is the directory that a repository's worktrees are made of.
func (s *snapshot) cloneOf(ctx context.Context, name string) (string, error) {
	repo := s.Repo(name)
	if repo == nil {
		return "", tracker.ErrNoRepo(name)
	}
	if _, err := os.Stat(repo.Dir); err != nil && !tracker.IsLocal(name) {
		return "", fmt.Errorf("a worktree needs a clone of %s: name it with `localterm repo add %[1]s --dir DIR`", repo.Name)
	}
	return repo.Dir, agent.CheckRepository(ctx, repo.Dir)
}

// CheckUnused refuses the removal of a local project whose tasks have workspaces, which a later task of that number would inherit.
func (m Manager) CheckUnused(repo tracker.Repo) error {
	workspaces, _, err := m.Agents.Workspaces()
	for _, w := range workspaces {
		if w.Task.IsLocal() && repo.Named(w.Task.Repo) {
			return fmt.Errorf("the workspace %s is for %s: remove it first with `localterm workspace rm %[1]s`", w.Key, w.Task)
		}
	}
	return err
}

// Create makes a local task or a GitHub issue. An error comes with the record if that exists all the same.
// dir is the directory of a local project that has to be made.
func (m Manager) Create(ctx context.Context, repo, dir string, draft tracker.Draft) (tracker.Record, error) {
	if repo == "" || tracker.IsLocal(repo) {
		return m.Tracker.AddLocal(repo, dir, draft)
	}
	return github.CreateIssue(ctx, m.Tracker, repo, draft)
}
