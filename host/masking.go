package host

import (
	"time"

	"localterm/host/mask"
)

// How long output that may be the start of a value waits for the rest, unless it is an echo or the program asks for keys.
// Much output ends in a value's first letter by chance, and little in more of it.
const (
	chanceBytes = 3
	chanceHold  = 100 * time.Millisecond
	longHold    = 2 * time.Second
)

// masking stands between the PTY and all else, in a session that has been given a secret. It is under mu.
type masking struct {
	mask.Mask
	pieces int64 // read so far
	due    time.Time
	timer  *time.Timer
}

// hide masks a value in all output from now on. The caller holds mu.
func (h *Host) hide(value string) {
	if h.masking == nil {
		h.masking = &masking{}
	}
	h.masking.Add(value)
}

// read is the terminal's read, with the values masked. The caller holds mu.
func (h *Host) read(buffer []byte) (n int, open bool) {
	m := h.masking
	if m == nil {
		return h.terminal.read(buffer)
	}
	for !m.Ready() {
		n, open = h.terminal.read(buffer)
		if n == 0 {
			return 0, open
		}
		m.Feed(buffer[:n])
		m.pieces++
		if held := m.Held(); held > chanceBytes {
			m.due = time.Now().Add(longHold)
		} else if held > 0 {
			m.due = time.Now().Add(chanceHold)
		}
	}
	return m.Take(buffer), true
}

// withholds says whether the program has written more than the model has seen.
func (m *masking) withholds() bool { return m != nil && (m.Ready() || m.Held() > 0) }

func (m *masking) piecesRead() int64 {
	if m == nil {
		return 0
	}
	return m.pieces
}

// scheduleRelease sees to it that withheld output comes out, though the PTY may stay silent. The caller holds mu.
func (h *Host) scheduleRelease() {
	m := h.masking
	if !m.withholds() {
		return
	}
	wait := time.Until(m.due)
	if m.Ready() {
		wait = 0
	}
	if m.timer != nil {
		m.timer.Reset(wait)
		return
	}
	m.timer = after(wait, func() {
		h.locked(func() {
			h.drain()
			if time.Now().After(m.due) {
				h.releaseHeld()
			}
		})
	})
}

// releaseHeld shows what was held back as the start of a value. The caller holds mu.
func (h *Host) releaseHeld() {
	if h.masking.withholds() {
		h.masking.Release()
		h.drain()
	}
}
