//go:build amd64 || arm64

package ready

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"localterm/host/procs"
)

// activity is a set of things that threads were found doing. A thread with none
// of them sleeps until another one wakes it, as on a lock or a pipe.
type activity uint16

const (
	readsTerminal activity = 1 << iota
	working                // runs, or may be woken by a timer or a device
	sleepsBriefly          // sleeps for a moment
	readsMaster            // of another PTY
	readsSocket
	runsEventLoop // whose tasks cannot be seen from outside
	timesOut      // its wait for the terminal has a timeout, as that of an idle line editor may
	paused        // only a signal wakes it
	waitsForChild
	waitsForOtherJob // for a child that the scan does not cover
	hidden           // the system does not let us see

	mayBeWorking = working | sleepsBriefly | readsMaster | readsSocket | runsEventLoop | waitsForOtherJob
)

func (a activity) state() State {
	switch {
	case a&hidden != 0:
		return Unknown
	case a&readsTerminal == 0:
		return Busy
	case a&mayBeWorking != 0:
		return Listening
	}
	return Prompt
}

// failure is what to assume of a thread that could not be read.
func failure(err error) activity {
	if errors.Is(err, fs.ErrPermission) {
		return hidden
	}
	return working // it moved on while it was being read
}

// maxWatched is the most descriptors of one select or poll that are looked at.
const maxWatched = 1 << 16

// classifyParent judges a sleeping thread of the process that started the job. A shell
// that is still putting a pipeline together reads from its newest child.
func (t *thread) classifyParent(*jobScan) activity {
	if t.tid != t.pid {
		return 0
	}
	if c, err := t.readCall(); err == nil && c.number == unix.SYS_READ {
		return working
	}
	return 0
}

// classifyMember judges a sleeping thread of the job.
func (t *thread) classifyMember(s *jobScan) activity {
	found := sleeper{t, s}.activity()
	if found&hidden != 0 && !t.stillAsleep() {
		return working // a process's files are also closed to us while it exits
	}
	return found
}

// sleeper works out what a thread's system call is waiting for.
type sleeper struct {
	*thread
	jobScan *jobScan
}

func (s sleeper) activity() activity {
	c, err := s.readCall()
	if err != nil {
		return failure(err)
	}
	if c.stack < 1<<32 {
		return hidden // a 32-bit program numbers its calls differently
	}
	a := c.args
	fd := int(int32(a[0]))
	switch c.number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_PREAD64, unix.SYS_PREADV, unix.SYS_PREADV2:
		return s.reading(fd)
	case unix.SYS_RECVFROM, unix.SYS_RECVMSG:
		return s.reading(fd)
	case unix.SYS_WRITE, unix.SYS_WRITEV:
		return s.writing(fd)
	case unix.SYS_SPLICE:
		return s.copying(fd, int(int32(a[2])))
	case unix.SYS_SENDFILE:
		return s.copying(int(int32(a[1])), fd)
	case unix.SYS_NANOSLEEP:
		return s.sleeping(c, a[0])
	case unix.SYS_CLOCK_NANOSLEEP:
		return s.sleeping(c, a[2])
	case sysSelect, unix.SYS_PSELECT6:
		if fd == 0 && a[4] != 0 {
			return s.sleeping(c, a[4])
		}
		reads := s.selecting(fd, a[1], s.reading)
		writes := s.selecting(fd, a[2], s.writing)
		return timed(reads|writes, a[4] != 0)
	case sysPoll:
		if a[1] == 0 && int32(a[2]) >= 0 {
			return s.sleepingFor(time.Duration(int32(a[2])) * time.Millisecond)
		}
		return timed(s.polling(a[0], uint32(a[1])), int32(a[2]) >= 0)
	case unix.SYS_PPOLL:
		if a[1] == 0 && a[2] == 0 {
			return waitsForChild | paused // pause, where the system has no call for it
		}
		if a[1] == 0 {
			return s.sleeping(c, a[2])
		}
		return timed(s.polling(a[0], uint32(a[1])), a[2] != 0)
	case sysEpollWait, unix.SYS_EPOLL_PWAIT:
		return timed(s.epolling(fd), int32(a[3]) >= 0)
	case unix.SYS_EPOLL_PWAIT2:
		return timed(s.epolling(fd), a[3] != 0)
	case unix.SYS_RESTART_SYSCALL:
		return s.restarted(c)
	case unix.SYS_FUTEX:
		return timed(0, a[3] != 0)
	case unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_RT_SIGSUSPEND:
		return waitsForChild
	case sysPause:
		return waitsForChild | paused
	case unix.SYS_RT_SIGTIMEDWAIT:
		return timed(waitsForChild, a[2] != 0)
	}
	return working // accept, flock and the rest
}

