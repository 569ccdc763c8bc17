package crew

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"localterm/automation/agent"
	"localterm/automation/tracker"
	"localterm/automation/tracker/github"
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
	if a.Epic != "" {
		if _, err := c.Epics(a.Epic); err != nil {
			return spawned, err
		}
	}
	err = c.alone(ctx, func(ctx context.Context) (err error) {
		spawned, err = c.start(ctx, a, nil)
		return err
	})
	return spawned, err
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
	undo := func() {}
	defer func() {
		if err != nil {
			undo()
		}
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
	if a.Epic != "" {
		if undo, err = c.enlist(a.Epic, w.Key); err != nil {
			return spawned, err
		}
	}
	if a.Workspace = w.Key; prompt != nil {
		a.Prompt = prompt(w)
	}
	spawned, err = c.Fleet.Spawn(ctx, a.Order)
	spawned.Warnings = append(warnings, spawned.Warnings...)
	return spawned, err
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

// Create makes a local task or a GitHub issue. An error comes with the record if that exists all the same.
// dir is where a new local project is at home.
func (c Crew) Create(ctx context.Context, repo, dir string, draft tracker.Draft) (tracker.Record, error) {
	if repo == "" || tracker.IsLocal(repo) {
		return c.Tracker.AddLocal(repo, dir, draft)
	}
	return github.CreateIssue(ctx, c.Tracker, repo, draft)
}

// WorkOrder is what a coordinator asks for: a worker on Task, or else on a new issue in Repo.
type WorkOrder struct {
	Coordinator agent.Terminal
	Task        tracker.Ref
	Repo        string
	Draft       tracker.Draft // its parent is the epic's anchor by default
	Brief       string
	Agent       string // the coordinator's own if empty
	Supervisor  string
}

// Worker is one that has been started.
type Worker struct {
	Epic         string   `json:"epic"`
	Task         string   `json:"task"`
	CreatedIssue bool     `json:"created_issue"`
	Workspace    string   `json:"workspace"`
	Dir          string   `json:"dir"`
	Agent        string   `json:"agent"`
	Role         string   `json:"role"`
	Session      string   `json:"session_id"`
	Terminal     int64    `json:"terminal_id"`
	Warnings     []string `json:"warnings,omitempty"`
}

// SpawnWorker checks all that it can before it creates anything.
func (c Crew) SpawnWorker(ctx context.Context, o WorkOrder) (worker Worker, err error) {
	if o.Coordinator.Spawn.Role != agent.Coordinator {
		return worker, errors.New("only a Coordinator may spawn workers (a person starts one with `localterm spawn --role coordinator --epic KEY`)")
	}
	o.Agent = cmp.Or(o.Agent, o.Coordinator.Spawn.Agent)
	err = c.alone(ctx, func(ctx context.Context) error {
		e, s, err := c.admit(ctx, o)
		if err != nil {
			return err
		}
		r := s.Get(o.Task)
		if o.Task == (tracker.Ref{}) {
			// A GitHub issue cannot be part of a local task. It is a member all the same.
			if o.Draft.Parent == (tracker.Ref{}) && (tracker.IsLocal(o.Repo) || sameOwner(o.Repo, e.Anchor.Repo)) {
				o.Draft.Parent = e.Anchor
			}
			r = new(tracker.Record)
			*r, err = c.Create(ctx, o.Repo, "", o.Draft)
			worker.CreatedIssue = r.Task.Number > 0
		}
		if err == nil {
			err = c.hire(ctx, o, e, r, &worker)
		}
		if err != nil && worker.CreatedIssue {
			return fmt.Errorf("%s was created, but has no worker: call spawn_worker with it as the task, and do not create it again: %w", r.Task, err)
		}
		return err
	})
	return worker, err
}

func sameOwner(a, b string) bool {
	owner, _, _ := strings.Cut(a, "/")
	return strings.HasPrefix(strings.ToLower(b), strings.ToLower(owner)+"/")
}

// admit finds the coordinator's epic, and refuses an order that should not be carried out.
func (c Crew) admit(ctx context.Context, o WorkOrder) (e Epic, s *scene, err error) {
	self := o.Coordinator.Workspace.Key
	epics, epicsError := c.Epics("")
	config, configError := c.Fleet.Home.Config()
	if s, err = c.look(ctx); cmp.Or(epicsError, configError, err) != nil {
		return e, s, cmp.Or(epicsError, configError, err)
	}
	i := slices.IndexFunc(epics, func(e Epic) bool { return slices.Contains(e.Workspaces, self) })
	if i < 0 {
		return e, s, fmt.Errorf("%s is in no epic (a person adds it with `localterm spawn %[1]s --role coordinator --epic KEY`)", self)
	}
	e = epics[i]
	if err := cmp.Or(s.roomIn(e, config.Agent.MaxEpicWorkers), c.Fleet.CheckAgent(o.Agent)); err != nil {
		return e, s, err
	}
	if o.Task == (tracker.Ref{}) {
		_, err = s.cloneOf(ctx, o.Repo)
		return e, s, err
	}
	return e, s, s.free(o.Task, self)
}

// roomIn refuses one more worker than an epic may have alive.
func (s *scene) roomIn(e Epic, limit int) error {
	if limit <= 0 {
		return errors.New("spawning workers is switched off: agent.max_epic_workers in config.json is 0")
	} else if s.unreadable != nil {
		return fmt.Errorf("the live workers cannot be counted: %w", s.unreadable)
	}
	live, advice := map[string]bool{}, "wait until one has exited"
	for _, ref := range s.tasksOf(e) {
		for _, a := range s.agentsOf(s.workspacesOf(ref)...) {
			if isRunning(a) && a.Spawn.Role == agent.Worker {
				if live[a.ID] = true; s.Done(ref) {
					advice = fmt.Sprintf("%s is done, so end its worker with `localterm kill %s`", ref, a.ID)
				}
			}
		}
	}
	if len(live) >= limit {
		return fmt.Errorf("epic %s has %d live workers, and agent.max_epic_workers is %d: %s", e.Key, len(live), limit, advice)
	}
	return nil
}

// free refuses a record that is finished, or somebody's.
func (s *scene) free(ref tracker.Ref, coordinator string) error {
	r, err := s.Need(ref)
	if err != nil {
		return err
	}
	workspaces := s.workspacesOf(ref)
	if slices.ContainsFunc(workspaces, func(w *agent.Workspace) bool { return w.Key == coordinator }) {
		return fmt.Errorf("%s is your own record", ref)
	}
	for _, a := range s.agentsOf(workspaces...) {
		if isRunning(a) {
			return fmt.Errorf("%s has a running agent already, in workspace %s: reach it with notify_session", ref, a.Spawn.Workspace)
		}
	}
	if _, claimed := s.claimElsewhere(ref); claimed {
		return fmt.Errorf("%s is claimed by another machine (see task_status)", ref)
	} else if r.State != tracker.Open {
		return fmt.Errorf("%s is %s", ref, r.State)
	}
	return nil
}

// hire makes a record a member of the epic, and starts its worker.
func (c Crew) hire(ctx context.Context, o WorkOrder, e Epic, r *tracker.Record, worker *Worker) error {
	wasListed := slices.Contains(e.Tasks, r.Task)
	if err := c.changeEpic(e.Key, func(e *Epic) { e.Tasks = with(e.Tasks, r.Task) }); err != nil {
		return err
	}
	order := agent.Order{Agent: o.Agent, Role: agent.Worker, Supervisor: o.Supervisor}
	spawned, err := c.start(ctx, Assignment{Order: order, Task: r.Task}, func(w agent.Workspace) string {
		return briefing(r, w, e.Key, o.Coordinator.Workspace.Key, o.Brief)
	})
	if err != nil && !wasListed && !worker.CreatedIssue { // a new issue stays a member, so that it is not forgotten
		err = errors.Join(err, c.changeEpic(e.Key, func(e *Epic) { e.Tasks = without(e.Tasks, r.Task) }))
	}
	if err != nil {
		return err
	}
	at := spawned.Meta.Spawn
	*worker = Worker{e.Key, r.Task.String(), worker.CreatedIssue, at.Workspace, spawned.Meta.Cwd, at.Agent, at.Role, spawned.ID(), at.Terminal, spawned.Warnings}
	if x, err := c.Tracker.Index(); err == nil {
		for _, need := range r.BlockedBy {
			if !x.Done(need) {
				worker.Warnings = append(worker.Warnings, fmt.Sprintf("it is blocked by %s, which is not done", need))
			}
		}
	}
	return nil
}
