package board

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"localterm/automation/agent"
	"localterm/host/client"
	"localterm/host/wire"
)

const (
	capturedLines = 60
	// hookDelay lets the hook that carries a turn's last message arrive after the report of its end.
	hookDelay = 300 * time.Millisecond
)

var errTargetEnded = errors.New("the target's agent has ended")

// follow delivers a request, and settles it if the target's turn ends, or the target does, without a reply.
func (r *Requests) follow(request Request) {
	ctx, cancel := context.WithDeadline(r.life, time.UnixMilli(request.CreatedAt).Add(requestLife))
	defer cancel()
	go func() { // a reply ends the following
		_, _ = r.Await(ctx, request.ID)
		cancel()
	}()
	answer, err := r.awaitTurn(ctx, request)
	if r.life.Err() != nil || errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	if ctx.Err() != nil {
		err = errors.New("it was not answered within 6 hours")
	}
	settled, storeError := r.update(request.ID, func(request *Request) error {
		switch {
		case request.Status != Pending:
		case err != nil:
			request.Status, request.Problem = Abandoned, err.Error()
		default:
			request.answer(AnsweredByCapture, Reply{Text: answer, Source: "turn_end_capture"})
		}
		return nil
	})
	if storeError != nil {
		slog.Error("cannot settle a request", "id", request.ID, "err", storeError)
	} else if settled.Status == AnsweredByCapture {
		r.announce(settled)
	}
}

// awaitTurn gives the end of the turn that the request begins, never of one that was under way before.
func (r *Requests) awaitTurn(ctx context.Context, request Request) (answer string, err error) {
	session := client.Session{Dir: r.home.Dir(request.Session)}
	if meta, _ := session.Dir.Meta(); meta.StartedAt > request.CreatedAt { // revived since
		return "", errTargetEnded
	}
	if request.AfterTurns == nil {
		// The host delivers once for this key, so after a restart this only joins the delivery.
		delivery, err := session.Inject(ctx, wire.InjectRequest{Text: request.Envelope, Key: request.ID, AfterTurn: true, HoldMS: requestLife.Milliseconds(), Wait: true})
		if err != nil {
			return "", err
		}
		request.AfterTurns = &delivery.Turns
		if _, err := r.update(request.ID, func(stored *Request) error { stored.AfterTurns = request.AfterTurns; return nil }); err != nil {
			return "", err
		}
	}
	status, err := session.AwaitStatus(ctx, func(s wire.Status) bool { return s.Agent != nil && s.Agent.Turns > *request.AfterTurns })
	if err != nil {
		return "", errTargetEnded
	}
	if status.Agent.LastAnswer == "" {
		time.Sleep(hookDelay)
		status, _ = session.Status(ctx)
	}
	if status.Agent != nil && status.Agent.LastAnswer != "" {
		answer = status.Agent.LastAnswer
	} else {
		answer, _, err = agent.Output(ctx, session, capturedLines)
	}
	return answer[max(len(answer)-MaxTextBytes, 0):], err
}
