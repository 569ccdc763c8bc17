package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"localterm/host/procs"
	"localterm/host/shell"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
)

const killTimeout = 15 * time.Second

// Kill ends the program and all its jobs, and returns when they are gone. The record of an ended session stays as it is.
// The result's warning names the processes that had left the session, and so run on.
func (s Session) Kill(ctx context.Context) (registry.Meta, error) {
	reply, err := s.KillWith(ctx, wire.KillRequest{})
	meta := reply.Meta
	if err != nil {
		return meta, err
	}
	if left := describeDetached(meta.ID, reply.Orphans); left != "" {
		meta.Warning = strings.TrimPrefix(meta.Warning+"; "+left, "; ")
	}
	return meta, nil
}

// describeDetached names the processes that a session has started and that no longer belong to it, as after setsid.
// It leaves their arguments out, which may hold a secret.
func describeDetached(id string, orphans []int) string {
	const mostNamed, longestName = 20, 80
	pids := append(procs.StartedWith("LOCALTERM_SESSION_ID="+id), orphans...)
	slices.Sort(pids)
	var named []string
	for _, pid := range slices.Compact(pids) {
		args := procs.Args(pid)
		if pid != os.Getpid() && len(args) > 0 && !wire.IsDetached(args) {
			program, _, _ := strings.Cut(args[0], " ") // a daemon may have put its whole command line there
			named = append(named, fmt.Sprintf("%d (%s)", pid, text.Shorten(shell.Summary(program), longestName)))
		}
	}
	if len(named) == 0 {
		return ""
	}
	if len(named) > mostNamed {
		named = append(named[:mostNamed], fmt.Sprintf("and %d more", len(named)-mostNamed))
	}
	return "these processes had detached from the session, and still run: " + strings.Join(named, ", ")
}

// KillWith is Kill with a recorded cause, and without the search for detached processes.
func (s Session) KillWith(ctx context.Context, request wire.KillRequest) (wire.KillReply, error) {
	s.signalHost(syscall.SIGCONT) // or a host that was stopped would not hear the request
	var reply wire.KillReply
	err := s.call(ctx, killTimeout, "/kill", request, &reply)
	_, statError := os.Stat(s.Dir.Path(registry.SocketFile))
	socketIsMissing := errors.Is(statError, fs.ErrNotExist)
	if wire.CodeOf(err) == wire.CodeUnresponsive && socketIsMissing {
		s.signalHost(syscall.SIGTERM)
		deadline := time.Now().Add(killTimeout)
		for !errors.Is(err, errGone) && ctx.Err() == nil && time.Now().Before(deadline) {
			err = s.call(ctx, killTimeout, "/kill", request, &reply)
		}
	}
	if !errors.Is(err, errGone) {
		return reply, err
	}
	meta, err := s.Record()
	if err == nil && meta.Status != registry.Running && len(Survivors(meta)) > 0 {
		err = procs.End(meta.ChildPID, wire.KillGrace, wire.IsDetached)
	}
	reply.Meta = meta
	return reply, err
}

// Survivors is the processes that have outlived a session. It checks their environment, since the session's number may have been reused.
func Survivors(meta registry.Meta) []int {
	return procs.InSessionWith(meta.ChildPID, "LOCALTERM_SESSION_ID="+meta.ID)
}

// signalHost signals the recorded pid, which is the host's for as long as the lock is held.
func (s Session) signalHost(signal syscall.Signal) {
	if meta, err := s.Dir.Meta(); err == nil && meta.Status == registry.Running && meta.PID > 1 {
		_ = syscall.Kill(meta.PID, signal) // the request that follows reports what matters
	}
}
