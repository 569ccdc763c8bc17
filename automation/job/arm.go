package job

import (
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"localterm/automation/git"
	"localterm/automation/route"
	"localterm/automation/trigger"
)

const (
	// debounceTime is how long after the last signal of a burst a run starts.
	debounceTime = 500 * time.Millisecond
	// afterRunGrace is how long after a run its own effects may still come in as signals.
	afterRunGrace = time.Second
)

// armed is the live side of a trigger that is heeded. Its fields are under mu.
type armed struct {
	key       string
	timetable trigger.Timetable
	due       time.Time // the schedule's next firing
	ready     <-chan struct{}
	stop      func()
	problem   string
	timer     *time.Timer
	deafUntil time.Time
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
	t := &armed{key: armKey(a), stop: func() {}}
	signal := func() { e.locked(func() { e.signal(a.ID, t) }) }
	report := func(problem string) { e.locked(func() { t.problem = problem }) }
	switch on := a.Trigger; {
	case on.Kind == BySchedule:
		var err error
		if t.timetable, err = on.Schedule.Compile(on.Timezone); err != nil {
			t.problem = err.Error()
		}
		t.due = t.timetable.Next(time.UnixMilli(a.ScheduledThrough))
		select {
		case e.retime <- struct{}{}:
		default:
		}
	case on.Kind == ByWatch:
		t.ready, t.stop = e.Folders.Add(&trigger.Watch{
			Tree: trigger.Tree{Root: a.Cwd, Recursive: *on.Recursive, Ignore: on.Ignore}, Problem: report,
			Changed: func(change trigger.Change) {
				if !e.isOwnFile(a.Cwd, change.Path) && (on.Filter == "" || change.Path == "" || trigger.Matches(on.Filter, change.Path)) {
					signal()
				}
			},
		})
	case slices.ContainsFunc(on.Events, func(event string) bool { return strings.HasPrefix(event, "git-") }):
		t.ready, t.stop = git.Watch(e.Folders, a.Cwd, func(root string, events []string) {
			wanted := slices.ContainsFunc(events, func(event string) bool { return slices.Contains(on.Events, event) })
			if wanted && (isWithin(a.Cwd, root) || e.hasSessionIn(a.Cwd)) {
				signal()
			}
		}, report)
	}
	return t
}

// isOwnFile keeps a watch on a folder above the state folder from being fed by localterm itself.
func (e *Engine) isOwnFile(cwd, relative string) bool {
	return !trigger.Within(string(e.Home), cwd) && trigger.Within(string(e.Home), strings.TrimSuffix(cwd, "/")+"/"+relative)
}

// signal takes a sign from a watch or an event. One that comes during a run, or just after, may be
// that run's own doing, so it is dropped; with a queue, a watch gets one more run, which cannot
// queue another. The caller holds mu.
func (e *Engine) signal(id string, t *armed) {
	a, tasks := e.state.find(id), e.state.tasksOf(id)
	switch {
	case e.armed[id] != t:
	case len(tasks) == 0:
		if time.Now().After(t.deafUntil) {
			e.debounce(id, t)
		}
	case a.Trigger.Kind == ByWatch && !slices.ContainsFunc(tasks, func(task Task) bool { return task.Queued }):
		logFailure("queue a run", e.queue(a))
	}
}

// queue owes an automation one more run after those under way, if it asks for that. The caller holds mu.
func (e *Engine) queue(a *Automation) error {
	if a.Overlap != "queue" {
		return nil
	}
	return e.setPending(a, &Cause{Trigger: a.Trigger.Kind, Queued: true})
}

func (e *Engine) setPending(a *Automation, cause *Cause) error {
	if a.Pending == cause || a.Pending != nil && cause != nil && *a.Pending == *cause {
		return nil
	}
	return e.commit(func(s *state) error {
		s.find(a.ID).Pending = cause
		return nil
	})
}

// debounce fires an automation once its signals have stopped, and there is room to store that. The caller holds mu.
func (e *Engine) debounce(id string, t *armed) {
	if t.timer != nil {
		t.timer.Reset(debounceTime)
		return
	}
	t.timer = time.AfterFunc(debounceTime, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.armed[id] != t || e.life.Err() != nil {
			return
		}
		if err := e.fire(e.state.find(id)); err != nil {
			logFailure("start a run", err)
			t.timer.Reset(storeRetry)
		}
	})
}

func (e *Engine) fire(a *Automation) error {
	switch {
	case len(e.state.tasksOf(a.ID)) == 0:
		cause := Cause{Trigger: a.Trigger.Kind}
		replace(&cause, a.Pending)
		return e.launch(func(s *state, start func(*Automation, Cause)) { start(s.find(a.ID), cause) })
	case a.Overlap == "queue":
		return e.queue(a)
	}
	return e.setPending(a, nil)
}

// Webhook takes a call of the webhook with this token. Once it returns nil, the run that is owed is on disk.
func (e *Engine) Webhook(token string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	var a *Automation
	for _, candidate := range e.state.Automations {
		if candidate.Trigger.Kind == ByWebhook && subtle.ConstantTimeCompare([]byte(candidate.Trigger.ID), []byte(token)) == 1 {
			a = candidate
		}
	}
	switch {
	case a == nil:
		return route.NotFound("there is no such webhook")
	case !a.fires():
		return route.Errorf(http.StatusConflict, "automation_not_active", "the automation is disabled or finished")
	case len(e.state.tasksOf(a.ID)) > 0:
		return e.queue(a)
	}
	err := e.setPending(a, &Cause{Trigger: ByWebhook})
	if err == nil {
		e.debounce(a.ID, e.armed[a.ID])
	}
	return err
}
