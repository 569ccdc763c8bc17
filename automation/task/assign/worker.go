package assign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"localterm/automation/agent"
	"localterm/automation/task/tracker"
)

// WorkerRequest is what a coordinator asks for: a worker on Task, or else on a new issue in Repo.
type WorkerRequest struct {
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
func (m Manager) SpawnWorker(ctx context.Context, request WorkerRequest) (worker Worker, err error) {
	if request.Coordinator.Spawn.Role != agent.Coordinator {
		return worker, errors.New("only a Coordinator may spawn workers (a person starts one with `localterm spawn --role coordinator --epic KEY`)")
	}
	request.Agent = cmp.Or(request.Agent, request.Coordinator.Spawn.Agent)
	err = m.withLock(ctx, func(ctx context.Context) error {
		e, s, err := m.checkWorkerRequest(ctx, request)
		if err != nil {
			return err
		}
		r := s.Get(request.Task)
		if request.Task == (tracker.Ref{}) {
			// An issue on GitHub can only be a part of one with the same owner. Otherwise it is a member without a parent.
			canBePartOfAnchor := tracker.IsLocal(request.Repo) || sameOwner(request.Repo, e.Anchor.Repo)
			if request.Draft.Parent == (tracker.Ref{}) && canBePartOfAnchor {
				request.Draft.Parent = e.Anchor
			}
			r = new(tracker.Record)
			*r, err = m.Create(ctx, request.Repo, "", request.Draft)
			worker.CreatedIssue = r.Task.Number > 0
		}
		if err == nil {
			err = m.startWorker(ctx, request, e, r, s.Index, &worker)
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

// checkWorkerRequest finds the coordinator's epic, and refuses a request that should not be carried out.
func (m Manager) checkWorkerRequest(ctx context.Context, request WorkerRequest) (e Epic, s *snapshot, err error) {
	self := request.Coordinator.Workspace.Key
	epics, epicsError := m.Epics("")
	config, configError := m.Agents.Home.Config()
	s, err = m.takeSnapshot(ctx)
	err = cmp.Or(epicsError, configError, err)
	if err != nil {
		return e, s, err
	}
	i := slices.IndexFunc(epics, func(e Epic) bool { return slices.Contains(e.Workspaces, self) })
	if i < 0 {
		return e, s, fmt.Errorf("%s is in no epic (a person adds it with `localterm spawn %[1]s --role coordinator --epic KEY`)", self)
	}
	e = epics[i]
	if err := cmp.Or(s.checkWorkerLimit(e, config.Agent.MaxEpicWorkers), m.Agents.Check(&agent.SpawnRequest{Agent: request.Agent})); err != nil {
		return e, s, err
	}
	if request.Task == (tracker.Ref{}) {
		_, err = s.cloneOf(ctx, request.Repo)
		return e, s, err
	}
	return e, s, s.checkAvailable(request.Task, self)
}

// checkWorkerLimit refuses one more worker than an epic may have alive.
func (s *snapshot) checkWorkerLimit(e Epic, limit int) error {
	if limit <= 0 {
		return errors.New("spawning workers is switched off: agent.max_epic_workers in config.json is 0")
	} else if s.unreadable != nil {
		return fmt.Errorf("the live workers cannot be counted: %w", s.unreadable)
	}
	live := map[string]bool{}
	advice := "wait until one has exited"
	for _, ref := range s.tasksOf(e) {
		for _, a := range s.agentsOf(s.workspacesOf(ref)...) {
			if isRunning(a) && a.Spawn.Role == agent.Worker {
				live[a.ID] = true
				if s.Done(ref) {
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

// checkAvailable refuses a record that is finished, or that somebody works on.
func (s *snapshot) checkAvailable(ref tracker.Ref, coordinator string) error {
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

// startWorker makes a record a member of the epic, and starts its worker.
func (m Manager) startWorker(ctx context.Context, request WorkerRequest, e Epic, r *tracker.Record, index *tracker.Index, worker *Worker) error {
	wasListed := slices.Contains(e.Tasks, r.Task)
	if err := m.changeEpic(e.Key, func(e *Epic) { e.Tasks = with(e.Tasks, r.Task) }); err != nil {
		return err
	}
	spawnRequest := agent.SpawnRequest{Agent: request.Agent, Role: agent.Worker, Supervisor: request.Supervisor}
	spawned, err := m.start(ctx, Assignment{SpawnRequest: spawnRequest, Task: r.Task}, func(w agent.Workspace) string {
		return workerPrompt(r, index.PullRequest(r.Task), w, e.Key, request.Coordinator.Workspace.Key, request.Brief)
	})
	if err != nil && !wasListed && !worker.CreatedIssue { // a new issue stays a member, so that it is not forgotten
		err = errors.Join(err, m.changeEpic(e.Key, func(e *Epic) { e.Tasks = without(e.Tasks, r.Task) }))
	}
	if err != nil {
		return err
	}
	spawn := spawned.Meta.Spawn
	*worker = Worker{
		Epic:         e.Key,
		Task:         r.Task.String(),
		CreatedIssue: worker.CreatedIssue,
		Workspace:    spawn.Workspace,
		Dir:          spawned.Meta.Cwd,
		Agent:        spawn.Agent,
		Role:         spawn.Role,
		Session:      spawned.ID(),
		Terminal:     spawn.Terminal,
		Warnings:     spawned.Warnings,
	}
	for _, need := range r.BlockedBy {
		if !index.Done(need) {
			worker.Warnings = append(worker.Warnings, fmt.Sprintf("it is blocked by %s, which is not done", need))
		}
	}
	return nil
}
