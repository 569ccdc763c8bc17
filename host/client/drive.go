package client

import (
	"context"
	"errors"
	"regexp"
	"time"

	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry"
)

// sendTimeout covers a queue of other sends and a program that reads slowly.
const sendTimeout = 10 * time.Minute

// Send types input whole. queued is true if the program has stopped reading, and the host holds the rest.
func (s Session) Send(ctx context.Context, request wire.SendRequest) (queued bool, err error) {
	if err := request.Check(); err != nil {
		return false, err
	}
	request.Key = keyOrGenerated(request.Key)
	request.Deadline = wire.DeadlineIn(sendTimeout)
	var reply wire.SendReply
	err = s.callLong(ctx, sendTimeout, "/send", request, &reply)
	return reply.Queued, s.withRetryHint(err)
}

// Masks says whether the session's host keeps the secrets that it has typed out of the output.
func (s Session) Masks() bool {
	meta, err := s.Record()
	return err != nil || meta.Protocol >= wire.MaskProtocol
}

// callLong is call for a request that may take long. It gives up early on a host that answers nothing at all.
func (s Session) callLong(ctx context.Context, wait time.Duration, path string, request, reply any) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	check := time.AfterFunc(time.Second, func() {
		ask := func() error { return s.call(ctx, answerTimeout, "/status", nil, &wire.Status{}) }
		// Twice, since the time also runs out if it is this process that was held up.
		if wire.CodeOf(ask()) == wire.CodeUnresponsive {
			if err := ask(); wire.CodeOf(err) == wire.CodeUnresponsive {
				cancel(err)
			}
		}
	})
	defer check.Stop()
	err := s.call(ctx, wait+2*time.Second, path, request, reply)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// WaitIdle waits for the prompt, for quiet or for the end.
func (s Session) WaitIdle(ctx context.Context, options wire.WaitOptions) (wire.IdleReply, error) {
	var reply wire.IdleReply
	if err := options.Check(); err != nil {
		return reply, err
	}
	err := s.callLong(ctx, options.Timeout(), "/wait-idle", options, &reply)
	if !errors.Is(err, errGone) {
		reply.Reason = s.exitedOrLost(reply.Reason)
		return reply, err
	}
	meta, err := s.Record()
	return wire.IdleReply{
		Reason: endReason(meta), Ready: ready.Unknown, ExitCode: meta.ExitCode,
		IdleMS: max(time.Now().UnixMilli()-meta.LastByteAt, 0),
	}, err
}

// Turn is what a turn brought, and what else the caller should know before the next.
type Turn struct {
	wire.TurnReply
	Duration        time.Duration
	PendingMessages int
	dir             registry.Dir
}

// Turn waits until the program listens, types, presses Enter, and waits until it is the caller's turn again.
// One that continues only waits.
func (s Session) Turn(ctx context.Context, request wire.TurnRequest) (Turn, error) {
	turn := Turn{dir: s.Dir}
	if err := request.Check(); err != nil {
		return turn, err
	}
	request.Key = keyOrGenerated(request.Key)
	request.Deadline = wire.DeadlineIn(request.Timeout())
	path := "/turn"
	if request.Continue {
		path = "/continue"
		request.Deadline = 0 // it has no text that could come late, and its output and its interrupt are still due
	}
	if request.Keys != "" {
		path = "/press"
	}
	began := time.Now()
	err := s.callLong(ctx, request.Timeout(), path, request, &turn.TurnReply)
	if wire.CodeOf(err) == wire.CodeUnsupported && request.Keys != "" {
		return turn, s.errOlderHost("press keys as a turn", "use `localterm session press "+s.ID()+"`")
	}
	if wire.CodeOf(err) == wire.CodeUnsupported {
		return turn, wire.Errorf(wire.CodeUnsupported, "the host of %s is of an older version, which cannot continue a turn: "+
			"use `localterm wait-idle %[1]s` and `localterm tail %[1]s`, or start a new session", s.ID())
	}
	turn.Duration = time.Since(began)
	turn.PendingMessages, _ = s.inbox().Pending() // a damaged inbox must not cost the turn's output
	turn.Reason = s.exitedOrLost(turn.Reason)
	if s.lostDuring(err) {
		turn.TurnReply = wire.TurnReply{Reason: wire.ReasonLost, Ready: ready.Unknown, Typed: !request.Continue} // as it may have been
		return turn, nil
	}
	if wire.CodeOf(err) == wire.CodeExited {
		err = errGone
	}
	return turn, s.withRetryHint(err)
}

// Pattern makes the regular expression of a wait from a text, or else from a regex in which ^ and $ go by line.
func Pattern(text, regex string) (string, error) {
	if text != "" || regex == "" {
		return regexp.QuoteMeta(text), nil
	}
	_, err := CompileRegex(regex)
	return "(?m)" + regex, err
}

// CompileRegex compiles a user's regular expression.
func CompileRegex(regex string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(regex)
	if err != nil {
		return nil, wire.Errorf(wire.CodeInvalid, "bad regex %q: %v (the syntax is RE2, which has no lookaround or backreferences)", regex, err)
	}
	return pattern, nil
}
