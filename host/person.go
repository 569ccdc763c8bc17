package host

import (
	"bytes"
	"context"
	"time"
	"unicode/utf8"

	"localterm/host/wire"
)

// personPatience is how long after a person's last key an agent waits for them to finish the line.
const personPatience = 3 * time.Second

// lineEnders submit or discard the line being typed: Enter, Ctrl-C, Ctrl-D and Ctrl-U.
const lineEnders = "\r\n\x03\x04\x15"

// person is what is known of the line that somebody is typing through a viewer.
type person struct {
	inputs     int64 // how often somebody has typed
	characters int
	lastKey    time.Time
	line       int64 // where the cursor stood at that key
}

// personTyped notes a person's keys. The caller holds mu.
func (h *Host) personTyped(keys []byte, thenEnter bool) {
	h.person.inputs++
	if i := bytes.LastIndexAny(keys, lineEnders); i >= 0 || !h.halfTyped() {
		h.person.characters, keys = 0, keys[i+1:]
	}
	if keys = bytes.TrimPrefix(keys, []byte("\x1b[200~")); len(keys) > 0 && keys[0] != '\x1b' {
		for _, c := range keys {
			if c == 0x7f || c == '\b' {
				h.person.characters = max(h.person.characters-1, 0)
			} else if c >= ' ' && utf8.RuneStart(c) {
				h.person.characters++
			}
		}
	}
	h.person.lastKey, h.person.line = time.Now(), h.screen.CursorLine()
	if thenEnter || h.screen.Modes().AltScreen { // there, keys are commands
		h.person.characters = 0
	}
}

// halfTyped says whether a person's unfinished line is at the cursor. The caller holds mu.
func (h *Host) halfTyped() bool {
	return h.person.characters > 0 && h.person.line == h.screen.CursorLine() && !h.screen.Modes().AltScreen
}

// awaitPerson keeps keys from being joined to a person's line: it waits while they type, and refuses if they have stopped.
func (h *Host) awaitPerson(ctx context.Context, keys []byte) error {
	h.mu.Lock()
	if len(keys) > 0 && bytes.IndexByte([]byte(lineEnders), keys[0]) >= 0 {
		h.person.characters = 0
	}
	halfTyped := h.halfTyped()
	h.mu.Unlock()
	if !halfTyped {
		return nil
	}
	_, err := h.await(ctx, func(moment) bool {
		halfTyped = h.halfTyped()
		return !halfTyped || time.Since(h.person.lastKey) > personPatience
	})
	if err == nil && halfTyped {
		return wire.Errorf(wire.CodeBusy, "nothing was typed: a person has left a line half typed "+
			"(try again later, or discard it with `localterm send %s $'\\x15'`)", h.dir.ID())
	}
	return err
}
