package host

import (
	"time"

	"localterm/host/mask"
	"localterm/registry/secret"
)

// How long output that may be the start of a secret is held back, unless it is an echo or the program asks for keys.
// Output often ends in a secret's first few bytes by chance, so such a short match is held only briefly.
const (
	shortMatchBytes = 3
	shortHold       = 100 * time.Millisecond
	longHold        = 2 * time.Second
)

// masking filters the PTY's output in a session that has been given a secret. mu guards it.
type masking struct {
	mask.Mask
	values []string // each as NAME=VALUE, with no name
	pieces int64    // read so far
	due    time.Time
	timer  *time.Timer
}

// hide masks a value in all output from now on. The caller holds mu.
func (h *Host) hide(value string) {
	if h.masking == nil {
		h.masking = &masking{}
	}
	h.masking.Add(value)
	h.masking.values = append(h.masking.values, "="+value)
}

// redact masks the values in a text that has not come through the terminal, such as a command line.
func (m *masking) redact(text string) string {
	if m == nil {
		return text
	}
	return secret.Redact(text, m.values)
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
		if held := m.Held(); held > shortMatchBytes {
			m.due = time.Now().Add(longHold)
		} else if held > 0 {
			m.due = time.Now().Add(shortHold)
		}
	}
	return m.Take(buffer), true
}

// holdsOutput says whether the program has written more than the model has seen.
func (m *masking) holdsOutput() bool { return m != nil && (m.Ready() || m.Held() > 0) }

func (m *masking) piecesRead() int64 {
	if m == nil {
		return 0
	}
	return m.pieces
}

// scheduleRelease releases held output later, even if the PTY stays silent. The caller holds mu.
func (h *Host) scheduleRelease() {
	m := h.masking
	if !m.holdsOutput() {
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
	if h.masking.holdsOutput() {
		h.masking.Release()
		h.drain()
	}
}
