package host

import (
	"context"
	"errors"
	"syscall"
	"time"

	"localterm/host/drive"
	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
)

// hangUpTimeout is how long a one-shot's shell gets to exit before all its processes are killed.
const hangUpTimeout = 50 * time.Millisecond

// oneShotWait is how long a one-shot session waits for its exec.
const oneShotWait = 20 * time.Second

// expectOneShot ends the session if its exec never comes.
func (h *Host) expectOneShot() {
	after(oneShotWait, func() {
		if !h.oneShotUsed.Load() {
			h.kill(registry.ReasonKilled)
		}
	})
}

// execOptions has a one-shot's command run in its caller's directory, and leave no history.
func (h *Host) execOptions() drive.ExecOptions {
	options := drive.ExecOptions{IsWatched: func() bool { return h.clients() > 0 }}
	if h.options.OneShot {
		options.Cwd = h.firstDir
		options.EndSession = func() { h.endOneShot(context.Background()) }
	}
	return options
}

// endOneShot ends the session after its command. A shell with no jobs needs only a hang-up,
// which saves the search through every process of the machine.
func (h *Host) endOneShot(ctx context.Context) {
	if h.adopts && h.running.Err() == nil && len(procs.Children(h.child)) == 0 {
		_ = syscall.Kill(h.child, syscall.SIGHUP) // it may have exited
		select {
		case <-h.running.Done():
			return
		case <-time.After(hangUpTimeout):
		}
	}
	_, _ = h.killAndWait(ctx, wire.KillRequest{}) // it has no way to fail
}

// hasNoSurvivors says whether it is certain that no process has outlived the program.
func (h *Host) hasNoSurvivors() bool {
	_, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	return h.adopts && errors.Is(err, syscall.ECHILD)
}
