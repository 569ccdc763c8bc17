package session_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/vt"
)

// A madeUpShell answers a link's commands with random output, cut and delayed at random.
type madeUpShell struct {
	*link
	random    *rand.Rand
	prompt    string // as it is drawn
	accepts   string // what it prints when it takes a line
	lookAlike string // output that begins as a prompt does
}

func (s *madeUpShell) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

// draws shows output in pieces that follow each other at once.
func (s *madeUpShell) draws(output string) {
	for output != "" {
		size := 1 + s.random.IntN(len(output))
		s.steps = append(s.steps, output[:size])
		s.shows(output[:size])
		output = output[size:]
	}
}

// works prints lines and progress, and is silent in between. None of that may end the turn.
func (s *madeUpShell) works() {
	silences := []time.Duration{0, time.Millisecond, 50 * time.Millisecond, 2 * time.Second, time.Hour}
	for range s.random.IntN(6) {
		unfinished := s.pick("", "", "Fetching...", " 45% ", "[=====>", "[3/7] ", "10%\r", "Downloading index: ", "checking for gcc... ")
		s.draws(s.pick("", "done\n", "\n", s.lookAlike, "Really?\n", "\x1b[32mok\x1b[m\n", strings.Repeat("日本", 50)+"\n") + unfinished)
		silence := silences[s.random.IntN(len(silences))]
		if state := s.after(silence); state.Waits() {
			s.failf("work and %v of silence give %v", silence, state.Evidence)
		}
		s.draws("\n")
	}
}

func (s *madeUpShell) runsACommand() {
	s.types("work\r", session.Caller)
	if state := s.after(time.Duration(s.random.IntN(3000)) * time.Millisecond); state.Waits() {
		s.failf("the prompt that was just answered gives %v", state.Evidence)
	}
	s.draws("work\n" + s.accepts)
	s.works()
	typesAhead := s.random.IntN(4) == 0
	if typesAhead {
		s.types("rm x", session.Person)
		s.draws("rm x\n")
	}
	s.draws(s.prompt)
	if typesAhead {
		s.draws("rm x")
	}
	state := s.after(time.Second)
	if state.Draft.HalfTyped() != typesAhead {
		s.failf("the input line is %+v", state.Draft)
	}
	if typesAhead {
		s.types("\x15", session.Person)
		s.draws("\b\b\b\b\x1b[K")
		state = s.after(time.Second)
	}
	if !state.AtPrompt() || state.Prompt.Kind != session.Command || state.Draft.Standing {
		s.failf("the prompt gives %v at %+v, with %+v", state.Evidence, state.Prompt, state.Draft)
	}
}

// Behind ssh, it is the keyboard's turn at each prompt and at no other time, and a person's keys are known to stand there.
func TestRandomCommandsEndAtTheirPrompts(t *testing.T) {
	shells := []struct{ prompt, accepts string }{
		{"$ ", ""},
		{"me@box:~$ ", ""},
		{">>> ", ""},
		{pasteOn + "me@box:~$ ", pasteOff + "\r"},
		{pasteOn + "\x1b[1m~/src\x1b[m\n❯ ", pasteOff + "\r"},
		{"\x1b]133;D;0\a\x1b]133;A\a$ \x1b]133;B\a", "\x1b]133;C\a"},
	}
	for seed := range 120 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			shell := shells[seed%len(shells)]
			s := &madeUpShell{link: newLink(t, shell.prompt), prompt: shell.prompt, accepts: shell.accepts}
			s.lookAlike = "> make\n"
			if strings.Contains(shell.prompt, "133;") {
				s.lookAlike = "$ make\n" // without marks, that may be the prompt and a background job
			}
			s.random = rand.New(rand.NewPCG(uint64(seed), 0))
			for range 8 {
				s.runsACommand()
			}
		})
	}
}

// FuzzModel mixes any output with any keys. The kernel's word and an input under way must outweigh all of it.
func FuzzModel(f *testing.F) {
	f.Add("$ |ls\r|ls\r\nGo on? [y/N] |y|\r\nName: (demo) |\x03|\x1b[?1049h❯ 1. a\r\n  2. b", uint8(20))
	f.Add("\x1b]133;A\a$ \x1b]133;B\a|a\x17b\r|\x1b]133;C\a\x1b]133;D;1\a|\x1b[A|"+pasteOn+"In [1]: ", uint8(3))
	f.Fuzz(func(t *testing.T, script string, cols uint8) {
		l := &link{T: t, now: time.Unix(0, 0)}
		l.facts = ready.Facts{State: ready.Listening, Job: ready.Job{Group: 2, Args: []string{"ssh", "box"}}}
		l.model = session.New(vt.New(int(cols)+2, 6), session.Config{Child: 2}, l.now)
		for i, step := range strings.Split(script, "|") {
			switch i % 4 {
			case 1:
				l.types(step, session.Caller)
			case 3:
				l.types(step, session.Person)
			default:
				l.shows(step)
			}
			l.after(time.Duration(len(step)%5) * 300 * time.Millisecond)
		}
		if state := l.model.Observe(session.Look{Facts: l.facts, Typing: true}, l.now); state.Waits() && !state.Agent.HasTerminal {
			t.Errorf("while keys are on their way, it gives %v", state.Evidence)
		}
		l.facts.State = ready.Busy
		if state := l.after(time.Hour); state.Waits() && !state.Agent.HasTerminal {
			t.Errorf("while the probe says busy, it gives %v", state.Evidence)
		}
	})
}
