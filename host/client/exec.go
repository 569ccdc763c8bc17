package client

import (
	"context"
	"time"

	"localterm/host/wire"
)

// CleanupTimeout is how long past its timeout an exec may take to get the shell back, or to end it.
const CleanupTimeout = 10 * time.Second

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
		return Exec{}, s.explainUnsupported(wire.Errorf(wire.CodeUnsupported, "no nested exec"))
	}
	request.Key = keyOrGenerated(request.Key)
	request.Deadline = wire.DeadlineIn(request.Timeout())
	var reply wire.ExecReply
	began := time.Now()
	err := s.callLong(ctx, request.Timeout()+CleanupTimeout, "/exec", request, &reply)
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
	meta, err := s.Record()
	return err == nil && meta.Protocol < wire.NestedProtocol
}
