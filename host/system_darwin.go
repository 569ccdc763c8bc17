package host

import (
	"time"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

func nap(d time.Duration) { time.Sleep(d) }

// Only Linux says which mappings are safe to drop.
func unchangedMappings() []mapping { return nil }
func dropPages([]mapping)          {}
