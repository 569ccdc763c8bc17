package drive

import (
	"context"
	"time"

	"localterm/registry"
)

// startHold is how long the start command keeps callers off the keyboard, in case an rc file asks a question.
const startHold = 5 * time.Second

// StartCommand has a new session's shell run a command before anything else. It returns what waits for that.
// finish gets the result, under the lock, at the moment when it is fixed.
func (d *Driver) StartCommand(command string, timeout time.Duration, options ExecOptions, finish func(*registry.CommandResult)) (run func()) {
	d.execs <- struct{}{}
	d.turns <- struct{}{}
	d.started = make(chan struct{})
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		e := d.newExecution(command, 0, options)
		e.onFinish = func() { finish(&e.result) }
		hold := time.AfterFunc(startHold, func() { close(d.started) })
		err := e.start(ctx, startCommandCaller{})
		if hold.Stop() {
			close(d.started)
		}
		d.execs.Leave()
		d.turns.Leave()
		if err != nil {
			d.terminal.Locked(func() { finish(&registry.CommandResult{Error: err.Error(), EndedAt: time.Now().UnixMilli()}) })
			return
		}
		e.awaitEnd(ctx)
	}
}

// awaitStartCommand keeps keys from getting ahead of the start command.
func (d *Driver) awaitStartCommand(ctx context.Context) {
	if d.started == nil {
		return
	}
	select {
	case <-d.started:
	case <-ctx.Done():
	}
}

// startCommandCaller is the caller of the start command, and never leaves.
type startCommandCaller struct{}

func (startCommandCaller) Gone() bool          { return false }
func (startCommandCaller) BeforeTyping() error { return nil }
func (startCommandCaller) OnRetry(func())      {}
