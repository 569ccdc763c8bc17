package host

import (
	"context"
	"strings"
	"time"

	"localterm/host/ready"
	"localterm/host/typing"
	"localterm/host/wire"
)

// atCursor is the text before the cursor, which is the prompt if there is one. The caller holds mu.
func (h *Host) atCursor() string { return strings.TrimRight(h.screen.BeforeCursor(), " ") }

// awaitListening waits until it is safe to type, and notes the prompt.
func (t *turn) awaitListening(ctx context.Context) error {
	if err := t.awaitPerson(ctx, t.request.Bytes()); err != nil {
		return err
	}
	if err := t.dropRejectedLine(ctx); err != nil {
		return err
	}
	began := time.Now()
	m, err := t.await(ctx, func(m moment) bool {
		line := t.atCursor()
		_, t.opening = typing.SplitPrompt(line, t.prompt)
		switch {
		case t.caller.Gone() || m.ready == ready.Prompt:
			return true
		case m.ready == ready.Busy:
			return false
		case line != "" && (m.quiet >= promptQuiet || t.opening == t.prompt && !t.prober.InputPending()):
			return true
		case m.ready == ready.Listening && time.Since(began) >= turnQuiet: // a spinner never goes quiet
			return true
		}
		return m.quiet >= t.request.Quiet(turnQuiet)
	})
	switch {
	case err != nil:
		return err
	case m.exited:
		return errEnded
	case t.caller.Gone():
		return errAbandoned
	case m.blocked:
		return errBlocked
	}
	return nil
}

// dropRejectedLine keeps the text from being joined to a line that the shell has refused.
func (t *turn) dropRejectedLine(ctx context.Context) error {
	var rejected bool
	if t.locked(func() { rejected = t.shell.rejected && t.prober.ForegroundGroup() == t.child }); !rejected {
		return nil
	}
	if err := t.keyboard.hands.enter(ctx); err != nil {
		return err
	}
	defer t.keyboard.hands.leave()
	return t.dropLine(ctx)
}

// awaitNextPrompt waits, between two lines of one text, for a prompt of any kind.
func (t *turn) awaitNextPrompt(ctx context.Context) (prompt string, err error) {
	m, err := t.await(ctx, func(m moment) bool {
		prompt = t.atCursor()
		switch {
		case m.ready == ready.Prompt || t.promptIsBack(m):
			return true
		case m.ready == ready.Busy:
			return t.request.QuietMS != nil && m.quiet >= t.request.Quiet(0)
		case t.prober.InputPending():
			return false
		case prompt != "" && t.screen.CursorLine() > t.echoLine:
			return typing.IsPythonContinuation(prompt) || m.quiet >= promptQuiet/5
		case t.opening == "" && t.prober.Line().Canonical: // no prompt will come, and the last line is taken
			return true
		}
		return m.quiet >= t.request.Quiet(turnQuiet)
	})
	if m.exited {
		err = errEnded
	} else if m.blocked {
		err = errBlocked
	}
	return prompt, err
}

// awaitEnd waits until it is the caller's turn again.
func (t *turn) awaitEnd(ctx context.Context) (reason string, err error) {
	_, err = t.await(ctx, func(m moment) bool {
		switch {
		case t.until != nil && t.until.Found():
			reason = wire.ReasonMatched
		case m.exited:
			reason = wire.ReasonExited
		case m.blocked:
			reason = wire.ReasonBlocked
		case t.until == nil && (m.ready == ready.Prompt || t.promptIsBack(m)):
			reason = wire.ReasonPrompt
		case (t.request.QuietMS != nil || t.until == nil && m.ready != ready.Busy) && m.quiet >= t.request.Quiet(turnQuiet):
			reason = wire.ReasonQuiet
		case t.caller.Gone() && t.turnsWaiting.Load() > 0:
			reason = wire.ReasonTimeout
		}
		return reason != ""
	})
	return reason, err
}

// promptIsBack is the evidence where the probe is unsure: the old prompt, at the cursor, on a new line.
func (t *turn) promptIsBack(m moment) bool {
	return m.ready != ready.Busy && !m.moved && t.screen.CursorLine() > t.echoLine &&
		typing.SamePrompt(t.atCursor(), t.opening)
}
