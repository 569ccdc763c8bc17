package host

import (
	"cmp"
	"time"

	"localterm/host/drive"
	"localterm/host/wire"
	"localterm/registry"
)

// beginStartCommand has the shell run the command that the session was started for.
func (h *Host) beginStartCommand() {
	timeout := cmp.Or(time.Duration(h.options.CommandTimeoutMS)*time.Millisecond, wire.MaxWait)
	run := h.driver.StartCommand(h.options.Command, timeout, drive.ExecOptions{Cwd: h.firstDir}, h.recordStartCommand)
	after(0, func() {
		run()
		_ = h.save() // the exit stores it again
		h.locked(func() {
			if !h.exited() {
				h.announce(wire.Event{Type: wire.EventUpdated})
			}
		})
		if h.options.EndAfterCommand {
			h.kill(registry.ReasonKilled)
		}
	})
}

// recordStartCommand runs under mu.
func (h *Host) recordStartCommand(result *registry.CommandResult) {
	h.meta.Command = result
	if h.killReason == "" || result.Error != "" {
		return
	}
	result.Error = "its session ended first: " + h.killReason
	if code := result.ExitCode; code != nil && *code == 0 { // a shell that is being killed may still report success
		result.ExitCode = nil
	}
}
