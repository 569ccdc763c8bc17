// Package ready asks the kernel whether the program on a PTY is waiting for
// the keyboard, and how the terminal will treat what is typed.
package ready

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"localterm/host/procs"
)

// State says whose turn it is.
type State string

const (
	// Prompt means that the program waits for the keyboard and nothing else of note.
	Prompt State = "prompt"
	// Listening means that it reads the keyboard, but may be at work too.
	Listening State = "listening"
	// Busy means that nobody is reading the terminal, or that input is still unread.
	Busy State = "busy"
	// Unknown means that the system does not tell.
	Unknown State = "unknown"
)

// SleepingThreads is the scheduler's counters of sleeping threads, by their ids. Any process can check it.
type SleepingThreads map[int]string

// Prober watches one PTY. It is safe for concurrent use.
type Prober struct {
	slave     int
	child     int
	slavePath string     // as /proc names it; empty when there is no probe
	group     func() int // finds the foreground group
	history   *history
	meter     *cpuMeter // nil where the probe is, or is turned off
}

// New returns a Prober for the PTY whose session childPID leads. The caller
// keeps both descriptors open while it uses the Prober. LOCALTERM_PROBE=off in
// the environment makes Probe answer Unknown. So does "cpu", which leaves what macOS has: Facts.Computing.
func New(masterFd, slaveFd, childPID int) *Prober {
	p := &Prober{slave: slaveFd, child: childPID, history: &history{}}
	p.group = func() int { return foregroundGroup(masterFd) }
	mode := os.Getenv("LOCALTERM_PROBE")
	if mode != "off" && mode != "cpu" {
		p.slavePath = probedPath(slaveFd)
	}
	if mode != "off" && p.slavePath == "" {
		p.meter = &cpuMeter{}
	}
	return p
}

// Probe reports what the foreground job is waiting for, and follows no relay.
// Whether its output has all been read is for the caller to check.
func (p *Prober) Probe() State {
	if p.slavePath == "" {
		return Unknown
	}
	return p.ownState()
}

// InputPending reports whether there is input that the program could read now
// but has not. In line mode an unfinished line does not count.
func (p *Prober) InputPending() bool {
	return hasUnread(p.slave)
}

// hasUnread serves either end of a PTY.
func hasUnread(fd int) bool {
	// The kernel hands bytes to the other end asynchronously, and poll waits for
	// that. It also sees an end-of-file mark, which counts as no bytes.
	fds := [1]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(fds[:], 0); !errors.Is(err, unix.EINTR) {
			break
		}
	}
	if fds[0].Revents == unix.POLLIN {
		return true
	}
	unread, err := unix.IoctlGetInt(fd, ioctlUnread)
	return err == nil && unread > 0
}

// FlushInput discards the input that the program has not read.
func (p *Prober) FlushInput() {
	_ = flushInput(p.slave) // fails only once the terminal, and its input, is gone
}

// Foreground returns the foreground process group and its command line: the
// leader's, or another member's if the leader has ended. Both are zero when the
// terminal has no foreground group.
func (p *Prober) Foreground() (pgid int, command string) {
	pgid = p.ForegroundGroup()
	if pgid == 0 {
		return 0, ""
	}
	args := procs.Args(pgid)
	if len(args) == 0 {
		for _, pid := range procs.Group(pgid) {
			args = procs.Args(pid)
			if len(args) > 0 {
				break
			}
		}
	}
	return pgid, strings.Join(args, " ")
}

// ForegroundGroup is the process group that has the terminal, or 0.
func (p *Prober) ForegroundGroup() int {
	return p.group()
}

func foregroundGroup(master int) int {
	// The slave answers only processes that it is the controlling terminal of.
	pgid, err := unix.IoctlGetInt(master, unix.TIOCGPGRP)
	if err != nil {
		return 0
	}
	return max(pgid, 0)
}
