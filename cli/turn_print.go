package cli

import (
	"localterm/host/client"
	"localterm/host/ready"
	"localterm/host/wire"
)

type turnJSON struct {
	Earlier         *string          `json:"earlier"`
	Output          string           `json:"output"`
	Prompt          string           `json:"prompt"`
	Reason          string           `json:"reason"`
	Ready           ready.State      `json:"ready"`
	ExitCode        *int             `json:"exit_code"`
	CommandExitCode *int             `json:"command_exit_code"`
	Cursor          string           `json:"cursor"`
	DurationMS      int64            `json:"duration_ms"`
	PendingMessages int              `json:"pending_messages"`
	Question        string           `json:"question,omitempty"`
	Choices         []wire.Choice    `json:"choices,omitempty"`
	Highlighted     []wire.Highlight `json:"highlighted,omitempty"`
	Typed           bool             `json:"typed"`
	HumanInput      bool             `json:"human_input"`
	Truncated       bool             `json:"truncated"`
}

func (c *console) toTurnJSON(t client.Turn) turnJSON {
	if t.Earlier != nil {
		t.Earlier = new(c.qualifyHints(*t.Earlier))
	}
	return turnJSON{
		Earlier:         t.Earlier,
		CommandExitCode: t.CommandExitCode,
		Output:          t.Output,
		Prompt:          t.Prompt,
		Reason:          t.Reason,
		Ready:           t.Ready,
		ExitCode:        t.ExitCode,
		Cursor:          t.NextCursor(),
		DurationMS:      t.Duration.Milliseconds(),
		PendingMessages: t.PendingMessages,
		Question:        t.Question,
		Choices:         t.Choices,
		Highlighted:     t.Highlighted,
		Typed:           t.Typed,
		HumanInput:      t.HumanInput,
		Truncated:       t.Truncated,
	}
}

func (c *console) printTurn(session client.Session, t client.Turn) error {
	if t.Earlier != nil {
		c.printEarlier(*t.Earlier)
	}
	var lines []string
	for _, part := range []string{t.Output, t.Prompt} {
		if part != "" {
			lines = append(lines, part)
		}
	}
	err := c.printVerbatim(lines...)
	c.noteHighlighted(t.Highlighted)
	if t.Truncated {
		c.note("note: the output was cut, at its line that begins with \"[...\"")
	}
	commandFailed := t.CommandExitCode != nil && *t.CommandExitCode != 0
	if commandFailed && t.Reason != wire.ReasonFailed { // in that case the error says it
		c.note("note: the command exited with code %d", *t.CommandExitCode)
	}
	if t.ExitCode != nil && t.Reason != wire.ReasonLost {
		c.note("note: the program exited with code %d", *t.ExitCode)
	}
	if t.HumanInput {
		c.note("note: a person typed during this turn")
	}
	if t.PendingMessages > 0 {
		c.note("note: %d unread in `localterm inbox %s`", t.PendingMessages, c.shownID(session.ID()))
	}
	return err
}
