package client

import (
	"cmp"

	"localterm/host/agentstate"
	"localterm/host/wire"
	"localterm/registry"
)

// NeedKind is why a session needs a person.
type NeedKind int

// The kinds of need. Where several hold, the first of them counts.
const (
	NeedsNothing  NeedKind = iota
	NeedsPassword          // the terminal is at a password prompt
	NeedsAnswer            // its coding agent is blocked
	NeedsInput             // another program asks for something
	NeedsReply             // no message has followed an `ask`
)

// Need is the one answer to "does this session need a person?". Every list and page takes it from here.
type Need struct {
	Kind NeedKind
	// Question is what the person is asked, or "" if that is not known.
	Question string
	// QuestionID and Choices are for Answer. They are empty unless the host has read the question off the screen.
	QuestionID string
	Choices    []wire.Choice
	// Program is the one that reads the password or the input.
	Program string
}

// Need is NeedOf with the open question from the session's inbox.
func (s Session) Need(status wire.Status) Need {
	need := NeedOf(status, "")
	if need.Kind != NeedsNothing || status.Status != registry.Running {
		return need
	}
	return NeedOf(status, s.OpenQuestion())
}

// NeedOf says what a session needs, given its status and its OpenQuestion.
func NeedOf(status wire.Status, openQuestion string) Need {
	need := Need{Question: status.Question, QuestionID: status.QuestionID, Choices: status.Choices, Program: cmp.Or(status.Foreground, status.Cmd)}
	switch {
	case status.Status != registry.Running:
		return Need{}
	case status.Password:
		need.Kind = NeedsPassword
	case status.Agent != nil && status.Agent.State == agentstate.Blocked:
		need.Kind = NeedsAnswer
		need.Question = cmp.Or(need.Question, status.Agent.Question)
	case status.Question != "" || status.WaitingForInput:
		need.Kind = NeedsInput
	case openQuestion != "":
		return Need{Kind: NeedsReply, Question: openQuestion}
	default:
		return Need{}
	}
	return need
}

// String says what is needed in a few words, or is "" if nothing is.
func (n Need) String() string {
	switch n.Kind {
	case NeedsPassword:
		return "a password, for " + n.Program
	case NeedsInput:
		return cmp.Or(n.Question, "input, for "+n.Program)
	case NeedsAnswer:
		return cmp.Or(n.Question, "the agent asks a question")
	}
	return n.Question
}
