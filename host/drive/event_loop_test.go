package drive_test

import (
	"strings"
	"testing"
	"time"

	"localterm/host/agentstate"
	"localterm/host/drive"
	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/vt"
	"localterm/host/wire"
)

// These programs draw from an event loop, on a machine so busy that each key takes them seconds.

// chat is a screen with an input box that holds text, and a hint below it.
func chat(above, text string) string {
	return "\x1b[H\x1b[J" + above + "\n\n  ? for help\x1b[A\r> " + text
}

func (t *terminal) becomeAgent(test *testing.T) {
	patterns := agentstate.Patterns{"chat": {
		Programs: []string{"chat"},
		Screen:   agentstate.StatePatterns{Working: []string{"Thinking"}, Idle: []string{">"}},
	}}
	t.facts.Job.Args = []string{"chat"}
	config := session.Config{Child: 2, Command: t.facts.Job.Args, Agent: "chat", Patterns: func() agentstate.Patterns { return patterns }}
	t.model = session.New(vt.New(80, 24), config, time.Now())
	t.driver = drive.New(drive.Config{ID: "s", Dir: test.TempDir()}, t.model, t, t)
	t.print(chat("hello", ""))
}

func TestNoKeyComesWhileTheLastIsHandled(t *testing.T) {
	const menu = "\x1b[?25lRun it?\n› 1. Yes\n  2. Always\n  3. No\n"
	for _, c := range []struct {
		request wire.TurnRequest
		keys    int
	}{
		{wire.TurnRequest{Keys: "Down Down Enter"}, 3},
		{wire.TurnRequest{Keys: "Escape Down"}, 2},
		{wire.TurnRequest{Input: wire.Input{Text: "some words"}}, 2},
	} {
		withTerminal(t, menu, func(t *testing.T, term *terminal) {
			lost := ""
			term.onKeys = func(keys string) {
				if term.facts.State == ready.Busy {
					lost += keys
				}
				term.output("\x1b]0;title\a")
				term.works(4*time.Second, "\x1b[H"+menu)
			}
			_, err := term.driver.Turn(caller{}, c.request)
			equal(t, "the error", err, nil)
			equal(t, "keys", len(term.typed), c.keys)
			equal(t, "lost keys", lost, "")
		})
	}
}

func TestTurnOutlastsAChatThatIsSlowToShowItsWork(t *testing.T) {
	for name, c := range map[string]struct {
		isAgent bool
		state   ready.State // between taking the text and showing work
		delay   time.Duration
	}{
		"a known agent that computes":     {true, ready.Busy, 8 * time.Second},
		"an unknown one that computes":    {false, ready.Busy, 8 * time.Second},
		"an unknown one that reads files": {false, ready.Listening, 300 * time.Millisecond},
	} {
		withTerminal(t, chat("hello", ""), func(t *testing.T, term *terminal) {
			if c.isAgent {
				term.becomeAgent(t)
			}
			term.onKeys = func(keys string) {
				if keys != "\r" {
					term.output(chat("hello", keys))
					return
				}
				term.output(chat("hello\nwhy?", ""))
				term.works(c.delay, chat("hello\nwhy?\nThinking (esc to interrupt)", ""))
				term.facts.State = c.state
				time.AfterFunc(c.delay+2*time.Second, func() { term.print(chat("hello\nwhy?\nBecause.", "")) })
			}
			_, _ = term.turn("why?")
			term.Locked(func() {
				equal(t, name+" has answered", strings.Contains(term.model.Screen.ScreenText(), "Because."), true)
			})
		})
	}
}

func TestAKeyDoesNotAnswerTheSameQuestionAgainInAPane(t *testing.T) {
	const asks = "Remove it? [y/N] "
	for name, request := range map[string]wire.TurnRequest{"text": {Input: wire.Input{Text: "y"}}, "keys": {Keys: "y Enter"}} {
		withTerminal(t, "\x1b[?1049h\x1b[24H[0] 0:bash*\x1b[1;23r\x1b[H$ ", func(t *testing.T, term *terminal) {
			term.answer = func(string) { term.print(asks) }
			_, _ = term.turn("clean")
			term.typed = nil
			term.onKeys = func(keys string) { term.output(keys + "\n" + asks) }
			_, _ = term.driver.Turn(caller{}, request)
			equal(t, name, term.keys(), "y")
		})
	}
}
