package client

import (
	"testing"

	"localterm/host/agentstate"
	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry"
)

func TestWhatASessionNeeds(t *testing.T) {
	agent := func(state agentstate.State, question string) *wire.Agent {
		return &wire.Agent{Status: agentstate.Status{State: state, Question: question}}
	}
	blocked := agent(agentstate.Blocked, "Run it?")
	for name, c := range map[string]struct {
		status       wire.Status
		openQuestion string
		want         NeedKind
		words        string
	}{
		"a prompt":                      {wire.Status{Ready: ready.Prompt}, "", NeedsNothing, ""},
		"an agent that is done":         {wire.Status{Agent: agent(agentstate.Done, "")}, "", NeedsNothing, ""},
		"a password":                    {wire.Status{Password: true}, "", NeedsPassword, "a password, for sh"},
		"a job's input":                 {wire.Status{WaitingForInput: true, Foreground: "apt"}, "", NeedsInput, "input, for apt"},
		"a job's question":              {wire.Status{Asked: wire.Asked{Question: "Go on?"}}, "", NeedsInput, "Go on?"},
		"a blocked agent":               {wire.Status{Agent: blocked}, "", NeedsAnswer, "Run it?"},
		"a block without words":         {wire.Status{Agent: agent(agentstate.Blocked, "")}, "", NeedsAnswer, "the agent asks a question"},
		"an ask during work":            {wire.Status{Agent: agent(agentstate.Working, "")}, "Which?", NeedsReply, "Which?"},
		"a password before all else":    {wire.Status{Password: true, WaitingForInput: true, Agent: blocked}, "Which?", NeedsPassword, "a password, for sh"},
		"a block before input and asks": {wire.Status{WaitingForInput: true, Agent: blocked}, "Which?", NeedsAnswer, "Run it?"},
		"input before an ask":           {wire.Status{WaitingForInput: true}, "Which?", NeedsInput, "input, for sh"},
	} {
		c.status.Cmd = "sh"
		c.status.Status = registry.Running
		got := NeedOf(c.status, c.openQuestion)
		if got.Kind != c.want || got.String() != c.words {
			t.Errorf("%s: got %#v, want kind %d and %q", name, got, c.want, c.words)
		}
		c.status.Status = registry.Exited
		got = NeedOf(c.status, c.openQuestion)
		if got.Kind != NeedsNothing || got.String() != "" {
			t.Errorf("%s, after the session's end: got %#v", name, got)
		}
	}
}
