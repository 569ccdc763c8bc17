package job

import (
	"time"

	"localterm/automation/job/trigger"
	"localterm/registry"
	"localterm/registry/watch"
)

const (
	// debounceTime is how long after the last signal of a burst a run starts.
	debounceTime = 500 * time.Millisecond
	// longestBurst is how long signals that never pause can put a run off.
	longestBurst = 3 * time.Second
	// afterRunGrace is how long after a run its own effects may still come in as signals.
	afterRunGrace = time.Second

	stillRunning = "an earlier run was still under way"
)

// What a trigger does while a run is under way.
const (
	overlapAuto  = "auto" // a schedule skips, and all else queues
	overlapSkip  = "skip"
	overlapQueue = "queue"
)

func (s Spec) queues() bool {
	return s.Overlap == overlapQueue || (s.Overlap == overlapAuto && s.Trigger.Kind != BySchedule)
}

// canTriggerItself says whether what a run does can come back as signals.
func (s Spec) canTriggerItself() bool { return s.Trigger.Kind == ByWatch || s.Trigger.Kind == ByEvent }

// signal handles a file change or an event. One that comes during a run, or just after, may be
// caused by that run, so it waits for the review. The caller holds mu.
func (e *Engine) signal(id string, t *armedTrigger, change watch.Change) {
	if e.armed[id] != t {
		return
	}
	a := e.state.find(id)
	switch {
	case !e.state.isRunning(id) && t.review == nil:
		t.feedback.BetweenRuns(change)
		if !t.needsRun {
			logFailure("store a signal", e.setPending(a, &Cause{Trigger: a.Trigger.Kind}))
		}
		e.debounce(id, t)
	case a.queues():
		if len(t.changes) == 0 {
			logFailure("queue a run", e.queue(a))
		}
		t.changes.Add(change)
	default:
		logFailure("record a skip", e.skipOnce(a, t))
	}
}

// queue makes an automation run once more after the runs under way. The caller holds mu.
func (e *Engine) queue(a *Automation) error {
	return e.setPending(a, &Cause{Trigger: a.Trigger.Kind, Queued: true})
}

func (e *Engine) setPending(a *Automation, cause *Cause) error {
	if a.Pending != nil && *a.Pending == *cause {
		return nil
	}
	return e.commit(func(s *state) error {
		current := s.find(a.ID)
		if current == nil {
			return errNoSuch(a.ID)
		}
		current.Pending = cause
		return nil
	})
}

// skipOnce leaves one record for all the signals that are skipped during one run. The caller holds mu.
func (e *Engine) skipOnce(a *Automation, t *armedTrigger) error {
	if t.skipped {
		return nil
	}
	err := e.changeHistory(a.ID, func(a *Automation) {
		a.recordDrop(a.Trigger.Kind, stillRunning+", or had just ended, and overlap is skip")
	})
	t.skipped = err == nil
	return err
}

// changeHistory stores a change to one automation. The caller holds mu.
func (e *Engine) changeHistory(id string, change func(*Automation)) error {
	return e.commit(func(s *state) error {
		change(s.find(id))
		return nil
	})
}

// debounce fires an automation once its signals have paused or gone on for long, and tries again while that cannot be stored.
// The caller holds mu.
func (e *Engine) debounce(id string, t *armedTrigger) {
	t.needsRun = true
	if t.burstEnd.IsZero() {
		t.burstEnd = time.Now().Add(longestBurst)
	}
	wait := min(debounceTime, time.Until(t.burstEnd))
	if t.timer != nil {
		t.timer.Reset(wait)
		return
	}
	t.timer = time.AfterFunc(wait, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		t.burstEnd = time.Time{}
		if e.armed[id] != t || e.ctx.Err() != nil || !t.needsRun {
			return
		}
		if err := e.fire(e.state.find(id), t); err != nil {
			logFailure("start a run", err)
			t.timer.Reset(storeRetry)
		}
	})
}

// fire starts the pending run, or queues or drops it if another is under way. The caller holds mu.
func (e *Engine) fire(a *Automation, t *armedTrigger) (err error) {
	switch {
	case !e.state.isRunning(a.ID):
		cause := Cause{Trigger: a.Trigger.Kind}
		replace(&cause, a.Pending)
		err = e.launch(func(s *state, start func(*Automation, Cause)) {
			if e.armed[a.ID] == t { // else an edit of the file has just replaced the trigger
				start(s.find(a.ID), cause)
			}
		})
	case a.queues():
		return e.queue(a)
	default:
		err = e.changeHistory(a.ID, func(a *Automation) { a.dropPending(stillRunning) })
	}
	t.needsRun = err != nil
	return err
}

// afterRun has a run's signals reviewed once its last effects have come in. The caller holds mu.
func (e *Engine) afterRun(a *Automation, t *armedTrigger) {
	if !a.canTriggerItself() {
		t.skipped = false
		return
	}
	var review *time.Timer
	isCurrent := func() bool { return e.armed[a.ID] == t && t.review == review && e.ctx.Err() == nil }
	review = time.AfterFunc(afterRunGrace, func() {
		var changes trigger.Changes
		e.locked(func() {
			if !isCurrent() {
				return
			}
			t.review = nil
			if !e.state.isRunning(a.ID) { // else the end of that run brings another review
				changes = t.changes
				t.changes = trigger.Changes{}
				t.skipped = false
			}
		})
		if changes != nil {
			changes.Read(a.Cwd)
			e.locked(func() { e.followUp(a.ID, t, changes) })
		}
	})
	t.review = review
}

// followUp starts the run that the signals during the last one call for, or records why there is none. The caller holds mu.
func (e *Engine) followUp(id string, t *armedTrigger, changes trigger.Changes) {
	if e.armed[id] != t || e.ctx.Err() != nil {
		return
	}
	reason := t.feedback.AfterRun(changes)
	switch {
	case t.needsRun || reason == "":
		e.debounce(id, t)
	case len(changes) > 0 && len(t.changes) == 0:
		logFailure("record a skip", e.changeHistory(id, func(a *Automation) { a.dropPending(reason) }))
	}
}

// startsAfterRun says whether a queued run waits for nothing but the end of those under way.
func (a *Automation) startsAfterRun() bool {
	return a.isActive() && a.Pending != nil && a.Pending.Queued && !a.canTriggerItself()
}

// dropPending cancels the pending run, if there is one.
func (a *Automation) dropPending(reason string) {
	if a.Pending != nil {
		a.recordDrop(a.Pending.Trigger, reason)
		a.Pending = nil
	}
}

// recordDrop notes a signal that gets no run. The record goes behind the latest run, whose outcome is what readers look for.
func (a *Automation) recordDrop(kind, reason string) {
	now := time.Now().UnixMilli()
	skip := Run{RunID: registry.NewUUID(), Trigger: kind, ScheduledFor: now, FinishedAt: &now, Status: Skipped, Reason: reason}
	a.record(skip)
	a.keepWatchedThrough(skip)
	if len(a.Runs) > 1 && a.Runs[1].Status != Skipped {
		a.Runs[0], a.Runs[1] = a.Runs[1], a.Runs[0]
	}
}
