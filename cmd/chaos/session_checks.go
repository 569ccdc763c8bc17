//go:build linux

package main

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

var wholeInput = regexp.MustCompile(`^(input|person) \d+\n$`)

// checkInputs goes through what the program has read.
func (s *session) checkInputs() {
	ledger := s.readFile(s.name + ".ledger")
	for line := range strings.Lines(ledger) {
		if !wholeInput.MatchString(line) {
			s.fail(checkInputs, "%s (%s) has read %q, which is no input of one typist", s.id, s.relay, line)
		}
	}
	inputs := sequence{first: 1, least: s.acknowledged, most: len(s.begun)}
	inputs.mayLack = func(input int) bool { return s.interrupted[input] }
	if s.state.Load() == stateHostKilled { // a send is acknowledged once the terminal has it, and the terminal goes with the host
		inputs.least = s.answered
	}
	if problem := inputs.mismatch(numbersAfter("input", ledger)); problem != "" {
		s.fail(checkInputs, "what %s has read: %s", s.id, problem)
	}
	// The person has seen to it that none is missing.
	typed := sequence{first: 1, most: s.personLines, mayLack: func(int) bool { return true }}
	if problem := typed.mismatch(numbersAfter("person", ledger)); problem != "" {
		s.fail(checkInputs, "what a person has typed to %s: %s", s.id, problem)
	}
}

// printedDuring is the time from an input's first try until its lines were surely printed. A send's are by the end of the next turn.
func (s *session) printedDuring(input int) period {
	if input+1 < len(s.begun) {
		return period{s.begun[input-1], s.begun[input+1]}
	}
	return since(s.begun[input-1])
}

func (s *session) metFullDisk(line int) bool {
	return s.disk.full.overlap(s.printedDuring(inputOf(line)))
}

func (s *session) checkLog() {
	var log struct {
		Text    string
		Dropped bool
	}
	s.mustCall("tail", "--json", "--since", "0", s.id).decode(&log)
	logged := lineNumbers(log.Text)
	lines := sequence{first: 1, least: s.answered * linesPerInput, most: len(s.begun) * linesPerInput}
	lines.mayLack = func(line int) bool { return s.isInterruptedLine(line) || s.metFullDisk(line) }
	if problem := lines.mismatch(logged); problem != "" {
		s.fail(checkLines, "the log of %s: %s", s.id, problem)
		return
	}
	withoutGap := sequence{first: 1, most: lines.most, mayLack: s.isInterruptedLine}
	if problem := withoutGap.mismatch(logged); problem != "" && !log.Dropped {
		s.fail(checkLines, "the log of %s has a gap, and does not say so: %s", s.id, problem)
	}
	s.count("lines", lines.least)
	s.count("lines that a full disk kept from a log", s.countMissing(logged, lines.least))
}

// checkFollower checks the lines of a follower that has ended, and that must have come as far as least.
func (s *session) checkFollower(least int) {
	viewers := s.viewers.Load()
	followed := lineNumbers(viewers.followed.String())
	lines := sequence{first: 1, least: least, most: len(s.begun) * linesPerInput}
	lines.mayLack = func(line int) bool {
		// A follower reads the log for what came before it was connected, and for what it had not read when the host went.
		begun := s.begun[inputOf(line)-1]
		mayBeFromLog := begun.Sub(viewers.started) < s.timeout || time.Since(begun) < s.timeout
		return s.isInterruptedLine(line) || mayBeFromLog && s.metFullDisk(line)
	}
	if problem := lines.mismatch(followed); problem != "" {
		s.fail(checkLines, "the follower of %s: %s", s.id, problem)
	}
}

// countMissing counts the lines up to last that are not in lines, other than those that a reboot has cost.
func (s *session) countMissing(lines []int, last int) (missing int) {
	for line := 1; line <= last; line++ {
		_, found := slices.BinarySearch(lines, line)
		if !found && !s.isInterruptedLine(line) {
			missing++
		}
	}
	return missing
}
