package host

import (
	"context"
	"time"

	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/wire"
)

// After activity the host looks at its program a few times, at growing intervals, and then sleeps.
const (
	firstLook = 100 * time.Millisecond
	lastLook  = 1600 * time.Millisecond
	// settled is how long the screen must stand still before a guess that the program waits is passed on.
	settled = 1500 * time.Millisecond
)

// attention tells those who follow a session's events when it starts or stops waiting for input.
type attention struct {
	timer   *time.Timer
	pause   time.Duration // until the next look; 0 when none is due
	active  bool          // there has been output or input since the last look
	told    wire.Event
	strokes int64
	inputAt time.Time // about when the keyboard's count last grew
}

// scheduleProbe notes output or input, after which the program is looked at again. The caller holds mu.
func (h *Host) scheduleProbe() {
	a := &h.attention
	a.active = true
	if a.pause == firstLook {
		return
	}
	a.pause = firstLook
	if a.timer == nil {
		a.inputAt = time.Now()
		a.timer = after(a.pause, func() { h.observe(h.announceReadiness) })
	}
	a.timer.Reset(a.pause)
}

// announceReadiness tells of a change in whose turn it is, and sets the time of the next look. The caller holds mu.
func (h *Host) announceReadiness(state session.State) {
	if state.Exited {
		return
	}
	a, status := &h.attention, h.statusAt(state)
	if strokes := h.keyboard.strokes.Load(); strokes != a.strokes {
		a.strokes, a.inputAt = strokes, time.Now()
	}
	event := wire.Event{Type: wire.EventReady, Ready: ready.Busy, Foreground: status.Foreground, Password: status.Password}
	if state.AtPrompt() || status.Password || state.Waits() && state.Quiet >= settled {
		event.Ready = state.Ready
	}
	if event != a.told {
		a.told = event
		if event.Ready != ready.Busy {
			event.WorkedMS = max(time.Since(a.inputAt)-state.Quiet, 0).Milliseconds()
		}
		h.announce(event)
	}
	switch {
	case a.active:
		a.active, a.pause = false, 2*firstLook
	case h.model.AgentMayChange(time.Now()):
		a.pause = lastLook
	case a.pause >= lastLook || state.AtPrompt():
		a.pause = 0
		return
	default:
		a.pause *= 2
	}
	a.timer.Reset(a.pause)
}

// clients counts the terminals and pages that show the session. The caller holds mu.
func (h *Host) clients() int { return h.viewers.count + h.attendants }

// attend counts its caller as a client for as long as it stays.
func (h *Host) attend(ctx context.Context, _ nothing) (nothing, error) {
	count := func(change int) {
		h.locked(func() {
			h.attendants += change
			h.restartGrace()
		})
	}
	count(1)
	defer count(-1)
	select {
	case <-ctx.Done():
	case <-h.running.Done():
	}
	return nothing{}, nil
}
