package session_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"localterm/host/session"
)

// A wire delivers texts in order, each after a delay.
type wire struct {
	texts []string
	due   []time.Time
}

func (w *wire) put(text string, due time.Time) {
	w.texts = append(w.texts, text)
	w.due = append(w.due, due)
}

func (w *wire) deliver(now time.Time, to func(string)) {
	for len(w.texts) > 0 && !w.due[0].After(now) {
		text := w.texts[0]
		w.texts, w.due = w.texts[1:], w.due[1:]
		to(text)
	}
}

// A farShell reads lines at the far end of a link. Its kernel echoes keys while it works, among its output.
type farShell struct {
	*link
	random   *rand.Rand
	edits    bool // it has a line editor, which shows after its prompt what was typed ahead
	lag      int  // the most milliseconds that one way takes
	up, down wire
	work     wire // output that is still to be printed; "" is the prompt
	unread   string
	commands int
}

func (s *farShell) within(milliseconds int) time.Time {
	return s.now.Add(time.Duration(s.random.IntN(milliseconds+1)) * time.Millisecond)
}

func (s *farShell) prints(text string) { s.down.put(text, s.within(s.lag)) }

func (s *farShell) press(keys string, from session.Typist) {
	s.steps = append(s.steps, fmt.Sprint(s.now.UnixMilli(), " typed ", keys))
	s.types(keys, from)
	s.up.put(keys, s.within(s.lag))
}

func (s *farShell) showsPrompt() {
	if !s.edits {
		s.prints("count$ ")
		return
	}
	line, _, isWhole := strings.Cut(s.unread, "\n")
	s.prints(pasteOn + "count$ " + line)
	if isWhole {
		s.prints("\n")
	}
}

func (s *farShell) runsACommand() {
	s.commands++
	if s.edits {
		s.prints(pasteOff + "\r")
	}
	for range s.random.IntN(4) {
		s.work.put(strings.Repeat("a line of output\n", 1+s.random.IntN(2)*30), s.within(40))
		s.work.put("Working...", s.within(40))
		s.work.put("\n", s.within(40+s.random.IntN(2)*1200))
	}
	s.work.put("", s.within(5))
}

// tick lets a little time pass.
func (s *farShell) tick() session.State {
	s.up.deliver(s.now, func(keys string) {
		keys = strings.ReplaceAll(keys, "\r", "\n")
		s.unread += keys
		s.prints(keys)
	})
	s.work.deliver(s.now, func(text string) {
		if text == "" {
			s.showsPrompt()
		}
		s.prints(text)
	})
	if _, rest, isWhole := strings.Cut(s.unread, "\n"); isWhole && len(s.work.texts) == 0 {
		s.unread = rest
		s.runsACommand()
	}
	s.down.deliver(s.now, func(text string) {
		s.steps = append(s.steps, fmt.Sprintf("%d shown %.20s", s.now.UnixMilli(), text))
		s.shows(text)
	})
	return s.after(10 * time.Millisecond)
}

func (s *farShell) isAtRest() bool { return len(s.up.texts)+len(s.down.texts)+len(s.work.texts) == 0 }

// A person types in pieces and with pauses, whatever the shell does. A caller types whenever the model allows it.
func TestNoInputIsJoinedToAPersonsBehindALink(t *testing.T) {
	for seed := range 90 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &farShell{random: rand.New(rand.NewPCG(uint64(seed), 0)), edits: seed%2 == 0, lag: []int{0, 30, 400}[seed%3]}
			s.link = newLink(t, map[bool]string{true: pasteOn}[s.edits]+"count$ ")
			var person wire
			var typed string // by the person, since their last Enter
			var callerDue, lastBusy time.Time
			for s.commands < 20 {
				if len(person.texts) == 0 {
					for _, keys := range [][]string{{"per", "son ", "1", "\r"}, {"l", "s", "\r"}}[s.random.IntN(2)] {
						person.put(keys, s.within(200+s.random.IntN(2)*6000))
					}
				}
				person.deliver(s.now, func(keys string) {
					s.press(keys, session.Person)
					typed += keys
					typed = typed[strings.LastIndex(typed, "\r")+1:]
				})
				state := s.tick()
				if state.Quiet < 20*time.Millisecond || !s.isAtRest() {
					lastBusy = s.now
				}
				if s.now.Sub(lastBusy) > 3*time.Second && (!state.AtPrompt() || state.Draft.Standing != (s.unread != "")) {
					s.failf("the prompt, with %q unread, gives %v and %+v", s.unread, state.Evidence, state.Draft)
				}
				if typed != "" && !state.Draft.HalfTyped() {
					s.failf("a caller could type after %q", typed)
				}
				if s.now.After(callerDue) && !state.Draft.HalfTyped() {
					s.press("input\r", session.Caller)
					callerDue = s.within(3000)
				}
			}
		})
	}
}
