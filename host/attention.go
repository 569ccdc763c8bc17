package host

import (
	"context"
	"time"

	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry"
)

// After activity the host looks at its program a few times, at growing intervals, and then sleeps.
const (
	firstLook = 100 * time.Millisecond
	lastLook  = 1600 * time.Millisecond
	// settled is how long an event loop must have drawn nothing before it is taken to wait for a person.
	settled = 1500 * time.Millisecond
)

// attention tells those who follow a session's events when it starts or stops waiting for input.
type attention struct {
	timer   *time.Timer
	pause   time.Duration // until the next look; 0 when none is due
	stirred bool
	told    wire.Event
	strokes int64
	inputAt time.Time // about when the keyboard's count last grew
}

// stir notes output or input. The caller holds mu.
func (h *Host) stir() {
	a := &h.attention
	if a.stirred = true; a.pause == firstLook {
		return
	}
	if a.pause = firstLook; a.timer == nil {
		a.timer, a.inputAt = time.AfterFunc(a.pause, h.lookForAttention), time.Now()
	}
	a.timer.Reset(a.pause)
}

func (h *Host) lookForAttention() {
	m := h.observe()
	defer h.mu.Unlock()
	if m.exited {
		return
	}
	a, status := &h.attention, h.statusAt(m)
	if strokes := h.keyboard.strokes.Load(); strokes != a.strokes {
		a.strokes, a.inputAt = strokes, time.Now()
	}
	now := wire.Event{Type: wire.EventReady, Ready: m.ready, Foreground: status.Foreground, Password: status.Password}
	if m.ready != ready.Prompt && m.quiet < settled && !status.Password {
		now.Ready = ready.Busy
	}
	if now != a.told {
		if a.told = now; now.Ready != ready.Busy {
			now.WorkedMS = max(time.Since(a.inputAt)-m.quiet, 0).Milliseconds()
		}
		h.announce(now)
	}
	switch {
	case a.stirred:
		a.stirred, a.pause = false, 2*firstLook
	case m.agentWorks && !h.agent.reports, h.agent.State != "" && time.Since(h.agent.submitted) < 2*submitPatience:
		a.pause = lastLook // time alone can change these
	case a.pause >= lastLook || m.ready == ready.Prompt:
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

// restartGrace starts, or stops, the time after which an unpinned session that nobody watches is ended.
// The caller holds mu.
func (h *Host) restartGrace() {
	if h.grace != nil {
		h.grace.Stop()
		h.grace = nil
	}
	if !h.meta.Unpinned || h.clients() > 0 || h.exited() {
		return
	}
	config, _ := h.dir.Home().Config() // a damaged file gives the defaults
	if config.GraceSeconds == nil {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(max(time.Duration(*config.GraceSeconds)*time.Second, firstLook), func() {
		idle := h.status().Activity == wire.ActivityReady
		h.locked(func() {
			if idle = idle && h.grace == timer; !idle && h.grace == timer {
				h.restartGrace()
			}
		})
		if idle {
			h.kill(registry.ReasonKilled)
		}
	})
	h.grace = timer
}
