package messages

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"localterm/automation/agent"
	"localterm/host/agentstate"
	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry/plaintext"
)

const (
	capturedLines = 60
	// hookDelay lets the hook that carries a turn's last message arrive after the report of its end.
	hookDelay = 300 * time.Millisecond
)

var errTargetEnded = errors.New("the target's agent has ended")

// follow delivers a request, and settles it if the target's turn ends, or the target does, without a reply.
func (r *Requests) follow(request Request) {
	ctx, cancel := context.WithDeadline(r.lifetime, time.UnixMilli(request.CreatedAt).Add(requestLifetime))
	defer cancel()
	go func() { // stop once there is a reply
		_, _ = r.Await(ctx, request.ID)
		cancel()
	}()
	answer, err := r.awaitTurn(ctx, request)
	if r.lifetime.Err() != nil || errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	if ctx.Err() != nil {
		err = errors.New("it was not answered within 6 hours")
	}
	settled, storeError := r.update(request.ID, func(request *Request) error {
		switch {
		case request.Status != Pending:
		case err != nil:
			request.Status = Abandoned
			request.Problem = err.Error()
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
		// It is handed over first, as one that is only waited for would be dropped when this process stops.
		inject := wire.InjectRequest{Text: request.Envelope, Key: request.ID, AfterTurn: true, HoldMS: requestLifetime.Milliseconds()}
		if _, err := session.Inject(ctx, inject); err != nil {
			return "", err
		}
		inject.Wait = true
		delivery, err := session.Inject(ctx, inject)
		if err != nil {
			return "", err
		}
		request.AfterTurns = &delivery.Turns
		_, err = r.update(request.ID, func(stored *Request) error {
			stored.AfterTurns = request.AfterTurns
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	var turn int64
	status, err := session.AwaitStatus(ctx, func(s wire.Status) bool {
		turn = finishedTurn(session, s.Agent, *request.AfterTurns)
		return turn != 0
	})
	if err != nil {
		return "", errTargetEnded
	}
	answer, err = answerOf(ctx, session, status.Agent, turn)
	return plaintext.LastBytes(answer, MaxTextBytes), err
}

// finishedTurn is the number of the first turn after this many that was neither interrupted nor failed, or 0.
// It reads the stored events, since that turn may have ended unseen, or another may have followed it at once.
func finishedTurn(session client.Session, now *wire.Agent, after int64) int64 {
	finished := func(a *wire.Agent) bool { return a != nil && a.State == agentstate.Done && a.Turns > after }
	if now == nil || now.Turns <= after {
		return 0
	}
	meta, _ := session.Dir.Meta() // a revived session counts its turns anew
	for _, event := range wire.StoredEvents(session.Dir) {
		if event.Type == wire.EventAgent && event.Time >= meta.StartedAt && finished(event.Agent) {
			return event.Agent.Turns
		}
	}
	if finished(now) {
		return now.Turns
	}
	return 0
}

// answerOf is a finished turn's last message if a hook has given that, and otherwise the end of the output.
func answerOf(ctx context.Context, session client.Session, first *wire.Agent, turn int64) (string, error) {
	output, _, err := agent.Output(ctx, session, capturedLines)
	time.Sleep(hookDelay)
	status, _ := session.Status(ctx) // if this fails, first is used
	for _, seen := range []*wire.Agent{status.Agent, first} {
		if seen != nil && seen.Turns == turn && seen.LastAnswer != "" {
			return seen.LastAnswer, nil
		}
	}
	// It may have drawn the rest since, unless it has been given something new.
	now := status.Agent
	hasNoNewWork := now != nil && now.Turns == turn && now.State.BetweenTurns() && now.LastPromptAt == first.LastPromptAt
	if hasNoNewWork {
		if later, _, err := agent.Output(ctx, session, capturedLines); err == nil {
			return later, nil
		}
	}
	return output, err
}
