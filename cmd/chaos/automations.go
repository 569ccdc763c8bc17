//go:build linux

package main

import (
	"context"
	"net/http"
	"slices"
	"time"

	"localterm/automation/job"
	"localterm/automation/server/control"
	"localterm/registry/inbox"
)

// deskName names the session that automations type into and write to.
const deskName = "desk"

// An automation has its runs compared with their effects.
type automation struct {
	*round
	name string
	view job.View

	seenRuns      map[string]bool
	requests      int
	knownEffects  int
	lastScheduled int64
}

// A runTest is true of the run that a request is owed.
type runTest func(job.RunView) bool

func (r *round) startDesk() (id string) {
	return r.start(deskName, "sh", "-c", `while printf '> '; read -r name; do echo >> "$name.ledger"; done`).ID
}

func (r *round) addAutomations() []*automation {
	return []*automation{
		r.addAutomation("shell", "--webhook", "--secret", secretName, "--command", `echo "is $`+secretVariable+`"; echo >> shell.ledger`),
		r.addAutomation("webhook", "--webhook", "--command", "echo >> webhook.ledger; sleep 0.1", "--overlap", "queue", "--close-on-finish"),
		r.addAutomation("schedule", "--schedule", "every minute", "--command", "echo >> schedule.ledger"),
		r.addAutomation("agent", "--webhook", "--prompt", "count", "--harness", "echo >> agent.ledger"),
		r.addAutomation("turn", "--webhook", "--session", deskName, "--text", "turn"),
		r.addAutomation("inbox", "--webhook", "--session", deskName, "--text", "inbox", "--deliver", "inbox"),
	}
}

func (r *round) addAutomation(name string, flags ...string) *automation {
	r.mustCall(append([]string{"automation", "add", name}, flags...)...)
	a := &automation{round: r, name: name, seenRuns: map[string]bool{}}
	a.refresh()
	r.addTokens(a.view.Trigger.ID)
	return a
}

// effects is how often it has done its work, by evidence outside its records.
func (a *automation) effects() int {
	if a.name == "inbox" {
		messages, _ := inbox.Box(a.home.Dir(a.deskID)).All() // an error shows as missing effects
		return len(messages)
	}
	return len(a.readFile(a.name + ".ledger"))
}

// refresh brings the view up to date.
func (a *automation) refresh() bool {
	var view job.View
	if !a.call("automation", "show", "--json", a.name).decode(&view) {
		return false
	}
	a.view = view
	return true
}

func (a *automation) isRunning() bool {
	return slices.ContainsFunc(a.view.Runs, func(run job.RunView) bool { return run.Status == job.Running })
}

// drive fires the automation, one run at a time, so that each run's effect can be told from the next one's.
func (a *automation) drive() {
	if a.name == "schedule" {
		a.followSchedule()
		return
	}
	for goesOn := true; goesOn; goesOn = a.pause(600 * time.Millisecond) {
		a.checkRuns(a.fire())
	}
	a.checkRuns(nil)
}

func (a *automation) followSchedule() {
	for a.pause(3 * time.Second) {
		a.checkRuns(nil)
	}
	var isOwed runTest
	if due := a.nextMinute(); due.Before(time.Now()) {
		isOwed = func(run job.RunView) bool { return run.ScheduledFor == due.UnixMilli() }
	}
	a.checkRuns(isOwed)
}

// fire asks for a run. It gives nil unless that is acknowledged.
func (a *automation) fire() runTest {
	a.requests++
	if a.name == "webhook" {
		asked := time.Now().UnixMilli()
		if !a.callWebhook() {
			return nil
		}
		return func(run job.RunView) bool { return run.StartedAt != nil && *run.StartedAt >= asked }
	}
	var begun struct{ RunID string }
	if !a.call("automation", "run", "--json", a.name).decode(&begun) {
		return nil
	}
	return func(run job.RunView) bool { return run.RunID == begun.RunID }
}

func (a *automation) callWebhook() (acknowledged bool) {
	ctx, cancel := context.WithTimeout(context.Background(), a.timeout)
	defer cancel()
	supervisor, ok := control.Find(a.home)
	return ok && supervisor.Call(ctx, http.MethodPost, "/api/webhooks/"+a.view.Trigger.ID, nil, nil) == nil
}

// checkRuns waits until the run that is owed has come and none is under way. It then compares the new runs with their effects.
func (a *automation) checkRuns(isOwed runTest) {
	var effects int
	settled := a.await(checkAutomations, "the end of a run of "+a.name, func() bool {
		time.Sleep(100 * time.Millisecond)
		effects = a.effects()
		if !a.refresh() || a.isRunning() {
			return false
		}
		// With the same count before and after, no run that the view lacks has had its effect.
		return effects == a.effects() && (isOwed == nil || slices.ContainsFunc(a.view.Runs, isOwed))
	})
	if !settled {
		return
	}
	completed := 0
	failed := 0
	for _, run := range slices.Backward(a.view.Runs) {
		if a.seenRuns[run.RunID] {
			continue
		}
		a.seenRuns[run.RunID] = true
		a.checkRun(run)
		if run.Status == job.Completed {
			completed++
		} else {
			failed++
		}
	}
	newEffects := effects - a.knownEffects
	a.knownEffects = effects
	if newEffects < completed || newEffects > completed+failed {
		a.fail(checkAutomations, "%s has had %d effects from %d runs that completed and %d that failed", a.name, newEffects, completed, failed)
	}
	if a.name != "schedule" && len(a.seenRuns) > a.requests {
		a.fail(checkAutomations, "%s has run %d times for %d requests", a.name, len(a.seenRuns), a.requests)
	}
	a.count("runs", completed)
	a.count("runs: "+a.name, completed)
	a.count("runs that a full disk or a reboot made fail", failed)
}

func (a *automation) checkRun(run job.RunView) {
	if run.Trigger == job.BySchedule {
		a.checkMinute(run)
	}
	if a.name == "shell" && run.SessionID != "" {
		a.checkFiles(string(a.home.Dir(run.SessionID))) // it has printed the secret
	}
	if run.Status == job.Completed {
		return
	}
	if run.StartedAt == nil || !a.mayHaveFailed(time.UnixMilli(*run.StartedAt)) {
		a.fail(checkAutomations, "a run of %s has %s: %s", a.name, run.Status, run.Reason)
		return
	}
	a.log("a run of %s has failed: %s", a.name, run.Reason)
}

// checkMinute checks that a schedule's runs are one for each minute.
func (a *automation) checkMinute(run job.RunView) {
	if due := a.nextMinute(); run.ScheduledFor != due.UnixMilli() {
		a.fail(checkAutomations, "a run for %v stands where one for %v should", time.UnixMilli(run.ScheduledFor), due)
	}
	a.lastScheduled = run.ScheduledFor
}

func (a *automation) nextMinute() time.Time {
	last := time.UnixMilli(max(a.lastScheduled, a.view.CreatedAt))
	return last.Truncate(time.Minute).Add(time.Minute)
}
