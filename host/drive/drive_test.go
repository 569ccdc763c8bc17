package drive_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"localterm/host/drive"
	"localterm/host/drive/calls"
	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/vt"
	"localterm/host/wire"
)

func (t *terminal) turn(text string) (wire.TurnReply, error) {
	return t.driver.Turn(caller{}, wire.TurnRequest{Input: wire.Input{Text: text}})
}

func TestTurnOutlastsSilence(t *testing.T) {
	withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
		term.answer = func(string) {
			term.print("Fetching...")
			time.Sleep(time.Minute)
			term.print("done\n$ ")
		}
		began := time.Now()
		reply, _ := term.turn("make")
		equal(t, "reply", reply.Reason+"|"+reply.Output+"|"+reply.Prompt, "prompt|Fetching...done|$")
		equal(t, "it is late", time.Since(began) > time.Minute+200*time.Millisecond, false)
	})
}

func TestTurnReportsItsTimeout(t *testing.T) {
	withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
		term.answer = func(string) { term.print("begun\n") }
		reply, _ := term.turn("make")
		equal(t, "reply", reply.Reason+"|"+reply.Output, "timeout|begun")
		reply, _ = term.turn("ls")
		equal(t, "the next one has typed", reply.Typed, false)
	})
}

func TestTurnGivesOutputInThePlaceOfAnErasedPaste(t *testing.T) {
	withTerminal(t, "\x1b[?2004h% ", func(t *testing.T, term *terminal) {
		term.onKeys = func(keys string) {
			if keys != "\r" {
				term.output("one\ntwo")
				return
			}
			term.output("\x1b[A\r\x1b[2C\x1b[?2004l\x1b[J\x1b[?2004h")
			term.works(20*time.Millisecond, "one\n1\n2\n% ")
		}
		reply, _ := term.turn("one\ntwo")
		equal(t, "reply", reply.Reason+"|"+reply.Output, "prompt|1\n2")
	})
}

func TestEnterPausesOnlyWhereItCouldBePasted(t *testing.T) {
	for prompt, pauses := range map[string]bool{"me@box:~$ ": false, ">>> ": false, "(gdb) ": false, "> ": true, "chat> ": true} {
		withTerminal(t, prompt, func(t *testing.T, term *terminal) {
			for range 3 {
				term.typed = nil
				_, _ = term.turn("hello")
				pause := term.typed[len(term.typed)-1].at.Sub(term.typed[0].at)
				equal(t, "a pause at "+prompt, pause >= 300*time.Millisecond, pauses)
			}
		})
	}
}

func TestPythonBlocksFollowItsPrompts(t *testing.T) {
	withTerminal(t, ">>> ", func(t *testing.T, term *terminal) {
		term.answer = func(line string) {
			if strings.HasSuffix(line, ":") || strings.HasPrefix(line, " ") {
				term.print("... ")
				return
			}
			term.print(">>> ")
		}
		_, _ = term.turn("if a:\n b\n\n c\nd")
		equal(t, "keys", term.keys(), "if a:\r| b\r| c\r|\r|d\r")
	})
}

func TestVerbsWaitForAPersonAndThenRefuse(t *testing.T) {
	for name, verb := range map[string]func(*terminal) error{
		"turn": func(term *terminal) error { _, err := term.turn("ls"); return err },
		"send": func(term *terminal) error {
			return term.driver.Send(caller{}, wire.SendRequest{Input: wire.Input{Text: "ls"}})
		},
	} {
		withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
			term.driver.QueueKeys([]byte("rm "), session.Person)()
			equal(t, name+"'s refusal", wire.CodeOf(verb(term)), wire.CodeBusy)
			equal(t, name+"'s keys", term.keys(), "rm ")

			term.driver.QueueKeys([]byte("x"), session.Person)()
			time.AfterFunc(2*time.Second, term.driver.QueueKeys([]byte("\r"), session.Person))
			equal(t, name+"'s error", verb(term), nil)
			equal(t, name+"'s keys after theirs", strings.HasPrefix(term.keys(), "rm |x|\r|ls"), true)
		})
	}
}

func TestNothingIsTypedAfterTheDeadline(t *testing.T) {
	withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
		late, input := caller{calls.ErrLate}, wire.Input{Text: "ls"}
		reply, _ := term.driver.Turn(late, wire.TurnRequest{Input: input})
		equal(t, "the turn", reply.Reason, wire.ReasonTimeout)
		equal(t, "the send", term.driver.Send(late, wire.SendRequest{Input: input}), calls.ErrLate)
		equal(t, "keys", term.keys(), "")
	})
}

func TestAnUnseenQuestionIsShownFirst(t *testing.T) {
	withTerminal(t, "Connect (yes/no/[fingerprint])? ", func(t *testing.T, term *terminal) {
		reply, _ := term.turn("SHA256:abc")
		equal(t, "the first turn", reply.Reason+"|"+reply.Question+"|"+term.keys(), "blocked|Connect (yes/no/[fingerprint])?|")
		reply, _ = term.turn("SHA256:abc")
		equal(t, "the second has typed", reply.Typed, true)
	})
}

func TestWaitIdleGoesByThePrompt(t *testing.T) {
	withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
		term.answer = func(string) { time.AfterFunc(3*time.Second, func() { term.print("$ ") }) }
		equal(t, "send", term.driver.Send(caller{}, wire.SendRequest{Input: wire.Input{Text: "make"}, Enter: true}), nil)
		began := time.Now()
		reply, _ := term.driver.WaitIdle(t.Context(), wire.WaitOptions{})
		equal(t, "reason", reply.Reason, wire.ReasonPrompt)
		equal(t, "seconds", time.Since(began).Round(time.Second), 3*time.Second)
	})
}

// A spender notes that its key is spent.
type spender struct {
	caller
	spent bool
}

func (s *spender) BeforeTyping() error {
	s.spent = true
	return nil
}

func TestAnExecThatCannotBeStoredKeepsItsKey(t *testing.T) {
	withTerminal(t, "$ ", func(t *testing.T, term *terminal) {
		term.facts = ready.Facts{State: ready.Prompt, Job: ready.Job{Group: 2, Args: []string{"bash"}}}
		term.model = session.New(vt.New(80, 24), session.Config{Child: 2, Command: term.facts.Job.Args, Shell: shell.Bash}, time.Now())
		term.driver = drive.New(drive.Config{ID: "s", Dir: filepath.Join(t.TempDir(), "missing")}, term.model, term, term)
		term.print("$ ")
		var asker spender
		_, err := term.driver.Exec(&asker, wire.ExecRequest{Command: []byte("true")}, drive.ExecOptions{})
		equal(t, "the error", errors.Is(err, fs.ErrNotExist), true)
		equal(t, "the key is spent", asker.spent, false)
		equal(t, "keys", term.keys(), "")
	})
}
