package mcp

import (
	"context"

	"localterm/automation/agent/messages"
	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry/schema"
)

type waitArguments struct {
	Handle     string   `json:"handle"`
	Session    string   `json:"session"`
	Text       string   `json:"text"`
	Regex      string   `json:"regex"`
	Since      string   `json:"since" doc:"Match only after this cursor."`
	New        bool     `json:"new" doc:"Match only from now on."`
	Listening  bool     `json:"listening" doc:"Wait for a TCP port."`
	NeedsInput []string `json:"needs_input" doc:"Sessions: until one asks or ends."`
	timeoutArgument
}

func (t terminals) wait(ctx context.Context, a waitArguments) (any, error) {
	if a.Handle != "" {
		return t.slow.resume(ctx, a.Handle)
	}
	if a.NeedsInput != nil {
		return t.waitForInput(ctx, a)
	}
	if a.Session == "" {
		return nil, messages.Refuse("give a handle or a session")
	}
	if a.Text != "" && a.Regex != "" {
		return nil, messages.Refuse("give text or regex, not both")
	}
	return t.onRef(ctx, a.Session, func(ctx context.Context, s client.Session) (any, error) {
		return t.slow.start(ctx, func(ctx context.Context) (any, error) {
			waitsForPrompt := a.Text == "" && a.Regex == "" && a.Since == "" && !a.New && !a.Listening
			if waitsForPrompt {
				return waitForPrompt(ctx, s, a)
			}
			return waitForMatch(ctx, s, a)
		})
	})
}

func waitForMatch(ctx context.Context, s client.Session, a waitArguments) (any, error) {
	regex, err := client.Pattern("", a.Regex)
	if err != nil {
		return nil, err
	}
	waited, err := s.WaitOnScreen(ctx, client.ScreenWait{Text: a.Text, Regex: regex, Since: a.Since, New: a.New, Listening: a.Listening, TimeoutMS: a.ms()})
	result := object{"matched": waited.Matched, "screen": clipResult(waited.Snapshot)}
	for name, value := range map[string]string{"ended": waited.Ended, "match": waited.Match, "cursor": waited.Cursor} {
		if value != "" {
			result[name] = value
		}
	}
	if waited.ListeningPorts != nil {
		result["listening_ports"] = waited.ListeningPorts
	}
	return result, err
}

func waitForPrompt(ctx context.Context, s client.Session, a waitArguments) (any, error) {
	idle, err := s.WaitIdle(ctx, wire.WaitOptions{TimeoutMS: a.ms()})
	screen, _, _ := s.Pane(ctx, 0, false) // the wait's own error says more
	result := object{"reason": idle.Reason, "ready": idle.Ready, "exit_code": idle.ExitCode, "question": schema.OrNull(idle.Question), "screen": clipResult(screen)}
	return withScreenState(ctx, s, result), err
}
