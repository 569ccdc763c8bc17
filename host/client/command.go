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
		meta, err = s.Record()
		return err != nil || meta.Command != nil || meta.Status != registry.Running
	}
	s.followUntil(ctx, isOver, wire.EventUpdated)
	if err == nil {
		err = ctx.Err()
	}
	return meta, err
}

// followUntil asks isOver at once, after each event of this type, and when the host goes. A host
// makes a change before it tells of it, and a follower gets recent events too, so none is missed.
func (s Session) followUntil(ctx context.Context, isOver func() bool, eventType string) {
	for pause := time.Millisecond; !isOver() && ctx.Err() == nil; pause = min(2*pause, time.Second) {
		following, stop := context.WithCancel(ctx)
		_ = s.FollowEvents(following, 0, func(event wire.Event) { // after a broken connection, the loop asks isOver again
			if event.Type == eventType && following.Err() == nil && isOver() {
				stop()
			}
		})
		if following.Err() == nil {
			time.Sleep(pause)
		}
		stop()
	}
}
