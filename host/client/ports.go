package client

import (
	"context"
	"fmt"
	"time"

	"localterm/host/procs"
	"localterm/host/sockets"
	"localterm/host/wire"
	"localterm/registry"
)

// The kernel has no event for a socket that begins to listen, so a wait looks again and again.
const (
	firstPortPause   = 5 * time.Millisecond
	longestPortPause = 100 * time.Millisecond
)

// ListeningPorts is the TCP ports on which a session's processes listen, in order. It is never nil.
func ListeningPorts(meta registry.Meta) ([]int, error) {
	if meta.Status != registry.Running {
		return []int{}, nil
	}
	ports, err := sockets.ListeningPorts(procs.Members(meta.ChildPID, wire.IsDetached))
	if err != nil {
		err = fmt.Errorf("read the kernel's table of TCP sockets: %w", err)
	}
	return append([]int{}, ports...), err
}

// awaitListening waits until one of the session's processes listens on a TCP port. It needs nothing of the host.
func (s Session) awaitListening(ctx context.Context, timeout time.Duration) (reply wire.WaitReply, err error) {
	deadline := time.Now().Add(timeout)
	for pause := firstPortPause; ; pause = min(pause+pause/2, longestPortPause) {
		meta, err := s.Record()
		if err != nil {
			return reply, err
		}
		ports, err := ListeningPorts(meta)
		switch {
		case err != nil:
			return reply, err
		case len(ports) > 0:
			return wire.WaitReply{Reason: wire.ReasonListening, Ports: ports}, nil
		case meta.Status != registry.Running:
			return wire.WaitReply{Reason: endReason(meta), ExitCode: meta.ExitCode}, nil
		case !time.Now().Before(deadline):
			return wire.WaitReply{Reason: wire.ReasonTimeout}, nil
		}
		select {
		case <-time.After(min(pause, time.Until(deadline))):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}
