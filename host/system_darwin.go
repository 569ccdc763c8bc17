package host

import (
	"time"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

func nap(d time.Duration) { time.Sleep(d) }
