package registry

import (
	"os"
	"time"
)

// The supervisor holds its lock for its whole life, and writes its port once it serves.
const (
	SupervisorLockFile = "server.lock"
	SupervisorPortFile = "server.port"
)

// ServingSince is when the supervisor began to serve. cutOff is true while it is down, so that pages which it has
// served cannot connect. Where none has ever run, there are no pages.
func (h Home) ServingSince() (since time.Time, cutOff bool) {
	lock := h.Path(SupervisorLockFile)
	if _, err := os.Stat(lock); err != nil {
		return since, false
	}
	if !IsLocked(lock) {
		return since, true
	}
	port, err := os.Stat(h.Path(SupervisorPortFile))
	if err != nil {
		return since, true
	}
	return port.ModTime(), false
}
