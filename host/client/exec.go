package client

import (
	"context"
	"os"
	"time"

	"localterm/host/wire"
	"localterm/registry"
)

// OneShotOwner marks the session of an ExecOnce.
const OneShotOwner = "exec"

// windDown is how long past its timeout an exec may take to get the shell back, or to end it.
const windDown = 10 * time.Second

// Exec is how a command has ended, in the shape that the CLI and the API share.
type Exec struct {
	ExitCode     *int   `json:"exitCode"`
	Output       string `json:"output"`
	TimedOut     bool   `json:"timedOut"`
	Truncated    bool   `json:"truncated"`
	DurationMS   int64  `json:"durationMs"`
	SessionEnded bool   `json:"sessionEnded,omitempty"`
}

// Exec has the session's shell run a command.
func (s Session) Exec(ctx context.Context, request wire.ExecRequest) (Exec, error) {
	if err := request.Check(); err != nil {
		return Exec{}, err
	}
	request.Key = keyOrMadeUp(request.Key)
	request.Deadline = wire.DeadlineIn(request.Timeout())
	var reply wire.ExecReply
	began := time.Now()
	err := s.callPatiently(ctx, request.Timeout()+windDown, "/exec", request, &reply)
	if reply.Ended && s.exitedOrLost(wire.ReasonExited) == wire.ReasonLost { // the code is the shell's, not the command's
		return Exec{}, s.LostWhileTyping()
	}
	if wire.CodeOf(err) == wire.CodeExited {
		err = errGone
	}
	return Exec{reply.ExitCode, reply.Output, reply.TimedOut, reply.Truncated, time.Since(began).Milliseconds(), reply.Ended}, s.withRetryHint(err)
}

// ExecOnce runs a command in a new shell, and leaves no process or folder, also if ctx ends first.
func ExecOnce(ctx context.Context, home registry.Home, spec Spec, request wire.ExecRequest) (result Exec, warnings []string, err error) {
	if err := request.Check(); err != nil {
		return result, nil, err
	}
	began := time.Now()
	spec.OneShot, spec.Owner = true, OneShotOwner
	started, err := Start(home, spec)
	if err != nil {
		return result, nil, err
	}
	result, err = started.Exec(ctx, request)
	shellEnded := err != nil && ctx.Err() == nil && wire.CodeOf(err) != wire.CodeBusy && wire.CodeOf(err) != wire.CodeUnresponsive
	if err != nil {
		_, _ = started.Kill(context.WithoutCancel(ctx)) // it may never have heard of the exec
	}
	select {
	case <-started.gone:
		os.RemoveAll(string(started.Dir)) // if the host was killed before it could
	case <-time.After(windDown):
	}
	if _, metaError := started.Dir.Meta(); shellEnded && metaError != nil {
		err = wire.Errorf(wire.CodeInvalidShell, "the shell %q ended before the command did: check it and its start-up files", started.Meta.Cmd)
	}
	result.DurationMS, result.SessionEnded = time.Since(began).Milliseconds(), false
	return result, started.Warnings, err
}
