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
	// restingLimit starts the collector after all, should anything allocate without a call of spend.
	restingLimit = 64 << 20
)

// memory is what tendMemory knows of the host's work.
type memory struct {
	woken      chan struct{} // closed by the first work after a rest
	worked     bool          // since the last review
	recent     int           // traffic since the last review
	spent      int           // traffic since the heap was last freed
	collected  bool
	noted      bool // its status is on disk
	processors int
}

// setProcessors gives a host a second processor for the length of a flood. With one,
// keystrokes are quicker, but a flood would keep requests and viewers waiting.
func (m *memory) setProcessors(n int) {
	if m.processors != n {
		m.processors = n
		runtime.GOMAXPROCS(n)
	}
}

// spend notes work, and about how much garbage it left. The caller holds mu.
func (h *Host) spend(bytes int) {
	m := &h.memory
	m.worked = true
	m.recent = m.recent + bytes
	m.spent = m.spent + bytes
	if m.woken != nil {
		close(m.woken)
		m.woken = nil
		h.unsettle()
	}
}

// tendMemory hands freed memory back once a burst is over, as Go alone would keep it for minutes,
// and puts the host to rest once all work is over.
func (h *Host) tendMemory() {
	os.Remove(h.dir.Path(wire.RestingFile)) // that of a host which was killed
	for {
		time.Sleep(reviewEvery)
		quiet, free := h.reviewMemory()
		var woken <-chan struct{}
		if quiet {
			_ = survive(func() { woken = h.settle() }) // the log has the fault
		}
		if woken != nil {
			rest(woken, free)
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
	quiet = !m.worked && h.attention.pause == 0
	// The first collection costs more memory in bookkeeping than a little garbage does.
	free = m.spent >= burstBytes && m.recent < burstBytes || quiet && m.collected
	if m.recent < burstBytes {
		m.setProcessors(1)
	}
	m.worked, m.recent = false, 0
	if free {
		m.spent = 0
		m.collected = true
		h.buffer = nil
		h.screen.Compact()
	}
	return quiet, free
}

// rest keeps the host as small as it can be, with no timer running, until it is woken.
func rest(woken <-chan struct{}, collect bool) {
	code := slim.FindCode()
	// Go would otherwise collect every two minutes, which brings the binary's pages back.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(restingLimit))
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
