package client

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
)

const killTimeout = 15 * time.Second

// Kill ends the program and all its jobs, and returns when they are gone. The record of an ended session stays as it is.
func (s Session) Kill(ctx context.Context) (registry.Meta, error) {
	s.signalHost(syscall.SIGCONT) // or a host that was stopped would not hear the request
	var status wire.Status
	err := s.call(ctx, killTimeout, "/kill", nil, &status)
	if _, missing := os.Stat(s.Dir.Path(registry.SocketFile)); wire.CodeOf(err) == wire.CodeUnresponsive && errors.Is(missing, fs.ErrNotExist) {
		s.signalHost(syscall.SIGTERM)
		for deadline := time.Now().Add(killTimeout); !errors.Is(err, errGone) && ctx.Err() == nil && time.Now().Before(deadline); {
			err = s.call(ctx, killTimeout, "/kill", nil, &status)
		}
	}
	if !errors.Is(err, errGone) {
		return status.Meta, err
	}
	meta, err := s.meta()
	if err == nil && meta.Status != registry.Running && len(survivors(meta)) > 0 {
		err = procs.End(meta.ChildPID, wire.KillGrace, wire.IsDetached)
	}
	return meta, err
}

// survivors is the processes that have outlived a session. Their environment tells them from others that have come by its number since.
func survivors(meta registry.Meta) []int {
	return procs.InSessionWith(meta.ChildPID, "LOCALTERM_SESSION_ID="+meta.ID)
}

// signalHost goes by the record, for whose pid the lock vouches.
func (s Session) signalHost(signal syscall.Signal) {
	if meta, err := s.Dir.Meta(); err == nil && meta.Status == registry.Running && meta.PID > 1 {
		_ = syscall.Kill(meta.PID, signal) // the request that follows reports what matters
	}
}
