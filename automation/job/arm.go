package job

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"localterm/automation/git"
	"localterm/automation/job/trigger"
	"localterm/registry/watch"
)

// An armedTrigger is the in-memory state of an active automation's trigger. Engine.mu guards its fields.
// A signal is one file change, session event or webhook call that asks for a run.
type armedTrigger struct {
	key       string // its armKey
	timetable trigger.Timetable
	due       time.Time       // the schedule's next firing
	ready     <-chan struct{} // closed once its folders are watched
	stop      func()          // ends the watch
	problem   string          // why it cannot fire at present

	needsRun bool        // a run will start, whatever the review finds
	timer    *time.Timer // starts that run once the signals pause
	burstEnd time.Time   // when it starts even if they do not

	changes  trigger.Changes  // the signals since the last run began
	review   *time.Timer      // set from a run's end until those signals have been reviewed
	feedback trigger.Feedback // tells a run's own changes from other people's
	skipped  bool             // a skip is already recorded for the signals during this run
}

// armKey changes whenever a trigger has to be set up anew.
func armKey(a *Automation) string {
	if !a.isActive() {
		return ""
	}
	key, _ := json.Marshal(a.Trigger) // a Trigger always encodes
	return a.Cwd + string(key)
}

// rearm arms the triggers of active automations, and stops those that have changed or gone. The caller holds mu.
func (e *Engine) rearm() {
	for id, t := range e.armed {
		if a := e.state.find(id); a == nil || armKey(a) != t.key {
			t.stop()
			delete(e.armed, id)
		}
	}
	for _, a := range e.state.Automations {
		if e.armed[a.ID] == nil && a.isActive() {
			e.armed[a.ID] = e.arm(a)
		}
	}
}

func (e *Engine) arm(a *Automation) *armedTrigger {
	t := &armedTrigger{key: armKey(a), stop: func() {}, needsRun: a.Pending != nil, changes: trigger.Changes{}}
	signal := func(change watch.Change) { e.locked(func() { e.signal(a.ID, t, change) }) }
	report := func(problem string) {
		e.locked(func() {
			if t.problem != problem {
				t.problem = problem
				e.Changed()
			}
		})
	}
	on := a.Trigger
	isGitEvent := func(event string) bool { return strings.HasPrefix(event, "git-") }
	switch {
	case on.Kind == BySchedule:
		var err error
		t.timetable, err = on.Schedule.Compile(on.Timezone)
		if err != nil {
			t.problem = err.Error()
		}
		t.due = t.timetable.Next(time.UnixMilli(a.ScheduledThrough))
		select {
		case e.wakeClock <- struct{}{}:
		default:
		}
	case on.Kind == ByWatch:
		t.ready, t.stop = e.Folders.Add(&watch.Watch{
			Tree: a.tree(), Problem: report,
			Changed: func(change watch.Change) {
				if e.isRelevant(a, change) {
					signal(change)
				}
			},
		})
	case slices.ContainsFunc(on.Events, isGitEvent):
		t.ready, t.stop = git.Watch(e.Folders, a.Cwd, func(root string, events []string) {
			wanted := slices.ContainsFunc(events, func(event string) bool { return slices.Contains(on.Events, event) })
			if wanted && (isWithin(a.Cwd, root) || e.hasSessionIn(a.Cwd)) {
				signal(watch.Change{})
			}
		}, report)
	}
	return t
}

func (a *Automation) tree() watch.Tree {
	return watch.Tree{Root: a.Cwd, Recursive: *a.Trigger.Recursive, Ignore: a.Trigger.Ignore}
}

// isRelevant says whether a change in a watch's tree is a signal.
func (e *Engine) isRelevant(a *Automation, change watch.Change) bool {
	matches := change.Path == "" || watch.Matches(a.Trigger.Filter, change.Path)
	return matches && !e.isStateFile(a.Cwd, change.Path)
}

// catchUpWatch signals a change that was made while no supervisor watched.
func (e *Engine) catchUpWatch(a *Automation, t *armedTrigger) {
	select {
	case <-t.ready:
	case <-e.ctx.Done():
		return
	}
	for change := range a.tree().ChangedBetween(a.watchedThrough(), time.Now()) {
		if e.isRelevant(a, change) {
			e.locked(func() { e.signal(a.ID, t, change) })
			return
		}
	}
}

// watchedThrough is the time up to which a watch's changes have had a run or a record.
func (a *Automation) watchedThrough() time.Time {
	through := max(a.ScheduledThrough, a.CreatedAt)
	for _, run := range a.Runs {
		through = max(through, a.coveredBy(run))
	}
	return time.UnixMilli(through + 1) // the times are rounded down
}

// coveredBy is the time up to which a run, or the record of a skip, stands for a watch's changes.
func (a *Automation) coveredBy(run Run) int64 {
	if a.queues() && run.StartedAt != nil { // a change during the run is owed another, or a record of its own
		return *run.StartedAt
	}
	return *cmp.Or(run.FinishedAt, run.StartedAt, &run.ScheduledFor)
}

// keepWatchedThrough stores that time where it outlasts a cleared history.
func (a *Automation) keepWatchedThrough(run Run) {
	if a.Trigger.Kind == ByWatch {
		a.ScheduledThrough = max(a.ScheduledThrough, a.coveredBy(run))
	}
}

// isStateFile keeps a watch on a folder above the state folder from being fed by localterm itself.
func (e *Engine) isStateFile(cwd, relative string) bool {
	return !watch.Within(string(e.Home), cwd) && watch.Within(string(e.Home), strings.TrimSuffix(cwd, "/")+"/"+relative)
}
