package job

import (
	"context"
	"time"
)

const (
	// clockCheck is how often the wall clock is looked at. Timers stand still while the machine sleeps.
	clockCheck = 20 * time.Second
	// maxLateness is how late a schedule may still fire.
	maxLateness = time.Minute
	// Of the times that were passed over, this many are recorded, from this far back.
	recordedSkips = 10
	skipHorizon   = 14 * 24 * time.Hour
	// clockCorrection is the step back beyond which the clock is taken to have been wrong, and times may fire again.
	clockCorrection = 3 * time.Hour
)

func (e *Engine) runClock(ctx context.Context) {
	for {
		var alarm <-chan time.Time
		if next, waiting := e.tick(time.Now()); waiting {
			alarm = time.After(min(time.Until(next), clockCheck))
		}
		select {
		case <-alarm:
		case <-e.wakeClock:
		case <-ctx.Done():
			return
		}
	}
}

// tick deals with all that is due at now, and says when to look again, if ever.
func (e *Engine) tick(now time.Time) (next time.Time, waiting bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	due := map[string]*armedTrigger{}
	for id, t := range e.armed {
		through := time.UnixMilli(e.state.find(id).ScheduledThrough)
		clockWasWrong := through.Sub(now) > clockCorrection
		if !t.due.IsZero() && (!t.due.After(now) || clockWasWrong) {
			due[id] = t
		}
	}
	if len(due) > 0 {
		err := e.launch(func(s *state, start func(*Automation, Cause)) {
			for _, a := range s.Automations {
				if t := due[a.ID]; t != nil {
					handleDueTimes(a, t, now, s.isRunning(a.ID), start)
				}
			}
		})
		logFailure("start scheduled runs", err)
		if err != nil {
			return now.Add(storeRetry), true
		}
	}
	for id, t := range e.armed {
		if due[id] != nil {
			t.due = t.timetable.Next(now)
		}
		if !t.due.IsZero() && (!waiting || t.due.Before(next)) {
			next = t.due
			waiting = true
		}
	}
	return next, waiting
}

// handleDueTimes runs, queues or records each time that has come since the last tick.
func handleDueTimes(a *Automation, t *armedTrigger, now time.Time, busy bool, start func(*Automation, Cause)) {
	from := time.UnixMilli(max(a.ScheduledThrough, now.Add(-skipHorizon).UnixMilli()))
	a.ScheduledThrough = now.UnixMilli()
	times := t.timetable.Latest(recordedSkips+1, from, now)
	if len(times) == 0 {
		return
	}
	last := times[len(times)-1]
	shouldRun := now.Sub(last) < maxLateness || a.Trigger.CatchUp
	switch {
	case a.Trigger.CatchUp:
		times = nil
	case shouldRun:
		times = times[:len(times)-1]
	}
	for _, at := range times[max(len(times)-recordedSkips, 0):] {
		a.recordSkip(at, "the machine was asleep, the supervisor was down, or the clock jumped")
	}
	cause := Cause{Trigger: BySchedule, ScheduledFor: last.UnixMilli(), Queued: busy}
	switch {
	case !shouldRun:
	case !busy:
		start(a, cause)
	case a.queues() && a.Pending == nil:
		a.Pending = &cause
	default:
		a.recordSkip(last, stillRunning)
	}
}
