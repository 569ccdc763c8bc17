package phone

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"localterm/host/agentstate"
	"localterm/host/client"
	"localterm/host/ready"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
)

// Kinds of condition. The style sheet knows them too.
const (
	kindPassword = "password"
	kindQuestion = "question"
	kindWaiting  = "waiting"
	kindWorking  = "working"
	kindFailed   = "failed"
	kindExited   = "exited"
)

// settled is how long a program that may be at work must be silent to count as waiting.
const settled = 1500 * time.Millisecond

// A condition is a session's state, for the style sheet and for people.
type condition struct {
	Kind  string `json:"kind"`
	Words string `json:"words"`
}

// A summary is all that a page learns of a session's record. It must never hold a token.
type summary struct {
	condition
	card
	ID      string `json:"id"`
	Name    string `json:"name"`
	Command string `json:"command"`
	Title   string `json:"title"`
	// Heading is the name that a person gave it, or else its command. Detail is the command, or else its id.
	Heading string `json:"heading"`
	Detail  string `json:"detail"`
}

func (s summary) equals(other summary) bool { return reflect.DeepEqual(s, other) }

func summarize(status wire.Status, need client.Need) summary {
	s := summary{condition: conditionOf(status, need), Name: nameOf(status.Meta), Command: commandOf(status.Meta), Title: text.Shorten(status.Title, 200)}
	s.ID = status.ID
	s.Heading = s.Name
	s.Detail = s.Command
	if s.Name == status.ID {
		s.Heading, s.Detail = s.Detail, s.Heading
	}
	return s
}

func conditionOf(status wire.Status, need client.Need) condition {
	silent := time.Since(time.UnixMilli(status.LastByteAt)) > settled
	agent := cmp.Or(status.Agent, &wire.Agent{})
	switch {
	case status.Status != registry.Running:
		return endingOf(status.Meta)
	case need.Kind == client.NeedsPassword:
		return condition{kindPassword, "Asking for a password"}
	case need.Kind == client.NeedsReply:
		return condition{kindQuestion, "Has a question"}
	case need.Kind != client.NeedsNothing:
		return condition{kindQuestion, "Needs an answer"}
	case agent.State == agentstate.Done && status.Ready == ready.Prompt:
		return condition{kindWaiting, "Done"}
	case agent.State == agentstate.Failed && status.Ready == ready.Prompt:
		return condition{kindWaiting, "Stopped by an error"}
	case status.Ready == ready.Prompt, status.Ready == ready.Listening && silent:
		return condition{kindWaiting, "Waiting for input"}
	case status.Ready == ready.Unknown && silent:
		return condition{kindWaiting, "Quiet"}
	}
	return condition{kindWorking, "Working"}
}

func endingOf(meta registry.Meta) condition {
	switch {
	case meta.ExitCode == nil || meta.Reason == registry.ReasonLost:
		return condition{kindFailed, "Ended: its host was lost"}
	case meta.Cause != "":
		return condition{kindExited, "Ended: " + client.Outcome(meta)}
	case meta.Reason == registry.ReasonKilled:
		return condition{kindExited, fmt.Sprintf("Killed, exit code %d", *meta.ExitCode)}
	case *meta.ExitCode != 0:
		return condition{kindFailed, fmt.Sprintf("Exited with code %d", *meta.ExitCode)}
	}
	return condition{kindExited, "Exited with code 0"}
}

func nameOf(meta registry.Meta) string {
	return text.Shorten(cmp.Or(meta.Label, meta.Name, meta.ID), 200)
}

func commandOf(meta registry.Meta) string {
	return text.Shorten(strings.Join(append([]string{filepath.Base(meta.Cmd)}, meta.Args...), " "), 200)
}

// Describe gives another page the words that this one has for a session.
func Describe(status wire.Status, need client.Need) (kind, words, command string) {
	s := summarize(status, need)
	return s.Kind, s.Words, s.Command
}
