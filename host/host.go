// Package host is one session: the detached process that owns a PTY, knows what is on its
// screen, and serves host.sock. It depends on no other process.
package host

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"localterm/host/agentstate"
	"localterm/host/drive"
	"localterm/host/drive/calls"
	"localterm/host/history"
	"localterm/host/ready"
	"localterm/host/scrollback"
	"localterm/host/session"
	"localterm/host/vt"
	"localterm/host/wire"
	"localterm/registry"
)

// Host is a running session: the process, the PTY, the socket and the lock. The model interprets
// the output, and the driver decides what is typed.
type Host struct {
	dir      registry.Dir
	options  wire.Options
	claim    *registry.Claim
	terminal *terminal
	keyboard *keyboard
	prober   *ready.Prober
	driver   *drive.Driver
	calls    *calls.Table

	child       int    // the program's pid
	firstDir    string // where it was started
	adopts      bool   // its orphans become this process's children
	oneShotUsed atomic.Bool

	// running is cancelled once the program has ended and its outcome is on disk.
	running context.Context
	end     context.CancelCauseFunc
	killing sync.Once
	killed  chan error // gives the result of ending the program's processes
	// callers counts open connections, so that the host does not leave before it has answered.
	callers atomic.Int32
	replies atomic.Int32 // that are being written
	// launcher is waited for until the terminal that has started the session has its stream, or is given up.
	launcher sync.WaitGroup

	saving    sync.Mutex  // held, before mu, while meta.json is written
	saveAgain *time.Timer // under saving: set while the disk refuses

	// mu guards everything below. The PTY is read under it too, so that whoever holds it
	// and has drained the PTY sees all that the program has written. Take it with locked, or defer its release.
	mu              sync.Mutex
	listener        net.Listener
	folderLost      bool // its files were deleted, and cannot be put back
	model           *session.Model
	screen          *vt.Terminal // the model's
	log             *scrollback.Writer
	history         *history.Writer
	buffer          []byte
	masking         *masking // nil until the session is given a secret
	progress        wire.Mark
	changed         chan struct{}
	meta            registry.Meta
	unsaved         bool   // meta has changed, and a write of it is due
	givenTitle      string // the one that the session was started with
	builtInPatterns func() agentstate.Patterns
	patternsProblem string // with the user's agent patterns
	killReason      string
	killCause       string
	signalledAt     time.Time // when the host last got SIGTERM or SIGHUP
	endedAt         time.Time // when the program did
	viewers         viewers
	fits            fits
	typists         typists
	pageClients     int // clients that take no stream
	grace           *time.Timer
	events          eventLog
	probeSchedule   probeSchedule
	memory          memory
}

// locked runs work under the lock.
func (h *Host) locked(work func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	work()
}

// recoverPanic runs work, and turns a panic into an error, so that a fault in one request or one piece of output does not cost the session.
func recoverPanic(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "panic: %v\n%s", cause, debug.Stack())
			err = wire.Errorf(wire.CodeInternal, "the host has met a fault of its own, and goes on: %v (host.log has more)", cause)
		}
	}()
	work()
	return nil
}

// recoverPanicFrom is recoverPanic for work that has a result.
func recoverPanicFrom[Result any](work func() (Result, error)) (result Result, err error) {
	if fault := recoverPanic(func() { result, err = work() }); fault != nil {
		return result, fault
	}
	return result, err
}

// after runs work later, in a goroutine that survives it.
func after(delay time.Duration, work func()) *time.Timer {
	return time.AfterFunc(delay, func() { _ = recoverPanic(work) }) // the log has the fault
}

// nextChange is closed when something next happens in the session. The caller holds mu.
func (h *Host) nextChange() <-chan struct{} {
	if h.changed == nil {
		h.changed = make(chan struct{})
	}
	return h.changed
}

// wake tells all who wait that something has happened. The caller holds mu.
func (h *Host) wake() {
	if h.changed != nil {
		close(h.changed)
		h.changed = nil
	}
}

// exited says whether the program has ended. The caller holds mu.
func (h *Host) exited() bool { return h.meta.Status == registry.Exited }