// timed counts a timeout as work, except on a wait for the terminal: idle line
// editors have those.
func timed(found activity, hasTimeout bool) activity {
	switch {
	case !hasTimeout:
		return found
	case found&readsTerminal != 0:
		return found | timesOut
	}
	return found | working
}

// restarted judges a call that was resumed after a stop. Its number is lost but
// its arguments remain, and it is a poll, a sleep or a timed futex wait.
func (s sleeper) restarted(c call) activity {
	const futexWaitBitset, futexPrivate, futexRealtime = 9, 128, 256
	count := c.args[1] // for futex the operation, for a sleep flags or an address
	op := count &^ (futexPrivate | futexRealtime)
	mayBeSleepOrFutex := op == 0 || op == futexWaitBitset || count > maxWatched
	if sysPoll < 0 || mayBeSleepOrFutex {
		return working
	}
	return timed(s.polling(c.args[0], uint32(count)), int32(c.args[2]) >= 0)
}

func (s sleeper) reading(fd int) activity {
	target, err := s.target(fd)
	switch {
	case err != nil:
		return failure(err)
	case s.isTerminal(target):
		return readsTerminal
	case target == "/dev/ptmx", target == "/dev/pts/ptmx":
		s.jobScan.masters = append(s.jobScan.masters, descriptor{s.pid, fd})
		return readsMaster
	case strings.HasPrefix(target, "socket:"):
		s.jobScan.sockets = append(s.jobScan.sockets, descriptor{s.pid, fd})
		return readsSocket
	case target == "anon_inode:[eventpoll]":
		return s.epolling(fd)
	case target == "anon_inode:[timerfd]", target == "anon_inode:[io_uring]", isSocketOrDevice(target):
		return working
	}
	return 0
}

func (s sleeper) writing(fd int) activity {
	target, err := s.target(fd)
	if err != nil {
		return failure(err)
	}
	if isSocketOrDevice(target) {
		return working
	}
	return 0
}

// copying judges a call that may be stuck at either end. If that is the writing
// one, the terminal's input goes unread and Probe sees it.
func (s sleeper) copying(from, to int) activity {
	return s.reading(from) | s.writing(to)
}

// isTerminal relies on the job having this terminal as its controlling one.
func (s sleeper) isTerminal(target string) bool {
	return target == s.jobScan.terminal || target == "/dev/tty"
}

// isSocketOrDevice is true of sockets and devices, such as the master of another PTY.
func isSocketOrDevice(target string) bool {
	return strings.HasPrefix(target, "socket:") ||
		strings.HasPrefix(target, "/dev/") && !strings.HasPrefix(target, "/dev/shm/")
}

// selecting judges each descriptor in the fd_set at address.
func (s sleeper) selecting(count int, address uint64, classify func(fd int) activity) (found activity) {
	if address == 0 || count <= 0 {
		return 0
	}
	if count > maxWatched {
		count = maxWatched
		found = working
	}
	set := make([]byte, (count+7)/8)
	if err := s.readMemory(set, address); err != nil {
		return failure(err)
	}
	for fd := range count {
		if set[fd/8]&(1<<(fd%8)) != 0 {
			found |= classify(fd)
		}
	}
	return found
}

// polling judges each entry of the pollfd array at address.
func (s sleeper) polling(address uint64, count uint32) (found activity) {
	const entrySize, pollReadNormal = 8, 0x40
	if count == 0 {
		return 0
	}
	if count > maxWatched {
		count = maxWatched
		found = working
	}
	entries := make([]byte, count*entrySize)
	if err := s.readMemory(entries, address); err != nil {
		return failure(err)
	}
	for ; len(entries) > 0; entries = entries[entrySize:] {
		fd := int(int32(binary.NativeEndian.Uint32(entries)))
		events := binary.NativeEndian.Uint16(entries[4:])
		if fd >= 0 && events&(unix.POLLIN|pollReadNormal) != 0 {
			found |= s.reading(fd)
		}
		if fd >= 0 && events&unix.POLLOUT != 0 {
			found |= s.writing(fd)
		}
	}
	return found
}

// epolling judges an event loop, whose timers and tasks cannot be seen from outside.
func (s sleeper) epolling(fd int) activity {
	info, err := procs.AppendFile(nil, s.dir, "fdinfo/"+strconv.Itoa(fd))
	if err != nil {
		return failure(err)
	}
	found := runsEventLoop
	for line := range bytes.Lines(info) {
		// tfd:  17 events:  19 data: ...
		fields := strings.Fields(string(line))
		if len(fields) < 4 || fields[0] != "tfd:" {
			continue
		}
		watched, _ := strconv.Atoi(fields[1])
		events, _ := strconv.ParseUint(fields[3], 16, 32)
		if events&unix.EPOLLIN == 0 {
			continue
		}
		found |= s.reading(watched)
		if found&readsTerminal != 0 && !s.jobScan.line.Transparent {
			break // the rest matters only in a relay
		}
	}
	return found
}
