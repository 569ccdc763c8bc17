//go:build amd64 || arm64

package ready

import (
	"encoding/binary"
	"time"

	"golang.org/x/sys/unix"
)

// A program may ask for keys without blocking, and sleep in between. It is never found
// reading the terminal, and from outside it looks like one that works in short steps.

// maxShortSleep is the longest sleep after which a key would still seem to be taken at once.
const maxShortSleep = 300 * time.Millisecond

// shortSleep tells one short sleep from the next.
type shortSleep struct {
	tid      int
	counters string
}

// sleepingFor judges a thread that waits for nothing but the time to pass.
func (s sleeper) sleepingFor(length time.Duration) activity {
	if length > maxShortSleep {
		return working
	}
	s.jobScan.shortSleep = shortSleep{s.tid, s.counters}
	return sleepsBriefly
}

// sleeping judges a call that sleeps for, or until, the time at address.
func (s sleeper) sleeping(c call, address uint64) activity {
	if !s.jobScan.line.takesKeys() {
		return working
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
			return working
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

// recordPolling records a scan of a busy job, and reports whether it may be polling for keys.
// That takes two short sleeps in a row, since the end of a long sleep looks like one.
func (h *history) recordPolling(s *jobScan) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	onlySleeps := s.found&mayBeWorking == sleepsBriefly && s.line.takesKeys() && !s.pending
	switch {
	case !onlySleeps:
		h.firstSleep = shortSleep{}
	case h.firstSleep == shortSleep{}:
		h.firstSleep = s.shortSleep
	}
	return onlySleeps && h.firstSleep != s.shortSleep
}
