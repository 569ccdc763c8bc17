package job

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"localterm/host/wire"
	"localterm/registry"
)

const (
	// maxTasks bounds the runs of one automation at a time, which only manual runs can pile up.
	maxTasks   = keptRuns
	storeRetry = 5 * time.Second
)

// A Task is a run under way, with all that is needed to take it up after a restart.
type Task struct {
	AutomationID string `json:"automationId"`
	RunID        string `json:"runId"`
	Cause
	Spec      Spec   `json:"spec"` // as it stood at the start
	StartedAt int64  `json:"startedAt"`
	SessionID string `json:"sessionId,omitempty"`
	// Dir is the run's own folder, which an executor may create. It goes with the run's record.
	Dir string `json:"-"`
}

// Outcome is how a run has ended.
type Outcome struct {
	Output
	Completed bool
	ExitCode  *int
	Reason    string // for a failure that the exit code does not explain
	EndedAt   int64  // 0 for now
}

// An Executor runs one kind of runner, in a process that outlives the supervisor.
type Executor interface {
	// Start begins a run, unless an earlier supervisor has. It names the session that the run is in, if any.
	Start(task Task) (sessionID string, err error)
	// Await waits for a run that this supervisor, or an earlier one, has begun.
	// If ctx ends first, its result is ignored.
	Await(ctx context.Context, task Task) Outcome
	// Tidy is called once the outcome is stored. underWay says whether a run is.
	Tidy(task Task, underWay func(runID string) bool)
}

// A Sweeper is an Executor that keeps something of finished runs outside their folders.
type Sweeper interface {
	// Sweep removes what is left of the runs that are not in use.
	Sweep(inUse func(automationID, runID string) bool)
}

// RunNow starts a run by hand, whatever state the automation is in, and returns once it has begun.
func (e *Engine) RunNow(id string) (runID string, err error) {
	var task Task
	e.mu.Lock()
	err = e.commit(func(s *state) error {
		a := s.find(id)
		if a == nil {
			return errNoSuch(id)
		}
		if len(s.tasksOf(id)) >= maxTasks {
			return wire.Errorf(wire.CodeCapacity, "%d runs of this automation are under way, which is the limit", maxTasks)
		}
		task = s.addTask(a, Cause{Trigger: ByHand})
		return nil
	})
	var begun <-chan struct{}
	if err == nil {
		begun = e.pursue(task)
	}
	e.mu.Unlock()
	if err == nil {
		<-begun
	}
	return task.RunID, err
}

func (s *state) tasksOf(id string) []Task {
	return slices.DeleteFunc(slices.Clone(s.Tasks), func(t Task) bool { return t.AutomationID != id })
}

// addTask records a run as begun.
func (s *state) addTask(a *Automation, cause Cause) Task {
	now := time.Now().UnixMilli()
	if cause.ScheduledFor == 0 {
		cause.ScheduledFor = now
	}
	task := Task{AutomationID: a.ID, RunID: registry.NewUUID(), Cause: cause, Spec: a.Spec, StartedAt: now}
	counts := cause.Trigger != ByHand
	a.record(Run{RunID: task.RunID, Trigger: cause.Trigger, ScheduledFor: cause.ScheduledFor, StartedAt: &now, Status: Running, CountsTowardLimit: counts})
	s.Tasks = append(s.Tasks, task)
	if counts {
		a.RunCount++
		a.Pending = nil
		a.applyLimit()
	}
	return task
}

// launch makes a change in which start may be called for automations, and begins those runs once it is stored. The caller holds mu.
func (e *Engine) launch(edit func(s *state, start func(*Automation, Cause))) error {
	var tasks []Task
	err := e.commit(func(s *state) error {
		edit(s, func(a *Automation, cause Cause) { tasks = append(tasks, s.addTask(a, cause)) })
		return nil
	})
	for i := 0; err == nil && i < len(tasks); i++ {
		e.pursue(tasks[i])
	}
	return err
}

// resume takes up what an earlier supervisor has left. The caller holds mu.
func (e *Engine) resume() {
	for _, task := range e.inherited {
		e.pursue(task)
	}
	for _, a := range e.state.Automations {
		// A run that waits its turn is started by the end of the one before it.
		if t := e.armed[a.ID]; t != nil && a.Pending != nil && (!a.Pending.Queued || len(e.state.tasksOf(a.ID)) == 0) {
			e.debounce(a.ID, t)
		}
		if t := e.armed[a.ID]; t != nil && a.Pending == nil && a.Trigger.Kind == ByWatch {
			e.working.Go(func() { e.catchUpWatch(a, t) })
		}
	}
}

