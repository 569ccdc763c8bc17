package host

import (
	"context"
	"time"

	"localterm/host/calls"
	"localterm/host/procs"
	"localterm/host/ready"
	"localterm/host/typing"
	"localterm/host/wire"
)

const (
	// enterPause keeps Enter apart from the text, for programs that take one burst for a paste.
	enterPause = 300 * time.Millisecond
	// stallLimit is how long a send waits on a program that reads nothing.
	stallLimit = 2 * time.Second
	// maxQueuedBytes bounds the input held for such a program.
	maxQueuedBytes = 4 * wire.MaxTextBytes
)

func (h *Host) typeSend(caller calls.Caller, request wire.SendRequest) error {
	data := request.Bytes()
	defer h.queued.Add(-int64(len(data)))
	if h.queued.Add(int64(len(data))) > maxQueuedBytes {
		return wire.Errorf(wire.CodeBusy, "the program is not reading, and %d MiB of input wait already: interrupt it, or wait", maxQueuedBytes>>20)
	}
	h.keyboard.makeWayFor(data)
	ctx := h.keyboard.context()
	if !request.Person {
		if err := h.awaitPerson(ctx, data); err != nil {
			return err
		}
	}
	if err := h.mayType(ctx, data); err != nil {
		return err
	}
	h.keyboard.typists.Add(1)
	defer h.keyboard.typists.Add(-1)
	if err := h.keyboard.hands.enter(ctx); err != nil {
		return err
	}
	defer h.keyboard.hands.leave()

	if !request.Secret {
		if err := caller.BeforeTyping(); err != nil {
			return err
		}
	}
	if request.Person {
		h.locked(func() { h.personTyped(data, request.Enter || request.Secret) })
	}
	if request.Secret {
		return h.typeSecret(ctx, caller, data)
	}
	text := string(data)
	if request.Paste || request.Enter && typing.HasSeveralLines(text) {
		data = h.asPaste(text)
	}
	if err := h.typeKeys(ctx, data); err != nil || !request.Enter {
		return err
	}
	if len(data) > 0 {
		if err := h.pauseBeforeEnter(ctx); err != nil {
			return err
		}
	}
	return h.typeKeys(ctx, h.enterKey())
}

// enterKey is Enter. Node's REPL would take it to accept the completion that it previews, unless a key that does nothing comes first.
func (h *Host) enterKey() []byte {
	if line := h.prober.Line(); !line.Canonical && !line.Editor && h.inNodeREPL() {
		return []byte("\a\r")
	}
	return []byte{'\r'}
}

func (h *Host) inNodeREPL() bool { return typing.IsNodeREPL(procs.Args(h.prober.ForegroundGroup())) }

// dropLine presses Ctrl-C at a shell's prompt, which empties the line in any editing mode, and waits for the prompt. It needs the keyboard.
func (h *Host) dropLine(ctx context.Context) error {
	if err := h.typeKeys(ctx, []byte{0x03}); err != nil {
		return err
	}
	_, err := h.await(ctx, func(m moment) bool { return m.ready == ready.Prompt || m.ready != ready.Busy && m.quiet > promptQuiet })
	return err
}

// asPaste brackets text if the program has asked for that.
func (h *Host) asPaste(text string) []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.drain()
	if h.screen.Modes().BracketedPaste {
		text = typing.Paste(text)
	}
	return []byte(text)
}

// mayType refuses, before anything is typed, input that would be cut by the kernel.
func (h *Host) mayType(ctx context.Context, data []byte) error {
	if _, _, long := fitLine(data, 0); !long {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	_, err := h.await(ctx, func(m moment) bool {
		_, typing := h.keyboard.activity()
		return m.ready != ready.Busy || typing || !h.prober.Line().Canonical
	})
	if err != nil {
		return wire.Errorf(wire.CodeBusy, "nothing was typed: the program is not reading, and in line mode the terminal "+
			"would cut a line to %d bytes (wait for its prompt, or send shorter lines)", ready.MaxLine)
	}
	return nil
}

// typeKeys writes to the program, and restarts the clock that quiet is counted on.
func (h *Host) typeKeys(ctx context.Context, keys []byte) error {
	touch := func() { h.lastChange = time.Now() }
	h.locked(func() {
		touch()
		h.agentTyped(keys)
		h.shell.typed(keys)
	})
	defer h.locked(touch)
	return h.keyboard.write(ctx, keys)
}

// readsLines says whether the kernel or a line editor takes the keys: for those, Enter is Enter however fast it comes.
func (h *Host) readsLines() bool {
	line := h.prober.Line()
	if line.Canonical {
		return true
	}
	var fullScreen bool
	if h.locked(func() { fullScreen = h.screen.Modes().AltScreen || h.agentHasTerminal() }); fullScreen {
		return false
	}
	return line.Editor && h.prober.Probe() != ready.Listening || h.inNodeREPL()
}

// pauseBeforeEnter counts its pause from when the program has taken the text.
func (h *Host) pauseBeforeEnter(ctx context.Context) error {
	if h.readsLines() {
		return nil
	}
	for deadline := time.Now().Add(stallLimit / 2); h.prober.InputPending() && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	select {
	case <-time.After(enterPause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
