package cli

import (
	"fmt"
	"strings"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/schema"
)

// choiceList is choices on one line, each with the keys for `turn --keys`.
func choiceList(choices []wire.Choice) string {
	const maxListed = 9
	var parts []string
	for _, choice := range choices[:min(len(choices), maxListed)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", choice.Label, choice.Keys))
	}
	if len(choices) > maxListed {
		parts = append(parts, fmt.Sprintf("and %d more in --json", len(choices)-maxListed))
	}
	return strings.Join(parts, ", ")
}

// noteHighlighted says what plain text cannot show.
func (c *console) noteHighlighted(spans []wire.Highlight) {
	var parts []string
	for _, span := range spans {
		parts = append(parts, fmt.Sprintf("%q at row %d, col %d", clip(span.Text, 120), span.Row, span.Col))
	}
	if parts != nil {
		c.note("note: highlighted: %s", strings.Join(parts, "; "))
	}
}

// noteOlderHost keeps the lack of a question from being taken for an answer.
func (c *console) noteOlderHost(status wire.Status) {
	if status.Status == registry.Running && status.Protocol < wire.QuestionProtocol {
		c.note("note: this session's host is of an older version, which cannot read a program's question or its choices")
	}
}

// waitForInput is `wait --needs-input` for one session.
func waitForInput(c *invocation, session client.Session, options wire.WaitOptions) waitJSON {
	result, err := session.WaitForNeed(c.Context, options)
	return waitJSON{
		ID: c.shownID(session.ID()), Name: schema.OrNull(result.Status.Name), Reason: result.Reason, ExitCode: result.Status.ExitCode,
		Question: result.Need.String(), Choices: result.Need.Choices, err: err,
	}
}
