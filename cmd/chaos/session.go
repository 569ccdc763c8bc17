//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"localterm/registry"
	"localterm/registry/inbox"
)

const (
	linesPerInput = 40
	// maxInputs keeps a session within what its log and its inbox are sure to keep.
	maxInputs = 3000
	lineEnd   = " of a program that counts"
)

// program notes each input in a ledger, off the small disk, and prints the next lines with a silent pause among them.
var program = fmt.Sprintf(`n=0; half() { i=0; while [ $((i += 1)) -le %d ]; do echo "line $((n += 1))%s"; done; }
while printf '> '; read -r input; do echo "$input" >> "$LOCALTERM_SESSION_ID.ledger"; half; sleep 0.02; half; done`, linesPerInput/2, lineEnd)

// The fates of a session.
const (
	living  = iota
	struck  // by a fault
	retired // by its worker
)

// A session is one that the round keeps books on. Inputs, lines and messages count from 1.
type session struct {
	*round
	id       string
	hostPID  int
	fate     atomic.Int32
	viewers  []viewer
	watching sync.WaitGroup
	unwatch  context.CancelFunc
	followed bytes.Buffer

	begun        []time.Time // when each input was first tried
	acknowledged int         // inputs
	answered     int         // the last input whose lines a turn has returned
	posted       []post
}

// A post is a message, as far as its sender and its reader know.
type post struct {
	acknowledged bool
	reads        int
	readerKilled bool // after it had printed it
}

func (r *round) startSession(slot int) *session {
	s := &session{round: r}
	var name string
	r.locked(func() { r.tally["sessions"]++; name = fmt.Sprint("slot", slot, "-", r.tally["sessions"]) })
	meta := r.start(name, "sh", "-c", program)
	s.id, s.hostPID = meta.ID, meta.PID
	var ctx context.Context
	ctx, s.unwatch = context.WithCancel(context.Background())
	s.watch(ctx, meta.Token)
	return s
}

// start runs a session under a name. What a killed call has started is ended first, as nobody was told of it.
func (r *round) start(name string, argv ...string) (meta registry.Meta) {
	r.await(checkProgress, "the start of "+name, func() bool {
		c := r.call(append([]string{"run", "--json", "--name", name, "--"}, argv...)...)
		if strings.Contains(c.stderr, "is in use") {
			r.call("kill", name)
		}
		return c.into(&meta)
	})
	if stored, err := r.home.Dir(meta.ID).Meta(); err == nil {
		return stored
	}
	return meta
}

// driveSlot works one session after another. The last is left running, for the audit.
func (r *round) driveSlot(slot int) {
	for {
		s := r.session(slot)
		goesOn := s.step()
		if !r.rest(40 * time.Millisecond) {
			return
		}
		if !goesOn || len(s.begun) >= maxInputs {
			s.audit()
			next := r.startSession(slot)
			r.locked(func() { r.sessions[slot] = next })
		}
	}
}

// step is a turn, a send and a turn, a message, and now and then a look at the inbox.
func (s *session) step() (goesOn bool) {
	if !s.input("turn") || !s.input("send") || !s.input("turn") {
		return false
	}
	c := s.call("message", s.id, fmt.Sprint("message ", len(s.posted)+1))
	s.posted = append(s.posted, post{acknowledged: c.ok})
	if len(s.posted)%3 == 0 {
		s.readInbox()
	}
	return true
}

// input types the next number, and repeats the call under one key until it is acknowledged or the session is gone.
func (s *session) input(verb string) (acknowledged bool) {
	s.begun = append(s.begun, time.Now())
	n := len(s.begun)
	args := []string{verb, "--key", fmt.Sprint(n), s.id, fmt.Sprint("input ", n), map[string]string{"turn": "--json", "send": "--enter"}[verb]}
	var c result
	s.await(checkProgress, fmt.Sprint("input ", n, " to ", s.id), func() bool {
		c = s.call(args...)
		return c.ok || !s.home.Dir(s.id).Alive()
	})
	var turn struct{ Output, Reason string }
	if !c.ok || c.into(&turn) && turn.Reason == "exited" {
		return false
	}
	s.acknowledged = n
	s.count(verb+"s", 1)
	if verb == "turn" {
		s.answered = n
		if problem := miscount(numbersIn(turn.Output, "line ", lineEnd), (n-1)*linesPerInput+1, n*linesPerInput, n*linesPerInput, nil); problem != "" {
			s.found(checkLines, "turn %d of %s, ended by %s: %s", n, s.id, turn.Reason, problem)
		}
	}
	return true
}

func (s *session) readInbox() {
	var messages []inbox.Message
	c := s.call("inbox", "--json", s.id)
	c.ok = c.ok || c.killed // what it has printed whole counts
	c.into(&messages)
	for _, n := range numbersIn(textsOf(messages), "message ", "") {
		switch {
		case n <= 0 || n > len(s.posted):
		case c.killed:
			s.posted[n-1].readerKilled = true
		default:
			s.posted[n-1].reads++
		}
	}
}

func textsOf(messages []inbox.Message) string {
	var texts strings.Builder
	for _, message := range messages {
		texts.WriteString(message.Text + "\n")
	}
	return texts.String()
}
