package host

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"localterm/host/procs"
	"localterm/host/session"
	"localterm/host/shell"
)

// drivenTerminal is the host as a drive.Terminal.
type drivenTerminal struct{ host *Host }

func (t drivenTerminal) Locked(work func()) {
	t.host.locked(func() {
		t.host.drain()
		work()
	})
}

func (t drivenTerminal) Observe(look func(session.State)) { t.host.observe(look) }

func (t drivenTerminal) Await(ctx context.Context, done func(session.State) bool) (session.State, error) {
	return t.host.await(ctx, done)
}

func (t drivenTerminal) Changed() <-chan struct{} { return t.host.nextChange() }

func (t drivenTerminal) Type(ctx context.Context, keys []byte, from session.Typist) error {
	h := t.host
	needsLook := false
	t.Locked(func() { needsLook = h.model.NeedsLook() })
	if needsLook {
		h.observe(func(session.State) {})
	}
	h.keyboard.writers.Add(1)
	defer h.keyboard.writers.Add(-1)
	written := keys
	h.locked(func() {
		if before := h.model.BeforeKeys(from); before != nil {
			written = slices.Concat(before, keys)
		}
		h.model.Input(keys, from, time.Now())
		if h.masking != nil {
			h.masking.Typed(keys)
		}
		if from == session.Person || h.model.Agent().State != "" {
			h.scheduleProbe()
		}
	})
	defer h.locked(func() { h.model.Written(time.Now()) })
	return h.keyboard.write(ctx, written)
}

func (t drivenTerminal) Hide(value string) { t.Locked(func() { t.host.hide(value) }) }

func (t drivenTerminal) TypingContext() context.Context { return t.host.keyboard.context() }

func (t drivenTerminal) FlushOnInterrupt(keys []byte) { t.host.keyboard.flushOnInterrupt(keys) }

func (drivenTerminal) CutsLine(keys []byte) bool {
	_, _, full := fitLine(keys, 0)
	return full
}

// drivenProcesses is the host as a drive.Processes. What it does fails only if its target has gone by then.
type drivenProcesses struct{ host *Host }

func (p drivenProcesses) Running() context.Context { return p.host.running }

func (p drivenProcesses) HasJobs() bool { return len(procs.Children(p.host.child)) > 0 }

func (drivenProcesses) IsGone(group int) bool { return groupIsGone(group) }

func groupIsGone(group int) bool { return errors.Is(syscall.Kill(-group, 0), syscall.ESRCH) }

func (p drivenProcesses) SaveModes() (restore func()) {
	slave := int(p.host.terminal.slave.Fd())
	modes, err := unix.IoctlGetTermios(slave, getTermios)
	return func() {
		if err == nil && modes.Lflag&unix.ICANON != 0 { // a shell with a line editor does this itself
			_ = unix.IoctlSetTermios(slave, setTermios, modes)
		}
	}
}

func (p drivenProcesses) Print(text string) { _, _ = p.host.terminal.slave.WriteString(text) }

// Signal ignores the ids that mean "unknown" to the probe and "everybody" to the kernel.
func (drivenProcesses) Signal(pid int, signal syscall.Signal) {
	if pid > 1 || pid < -1 {
		_ = syscall.Kill(pid, signal) // it may have ended
	}
}

// ShellBehind finds the shell behind a relay such as sudo. It uses the process tree, which is visible even where the
// probe is denied: it follows single children down to a shell in another session.
func (drivenProcesses) ShellBehind(relay int) shell.Kind {
	last := relay
	for children := procs.Children(last); len(children) == 1; children = procs.Children(last) {
		last = children[0]
	}
	inner, _ := unix.Getsid(last)
	outer, _ := unix.Getsid(relay)
	if inner == outer {
		return shell.None
	}
	return shell.Interactive(procs.Args(last))
}
