package client

import (
	"context"
	"time"

	"localterm/host/wire"
	"localterm/registry"
)

// AwaitCommand returns the session's record once its start command has ended, or the session has.
func (s Session) AwaitCommand(ctx context.Context) (meta registry.Meta, err error) {
	isOver := func() bool {
		meta, err = s.meta()
		return err != nil || meta.Command != nil || meta.Status != registry.Running
	}
	for pause := time.Millisecond; !isOver() && ctx.Err() == nil; pause = min(2*pause, time.Second) {
		following, stop := context.WithCancel(ctx)
		// The host stores the result before it says so, and a follower gets recent events too, so none is missed.
		_ = s.FollowEvents(following, 0, func(wire.Event) { // the record tells what a break means
			if isOver() {
				stop()
			}
		})
		if following.Err() == nil {
			time.Sleep(pause)
		}
		stop()
	}
	if err == nil {
		err = ctx.Err()
	}
	return meta, err
}
