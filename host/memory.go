package host

import (
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"localterm/host/slim"
	"localterm/host/wire"
)

const (
	burstBytes  = 256 << 10 // this much traffic counts as a burst
	requestCost = 16 << 10  // about what one request leaves as garbage
	reviewEvery = 500 * time.Millisecond
	// idleMemoryLimit starts the collector after all, should anything allocate without calling recordActivity.
	idleMemoryLimit = 64 << 20
)

// memory is what manageMemory knows of the host's work.
type memory struct {
	woken        chan struct{} // closed by the first work after an idle period
	worked       bool          // since the last review
	recent       int           // traffic since the last review
	sinceFree    int           // traffic since the heap was last freed
	collected    bool
	statusStored bool // its status is on disk
	processors   int
}

// setProcessors gives a host a second processor for the length of a flood. With one,
// keystrokes are quicker, but a flood would keep requests and viewers waiting.
func (m *memory) setProcessors(n int) {
	if m.processors != n {
		m.processors = n
		runtime.GOMAXPROCS(n)
	}
}

// recordActivity notes work, and about how much garbage it left. The caller holds mu.
func (h *Host) recordActivity(bytes int) {
	m := &h.memory
	m.worked = true
	m.recent += bytes
	m.sinceFree += bytes
	if m.woken != nil {
		close(m.woken)
		m.woken = nil
		h.removeIdleStatus()
	}
}

// manageMemory hands freed memory back once a burst is over, as Go alone would keep it for minutes,
// and stops all timers once all work is over.
func (h *Host) manageMemory() {
	os.Remove(h.dir.Path(wire.IdleStatusFile)) // that of a host which was killed
	for {
		time.Sleep(reviewEvery)
		quiet, free := h.reviewMemory()
		var woken <-chan struct{}
		if quiet {
			_ = recoverPanic(func() { woken = h.enterIdle() }) // the log has the fault
		}
		if woken != nil {
			sleepUntil(woken, free)
		} else if free {
			debug.FreeOSMemory()
		}
	}
}

// reviewMemory says whether all work is over, and whether the heap should be freed.
func (h *Host) reviewMemory() (quiet, free bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	m := &h.memory
	quiet = !m.worked && h.probeSchedule.pause == 0
	// The first collection costs more memory in bookkeeping than a little garbage does.
	burstIsOver := m.sinceFree >= burstBytes && m.recent < burstBytes
	free = burstIsOver || quiet && m.collected
	if m.recent < burstBytes {
		m.setProcessors(1)
	}
	m.worked = false
	m.recent = 0
	if free {
		m.sinceFree = 0
		m.collected = true
		h.buffer = nil
		h.screen.Compact()
	}
	return quiet, free
}

// sleepUntil keeps the host as small as it can be, with no timer running, until it is woken.
func sleepUntil(woken <-chan struct{}, collect bool) {
	code := slim.FindCode()
	// Go would otherwise collect every two minutes, which brings the binary's pages back.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(idleMemoryLimit))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	if collect {
		debug.FreeOSMemory()
	}
	select {
	case <-woken:
	case <-time.After(20 * time.Millisecond): // for the runtime's own threads to finish
		code.Drop()
		<-woken
	}
}
