package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"localterm/host/procs"
	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/wire"
	"localterm/registry"
)

const (
	// recentOutput is how long after its last output a session still counts as running.
	recentOutput = 750 * time.Millisecond
	saveDelay    = 200 * time.Millisecond
	saveRetry    = time.Second
)

func (h *Host) status() (status wire.Status) {
	const tries = 3 // output that comes during a look spoils it
	for range tries {
		if moved := h.observe(func(state session.State) { status = h.statusAt(state) }); !moved {
			break
		}
	}
	return status
}

// statusAt is the status that goes with a state. The caller holds mu.
func (h *Host) statusAt(state session.State) wire.Status {
	if state.Exited {
		return wire.Status{Meta: h.meta, Ready: state.Ready}
	}
	h.followCwd()
	config := h.model.Config()
	group, command := h.prober.Foreground()
	if command == strings.Join(config.Command, " ") { // without the flags that load the hooks
		command = strings.Join(append([]string{h.meta.Cmd}, h.meta.Args...), " ")
	}
	status := wire.Status{
		Meta: h.currentMeta(), Ready: state.Ready, Foreground: h.masking.redact(command), Clients: h.clients(),
		Password: state.Reader.Password, WaitingForInput: h.driver.AsksForInput(state), Activity: wire.ActivityReady,
	}
	status.Asked = h.model.Asked(state)
	if agent := h.model.Agent(); agent.State != "" || agent.LastPrompt != "" {
		status.Agent = &agent
	}
	shellHasTerminal := group == h.child && config.Shell != shell.None && !h.screen.Modes().AltScreen
	switch {
	case time.Since(time.UnixMilli(h.meta.LastByteAt)) < recentOutput:
		status.Activity = wire.ActivityRunning
	case !shellHasTerminal || state.Reader.Phase == session.InCommand || h.driver.Executing():
		status.Activity = wire.ActivityQuiet
	}
	return status
}

// followCwd asks the system for the directory of a shell that has no hooks to report it. The caller holds mu.
func (h *Host) followCwd() {
	if config := h.model.Config(); config.Shell == shell.None || config.Hooked {
		return
	}
	dir, _ := procs.Cwd(h.child) // an empty one fails the Stat
	now, err := os.Stat(dir)
	before, _ := os.Stat(h.meta.Cwd)
	if err == nil && !os.SameFile(now, before) {
		h.setCwd(dir)
		h.events.flush()
	}
}

// currentMeta is the record with what has changed since it was stored. The caller holds mu.
func (h *Host) currentMeta() registry.Meta {
	meta := h.meta
	if !h.exited() {
		meta.Cols, meta.Rows = h.screen.Size()
		meta.Warning = cmp.Or(h.log.Warning(), h.patternsProblem)
	}
	return meta
}

// save stores the record as it stands, without holding up the output while the disk syncs.
// After a failure it keeps trying, and tells those who read the record once it is there.
func (h *Host) save() error {
	h.saving.Lock()
	defer h.saving.Unlock()
	var meta registry.Meta
	h.locked(func() {
		meta = h.currentMeta()
		h.unsaved = false
	})
	if meta.Status == registry.Exited || h.options.OneShot {
		return nil
	}
	err := h.claim.Write(meta)
	switch {
	case err != nil && h.saveAgain == nil:
		h.saveAgain = after(saveRetry, func() { _ = h.save() }) // a failure schedules the next try
	case err != nil:
		h.saveAgain.Reset(saveRetry)
	case h.saveAgain != nil:
		h.saveAgain.Stop()
		h.saveAgain = nil
		h.locked(func() { h.announce(wire.Event{Type: wire.EventUpdated}) })
	}
	return err
}

// saveSoon stores a change that nobody waits for. The caller holds mu.
func (h *Host) saveSoon() {
	if !h.unsaved {
		h.unsaved = true
		after(saveDelay, func() { _ = h.save() }) // the exit stores it all again
	}
}

func (h *Host) update(_ context.Context, request wire.UpdateRequest) (wire.Status, error) {
	if request.Size != nil {
		if err := request.Size.Check(); err != nil {
			return wire.Status{}, err
		}
	}
	h.locked(func() {
		if request.Size != nil {
			h.resize(*request.Size)
		}
		if request.Name != nil {
			h.meta.Name = *request.Name
		}
		if request.Label != nil {
			h.meta.Label = *request.Label
			h.givenTitle = *request.Label
			h.setTitle(*request.Label)
		}
		if request.Pinned != nil {
			h.meta.Unpinned = !*request.Pinned
		}
		request.ApplyAccess(&h.meta)
		h.restartGrace()
	})
	// A size alone, which comes in bursts, is stored a little later.
	if request != (wire.UpdateRequest{Size: request.Size}) {
		if err := h.save(); err != nil {
			return wire.Status{}, fmt.Errorf("the change holds, but could not be stored: %w", err)
		}
	}
	h.locked(func() { h.announce(wire.Event{Type: wire.EventUpdated}) })
	return h.status(), nil
}
