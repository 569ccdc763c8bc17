package host

import (
	"context"
	"time"

	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/wire"
)

// After activity the host probes its program a few times, at growing intervals, and then sleeps.
const (
	firstProbe = 100 * time.Millisecond
	lastProbe  = 1600 * time.Millisecond
	// settleTime is how long the screen must stand still before a guess that the program waits is passed on.
	settleTime = 1500 * time.Millisecond
	// maxReadDelay is how long after printing a question a program is expected to begin to read.
	maxReadDelay = time.Hour
)

// probeSchedule times the probes that detect when the program starts or stops waiting for input.
type probeSchedule struct {
	timer      *time.Timer
	pause      time.Duration // until the next look; 0 when none is due
	active     bool          // there has been output or input since the last look
	announced  wire.Event
	question   announcedQuestion
	typedBytes int64
	inputAt    time.Time // about when the keyboard's count last grew
}

// scheduleProbe notes output or input, after which the program is looked at again. The caller holds mu.
func (h *Host) scheduleProbe() {
	a := &h.probeSchedule
	a.active = true
	if a.pause == firstProbe {
		return
	}
	a.pause = firstProbe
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
	a := &h.probeSchedule
	status := h.statusAt(state)
	if typed := h.keyboard.typedBytes.Load(); typed != a.typedBytes {
		a.typedBytes = typed
		a.inputAt = time.Now()
	}
	h.announceQuestion(status.Question, state)
	event := wire.Event{Type: wire.EventReady, Ready: ready.Busy, Foreground: status.Foreground, Password: status.Password}
	seemsToWait := state.Waits() && state.Quiet >= settleTime
	if state.AtPrompt() || status.Password || seemsToWait {
		event.Ready = state.Ready
	}
	if event != a.announced {
		a.announced = event
		if event.Ready != ready.Busy {
			event.WorkedMS = max(time.Since(a.inputAt)-state.Quiet, 0).Milliseconds()
		}
		h.announce(event)
	}
	switch {
	case a.active:
		a.active = false
		a.pause = 2 * firstProbe
	case h.model.AgentMayChange(time.Now()):
		a.pause = lastProbe
	case a.pause >= lastProbe && !state.Waits() && state.Quiet < maxReadDelay && h.model.ShowsQuestion():
		// Nothing wakes the host when the program begins to read.
		a.pause = max(lastProbe, state.Quiet/8)
	case a.pause >= lastProbe || state.AtPrompt():
		a.pause = 0
		return
	default:
		a.pause *= 2
	}
	a.timer.Reset(a.pause)
}

// clients counts the terminals and pages that show the session. The caller holds mu.
func (h *Host) clients() int { return h.viewers.count + h.pageClients }

// holdPresence counts its caller as a client for as long as it stays.
func (h *Host) holdPresence(ctx context.Context, _ empty) (empty, error) {
	count := func(change int) {
		h.locked(func() {
			h.pageClients += change
			h.restartGrace()
		})
	}
	count(1)
	defer count(-1)
	select {
	case <-ctx.Done():
	case <-h.running.Done():
	}
	return empty{}, nil
}
