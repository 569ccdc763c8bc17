// Package client calls a session's host. Every adapter goes through it.
// What an ended session can still answer, it answers from its files.
package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"localterm/host/procs"
	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry"
)

const (
	// statusTimeout is how long a status waits for a host before it reports the stored record.
	statusTimeout   = time.Second
	usualStatusTime = 10 * time.Millisecond
)

// Session is a handle on one session, running or ended.
type Session struct{ Dir registry.Dir }

// Open finds a session by its id, its name or a unique prefix of its id.
func Open(home registry.Home, ref string) (Session, error) {
	dir, err := home.Resolve(ref)
	return Session{dir}, err
}

// ID is the session's id.
func (s Session) ID() string { return s.Dir.ID() }

// IsName says whether ref, which has led to the session, is its name and not its id or the start of that.
func (s Session) IsName(ref string) bool { return !strings.HasPrefix(s.ID(), ref) }

// Record reads the session's meta.json.
func (s Session) Record() (registry.Meta, error) {
	meta, err := s.Dir.Meta()
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w: %q (see `localterm list`)", registry.ErrNoSession, s.ID())
	}
	return meta, err
}

// Status is the session as it stands. A host that does not answer is a warning in it.
func (s Session) Status(ctx context.Context) (wire.Status, error) {
	status, callError := s.askStatus(ctx)
	if callError == nil {
		return status, nil
	}
	meta, err := s.Record()
	if meta.Status == registry.Running {
		meta.Warning = callError.Error()
	}
	return wire.Status{Meta: meta, Ready: ready.Unknown}, err
}

// askStatus does not wait for a host that was stopped, which would hold up every list.
func (s Session) askStatus(ctx context.Context) (status wire.Status, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	check := time.AfterFunc(usualStatusTime, func() {
		if meta, err := s.Dir.Meta(); err == nil && procs.IsStopped(meta.PID) {
			cancel(s.errUnresponsive(meta.PID))
		}
	})
	defer check.Stop()
	err = s.call(ctx, statusTimeout, "/status", nil, &status)
	if errors.Is(err, context.Canceled) {
		err = context.Cause(ctx)
	}
	return status, err
}

// refuseEnded turns errGone into the error for whoever wanted a running session.
func (s Session) refuseEnded(err error) error {
	if !errors.Is(err, errGone) {
		return err
	}
	meta, err := s.Record()
	if err != nil {
		return err
	}
	return wire.Errorf(wire.CodeExited, "session %s has ended (%s): read it with `localterm tail %s`, or start another", s.ID(), Outcome(meta), s.ID())
}

// StartedAfter says whether the session's host started after a given time, as after a revival.
func (s Session) StartedAfter(when time.Time) bool {
	meta, err := s.Dir.Meta()
	return err == nil && meta.StartedAt > when.UnixMilli()
}

// wasLost says whether a host that has ended was lost. A session that was revived since has no exit code either.
func wasLost(meta registry.Meta) bool {
	return meta.Reason == registry.ReasonLost || meta.ExitCode == nil
}

// endReason is why a wait has ended with the session's host.
func endReason(meta registry.Meta) string {
	if wasLost(meta) {
		return wire.ReasonLost
	}
	return wire.ReasonExited
}

// exitedOrLost corrects the reason that a host gave. One that is told to stop, as at a shutdown, takes its program's end for an exit.
func (s Session) exitedOrLost(reason string) string {
	if reason != wire.ReasonExited {
		return reason
	}
	meta, err := s.Dir.Meta()
	if err == nil && meta.Reason == registry.ReasonLost {
		return wire.ReasonLost
	}
	return reason
}

// Outcome says in a few words how a session ended.
func Outcome(meta registry.Meta) string {
	switch {
	case wasLost(meta):
		return "its host was lost"
	case meta.Cause == registry.CauseIdle:
		return "closed, as it was unpinned, idle and unwatched"
	case meta.Cause == registry.CauseCapacity:
		return "closed to make way at maxSessions, as it was unpinned"
	case meta.Reason == registry.ReasonExit:
		return fmt.Sprintf("exit code %d", *meta.ExitCode)
	}
	return fmt.Sprintf("%s, exit code %d", meta.Reason, *meta.ExitCode)
}

// Remove deletes an ended session's files.
func (s Session) Remove() error {
	meta, err := s.Dir.Meta()
	if err != nil || meta.Status != registry.Running {
		if err := s.Dir.Remove(); !errors.Is(err, registry.ErrClaimed) {
			return err
		}
	}
	return wire.Errorf(wire.CodeBusy, "session %s is still running: end it first with `localterm kill %s`", s.ID(), s.ID())
}
