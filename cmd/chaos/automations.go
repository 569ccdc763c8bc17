//go:build linux

package main

import (
	"context"
	"net/http"
	"os"
	"slices"
	"time"

	"localterm/automation/job"
	"localterm/automation/server/control"
	"localterm/registry/inbox"
)

// desk names the session that automations type into and write to.
const desk = "desk"

// An automation is one that the round keeps books on.
type automation struct {
	*round
	name    string
	effects func() int // how often it has done its work, by evidence outside its records

	view     job.View
	seen     map[string]bool // runs
	tries    int             // to fire it
	effected int
	lastTime int64 // of its schedule
}

func (r *round) addAutomations() (all []*automation) {
	r.desk = r.start(desk, "sh", "-c", `while printf '> '; read -r name; do echo >> "$name.ledger"; done`).ID
	for name, flags := range map[string][]string{
		"shell":    {"--webhook", "--command", "echo >> shell.ledger"},
		"webhook":  {"--webhook", "--command", "echo >> webhook.ledger; sleep 0.1", "--overlap", "queue", "--close-on-finish"},
		"schedule": {"--schedule", "every minute", "--command", "echo >> schedule.ledger"},
		"agent":    {"--webhook", "--prompt", "count", "--harness", "echo >> agent.ledger"},
		"turn":     {"--webhook", "--session", desk, "--text", "turn"},
		"inbox":    {"--webhook", "--session", desk, "--text", "inbox", "--deliver", "inbox"},
	} {
		a := &automation{round: r, name: name, seen: map[string]bool{}, effects: func() int {
			ledger, _ := os.ReadFile(r.path(name + ".ledger")) // none is empty
			return len(ledger)
		}}
		if name == "inbox" {
			a.effects = func() int { messages, _ := inbox.Box(r.home.Dir(r.desk)).All(); return len(messages) }
		}
		r.must(append([]string{"automation", "add", name}, flags...)...)
		a.look()
		all = append(all, a)
	}
	return all
}

// look brings the view up to date.
func (a *automation) look() bool {
	var view job.View
	if !a.call("automation", "show", "--json", a.name).into(&view) {
		return false
	}
	a.view = view
	return true
}

// drive fires the automation, one run at a time, so that each run's effect can be told from the next one's.
func (a *automation) drive() {
	pause := 400 * time.Millisecond
	if a.name == "schedule" {
		pause = 3 * time.Second
	}
	for goesOn := true; goesOn; goesOn = a.rest(pause) {
		a.settle(a.fire())
	}
	var owed func(job.RunView) bool
	if due := a.nextMinute(); a.name == "schedule" && due.Before(time.Now()) {
		owed = func(run job.RunView) bool { return run.ScheduledFor == due.UnixMilli() }
	}
	a.settle(owed)
}

// fire asks for a run. If that is acknowledged, it gives the test for the run that is owed.
func (a *automation) fire() (owed func(job.RunView) bool) {
	var begun struct{ RunID string }
	switch asked := time.Now().UnixMilli(); a.name {
	case "schedule":
	case "webhook":
		ctx, cancel := context.WithTimeout(context.Background(), a.patience)
		defer cancel()
		if supervisor, ok := control.Find(a.home); ok {
			a.tries++
			if supervisor.Call(ctx, http.MethodPost, "/api/webhooks/"+a.view.Trigger.ID, nil, nil) == nil {
				return func(run job.RunView) bool { return run.StartedAt != nil && *run.StartedAt >= asked }
			}
		}
	default:
		a.tries++
		if a.call("automation", "run", "--json", a.name).into(&begun) {
			return func(run job.RunView) bool { return run.RunID == begun.RunID }
		}
	}
	return nil
}

// settle waits until the run that is owed has come and none is under way, and holds the new runs to their effects.
func (a *automation) settle(owed func(job.RunView) bool) {
	var effects int
	if !a.await(checkAutomations, "the end of a run of "+a.name, func() bool {
		// With the same count before and after the look, no run that the view lacks has had its effect.
		effects = a.effects()
		return a.look() && (owed == nil || slices.ContainsFunc(a.view.Runs, owed)) && effects == a.effects() &&
			!slices.ContainsFunc(a.view.Runs, func(run job.RunView) bool { return run.Status == job.Running })
	}) {
		return
	}
	var completed, failed int
	for _, run := range slices.Backward(a.view.Runs) {
		if a.seen[run.RunID] {
			continue
		}
		a.seen[run.RunID] = true
		a.auditTime(run)
		if run.Status == job.Completed {
			completed++
		} else if failed++; run.StartedAt == nil || !a.disk.wasFull(span{time.UnixMilli(*run.StartedAt), time.Now()}) {
			a.found(checkAutomations, "a run of %s has %s: %s", a.name, run.Status, run.Reason)
		} else {
			a.log("a run of %s has failed: %s", a.name, run.Reason)
		}
	}
	if fresh := effects - a.effected; fresh < completed || fresh > completed+failed {
		a.found(checkAutomations, "%s has had %d effects from %d runs that completed and %d that failed", a.name, fresh, completed, failed)
	}
	a.effected = effects
	if a.name != "schedule" && len(a.seen) > a.tries {
		a.found(checkAutomations, "%s has run %d times for %d requests", a.name, len(a.seen), a.tries)
	}
	a.count("runs", completed)
	a.count("runs: "+a.name, completed)
	a.count("runs that failed on a full disk", failed)
}

// auditTime checks that a schedule's runs are one for each minute.
func (a *automation) auditTime(run job.RunView) {
	if run.Trigger != job.BySchedule {
		return
	}
	if due := a.nextMinute(); run.ScheduledFor != due.UnixMilli() {
		a.found(checkAutomations, "a run for %v stands where one for %v should", time.UnixMilli(run.ScheduledFor), due)
	}
	a.lastTime = run.ScheduledFor
}

func (a *automation) nextMinute() time.Time {
	return time.UnixMilli(max(a.lastTime, a.view.CreatedAt)).Truncate(time.Minute).Add(time.Minute)
}
