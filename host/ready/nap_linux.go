//go:build amd64 || arm64

package ready

import (
	"encoding/binary"
	"time"

	"golang.org/x/sys/unix"
)

// A program may ask for keys without blocking, and nap in between. It is never found
// reading the terminal, and from outside it looks like one that works in short steps.

// maxNap is the longest sleep after which a key would still seem to be taken at once.
const maxNap = 300 * time.Millisecond

// nap tells one short sleep from the next.
type nap struct {
	tid  int
	runs string
}

// sleepingFor judges a thread that waits for nothing but the time to pass.
func (s sleeper) sleepingFor(length time.Duration) activity {
	if length > maxNap {
		return works
	}
	s.survey.nap = nap{s.tid, s.runs}
	return naps
}

// sleeping judges a call that sleeps for, or until, the time at address.
func (s sleeper) sleeping(c call, address uint64) activity {
	if !s.survey.line.takesKeys() {
		return works
	}
	unit := time.Nanosecond
	if c.number == sysSelect {
		unit = time.Microsecond
	}
	length, err := s.readTime(address, unit)
	if err != nil {
		return failure(err)
	}
	if c.number == unix.SYS_CLOCK_NANOSLEEP && c.args[1]&unix.TIMER_ABSTIME != 0 {
		var now unix.Timespec
		if err := unix.ClockGettime(int32(c.args[0]), &now); err != nil {
			return works
		}
		length -= time.Duration(now.Nano())
	}
	return s.sleepingFor(length)
}

// readTime reads a timespec or a timeval, which differ in the unit of their fraction.
func (t *thread) readTime(address uint64, unit time.Duration) (time.Duration, error) {
	const forever = 1 << 32 // seconds; more could overflow
	var value [16]byte
	err := t.readMemory(value[:], address)
	seconds := min(binary.NativeEndian.Uint64(value[:]), forever)
	fraction := binary.NativeEndian.Uint64(value[8:])
	return time.Duration(seconds)*time.Second + time.Duration(fraction)*unit, err
}

// notePolling takes a look at a busy job, and reports whether it may be polling for keys.
// That takes two naps in a row, since the end of a long sleep looks like one.
func (h *history) notePolling(s *survey) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	onlyNaps := s.found&mayWork == naps && s.line.takesKeys() && !s.pending
	switch {
	case !onlyNaps:
		h.firstNap = nap{}
	case h.firstNap == nap{}:
		h.firstNap = s.nap
	}
	return onlyNaps && h.firstNap != s.nap
}
