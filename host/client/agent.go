package client

import (
	"cmp"
	"context"

	"localterm/host/agentstate"
	"localterm/host/wire"
)

// Inject hands text to the session's agent, and never answers one of its prompts with it.
// A drop is an error only for a request that waits.
func (s Session) Inject(ctx context.Context, request wire.InjectRequest) (reply wire.InjectReply, err error) {
	request.Key = keyOrGenerated(request.Key)
	request.HoldMS = request.Hold().Milliseconds() // an older host has another default
	request.Deadline = wire.DeadlineIn(request.Hold())
	if !request.Wait { // a short hold is no reason to refuse it
		request.Deadline = wire.DeadlineIn(request.Hold() + CleanupTimeout)
	}
	err = s.callLong(ctx, request.Hold()+CleanupTimeout, "/inject", request, &reply)
	return reply, s.withRetryHint(err)
}

// Hook tells the host what one of its agent's hooks has said.
func (s Session) Hook(ctx context.Context, hook agentstate.Hook) error {
	return s.call(ctx, statusTimeout, "/hook", hook, &struct{}{})
}

// AwaitStatus returns the first status for which done is true. It looks again at each change of the agent's state.
func (s Session) AwaitStatus(ctx context.Context, done func(wire.Status) bool) (status wire.Status, err error) {
	isOver := func() bool {
		status, err = s.LiveStatus(ctx)
		return err != nil || done(status)
	}
	s.followUntil(ctx, isOver, wire.EventAgent)
	return status, cmp.Or(ctx.Err(), err)
}