// pursue sees a run to its end. The channel is closed once it has begun, or failed to. The caller holds mu.
func (e *Engine) pursue(task Task) <-chan struct{} {
	begun, executor := make(chan struct{}), e.Executors[task.Spec.Runner.Kind]
	task.Dir = e.store.runDir(task.RunID)
	if e.life.Err() != nil {
		close(begun) // the next supervisor begins it
		return begun
	}
	e.working.Go(func() {
		var err error
		if executor == nil {
			err = errInvalid("this version cannot run the %s runner", task.Spec.Runner.Kind)
		} else if task.SessionID == "" {
			task.SessionID, err = executor.Start(task)
			e.noteSession(task)
		}
		if err != nil {
			defer close(begun)
			e.finish(task, Outcome{Reason: err.Error(), Output: failureOutput(task, err)})
			return
		}
		close(begun)
		if outcome := executor.Await(e.life, task); e.life.Err() == nil && e.finish(task, outcome) {
			executor.Tidy(task, e.isUnderWay)
			if !e.isInUse(task.AutomationID, task.RunID) {
				e.sweep()
			}
		}
	})
	return begun
}

// failureOutput puts the reason why a run could not start where its readers look.
func failureOutput(task Task, err error) Output {
	if task.Spec.Runner.Kind == AgentRunner {
		return Output{Findings: new(err.Error())}
	}
	return Output{Log: err.Error()}
}

func (e *Engine) isUnderWay(runID string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.ContainsFunc(e.state.Tasks, func(t Task) bool { return t.RunID == runID })
}

// isInUse says whether a run is under way, or its automation may still exist.
func (e *Engine) isInUse(automationID, runID string) (inUse bool) {
	e.locked(func() { inUse = len(e.warnings()) > 0 || e.state.find(automationID) != nil })
	return inUse || e.isUnderWay(runID)
}

// sweep clears up after deleted automations.
func (e *Engine) sweep() {
	for _, executor := range e.Executors {
		if sweeper, ok := executor.(Sweeper); ok {
			sweeper.Sweep(e.isInUse)
		}
	}
}

func (s *state) runOf(task Task) *Run {
	if a := s.find(task.AutomationID); a != nil {
		return a.run(task.RunID)
	}
	return nil
}

func (e *Engine) noteSession(task Task) {
	if task.SessionID == "" {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	logFailure("store a run's session", e.commit(func(s *state) error {
		s.Tasks[slices.IndexFunc(s.Tasks, func(t Task) bool { return t.RunID == task.RunID })] = task
		if run := s.runOf(task); run != nil {
			run.SessionID = task.SessionID
		}
		return nil
	}))
}

// finish stores an outcome, and starts the run that was queued. On a full disk it tries until there is room.
func (e *Engine) finish(task Task, outcome Outcome) (stored bool) {
	for {
		err := e.store.writeOutput(task.RunID, outcome.Output)
		if err == nil {
			e.locked(func() { err = e.storeOutcome(task, outcome) })
		}
		if err == nil {
			break
		}
		logFailure("store a run's outcome", err)
		select {
		case <-time.After(storeRetry):
		case <-e.life.Done():
			return false
		}
	}
	slog.Info("a run has ended", "automation", task.AutomationID, "run", task.RunID, "completed", outcome.Completed)
	e.Finished(task, outcome)
	e.Changed()
	return true
}

func (e *Engine) storeOutcome(task Task, outcome Outcome) error {
	if t := e.armed[task.AutomationID]; t != nil {
		e.afterRun(e.state.find(task.AutomationID), t)
	}
	return e.launch(func(s *state, start func(*Automation, Cause)) {
		s.Tasks = slices.DeleteFunc(s.Tasks, func(t Task) bool { return t.RunID == task.RunID })
		if run := s.runOf(task); run != nil {
			run.Status = Failed
			run.ExitCode = outcome.ExitCode
			run.Reason = outcome.Reason
			run.Unread = outcome.Findings != nil
			run.FinishedAt = &outcome.EndedAt
			if outcome.EndedAt == 0 {
				run.FinishedAt = new(time.Now().UnixMilli())
			}
			if outcome.Completed {
				run.Status = Completed
			}
		}
		if a := s.find(task.AutomationID); a != nil && a.Trigger.Kind == ByWatch {
			a.ScheduledThrough = time.Now().UnixMilli() // which outlasts a cleared history
		}
		if a := s.find(task.AutomationID); a != nil && a.startsAfterRun() && len(s.tasksOf(a.ID)) == 0 {
			start(a, *a.Pending)
		}
	})
}
