package client

import (
	"context"
	"errors"
	"slices"
	"time"

	"localterm/host/wire"
)

// Follow gives show the query's lines, then new and rewritten ones, until the session ends.
func (s Session) Follow(ctx context.Context, query TailQuery, show func(Tail) error) error {
	if query.Since != "" {
		query.Lines = 0
	}
	var pace pacer
	for {
		tail, err := s.tailWithFullCursor(ctx, query)
		if err != nil {
			return err
		}
		if pace.hold(tail, time.Now()) {
			select {
			case <-time.After(heldPoll):
				continue
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		err = show(tail)
		if err != nil || tail.Ended {
			return err
		}
		query.Lines = 0
		query.Since = tail.Cursor
		query.following = true
		if tail.hasDisplay {
			continue
		}
		err = s.awaitOutput(ctx, &tail.mark)
		if err != nil && !errors.Is(err, errGone) {
			return err
		}
	}
}

// awaitOutput waits until there is output past mark, and moves mark there.
func (s Session) awaitOutput(ctx context.Context, mark *wire.Mark) error {
	return s.call(ctx, 0, "/changes", wire.ChangesRequest{Output: &mark.Output}, mark)
}

const (
	heldPoll = 100 * time.Millisecond
	// Redrawn lines are held for minHold at first, and up to maxHold as a display goes on moving.
	minHold = 2 * time.Second
	maxHold = 10 * time.Second
	// They come sooner once they have stood still for this part of the hold.
	settleDivisor = 4
)

// pacer keeps a progress display from flooding a follower. It holds back whole reads, so that lines stay in order.
type pacer struct {
	limit     time.Duration
	held      []numberedLine
	heldAt    time.Time
	changedAt time.Time
	shownAt   time.Time
}

// hold records a read, and says whether to read again instead of showing it.
func (p *pacer) hold(tail Tail, now time.Time) bool {
	if len(tail.redrawn) == 0 {
		p.held = nil
		return false
	}
	if p.held == nil {
		p.heldAt = now
		if now.Sub(p.shownAt) > maxHold {
			p.limit = minHold
		}
	}
	if !slices.Equal(p.held, tail.redrawn) {
		p.held = tail.redrawn
		p.changedAt = now
	}
	limit := p.limit
	if len(tail.Lines) > len(tail.redrawn) { // new lines wait behind them
		limit = minHold
	}
	isFinal := tail.Ended || tail.scrolledOff
	isDue := now.Sub(p.heldAt) >= limit || now.Sub(p.changedAt) >= limit/settleDivisor
	if !isFinal && !isDue {
		return true
	}
	p.held = nil
	p.shownAt = now
	p.limit = min(2*p.limit, maxHold)
	return false
}
