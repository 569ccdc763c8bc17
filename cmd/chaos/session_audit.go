//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"localterm/registry"
	"localterm/registry/inbox"
)

// audit ends a session, holds what it has left to the books, and removes it.
func (s *session) audit() {
	wasStruck, wantReason := !s.fate.CompareAndSwap(living, retired), registry.ReasonKilled
	if wasStruck {
		wantReason = registry.ReasonLost
		s.await(checkProgress, "the end of "+s.id, func() bool { return !s.home.Dir(s.id).Alive() })
	} else if !s.home.Dir(s.id).Alive() {
		s.found(checkSessions, "%s has ended by itself", s.id)
	}
	s.must("kill", s.id)
	var status registry.Meta
	s.must("status", "--json", s.id).into(&status)
	if unrecorded := status.Reason == registry.ReasonLost && s.disk.wasFull(s.since(len(s.begun))); status.Reason != wantReason && !unrecorded {
		s.found(checkSessions, "%s has ended as %q, not as %q", s.id, status.Reason, wantReason)
	}
	timeout := time.AfterFunc(s.patience, s.unwatch)
	s.watching.Wait()
	if !timeout.Stop() {
		s.found(checkLeftovers, "a viewer has outlived %s", s.id)
	}
	s.unwatch()

	ledger, _ := os.ReadFile(s.path(s.id + ".ledger")) // none is empty
	// A send is acknowledged once the terminal has it, and a lost host takes the terminal with it.
	least := s.acknowledged
	if wasStruck {
		least = s.answered
	}
	if problem := miscount(numbersIn(string(ledger), "input ", ""), 1, least, len(s.begun), nil); problem != "" {
		s.found(checkInputs, "what %s has read: %s", s.id, problem)
	}
	s.auditLines()
	s.auditMessages()
	s.auditFiles(string(s.home.Dir(s.id)))
	s.await(checkProgress, "the removal of "+s.id, func() bool {
		return s.call("rm", s.id).ok || !slices.Contains(s.ids(), s.id)
	})
}

// since is the time from an input's first try until its lines were surely printed: a send's are by the end of the next turn.
func (s *session) since(input int) span {
	if input+1 < len(s.begun) {
		return span{s.begun[input-1], s.begun[input+1]}
	}
	return span{s.begun[input-1], time.Now()}
}

func (s *session) auditLines() {
	unstored := func(line int) bool { return s.disk.wasFull(s.since((line-1)/linesPerInput + 1)) }
	var log struct {
		Text    string
		Dropped bool
	}
	s.must("tail", "--json", "--since", "0", s.id).into(&log)
	logged, least, most := numbersIn(log.Text, "line ", lineEnd), s.answered*linesPerInput, len(s.begun)*linesPerInput
	if problem := miscount(logged, 1, least, most, unstored); problem != "" {
		s.found(checkLines, "the log of %s: %s", s.id, problem)
	} else if len(logged) > 0 && logged[len(logged)-1] != len(logged) && !log.Dropped {
		s.found(checkLines, "the log of %s has a gap, and does not say so", s.id)
	}
	// A follower reads from the host's memory, and turns to the log only for what it had not read when the host went.
	followed := numbersIn(s.followed.String(), "line ", lineEnd)
	unread := func(line int) bool { return unstored(line) && time.Since(s.begun[(line-1)/linesPerInput]) < s.patience }
	if problem := miscount(followed, 1, least, most, unread); problem != "" {
		s.found(checkLines, "the follower of %s: %s", s.id, problem)
	}
	s.count("lines", least)
	s.count("lines that a full disk kept from a log", least-len(slices.DeleteFunc(logged, func(n int) bool { return n > least })))
	s.count("lines that a full disk kept from a follower", least-len(slices.DeleteFunc(followed, func(n int) bool { return n > least })))
}

func (s *session) auditMessages() {
	var kept []inbox.Message
	s.await(checkProgress, "the inbox of "+s.id, func() bool {
		s.readInbox()
		return s.call("inbox", "--all", "--json", s.id).into(&kept) && !slices.ContainsFunc(kept, func(m inbox.Message) bool { return m.DeliveredAt == nil })
	})
	stored := numbersIn(textsOf(kept), "message ", "")
	if problem := miscount(stored, 1, len(s.posted), len(s.posted), func(n int) bool { return !s.posted[n-1].acknowledged }); problem != "" {
		s.found(checkMessages, "the inbox of %s: %s", s.id, problem)
	}
	for i, p := range s.posted {
		if p.acknowledged {
			s.count("messages", 1)
		}
		if unread := p.reads == 0 && slices.Contains(stored, i+1); unread && p.readerKilled {
			s.count("messages printed by a reader that was then killed", 1)
		} else if unread || p.reads > 1 {
			s.found(checkMessages, "message %d of %s was read %d times", i+1, s.id, p.reads)
		}
	}
}

// numbersIn is the numbers that stand between prefix and suffix, on lines that hold nothing else.
func numbersIn(text, prefix, suffix string) (numbers []int) {
	for line := range strings.SplitSeq(text, "\n") {
		rest, begins := strings.CutPrefix(line, prefix)
		digits, ends := strings.CutSuffix(rest, suffix)
		if n, err := strconv.Atoi(digits); begins && ends && err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// miscount says how numbers fail to count from first up to at least least and at most most, or "". excused may be nil.
func miscount(numbers []int, first, least, most int, excused func(missing int) bool) string {
	next := first
	skipTo := func(n int) (problem string) {
		for ; next < n; next++ {
			if excused == nil || !excused(next) {
				return fmt.Sprintf("%d is missing, and the next is %d", next, n)
			}
		}
		return ""
	}
	for _, n := range numbers {
		if n < next {
			return fmt.Sprintf("%d comes after %d", n, next-1)
		} else if n > most {
			return fmt.Sprintf("%d is there, and the last should be %d", n, most)
		} else if problem := skipTo(n); problem != "" {
			return problem
		}
		next++
	}
	return skipTo(least + 1)
}
