package mcp

import (
	"context"

	"localterm/host/client"
	"localterm/host/wire"
)

// addAsked adds to a result what there is of a question, its choices and what is selected.
func addAsked(result object, question string, choices []wire.Choice, highlighted []wire.Highlight) object {
	if question != "" {
		result["question"] = question
	}
	if len(choices) > 0 {
		result["choices"] = choices
	}
	if len(highlighted) > 0 {
		result["highlighted"] = highlighted
	}
	return result
}

// withScreenState adds the same from the session as it stands. One that has just ended has nothing to add.
func withScreenState(ctx context.Context, s client.Session, result object) object {
	var highlighted []wire.Highlight
	if captured, err := s.Capture(ctx, 0, false); err == nil {
		highlighted = captured.Highlighted()
	}
	status, _ := s.Status(ctx)
	return addAsked(result, client.QuestionOf(status), status.Choices, highlighted)
}

func (t terminals) waitForInput(ctx context.Context, a waitArguments) (any, error) {
	return t.slow.start(ctx, func(ctx context.Context) (any, error) {
		first, err := client.FirstToNeed(ctx, t.home, a.NeedsInput, wire.WaitOptions{TimeoutMS: a.ms()})
		result := object{}
		if first.Reason != wire.ReasonTimeout {
			result = summary(first.Status)
		}
		result["reason"] = first.Reason
		return addAsked(result, first.Need.String(), first.Need.Choices, nil), err
	})
}
