package host

import (
	"bytes"
	"slices"
	"time"

	"localterm/host/vt"
)

// readBatch is how much output is logged and rendered at a time. In a flood, each step of a request waits for one.
const readBatch = 16 << 10

// In a flood the pump fills a larger batch, if that is quick. Each one costs a write to the log and wakes every viewer,
// and this gains about a tenth.
const (
	floodBatch     = 64 << 10
	floodBatchTime = 2 * time.Millisecond
	floodPiece     = 512 // less than this is an echo or a prompt, which must not wait
)

// pump moves output until the PTY closes or its read deadline passes. It never touches a connection.
func (h *Host) pump() {
	_ = h.terminal.raw.Read(func(uintptr) bool { // the deadline is its only error
		for {
			h.mu.Lock()
			n, open := h.drainBatch(h.memory.processors > 1)
			stop := !open || h.exited()
			if n >= readBatch {
				h.memory.setProcessors(2)
			}
			h.mu.Unlock()
			if stop || n < readBatch {
				return stop
			}
		}
	})
}

// drain logs and renders one batch of the output that waits in the PTY. The caller holds mu.
func (h *Host) drain() (n int, open bool) { return h.drainBatch(false) }

// drainBatch has left nothing in the PTY if n is less than readBatch.
func (h *Host) drainBatch(flood bool) (n int, open bool) {
	if h.exited() {
		return 0, false
	}
	limit := readBatch
	if flood {
		limit = floodBatch
	}
	if len(h.buffer) < limit {
		h.buffer = make([]byte, limit)
	}
	piece, open := h.terminal.read(h.buffer[:limit])
	if piece == 0 {
		h.spend(0)
		return 0, open
	}
	now := time.Now()
	h.log.Begin(now)
	// The PTY holds little. Rendering each piece as it is read lets the program write the next one meanwhile.
	fed := 0
	render := func(end int) {
		h.feed(h.buffer[fed:end], max(maxLooks-fed/bytesPerLook, 2))
		fed = end
	}
	for piece > 0 {
		quick := flood && time.Since(now) < floodBatchTime
		if n += piece; n == limit || n >= readBatch && !quick {
			break
		}
		render(n - cutPasteOff(h.buffer[fed:n]))
		if piece, open = h.terminal.read(h.buffer[n:limit]); piece == 0 && open && quick && n > floodPiece {
			h.terminal.awaitOutput(time.Millisecond) // cheaper than a trip through Go's scheduler
			piece, open = h.terminal.read(h.buffer[n:limit])
		}
	}
	render(n)
	h.log.Store(h.buffer[:n])
	h.output += int64(n)
	h.meta.LastByteAt = now.UnixMilli()
	if h.screen.Changed() {
		h.lastChange = now
	}
	h.events.flush()
	h.stir()
	h.spend(n)
	h.wake()
	return n, open
}

const pasteOff = "\x1b[?2004l"

// cutPasteOff counts the bytes at the end of output that may be the start of pasteOff, which feed must get whole.
func cutPasteOff(output []byte) (n int) {
	for n = len(pasteOff) - 1; !bytes.HasSuffix(output, []byte(pasteOff[:n])); {
		n--
	}
	return n
}

// A watcher sees output as it is rendered. Its functions, all optional, run under mu.
type watcher struct {
	row  vt.RowFunc // a row has left the screen
	look func()     // the screen may have changed
	// accepted hears that bracketed paste goes off, as it does when a line editor hands its line over.
	accepted func()
	// commandBegins hears the first mark with which a shell starts a command.
	commandBegins func()
}

// Extra looks at the screen are bounded, and get rarer as a batch turns out to be a flood.
const maxLooks, bytesPerLook = 32, 256

// feed renders output. Watchers also get a look before text is overwritten, so they see what only flashes by.
func (h *Host) feed(output []byte, looks int) {
	for _, w := range h.watchers {
		if w.accepted == nil {
			continue
		}
		if i := bytes.Index(output, []byte(pasteOff)); i >= 0 {
			accepted := w.accepted
			w.accepted = nil
			h.feed(output[:i], looks)
			accepted()
			output = output[i:]
		}
	}
	if !slices.ContainsFunc(h.watchers, func(w *watcher) bool { return w.look != nil }) {
		h.screen.Feed(output)
		return
	}
	for ; len(output) > 0; looks-- {
		cut := len(output)
		if looks > 1 {
			cut = untilOverwrite(output)
		}
		h.screen.Feed(output[:cut])
		output = output[cut:]
		for _, w := range h.watchers {
			if w.look != nil {
				w.look()
			}
		}
	}
}

// untilOverwrite is the length of output up to the first bare CR, backspace, erase or cursor jump that follows text.
func untilOverwrite(output []byte) int {
	printed := false
	for i := 0; i < len(output); i++ {
		start, overwrites := i, false
		switch c := output[i]; {
		case c == '\r':
			overwrites = i+1 < len(output) && output[i+1] != '\n'
		case c == '\b':
			overwrites = true
		case c == '\x1b' && i+2 < len(output) && output[i+1] == '[':
			for i += 2; i < len(output)-1 && output[i] < '@'; {
				i++
			}
			overwrites = output[i] != 'm'
		case c > ' ':
			printed = true
		}
		if overwrites && printed {
			return start
		}
	}
	return len(output)
}

// watch adds a watcher and returns what removes it. The caller holds mu, at both times.
func (h *Host) watch(w *watcher) (stop func()) {
	h.watchers = append(h.watchers, w)
	h.screen.OnRetire = func(line int64, text []byte, last bool) {
		for _, w := range h.watchers {
			if w.row != nil {
				w.row(line, text, last)
			}
		}
	}
	return func() {
		h.watchers = slices.DeleteFunc(h.watchers, func(other *watcher) bool { return other == w })
		if len(h.watchers) == 0 {
			h.screen.OnRetire = nil // rendering rows as text is not free
		}
	}
}
