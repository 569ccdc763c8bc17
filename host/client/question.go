package client

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"localterm/host/question"
	"localterm/host/wire"
	"localterm/registry"
)

// answerLimit covers the keys of a long menu.
const answerLimit = 30 * time.Second

// maxAwaited bounds the connections of one wait.
const maxAwaited = 1000

// QuestionOf is what a session's program asks. An older host knows only that of a blocked agent.
func QuestionOf(status wire.Status) string {
	return cmp.Or(status.Question, cmp.Or(status.Agent, &wire.Agent{}).Question)
}

// Answer presses a choice's keys, or types a text and Enter, if the question with the request's id still stands.
// Otherwise it types nothing, and the error has wire.CodeQuestionGone.
func (s Session) Answer(ctx context.Context, request wire.AnswerRequest) error {
	if err := request.Check(); err != nil {
		return err
	}
	request.Key = keyOrGenerated(request.Key)
	request.Deadline = wire.DeadlineIn(answerLimit)
	err := s.callLong(ctx, answerLimit, "/answer", request, &struct{}{})
	if wire.CodeOf(err) == wire.CodeUnsupported {
		return s.errOlderHost("read questions", "type the answer")
	}
	return s.withRetryHint(err)
}

func (s Session) errOlderHost(lacks, remedy string) error {
	return wire.Errorf(wire.CodeUnsupported, "the host of %s is of an older version, which cannot %s: %s, or start a new session", s.ID(), lacks, remedy)
}

// Highlighted is what stands out as selected on the captured screen.
func (c Capture) Highlighted() []wire.Highlight { return question.ScreenOf(c.Screen).Highlighted() }

// NeedWait is the outcome of a wait for a question.
type NeedWait struct {
	Status wire.Status
	// Reason is blocked, exited, lost or timeout.
	Reason string
	Need   Need
}

// WaitForNeed waits until the session needs a person, or ends.
func (s Session) WaitForNeed(ctx context.Context, options wire.WaitOptions) (NeedWait, error) {
	if err := options.Check(); err != nil {
		return NeedWait{}, err
	}
	deadline := time.Now().Add(options.Timeout())
	request := wire.QuestionWait{Inbox: -1} // so that the first answer comes at once, and an open `ask` is seen
	for {
		var reply wire.QuestionWaitReply
		request.TimeoutMS = max(time.Until(deadline).Milliseconds(), 1)
		err := s.callLong(ctx, request.Timeout(), "/question", request, &reply)
		if errors.Is(err, errGone) {
			reply.Status.Meta, err = s.Record()
		}
		if wire.CodeOf(err) == wire.CodeUnsupported {
			err = s.errOlderHost("read questions", "use `localterm wait-idle "+s.ID()+"`")
		}
		if err != nil {
			return NeedWait{}, err
		}
		result := NeedWait{Status: reply.Status, Need: s.Need(reply.Status)}
		wordsAreToCome := result.Need.Kind == NeedsPassword && result.Need.Question == "" && request.Inbox < 0
		switch {
		case reply.Status.Status != registry.Running:
			result.Reason = s.exitedOrLost(endReason(reply.Status.Meta))
		case result.Need.Kind != NeedsNothing && !wordsAreToCome:
			result.Reason = wire.ReasonBlocked
		case !time.Now().Before(deadline):
			result.Reason = wire.ReasonTimeout
		default:
			request.Inbox = reply.Inbox
			continue
		}
		return result, nil
	}
}

// FirstToNeed is WaitForNeed for the first of the sessions with these ids or names. A timeout is of none of them.
func FirstToNeed(ctx context.Context, home registry.Home, refs []string, options wire.WaitOptions) (first NeedWait, err error) {
	if len(refs) == 0 || len(refs) > maxAwaited {
		return first, wire.Errorf(wire.CodeInvalid, "name from 1 to %d sessions", maxAwaited)
	}
	sessions := make([]Session, len(refs))
	for i, ref := range refs {
		sessions[i], err = Open(home, ref)
		if err != nil {
			return first, err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var waiting sync.WaitGroup
	var once sync.Once
	for _, session := range sessions {
		waiting.Go(func() {
			result, failure := session.WaitForNeed(ctx, options)
			once.Do(func() { first, err = result, failure })
			cancel()
		})
	}
	waiting.Wait()
	if first.Reason == wire.ReasonTimeout {
		first = NeedWait{Reason: wire.ReasonTimeout}
	}
	return first, err
}
