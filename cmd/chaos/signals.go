//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"localterm/automation/job"
)

// A signaller fires an automation, and fires it again while that run is under way.
// Each signal has a number, which a run copies to a ledger.
type signaller struct {
	*automation
	signals int
}

func (r *round) addSignallers() (all []*signaller) {
	for _, trigger := range []string{"watch", "webhook"} {
		name := trigger + "-signals"
		r.succeeded(os.Mkdir(r.path(name), 0o700))
		command := fmt.Sprintf("cat signal >> ../%s.ledger && sleep 0.7", name)
		a := r.addAutomation(name, "--"+trigger, "--cwd", r.path(name), "--command", command, "--close-on-finish")
		all = append(all, &signaller{automation: a})
	}
	return all
}

func (s *signaller) drive() {
	// The second after a run counts as part of it, and a watch takes a change that comes with every run for the run's own.
	const betweenRuns = 1500 * time.Millisecond
	for goesOn := true; goesOn; goesOn = s.pause(betweenRuns) {
		s.awaitRunOf(s.signal())
		if s.working.Err() == nil {
			s.awaitRunOf(s.signal())
		}
		s.await(checkProgress, "the end of a run of "+s.name, func() bool {
			time.Sleep(200 * time.Millisecond)
			return s.refresh() && !s.isRunning()
		})
	}
}

// signal changes the watched file, and calls the webhook if there is one.
func (s *signaller) signal() (sent time.Time) {
	sent = time.Now()
	s.signals++
	s.writeFile(s.name+"/signal", fmt.Sprintln("signal", s.signals))
	if s.view.Trigger.ID != "" {
		s.await(checkProgress, "the webhook of "+s.name, func() bool { return s.refresh() && s.callWebhook() })
	}
	return sent
}

// awaitRunOf waits until a run has seen the last signal, or one that began after it has failed with good reason.
func (s *signaller) awaitRunOf(sent time.Time) {
	hasFailed := func(run job.RunView) bool {
		return run.Status == job.Failed && run.StartedAt != nil && *run.StartedAt >= sent.UnixMilli()
	}
	s.await(checkSignals, fmt.Sprintf("the run of signal %d to %s", s.signals, s.name), func() bool {
		if strings.Contains(s.readFile(s.name+".ledger"), fmt.Sprintln("signal", s.signals)) {
			return true
		}
		return s.mayHaveFailed(sent) && s.refresh() && slices.ContainsFunc(s.view.Runs, hasFailed)
	})
	s.count("signals to watches and webhooks", 1)
}
