package host

import (
	"encoding/json"
	"os"

	"localterm/host/session"
	"localterm/host/wire"
)

// enterIdle probes once more, and stores the status on disk for as long as the host is idle.
// It returns a channel that the next activity closes, or nil if there is activity already.
func (h *Host) enterIdle() (woken <-chan struct{}) {
	sleeping := h.prober.SleepingThreads() // first, so that whatever changes from here on breaks it
	h.observe(func(state session.State) {
		m := &h.memory
		if h.probeSchedule.pause != 0 || m.recent > 0 {
			return
		}
		// An agent's last prompt and answer stay in memory.
		status := h.statusAt(state)
		canStore := sleeping != nil && status.Agent == nil && !state.Exited && !h.options.OneShot
		if canStore {
			data, _ := json.Marshal(wire.IdleStatus{Status: status, Threads: sleeping}) // it always encodes
			m.statusStored = true
			_ = os.WriteFile(h.dir.Path(wire.IdleStatusFile), data, 0o600) // a missing or torn one only makes a list ask
		}
		m.worked = false
		m.woken = make(chan struct{})
		woken = m.woken
	})
	return woken
}

// removeIdleStatus deletes what enterIdle stored. The caller holds mu.
func (h *Host) removeIdleStatus() {
	if h.memory.statusStored {
		h.memory.statusStored = false
		os.Remove(h.dir.Path(wire.IdleStatusFile))
	}
}
