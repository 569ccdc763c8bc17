package mcp

import (
	"cmp"
	"context"
	"errors"

	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry/schema"
)

type timeoutArgument struct {
	Seconds int64 `json:"timeout_s" is:"min=1,max=86400" doc:"600 by default."`
}

func (a timeoutArgument) ms() int64 { return 1000 * cmp.Or(a.Seconds, defaultSeconds) }

type turnArguments struct {
	sessionArgument
	Text     *string `json:"text"`
	Keys     string  `json:"keys" doc:"In place of text, as for press."`
	Continue bool    `json:"continue" doc:"In place of text: type nothing, and get the rest, as after a timeout."`
	Until    string  `json:"until" doc:"Wait for this text in place of the prompt."`
	timeoutArgument
}

func (t terminals) turn(ctx context.Context, s client.Session, a turnArguments) (any, error) {
	if a.Text == nil && !a.Continue && a.Keys == "" {
		return nil, errors.New("text is missing: give it, or keys, or continue: true")
	}
	until, _ := client.Pattern(a.Until, "") // only a regex can be invalid
	request := wire.TurnRequest{
		Input: wire.Input{Data: []byte(schema.OrZero(a.Text))}, WaitOptions: wire.WaitOptions{TimeoutMS: a.ms()},
		Until: until, MaxBytes: maxResultBytes, Continue: a.Continue, Keys: a.Keys,
	}
	return t.slow.start(ctx, func(ctx context.Context) (any, error) {
		turn, err := s.Turn(ctx, request)
		return turnResult(turn, a.Continue), err
	})
}

type execArguments struct {
	Command string `json:"command" is:"required"`
	Session string `json:"session" doc:"A shell's session; none for a new shell."`
	Cwd     string `json:"cwd" doc:"Of that new shell."`
	Nested  bool   `json:"nested" doc:"The session shows a shell behind ssh or docker."`
	timeoutArgument
}

func (t terminals) exec(ctx context.Context, a execArguments) (any, error) {
	if a.Session != "" && a.Cwd != "" {
		return nil, errors.New("cwd is for a one-shot shell: in a session, put a cd in the command")
	}
	request := wire.ExecRequest{Command: []byte(a.Command), TimeoutMS: a.ms(), OutputLimit: maxResultBytes, Nested: a.Nested}
	return t.slow.start(ctx, func(ctx context.Context) (any, error) {
		if a.Session == "" {
			result, _, err := launch.ExecOnce(ctx, t.home, launch.Spec{Cwd: a.Cwd, Size: defaultSize()}, request)
			return execResult(result), err
		}
		return t.onRef(ctx, a.Session, func(ctx context.Context, s client.Session) (any, error) {
			result, err := s.Exec(ctx, request)
			return execResult(result), err
		})
	})
}
