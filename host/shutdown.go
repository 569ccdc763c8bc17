package host

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"localterm/registry"
)

// How far apart a program's end and a signal to its host may be, to count as one shutdown.
const (
	shutdownGap         = time.Second
	shutdownGapBySignal = 5 * time.Second // if the exit code is that of a shutdown's signal
)

func shutdownGapAfter(code int) time.Duration {
	switch syscall.Signal(code - 128) {
	case syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL:
		return shutdownGapBySignal
	default:
		return shutdownGap
	}
}

// followSignals takes SIGTERM and SIGHUP. A hangup alone ends nothing.
func (h *Host) followSignals(signals <-chan os.Signal) {
	for signal := range signals {
		h.locked(func() {
			h.signalledAt = time.Now()
			h.wake()
		})
		if signal == syscall.SIGTERM {
			h.kill(registry.ReasonLost) // rather than killed on purpose
		}
	}
}

// wasShutDown says whether the host was signalled at about the time of its program's end. The caller holds mu.
func (h *Host) wasShutDown() bool {
	return h.signalledAt.After(h.endedAt.Add(-shutdownGapAfter(*h.meta.ExitCode)))
}

// beginLinger returns nil if a shutdown cannot have ended the program. The caller holds mu.
func (h *Host) beginLinger() *registry.Linger {
	if !h.meta.MayBeShutdown() {
		return nil
	}
	linger, err := h.dir.Linger()
	if err != nil {
		fmt.Fprintln(os.Stderr, "watch for a shutdown:", err)
	}
	return linger
}

// awaitShutdown keeps the host for a moment after its program, to learn whether a shutdown has ended that.
func (h *Host) awaitShutdown(linger *registry.Linger) {
	if linger == nil {
		return
	}
	var over <-chan time.Time
	h.locked(func() { over = time.After(shutdownGapAfter(*h.meta.ExitCode)) })
	for {
		var shutDown bool
		var changed <-chan struct{}
		h.locked(func() {
			shutDown = h.wasShutDown()
			changed = h.nextChange()
		})
		if shutDown {
			linger.Cut()
			return
		}
		select {
		case <-changed:
		case <-over:
			linger.Finish()
			return
		}
	}
}
