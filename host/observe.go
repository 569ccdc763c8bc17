package host

import (
	"context"
	"time"

	"localterm/host/ready"
	"localterm/host/session"
)

// observe probes the program, and calls look with the model's state. look runs under mu, so the screen matches that state.
// moved is true if output came while the kernel was asked.
func (h *Host) observe(look func(session.State)) (moved bool) {
	var outputBefore, piecesBefore int64
	var agentGroup int
	h.locked(func() {
		h.drain()
		outputBefore = h.progress.Output
		agentGroup = h.model.AgentGroup()
		piecesBefore = h.masking.piecesRead()
	})
	typedBefore, typingBefore := h.keyboard.activity()
	seen := session.Look{Facts: h.prober.Look(), AgentGone: agentGroup != 0 && groupIsGone(agentGroup)}

	h.mu.Lock()
	defer h.mu.Unlock()
	h.drain()
	typedBytes, typing := h.keyboard.activity()
	seen.Typing = typingBefore || typing || typedBytes != typedBefore
	if seen.Facts.State == ready.Prompt && h.masking.piecesRead() == piecesBefore {
		h.releaseHeld() // it is the end of a prompt
	}
	moved = h.progress.Output != outputBefore
	seen.Moved = moved || h.masking.holdsOutput()
	state := h.model.Observe(seen, time.Now())
	if h.events.flush() { // an agent's state has changed
		h.wake()
	}
	look(state)
	return moved
}

// await observes until done returns true. It looks after each output, and in between
// at growing intervals, since a program can begin to read without printing anything.
func (h *Host) await(ctx context.Context, done func(session.State) bool) (state session.State, err error) {
	const maxPause, floodStreak = 25 * time.Millisecond, 32
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	since, streak := time.Now(), 0
	for {
		var finished bool
		var changed <-chan struct{}
		moved := h.observe(func(s session.State) {
			state = s
			finished = done(s) || s.Exited
			changed = h.nextChange()
		})
		if finished {
			return state, nil
		}
		if ctx.Err() != nil {
			return state, context.Cause(ctx)
		}
		if moved {
			since = time.Now()
		}
		pause := min(time.Since(since)/4, maxPause)
		switch {
		case streak > floodStreak: // leave the processor to the program
			time.Sleep(2 * time.Millisecond)
		case pause < time.Millisecond:
			sleepPrecisely(max(pause, 30*time.Microsecond))
			pause = 0
		}
		timer.Reset(pause)
		select {
		case <-changed:
			since = time.Now()
			streak++
		case <-timer.C:
			if pause >= time.Millisecond {
				streak = 0
			}
		case <-ctx.Done():
		}
	}
}
