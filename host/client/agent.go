package client

import (
	"context"

	"localterm/host/agentstate"
	"localterm/host/wire"
	"localterm/registry"
)

// Inject hands text to the session's agent, and never answers one of its prompts with it.
// A drop is an error only for a request that waits.
func (s Session) Inject(ctx context.Context, request wire.InjectRequest) (reply wire.InjectReply, err error) {
	if request.Key == "" {
		request.Key = registry.NewToken()
	}
	err = s.callPatiently(ctx, request.Hold()+windDown, "/inject", request, &reply)
	return reply, s.refuseEnded(err)
}

// Hook tells the host what one of its agent's hooks has said.
func (s Session) Hook(ctx context.Context, hook agentstate.Hook) error {
	return s.call(ctx, statusTimeout, "/hook", hook, &struct{}{})
}
