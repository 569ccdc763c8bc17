package host

import "time"

// readBatch is how much output is logged and rendered at a time. In a flood, each step of a request waits for one.
const readBatch = 16 << 10

// In a flood readOutput fills a larger batch, if that is quick. Each one costs a write to the log and wakes every viewer,
// and this gains about a tenth.
const (
	floodBatch     = 64 << 10
	floodBatchTime = 2 * time.Millisecond
	floodPiece     = 512 // less than this is an echo or a prompt, which must not wait
)

// readOutput moves output until the PTY closes or its read deadline passes. It never touches a connection.
func (h *Host) readOutput() {
	_ = h.terminal.raw.Read(func(uintptr) bool { // the deadline is its only error
		for {
			if more, open := h.readOutputBatch(); !more {
				return !open
			}
		}
	})
}

func (h *Host) readOutputBatch() (more, open bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	n, open := h.drainBatch(h.memory.processors > 1)
	if n >= readBatch {
		h.memory.setProcessors(2)
	}
	return open && n >= readBatch, open
}

// drain logs and renders one batch of the output that waits in the PTY. The caller holds mu.
func (h *Host) drain() (n int, open bool) { return h.drainBatch(false) }

// drainBatch has left nothing in the PTY if n is less than readBatch.
func (h *Host) drainBatch(flood bool) (n int, open bool) {
	if h.exited() {
		return 0, false
	}
	defer h.scheduleRelease()
	limit := readBatch
	if flood {
		limit = floodBatch
	}
	if len(h.buffer) < limit {
		h.buffer = make([]byte, limit)
	}
	piece, open := h.read(h.buffer[:limit])
	if piece == 0 {
		h.recordActivity(0)
		return 0, open
	}
	now := time.Now()
	h.log.Begin(now)
	// The PTY holds little. Rendering each piece as it is read lets the program write the next one meanwhile.
	fed := 0
	render := func(end int) {
		if end > fed {
			_ = recoverPanic(func() { h.model.Output(h.buffer[fed:end], now) }) // the log gets the bytes all the same
		}
		fed = end
	}
	for piece > 0 {
		quick := flood && time.Since(now) < floodBatchTime
		n += piece
		batchIsDone := n == limit || n >= readBatch && !quick
		if batchIsDone {
			break
		}
		render(n)
		piece, open = h.read(h.buffer[n:limit])
		moreIsLikely := open && quick && n > floodPiece
		if piece == 0 && moreIsLikely {
			h.terminal.awaitOutput(time.Millisecond) // cheaper than a trip through Go's scheduler
			piece, open = h.read(h.buffer[n:limit])
		}
	}
	render(n)
	h.log.Store(h.buffer[:n])
	h.progress.Output += int64(n)
	h.meta.LastByteAt = now.UnixMilli()
	h.events.flush()
	h.scheduleProbe()
	h.recordActivity(n)
	h.wake()
	return n, open
}
