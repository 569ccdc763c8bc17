package client

import (
	"context"
	"os"
	"time"

	"localterm/host/wire"
	"localterm/registry"
)

// OneShotOwner marks the session of an ExecOnce.
const OneShotOwner = registry.OneShotOwner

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
	// Earlier is what the session printed between its last turn or exec and this one.
	Earlier string `json:"earlier"`
	// WaitingForInput is true of a command that asks for something. It goes on in the session SessionID.
	WaitingForInput bool   `json:"waitingForInput"`
	SessionID       string `json:"sessionId,omitempty"`
	// Binary is true if the output is not text. Written has its bytes in any case.
	Binary  bool   `json:"binary,omitempty"`
	Written []byte `json:"-"`
}

// Exec has the session's shell run a command.
func (s Session) Exec(ctx context.Context, request wire.ExecRequest) (Exec, error) {
	if err := request.Check(); err != nil {
		return Exec{}, err
	}
	if request.Nested && s.lacksNested() {
		return Exec{}, s.explain(wire.Errorf(wire.CodeUnsupported, "no nested exec"))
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
	result := Exec{
		ExitCode: reply.ExitCode, Output: reply.Output, TimedOut: reply.TimedOut, Truncated: reply.Truncated,
		DurationMS: time.Since(began).Milliseconds(), SessionEnded: reply.Ended, Earlier: reply.Earlier,
		WaitingForInput: reply.WaitingForInput, Binary: reply.Binary != nil, Written: reply.Written(),
	}
	if result.WaitingForInput {
		result.SessionID = s.ID()
	}
	return result, s.withRetryHint(err)
}

func (s Session) lacksNested() bool {
	meta, err := s.meta()
	return err == nil && meta.Protocol < wire.NestedProtocol
}

// ExecOnce runs a command in a new shell, and leaves no process or folder, also if ctx ends first.
// Only a command that asks for something keeps its session, until it ends or its timeout passes.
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
	result.Earlier = "" // a new shell's greeting
	if result.WaitingForInput {
		return result, started.Warnings, err
	}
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
