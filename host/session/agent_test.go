package session_test

import (
	"testing"
	"time"

	"localterm/host/agentstate"
	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/vt"
)

// newChat begins at the input box of an agent that is read off the screen.
func newChat(t *testing.T) *link {
	patterns := agentstate.Patterns{"chat": {
		Programs: []string{"chat"},
		Screen:   agentstate.StatePatterns{Working: []string{"Thinking"}, Idle: []string{">"}},
	}}
	l := &link{T: t, now: time.Unix(1, 0)}
	l.facts = ready.Facts{State: ready.Listening, Job: ready.Job{Group: 2, Args: []string{"chat"}}}
	config := session.Config{Child: 2, Command: l.facts.Job.Args, Agent: "chat", Patterns: func() agentstate.Patterns { return patterns }}
	l.model = session.New(vt.New(80, 24), config, l.now)
	l.shows("> ").after(time.Second)
	return l
}

func (l *link) expectAgent(when string, state agentstate.State, turns int64) {
	l.Helper()
	if agent := l.model.Agent(); agent.State != state || agent.Turns != turns {
		l.Errorf("%s it is %s after %d turns, and should be %s after %d", when, agent.State, agent.Turns, state, turns)
	}
}

func TestAnAgentsTurnBetweenTwoLooksCounts(t *testing.T) {
	l := newChat(t)
	for turn := range int64(3) {
		l.model.RecordAgentPrompt("hello", l.now)
		l.types("hello\r", session.Caller).after(time.Millisecond)
		l.shows("hello\nNothing to add.\n> ").after(4 * time.Second)
		l.expectAgent("after a quick answer", agentstate.Done, turn+1)
		l.after(time.Minute)
		l.expectAgent("later", agentstate.Done, turn+1)
	}
}

func TestAnAgentsTurnIsNotMadeUp(t *testing.T) {
	l := newChat(t)
	l.types("/help\r", session.Person).after(time.Millisecond)
	l.shows("/help\nNo help.\n> ").after(4 * time.Second)
	l.expectAgent("after a person's command", agentstate.Idle, 0)

	l.model.RecordAgentPrompt("hello", l.now)
	l.types("hello", session.Caller).shows("hello").after(4 * time.Second)
	l.expectAgent("before Enter", agentstate.Idle, 0)
	l.types("\r", session.Caller).after(4 * time.Second)
	l.expectAgent("while Enter has changed nothing", agentstate.Idle, 0)

	l.shows("\nThinking").after(time.Second)
	l.shows("\r\x1b[K> ").after(4 * time.Second)
	l.expectAgent("after a turn that was seen", agentstate.Done, 1)
}
