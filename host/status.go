package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"localterm/host/procs"
	"localterm/host/ready"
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

func (h *Host) status() wire.Status {
	m := h.observe()
	for tries := 1; m.moved && tries < 3; tries++ {
		h.mu.Unlock()
		m = h.observe()
	}
	defer h.mu.Unlock()
	return h.statusAt(m)
}

// statusAt is the status that goes with a moment. The caller holds mu.
func (h *Host) statusAt(m moment) wire.Status {
	if m.exited {
		return wire.Status{Meta: h.meta, Ready: m.ready}
	}
	h.followCwd()
	group, command := h.prober.Foreground()
	if command == h.shell.command { // without the flags that load the hooks
		command = strings.Join(append([]string{h.meta.Cmd}, h.meta.Args...), " ")
	}
	status := wire.Status{
		Meta: h.currentMeta(), Ready: m.ready, Foreground: command, Clients: h.clients(), Agent: h.agentStatus(),
		Password: m.ready != ready.Busy && h.prober.Line().Password(), Activity: wire.ActivityReady,
	}
	switch {
	case time.Since(time.UnixMilli(h.meta.LastByteAt)) < recentOutput:
		status.Activity = wire.ActivityRunning
	case group != h.child || h.shell.kind == shell.None || h.shell.phase == inCommand || h.shell.exec != nil || h.screen.Modes().AltScreen:
		status.Activity = wire.ActivityQuiet
	}
	return status
}

// followCwd asks the system for the directory of a shell that has no hooks to report it. The caller holds mu.
func (h *Host) followCwd() {
	if h.shell.kind == shell.None || h.shell.hooked {
		return
	}
	dir, _ := procs.Cwd(h.child) // none fails the Stat
	now, err := os.Stat(dir)
	if before, _ := os.Stat(h.meta.Cwd); err == nil && !os.SameFile(now, before) {
		h.setCwd(dir)
		h.events.flush()
	}
}

// currentMeta is the record with what has changed since it was stored. The caller holds mu.
func (h *Host) currentMeta() registry.Meta {
	meta := h.meta
	if !h.exited() {
		meta.Cols, meta.Rows = h.screen.Size()
		meta.Warning = cmp.Or(h.log.Warning(), h.agent.problem)
	}
	return meta
}

// save stores the record as it stands, without holding up the output while the disk syncs.
// After a failure it keeps trying, and tells those who read the record once it is there.
func (h *Host) save() error {
	h.saving.Lock()
	defer h.saving.Unlock()
	h.mu.Lock()
	meta, exited := h.currentMeta(), h.exited()
	h.unsaved = false
	h.mu.Unlock()
	if exited || h.options.OneShot {
		return nil
	}
	err := h.claim.Write(meta)
	if err != nil && h.saveAgain == nil {
		h.saveAgain = time.AfterFunc(saveRetry, func() { _ = h.save() }) // which comes back here
	} else if err != nil {
		h.saveAgain.Reset(saveRetry)
	} else if h.saveAgain != nil {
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
		time.AfterFunc(saveDelay, func() { _ = h.save() }) // the exit stores it all again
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
			h.meta.Label, h.shell.givenTitle = *request.Label, *request.Label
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
