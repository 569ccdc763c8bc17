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

// armed is the live side of a trigger that is heeded. Its fields are under mu.
type armed struct {
	key       string
	timetable trigger.Timetable
	due       time.Time // the schedule's next firing
	ready     <-chan struct{}
	stop      func()
	problem   string

	owed     bool        // a run is to come, whatever the review finds
	timer    *time.Timer // fires it
	burstEnd time.Time   // by then at the latest

	changes  trigger.Changes // the signals since a run began
	review   *time.Timer     // set from a run's end until they are weighed
	feedback trigger.Feedback
	skipped  bool // the signals that this run shuts out have their record
}

// armKey changes whenever a trigger has to be set up anew.
func armKey(a *Automation) string {
	if !a.fires() {
		return ""
	}
	key, _ := json.Marshal(a.Trigger) // a Trigger always encodes
	return a.Cwd + string(key)
}

// rearm makes the live triggers match the state. The caller holds mu.
func (e *Engine) rearm() {
	for id, t := range e.armed {
		if a := e.state.find(id); a == nil || armKey(a) != t.key {
			t.stop()
			delete(e.armed, id)
		}
	}
	for _, a := range e.state.Automations {
		if e.armed[a.ID] == nil && a.fires() {
			e.armed[a.ID] = e.arm(a)
		}
	}
}

func (e *Engine) arm(a *Automation) *armed {
	t := &armed{key: armKey(a), stop: func() {}, owed: a.Pending != nil, changes: trigger.Changes{}}
	signal := func(change watch.Change) { e.locked(func() { e.signal(a.ID, t, change) }) }
	report := func(problem string) { e.locked(func() { t.problem = problem }) }
	switch on := a.Trigger; {
	case on.Kind == BySchedule:
		var err error
		t.timetable, err = on.Schedule.Compile(on.Timezone)
		if err != nil {
			t.problem = err.Error()
		}
		t.due = t.timetable.Next(time.UnixMilli(a.ScheduledThrough))
		select {
		case e.retime <- struct{}{}:
		default:
		}
	case on.Kind == ByWatch:
		t.ready, t.stop = e.Folders.Add(&watch.Watch{
			Tree: a.tree(), Problem: report,
			Changed: func(change watch.Change) {
				if e.heeds(a, change) {
					signal(change)
				}
			},
		})
	case slices.ContainsFunc(on.Events, func(event string) bool { return strings.HasPrefix(event, "git-") }):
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

// heeds says whether a change in a watch's tree is a signal.
func (e *Engine) heeds(a *Automation, change watch.Change) bool {
	return !e.isOwnFile(a.Cwd, change.Path) && (change.Path == "" || watch.Matches(a.Trigger.Filter, change.Path))
}

// catchUpWatch signals a change that was made while no supervisor watched.
func (e *Engine) catchUpWatch(a *Automation, t *armed) {
	select {
	case <-t.ready:
	case <-e.life.Done():
		return
	}
	for change := range a.tree().ChangedBetween(a.watchedThrough(), time.Now()) {
		if e.heeds(a, change) {
			e.locked(func() { e.signal(a.ID, t, change) })
			return
		}
	}
}

// watchedThrough is the time up to which a watch's changes have had a run or a record.
func (a *Automation) watchedThrough() time.Time {
	through := max(a.ScheduledThrough, a.CreatedAt)
	for _, run := range a.Runs {
		through = max(through, *cmp.Or(run.FinishedAt, run.StartedAt, &run.ScheduledFor))
	}
	return time.UnixMilli(through + 1) // the times are rounded down
}

// isOwnFile keeps a watch on a folder above the state folder from being fed by localterm itself.
func (e *Engine) isOwnFile(cwd, relative string) bool {
	return !watch.Within(string(e.Home), cwd) && watch.Within(string(e.Home), strings.TrimSuffix(cwd, "/")+"/"+relative)
}
