package host

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"localterm/host/drive"
	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/inbox"
)

const (
	// A background job can hold the terminal open for ever, so the last drain has limits.
	lastOutputQuiet     = 50 * time.Millisecond
	lastOutputLimit     = time.Second
	openConnectionLimit = 5 * time.Second  // for connections that are still open
	replyLimit          = 10 * time.Minute // for a result whose caller is slow to read it, or stopped
)

// run serves the session until the program ends, then records the outcome.
func (h *Host) run() {
	var listener net.Listener
	h.locked(func() { listener = h.listener })
	go h.serve(listener)
	go h.readOutput()
	go h.manageMemory()

	status := h.waitForProgram()
	if h.options.OneShot && !h.hasNoSurvivors() {
		h.kill(registry.ReasonExit) // the jobs that it left
	}
	h.killing.Do(func() { close(h.killed) })
	killError := <-h.killed
	h.drainLast()
	h.locked(h.releaseHeld)
	linger := h.record(status, killError)
	if h.folderLost { // the folder is gone, or another host's
		return
	}
	h.launcher.Wait()
	h.listener.Close() // before the lock goes, since it removes the socket's file
	if h.options.OneShot {
		_ = h.dir.RemoveFolder() // nobody is left to tell
	}
	h.claim.Release()
	h.end(drive.ErrEnded)

	h.terminal.master.Close()
	var lingering sync.WaitGroup
	lingering.Go(func() { h.awaitShutdown(linger) })
	h.awaitCallers()
	if !h.options.OneShot {
		h.dir.Tidy(time.Now(), inbox.HasUnread)
	}
	lingering.Wait()
}

// awaitCallers waits for open connections to get their replies. A one-shot's result is stored nowhere else.
func (h *Host) awaitCallers() {
	ended := time.Now()
	busy := ended
	for h.callers.Load() > 0 {
		if time.Since(busy) >= openConnectionLimit || time.Since(ended) >= replyLimit {
			return
		}
		sleepPrecisely(min(100*time.Microsecond+time.Since(ended)/10, 50*time.Millisecond))
		if h.replies.Load() > 0 {
			busy = time.Now()
		}
	}
}

// waitForProgram reaps the program, and meanwhile the orphans that the host has adopted.
func (h *Host) waitForProgram() (status syscall.WaitStatus) {
	whom := h.child
	if h.adopts {
		whom = -1
	}
	for {
		ended, err := syscall.Wait4(whom, &status, 0, nil)
		failed := err != nil && !errors.Is(err, syscall.EINTR)
		if ended == h.child || failed {
			return status
		}
	}
}

// drainLast reads what the program left in the PTY.
func (h *Host) drainLast() {
	// The probe's descriptor stays valid, but no longer counts as an open terminal.
	if null, err := os.Open(os.DevNull); err == nil {
		_ = unix.Dup2(int(null.Fd()), int(h.terminal.slave.Fd())) // at worst, the drain ends on quiet
		null.Close()
	}
	for deadline := time.Now().Add(lastOutputLimit); ; {
		var n int
		var open bool
		var seen int64
		h.locked(func() {
			n, open = h.drain()
			seen = h.progress.Output
		})
		if !open || time.Now().After(deadline) {
			return
		}
		if n == 0 {
			quiet := !h.terminal.awaitOutput(lastOutputQuiet)
			h.locked(func() { quiet = quiet && h.progress.Output == seen })
			if quiet {
				return
			}
		}
	}
}

func (h *Host) record(status syscall.WaitStatus, killError error) *registry.Linger {
	h.saving.Lock()
	defer h.saving.Unlock()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.log.Close()
	code := status.ExitStatus()
	reason := registry.ReasonExit
	if status.Signaled() {
		code = 128 + int(status.Signal())
		reason = registry.ReasonSignal
	}
	if h.killReason != "" {
		reason = h.killReason
	}
	h.endedAt = time.Now()
	h.meta = h.currentMeta()
	h.meta.Status = registry.Exited
	h.meta.ExitCode = &code
	h.meta.Reason = reason
	h.meta.EndedAt = h.endedAt.UnixMilli()
	h.meta.Cause = h.killCause
	if h.meta.MayBeShutdown() && h.wasShutDown() {
		h.meta.Reason = registry.ReasonLost
	}
	if killError != nil {
		h.meta.Warning = h.masking.redact(killError.Error())
	}
	h.model.Exit(code)
	h.announce(wire.Event{Type: wire.EventExited, ExitCode: &code, Reason: h.meta.Reason})
	if h.options.OneShot || h.folderLost {
		return nil
	}
	linger := h.beginLinger()
	if err := h.claim.WriteLast(h.meta); err != nil {
		fmt.Fprintln(os.Stderr, "record the exit:", err)
	}
	return linger
}

// kill begins to end the program and all its jobs. The session is over when they are gone.
func (h *Host) kill(reason string) { h.killFor(reason, "") }

// killFor is kill with the cause, for an end that nobody has asked for.
func (h *Host) killFor(reason, cause string) {
	h.killing.Do(func() {
		h.locked(func() {
			h.killReason = reason
			h.killCause = cause
		})
		go func() {
			h.killed <- procs.End(h.child, wire.KillGrace, wire.IsDetached)
		}()
	})
}
