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

// ServingSince is when the supervisor began to serve. isDown is true if one has run before and none
// serves now, so that open pages cannot connect.
func (h Home) ServingSince() (since time.Time, isDown bool) {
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
