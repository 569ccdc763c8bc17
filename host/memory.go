package host

import (
	"runtime/debug"
	"time"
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
	woken  chan struct{} // closed by the first work after a rest
	worked bool          // since the last review
	recent int           // traffic since the last review
	spent  int           // traffic since the heap was last freed
}

// A mapping is a range of the host's addresses.
type mapping struct{ start, end uintptr }

// spend notes work, and about how much garbage it left. The caller holds mu.
func (h *Host) spend(bytes int) {
	m := &h.memory
	m.worked, m.recent, m.spent = true, m.recent+bytes, m.spent+bytes
	if m.woken != nil {
		close(m.woken)
		m.woken = nil
	}
}

// tendMemory hands freed memory back once a burst is over, as Go alone would keep it for minutes,
// and puts the host to rest once all work is over.
func (h *Host) tendMemory() {
	for {
		time.Sleep(reviewEvery)
		h.mu.Lock()
		m := &h.memory
		quiet := !m.worked && h.attention.pause == 0
		free := quiet || m.spent >= burstBytes && m.recent < burstBytes
		if m.worked, m.recent = false, 0; free {
			m.spent, h.buffer = 0, nil
			h.screen.Compact()
		}
		if quiet {
			m.woken = make(chan struct{})
		}
		woken := m.woken
		h.mu.Unlock()
		if quiet {
			rest(woken)
		} else if free {
			debug.FreeOSMemory()
		}
	}
}

// rest keeps the host as small as it can be, with no timer running, until it is woken.
func rest(woken <-chan struct{}) {
	code := unchangedMappings()
	// Go would otherwise collect every two minutes, which brings the binary's pages back.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(restingLimit))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	debug.FreeOSMemory()
	select {
	case <-woken:
	case <-time.After(20 * time.Millisecond): // for the runtime's own threads to finish
		dropPages(code)
		<-woken
	}
}
