package job

import (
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
		begun = e.execute(task)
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

// isRunning says whether the automation has a run under way.
func (s *state) isRunning(id string) bool { return len(s.tasksOf(id)) > 0 }

func (s *state) hasTask(runID string) bool {
	return slices.ContainsFunc(s.Tasks, func(t Task) bool { return t.RunID == runID })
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
	if err != nil {
		return err
	}
	for _, task := range tasks {
		e.execute(task)
	}
	return nil
}

// resume takes up what an earlier supervisor has left. The caller holds mu.
func (e *Engine) resume() {
	for _, task := range e.inherited {
		e.execute(task)
	}
	for _, a := range e.state.Automations {
		t := e.armed[a.ID]
		if t == nil {
			continue
		}
		switch {
		case a.Pending == nil:
			if a.Trigger.Kind == ByWatch {
				e.working.Go(func() { e.catchUpWatch(a, t) })
			}
		case a.Pending.Queued && e.state.isRunning(a.ID): // the end of that run starts the queued one
		default:
			e.debounce(a.ID, t)
		}
	}
}

// execute starts a run, and in the background waits for it and stores its outcome.
// The channel is closed once it has begun, or failed to. The caller holds mu.
func (e *Engine) execute(task Task) <-chan struct{} {
	begun := make(chan struct{})
	executor := e.Executors[task.Spec.Runner.Kind]
	task.Dir = e.store.runDir(task.RunID)
	if e.ctx.Err() != nil {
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
		outcome := executor.Await(e.ctx, task)
		if e.ctx.Err() != nil {
			return // the next supervisor waits for it
		}
		stored := e.finish(task, outcome)
		if !stored {
			return
		}
		executor.Tidy(task, e.isUnderWay)
		if !e.isInUse(task.AutomationID, task.RunID) {
			e.sweep()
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
	return e.state.hasTask(runID)
}

// isInUse says whether a run is under way, or its automation may still exist.
func (e *Engine) isInUse(automationID, runID string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	hasUnreadableRecords := len(e.warnings()) > 0
	return hasUnreadableRecords || e.state.find(automationID) != nil || e.state.hasTask(runID)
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
		i := slices.IndexFunc(s.Tasks, func(t Task) bool { return t.RunID == task.RunID })
		s.Tasks[i] = task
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
		case <-e.ctx.Done():
			return false
		}
	}
	slog.Info("a run has ended", "automation", task.AutomationID, "run", task.RunID, "completed", outcome.Completed)
	e.Finished(task, outcome)
	return true
}

func (e *Engine) storeOutcome(task Task, outcome Outcome) error {
	if t := e.armed[task.AutomationID]; t != nil {
		e.afterRun(e.state.find(task.AutomationID), t)
	}
	return e.launch(func(s *state, start func(*Automation, Cause)) {
		s.Tasks = slices.DeleteFunc(s.Tasks, func(t Task) bool { return t.RunID == task.RunID })
		run := s.runOf(task)
		if run != nil {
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
		a := s.find(task.AutomationID)
		if a == nil {
			return
		}
		if run != nil {
			a.keepWatchedThrough(*run)
		}
		if a.startsAfterRun() && !s.isRunning(a.ID) {
			start(a, *a.Pending)
		}
	})
}
