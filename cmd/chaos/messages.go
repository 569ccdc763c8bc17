//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"

	"localterm/registry/inbox"
)

// A message is what its sender and its readers know of it.
type message struct {
	acknowledged bool
	reads        int
	readerKilled bool // after it had printed it
}

func (s *session) postMessage() {
	c := s.call("message", s.id, fmt.Sprint("message ", len(s.messages)+1))
	s.messages = append(s.messages, message{acknowledged: c.ok})
}

func (s *session) readInbox() {
	c := s.call("inbox", "--json", s.id)
	c.ok = c.ok || c.killed // what it has printed whole counts
	var printed []inbox.Message
	c.decode(&printed)
	for _, n := range messageNumbers(printed) {
		switch {
		case n <= 0 || n > len(s.messages): // checkMessages finds it
		case c.killed:
			s.messages[n-1].readerKilled = true
		default:
			s.messages[n-1].reads++
		}
	}
}

func messageNumbers(messages []inbox.Message) []int {
	var texts strings.Builder
	for _, m := range messages {
		texts.WriteString(m.Text + "\n")
	}
	return numbersAfter("message", texts.String())
}

func (s *session) checkMessages() {
	var kept []inbox.Message
	isUnread := func(m inbox.Message) bool { return m.DeliveredAt == nil }
	s.await(checkProgress, "the inbox of "+s.id, func() bool {
		s.readInbox()
		return s.call("inbox", "--all", "--json", s.id).decode(&kept) && !slices.ContainsFunc(kept, isUnread)
	})
	stored := messageNumbers(kept)
	posted := sequence{first: 1, least: len(s.messages), most: len(s.messages)}
	posted.mayLack = func(n int) bool { return !s.messages[n-1].acknowledged }
	if problem := posted.mismatch(stored); problem != "" {
		s.fail(checkMessages, "the inbox of %s: %s", s.id, problem)
	}
	for i, m := range s.messages {
		if m.acknowledged {
			s.count("messages", 1)
		}
		neverPrinted := m.reads == 0 && !m.readerKilled && slices.Contains(stored, i+1)
		if neverPrinted || m.reads > 1 {
			s.fail(checkMessages, "message %d of %s was read %d times", i+1, s.id, m.reads)
		}
	}
}
