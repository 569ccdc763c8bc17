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

// startLimit bounds a start, which goes on when its caller leaves, so that nothing is left half done.
const startLimit = 5 * time.Minute

// Assignment is an order for an agent, with the work that it is for.
type Assignment struct {
	agent.Order
	Task tracker.Ref // if set, its workspace is used or made, in place of the order's
	Epic string      // if set, the workspace joins it
}

// alone runs one start or one upkeep of claims at a time, in all processes, so that each sees what the last has done.
func (c Crew) alone(ctx context.Context, work func(context.Context) error) error {
	if err := c.Fleet.Home.Create(); err != nil {
		return err
	}
	return registry.WithLock(c.Fleet.Home.Path("crew.lock"), func() error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startLimit)
		defer cancel()
		return work(ctx)
	})
}

// Spawn is Fleet.Spawn with claims, tasks and epics. A failure leaves no new workspace for a task, and no new member.
func (c Crew) Spawn(ctx context.Context, a Assignment) (spawned agent.Spawned, err error) {
	if err = c.Fleet.Check(&a.Order); err == nil && a.Epic != "" {
		_, err = c.Epics(a.Epic)
	}
	if err != nil {
		return spawned, err
	}
	if !c.concerns(a) { // it need not wait for another's calls to GitHub
		return c.Fleet.Spawn(ctx, a.Order)
	}
	err = c.alone(ctx, func(ctx context.Context) (err error) {
		spawned, err = c.start(ctx, a, nil)
		return err
	})
	return spawned, err
}

// concerns says whether an assignment has to do with a task or an epic.
func (c Crew) concerns(a Assignment) bool {
	workspaces, _, _ := c.Fleet.Workspaces() // the spawn reports a damaged file
	w, _ := a.WorkspaceAmong(workspaces)
	return a.Epic != "" || a.Task != (tracker.Ref{}) || w.Task != (tracker.Ref{})
}

// start needs the lock. prompt, if set, words the first prompt once the workspace is known.
func (c Crew) start(ctx context.Context, a Assignment, prompt func(agent.Workspace) string) (spawned agent.Spawned, err error) {
	w, made := agent.Workspace{}, false
	if a.Task == (tracker.Ref{}) {
		w, err = c.Fleet.WorkspaceFor(ctx, a.Order)
	} else {
		a.Cwd = ""
		w, made, err = c.workspaceFor(ctx, a.Task)
	}
	if err != nil {
		return spawned, err
	}
	defer func() {
		if err != nil && made {
			err = errors.Join(err, c.Fleet.Discard(ctx, w.Key))
		}
	}()
	var warnings []string
	if w.Task != (tracker.Ref{}) && a.Agent != "" {
		if problem := github.Claim(ctx, c.Tracker, w.Task, w.Key); errors.Is(problem, github.ErrClaimed) && !a.ForceNew {
			return spawned, problem
		} else if problem != nil {
			warnings = append(warnings, fmt.Sprintf("%s is not claimed: %v", w.Task, problem))
		}
	}
	a.Workspace = w.Key
	if prompt != nil {
		a.Prompt = prompt(w)
	}
	spawned, err = c.startInEpic(ctx, a)
	spawned.Warnings = append(warnings, spawned.Warnings...)
	return spawned, err
}

// startInEpic enlists the workspace first, since its agent may ask for its epic at once.
func (c Crew) startInEpic(ctx context.Context, a Assignment) (agent.Spawned, error) {
	if a.Epic == "" {
		return c.Fleet.Spawn(ctx, a.Order)
	}
	running, absent := c.Fleet.AgentIn(ctx, a.Workspace)
	before, err := c.enlist(a.Epic, a.Workspace)
	if err != nil {
		return agent.Spawned{}, err
	}
	var spawned agent.Spawned
	if absent == nil && (before != "" && before != a.Epic || !a.ForceNew && a.Role != "" && a.Role != running.Spawn.Role) {
		err = fmt.Errorf("session %s runs in workspace %s for another epic or role: end it, or name another workspace (see `localterm workspace add`)", running.ID, a.Workspace)
	} else if spawned, err = c.Fleet.Spawn(ctx, a.Order); err == nil {
		return spawned, nil
	}
	_, undoError := c.enlist(before, a.Workspace)
	return spawned, errors.Join(err, undoError)
}

// workspaceFor is a record's one workspace. If it has none, it gets one in a new worktree.
func (c Crew) workspaceFor(ctx context.Context, ref tracker.Ref) (w agent.Workspace, made bool, err error) {
	s, err := c.look(ctx)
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
		w, err = c.Fleet.Add(ctx, agent.NewWorkspace{Name: ref.String(), Key: key, Dir: clone, Worktree: true, Task: ref})
	}
	return w, err == nil, err
}

// cloneOf is the directory that a repository's worktrees are made of.
func (s *scene) cloneOf(ctx context.Context, name string) (string, error) {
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
func (c Crew) CheckUnused(repo tracker.Repo) error {
	workspaces, _, err := c.Fleet.Workspaces()
	for _, w := range workspaces {
		if w.Task.IsLocal() && repo.Named(w.Task.Repo) {
			return fmt.Errorf("the workspace %s is for %s: remove it first with `localterm workspace rm %[1]s`", w.Key, w.Task)
		}
	}
	return err
}

// Create makes a local task or a GitHub issue. An error comes with the record if that exists all the same.
// dir is where a new local project is at home.
func (c Crew) Create(ctx context.Context, repo, dir string, draft tracker.Draft) (tracker.Record, error) {
	if repo == "" || tracker.IsLocal(repo) {
		return c.Tracker.AddLocal(repo, dir, draft)
	}
	return github.CreateIssue(ctx, c.Tracker, repo, draft)
}
