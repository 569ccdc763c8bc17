package host

import (
	"encoding/json"
	"os"

	"localterm/host/session"
	"localterm/host/wire"
)

// settle looks at the session once more, and leaves its status on disk for the length of a rest.
// It returns what the next work closes, or nil if there is work already.
func (h *Host) settle() (woken <-chan struct{}) {
	still := h.prober.Stillness() // first, so that whatever changes from here on breaks it
	h.observe(func(state session.State) {
		m := &h.memory
		if h.attention.pause != 0 || m.recent > 0 {
			return
		}
		// An agent's last prompt and answer stay in memory.
		status := h.statusAt(state)
		if still != nil && status.Agent == nil && !state.Exited && !h.options.OneShot {
			note, _ := json.Marshal(wire.Resting{Status: status, Still: still}) // it always encodes
			m.noted = true
			_ = os.WriteFile(h.dir.Path(wire.RestingFile), note, 0o600) // a missing or torn one only makes a list ask
		}
		m.worked, m.woken = false, make(chan struct{})
		woken = m.woken
	})
	return woken
}

// unsettle takes the status back. The caller holds mu.
func (h *Host) unsettle() {
	if h.memory.noted {
		h.memory.noted = false
		os.Remove(h.dir.Path(wire.RestingFile))
	}
}
