// Package drive is the verbs that type into a session and wait for it: turn, send, exec, tell and the waits.
// They ask host/session whose turn it is, and reach the process only through Terminal and Processes.
package drive

import (
	"context"
	"sync/atomic"
	"syscall"
	"time"

	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/wire"
)

// Terminal is a session's terminal. The functions that it is given run under the lock that guards the model.
type Terminal interface {
	// Locked runs work once all output so far is in the model.
	Locked(work func())
	// Observe asks the kernel and the model, and gives look the answer.
	Observe(look func(session.State))
	// Await observes until done returns true or the program ends. Its error is the cause of ctx.
	Await(ctx context.Context, done func(session.State) bool) (session.State, error)
	// Changed is closed at the next output, or at the program's end. It must be called under the lock.
	Changed() <-chan struct{}

	// Type tells the model of keys, and writes them whole.
	Type(ctx context.Context, keys []byte, from session.Typist) error
	// Hide masks a value in all output from now on.
	Hide(value string)
	// TypingContext lasts until the program ends, or until an interrupt drops what waits to be typed.
	TypingContext() context.Context
	// FlushOnInterrupt drops unread input if keys is an interrupt that could not get past it.
	FlushOnInterrupt(keys []byte)
	// CutsLine says whether keys has a line that is longer than line mode allows.
	CutsLine(keys []byte) bool
}

// Processes is what the verbs need of the session's processes.
type Processes interface {
	// Running ends, with ErrEnded, once the program has ended and its outcome is recorded.
	Running() context.Context
	// HasJobs says whether the session's program has children.
	HasJobs() bool
	// IsGone says whether a process group has ended.
	IsGone(group int) bool
	// SaveModes notes the terminal's settings, and returns what puts them back.
	SaveModes() (restore func())
	// Print writes to the terminal as the program would.
	Print(text string)
	// Signal signals a process, or a group if pid is negative.
	Signal(pid int, signal syscall.Signal)
	// ShellBehind is the dialect of the interactive shell that a relay has started on a terminal of its own, or None.
	ShellBehind(relay int) shell.Kind
}

// ErrEnded is the error of typing to a program that has ended.
var ErrEnded = &wire.Error{Code: wire.CodeExited, Message: "the program ended before it took the input"}

const (
	// StallLimit is how long a send waits on a program that reads nothing.
	StallLimit = 2 * time.Second
	// interruptGrace is how long a program gets to act on Ctrl-C.
	interruptGrace = 500 * time.Millisecond
)

// Config is what the verbs know of their session.
type Config struct {
	ID  string
	Dir string // the session's folder
	// FirstLine is the first of this run, which after a revival is not 0.
	FirstLine int64
	// Announce publishes an event. It runs under the lock.
	Announce func(wire.Event)
}

// Driver carries out the verbs on one session. It is safe for concurrent use.
type Driver struct {
	config    Config
	terminal  Terminal
	processes Processes
	model     *session.Model // under the terminal's lock

	inputLock    Queue // held for a whole input, with its pause and its Enter
	turns, execs Queue // one of each at a time
	turnsWaiting atomic.Int32
	queuedBytes  atomic.Int64 // of sends under way
	tells        tellQueue
	started      chan struct{} // closed once the start command has been typed; nil without one

	// Under the terminal's lock.
	execution     *execution    // the one under way
	inputsAtExec  int64         // the model's count after the last exec was typed
	shownQuestion shownQuestion // the one that the last turn has ended at
	exitCode      *int          // the program's
	read          readMark      // where the last turn or exec has stopped
	reads         int64         // how often that has been set
	lastEnd       commandEnd
	paneEcho      string // of the last turn, if it has typed a command in a multiplexer
}

// New makes the Driver of a session that has just started.
func New(config Config, model *session.Model, terminal Terminal, processes Processes) *Driver {
	d := &Driver{
		config: config, terminal: terminal, processes: processes, model: model,
		inputLock: NewQueue(), turns: NewQueue(), execs: NewQueue(),
	}
	d.read = readMark{from: config.FirstLine}
	model.Watch(&session.Watcher{Exit: func(code int) { d.exitCode = &code }, CommandEnd: d.noteCommandEnd})
	return d
}

// observe is the state as it is now.
func (d *Driver) observe() (state session.State) {
	d.terminal.Observe(func(s session.State) { state = s })
	return state
}

// A Queue lets callers in one at a time, in the order they came.
type Queue chan struct{}

// NewQueue makes an empty Queue.
func NewQueue() Queue { return make(Queue, 1) }

// Enter waits for the callers that came earlier.
func (q Queue) Enter(ctx context.Context) error {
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

// Leave lets the next one in.
func (q Queue) Leave() { <-q }
