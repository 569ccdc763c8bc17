package host

import (
	"runtime/debug"
	"time"
)

const (
	burstBytes  = 256 << 10 // this much traffic counts as a burst
	requestCost = 16 << 10  // about what one request leaves as garbage
	burstOver   = 500 * time.Millisecond
)

// memory hands freed memory back once a burst is over; Go alone would keep it for minutes.
// An idle host has no timer running.
type memory struct {
	spent int
	timer *time.Timer
}

// spend notes traffic. The caller holds mu.
func (h *Host) spend(bytes int) {
	h.memory.spent += bytes
	if h.memory.spent < burstBytes || h.memory.timer != nil {
		return
	}
	seen := h.memory.spent
	h.memory.timer = time.AfterFunc(burstOver, func() {
		h.mu.Lock()
		if h.memory.spent-seen >= burstBytes {
			seen = h.memory.spent
			h.memory.timer.Reset(burstOver)
			h.mu.Unlock()
			return
		}
		h.memory, h.buffer = memory{}, nil
		h.screen.Compact()
		h.mu.Unlock()
		debug.FreeOSMemory()
	})
}
