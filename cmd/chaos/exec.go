//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"
)

// sampleText is a text of the kind that a screen would change: tabs, blanks at the ends, empty and long lines, wide characters.
func sampleText(number int) string {
	pieces := []string{"word", " ", "   ", "\t", "\n", "\n\n", " \n", "日本語", "e\u0301", "🙂", "$ ", "> ", "%s\\n", strings.Repeat("long", 70)}
	random := rand.New(rand.NewPCG(uint64(number), 0))
	var text strings.Builder
	for range random.IntN(200) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

// compareBytes expects got to be the sample text of that number.
func (r *round) compareBytes(c check, what string, number int, got string) {
	want := sampleText(number)
	if got == want {
		return
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	r.fail(c, "%s %d differs at byte %d of %d: %.60q in place of %.60q", what, number, at, len(want), got[at:], want[at:])
}

// runOneShots makes the short calls that create and remove sessions, so that the faults hit those too.
func (r *round) runOneShots() {
	for n := 1; r.pause(300 * time.Millisecond); n++ {
		r.writeFile("one-shot.txt", sampleText(n))
		if c := r.call("exec", "cat one-shot.txt"); c.ok {
			r.compareBytes(checkExec, "one-shot exec", n, c.stdout)
			r.count("execs", 1)
		}
		if c := r.call("run", "true"); c.ok {
			id := strings.TrimSpace(c.stdout)
			r.call("kill", id)
			r.call("rm", id)
			r.call("list")
		}
	}
}

// A shellSession is a bash that takes numbered execs, and whose history is checked.
type shellSession struct {
	*round
	id string
	// mayLack has an entry for each exec, which is true if a reboot or a full disk may have kept it from the history.
	mayLack []bool
}

func (r *round) startShell() *shellSession {
	return &shellSession{round: r, id: r.start("shell", "bash").ID}
}

func (s *shellSession) drive() {
	for goesOn := true; goesOn; goesOn = s.pause(200 * time.Millisecond) {
		began := time.Now()
		s.execNext(began)
		s.mayLack = append(s.mayLack, s.mayHaveFailed(began))
	}
}

// execNext prints the next sample text, and then reads it from the history.
func (s *shellSession) execNext(began time.Time) {
	n := len(s.mayLack) + 1
	s.writeFile("sample.txt", sampleText(n))
	command := fmt.Sprint("cat sample.txt # exec ", n)
	var c result
	s.await(checkProgress, command, func() bool {
		c = s.call("session", "exec", "--key", fmt.Sprint(n), s.id, command)
		return c.ok || s.rebootedSince(began)
	})
	if !c.ok {
		return
	}
	s.compareBytes(checkExec, "exec", n, c.stdout)
	s.count("execs", 1)

	last := s.call("history", s.id, "-1")
	if !last.ok || s.mayHaveFailed(began) {
		return
	}
	s.compareBytes(checkHistory, "the history of exec", n, last.stdout)
	s.count("outputs read from the history", 1)
}

var execNumber = regexp.MustCompile(`# exec (\d+)`)

// audit expects each exec in the history once, and ends the session.
func (s *shellSession) audit() {
	var entries []struct{ Command string }
	s.mustCall("history", "--json", s.id).decode(&entries)
	var numbers []int
	for _, entry := range entries {
		numbers = append(numbers, numbersMatching(execNumber, entry.Command)...)
	}
	count := len(s.mayLack)
	const kept = 4000 // commands, at the least
	execs := sequence{first: 1, least: count, most: count}
	execs.mayLack = func(n int) bool { return s.mayLack[n-1] || n < count-kept }
	if problem := execs.mismatch(numbers); problem != "" {
		s.fail(checkHistory, "the history of the shell: %s", problem)
	}
	s.killSurvivor(s.id)
}
