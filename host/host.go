// Package host is one session: the detached process that owns a PTY, knows what is on its
// screen, and serves host.sock. It depends on no other process.
package host

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"localterm/host/calls"
	"localterm/host/ready"
	"localterm/host/scrollback"
	"localterm/host/vt"
	"localterm/host/wire"
	"localterm/registry"
)

// Host is a running session.
type Host struct {
	dir            registry.Dir
	claim          *registry.Claim
	saving         sync.Mutex  // held, before mu, while meta.json is written
	saveAgain      *time.Timer // under saving: set while the disk refuses
	terminal       *terminal
	child          int // the program's pid
	prober         *ready.Prober
	keyboard       *keyboard
	turns          queue // one turn at a time
	injectsWaiting atomic.Int32
	turnsWaiting   atomic.Int32
	execs          queue // and one exec
	calls          *calls.Table
	options        wire.Options
	oneShotUsed    atomic.Bool
	adopts         bool         // the program's orphans become this process's children
	queued         atomic.Int64 // bytes of sends under way

	// running is cancelled once the program has ended and its outcome is on disk.
	running context.Context
	end     context.CancelCauseFunc
	killing sync.Once
	killed  chan error // gives the result of ending the program's processes
	// callers counts open connections, so that the host does not leave before it has answered.
	callers atomic.Int32
	replies atomic.Int32 // that are being written

	// mu guards everything below. The PTY is read under it too, so that whoever holds it
	// and has drained the PTY sees all that the program has written.
	mu                            sync.Mutex
	meta                          registry.Meta
	screen                        *vt.Terminal
	log                           *scrollback.Writer
	buffer                        []byte
	output                        int64 // bytes read from the PTY
	inboxRev                      int64
	lastChange                    time.Time // of the screen, or the last input
	changed                       chan struct{}
	watchers                      []*watcher
	viewers                       viewers
	attendants                    int // clients that take no stream
	resizes                       int64
	person                        person
	firstLine                     int64  // of this run, which after a revival is not 0
	prompt                        string // the one that closed the last turn
	killReason                    string
	memory                        memory
	shell                         shellState
	events                        eventLog
	agent                         agent
	lastPatientInject, lastInject chan struct{} // closed when all deliveries so far are over
	attention                     attention
	grace                         *time.Timer
	unsaved                       bool // meta has changed, and a write of it is due
}

// locked runs work under the lock.
func (h *Host) locked(work func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	work()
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

// A queue lets callers in one at a time, in the order they came.
type queue chan struct{}

func newQueue() queue { return make(queue, 1) }

func (q queue) enter(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case q <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (q queue) leave() { <-q }
