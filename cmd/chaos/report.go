//go:build linux

package main

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// A check is what a finding is about.
type check string

const (
	checkSessions    check = "sessions"
	checkTurns       check = "turns"
	checkLines       check = "lines"
	checkInputs      check = "inputs"
	checkExec        check = "exec"
	checkHistory     check = "history"
	checkMessages    check = "messages"
	checkAutomations check = "automations"
	checkSignals     check = "signals"
	checkLeaks       check = "leaks"
	checkFiles       check = "state files"
	checkLeftovers   check = "leftovers"
	checkProgress    check = "progress"
)

var checks = []check{
	checkSessions, checkTurns, checkLines, checkInputs, checkExec, checkHistory, checkMessages,
	checkAutomations, checkSignals, checkLeaks, checkFiles, checkLeftovers, checkProgress,
}

// count adds to a figure of the report, and gives the sum.
func (r *round) count(what string, n int) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tally[what] += n
	return r.tally[what]
}

// fail records a finding. The round goes on.
func (r *round) fail(c check, format string, args ...any) {
	finding := fmt.Sprintf(format, args...)
	r.log("FOUND %s", finding)
	r.locked(func() { r.findings[c] = append(r.findings[c], finding) })
}

// succeeded makes a finding of an error in the round's own work.
func (r *round) succeeded(err error) bool {
	if err != nil {
		r.fail(checkProgress, "the round itself has failed: %v", err)
	}
	return err == nil
}

func (r *round) log(format string, args ...any) {
	if r.verbose {
		fmt.Printf("%s %.600s\n", time.Now().Format("15:04:05.000"), fmt.Sprintf(format, args...))
	}
}

// report prints the figures and the findings, and gives the exit status.
func (r *round) report() (status int) {
	const maxShown = 10
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, what := range slices.Sorted(maps.Keys(r.tally)) {
		fmt.Printf("%9d  %s\n", r.tally[what], what)
	}
	for _, c := range checks {
		findings := r.findings[c]
		if len(findings) == 0 {
			fmt.Printf("       ok  %s\n", c)
			continue
		}
		status = 1
		fmt.Printf("   FAILED  %s, %d times\n", c, len(findings))
		for _, finding := range findings[:min(len(findings), maxShown)] {
			fmt.Printf("           %.2000s\n", finding)
		}
	}
	return status
}
