package host

import (
	"time"

	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
)

const (
	// graceRetry is the least time between two checks of a session that was not idle.
	graceRetry = time.Second
	// reconnectTime is how long an open page may take to find a supervisor that is back.
	reconnectTime = 20 * time.Second
)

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
	h.scheduleReap(time.Now(), firstProbe)
}

// scheduleReap ends the session after the grace time if it is idle then, or else tries again. The caller holds mu.
func (h *Host) scheduleReap(aloneSince time.Time, atLeast time.Duration) {
	config, _ := h.dir.Home().Config() // a damaged file gives the defaults
	if config.GraceSeconds == nil {
		return
	}
	grace := time.Duration(*config.GraceSeconds) * time.Second
	var timer *time.Timer
	timer = after(max(grace, atLeast), func() {
		reap := h.pagesHadTimeToConnect(aloneSince, grace) && h.isIdle()
		h.locked(func() {
			if h.grace != timer || h.exited() { // somebody has come meanwhile
				reap = false
			} else if !reap {
				h.scheduleReap(aloneSince, graceRetry)
			}
		})
		if reap {
			h.killFor(registry.ReasonKilled, registry.CauseIdle)
		}
	})
	h.grace = timer
}

// pagesHadTimeToConnect says whether a page that is still open would have connected by now.
func (h *Host) pagesHadTimeToConnect(aloneSince time.Time, grace time.Duration) bool {
	since, cutOff := h.dir.Home().ServingSince()
	if cutOff {
		return false
	}
	return since.Before(aloneSince) || time.Since(since) >= max(grace, reconnectTime)
}

func (h *Host) isIdle() bool {
	return h.status().Activity == wire.ActivityReady && !procs.HasJobs(h.child, wire.IsDetached)
}
