package host

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	"localterm/host/session"
	"localterm/host/vt"
	"localterm/host/wire"
)

// ringBytes is how far a viewer may fall behind before it gets a fresh snapshot instead.
const ringBytes = 2 << 20

// keptFrameBytes is how large a buffer each viewer keeps for its next frame.
const keptFrameBytes = 128 << 10

// viewers is the live output that streams read. It exists only while somebody watches.
type viewers struct {
	count int
	ring  []byte
	end   int64   // bytes written to the ring, ever
	owner *viewer // whose size the terminal follows
	// terminals is those who may own the size. Whoever has typed last is first, and those who never did are in order of arrival.
	terminals []*viewer
	// expected holds the place of the launcher's stream.
	expected *viewer
}

// launcherLimit is how long the output from the start is kept for a launcher that does not attach.
const launcherLimit = 10 * time.Second

// A viewer is one stream. Its fields are under mu.
type viewer struct {
	request        wire.StreamRequest
	position       int64
	size           int64
	painted        bool
	fromStart      bool // it has yet to get the blank screen that the output began on
	wantedSnapshot byte // the kind of snapshot that it has asked for, if any
	gone           bool

	typist    *typist
	owesCount bool // it has yet to be told the typist's count
	replaced  bool // by a later stream of its typist
}

func (v *viewers) write(output []byte) {
	for len(output) > 0 {
		at := int(v.end % ringBytes)
		n := min(len(output), ringBytes-at)
		if at == len(v.ring) { // it grows as it is first filled
			v.ring = append(v.ring, output[:n]...)
		} else {
			copy(v.ring[at:], output[:n])
		}
		output = output[n:]
		v.end += int64(n)
	}
}

func (v *viewers) since(position int64) (first, second []byte) {
	at, n := int(position%ringBytes), int(v.end-position)
	first = v.ring[at:min(at+n, len(v.ring))]
	return first, v.ring[:n-len(first)]
}

func (h *Host) serveStream(w http.ResponseWriter, r *http.Request) {
	v := &viewer{}
	if err := readRequest(w, r, &v.request); err != nil {
		writeReply(w, nil, err)
		return
	}
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		writeReply(w, nil, err)
		return
	}
	defer h.callers.Add(-1)
	defer conn.Close()
	if _, err := io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: localterm\r\n\r\n"); err != nil {
		return
	}
	h.locked(func() { h.addViewer(v) })
	defer h.locked(func() { h.removeViewer(v) })
	early, _ := buffered.Peek(buffered.Reader.Buffered()) // they are there
	go h.readViewer(v, bufio.NewReader(io.MultiReader(bytes.NewReader(early), conn)))
	for frame := h.nextFrame(v, nil); frame != nil; frame = h.nextFrame(v, frame[:0]) {
		_, err := conn.Write(frame)
		if err != nil || frame[0] == wire.FrameExit {
			return
		}
		if cap(frame) > keptFrameBytes {
			frame = nil
		}
	}
}

// expectLauncher starts the ring before the program's first output is read. The caller holds mu.
func (h *Host) expectLauncher() {
	h.launcher.Add(1)
	h.viewers.expected = &viewer{}
	h.addViewer(h.viewers.expected)
	after(launcherLimit, func() { h.locked(h.stopExpectingLauncher) })
}

func (h *Host) stopExpectingLauncher() {
	expected := h.viewers.expected
	if expected == nil {
		return
	}
	h.viewers.expected = nil
	h.removeViewer(expected)
	h.launcher.Done()
}

func (h *Host) addViewer(v *viewer) {
	h.viewers.count++
	h.screen.Forward = h.viewers.write
	if v.request.Typist != "" {
		h.typists.join(v)
		h.wake()
	}
	if v.request.FromStart {
		v.fromStart = h.viewers.expected != nil
		h.stopExpectingLauncher()
	}
	h.offerSize(v, false)
	h.restartGrace()
}

func (h *Host) removeViewer(v *viewer) {
	v.gone = true
	h.passSizeOn(v)
	h.viewers.count--
	if h.viewers.count == 0 {
		h.viewers = viewers{}
		h.screen.Forward = nil
		h.restartGrace()
	}
}

// nextFrame waits for what the viewer should get next, and appends it to room. It is nil once the viewer has left.
func (h *Host) nextFrame(v *viewer, buffer []byte) []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	if v.fromStart {
		v.fromStart = false
		v.painted = true
		cols, rows := h.screen.Size()
		return wire.AppendFrame(buffer, wire.FrameSnapshot, wire.Size{Cols: cols, Rows: rows}.Bytes(), vt.New(cols, rows).Snapshot(0))
	}
	for !v.gone {
		if v.owesCount {
			v.owesCount = false
			return wire.AppendFrame(buffer, wire.FrameTaken, strconv.AppendInt(nil, v.typist.taken, 10), nil)
		}
		position := v.position
		v.position = h.viewers.end
		resized := v.size != h.progress.Resizes
		fellBehind := h.viewers.end-position > ringBytes
		switch {
		case !v.painted || v.wantedSnapshot != 0 || resized || fellBehind:
			kind := cmp.Or(v.wantedSnapshot, wire.FrameSnapshot)
			history := 0
			if !v.painted || kind == wire.FrameWhole {
				history = v.request.History
			}
			v.painted = true
			v.wantedSnapshot = 0
			v.size = h.progress.Resizes
			cols, rows := h.screen.Size()
			return wire.AppendFrame(buffer, kind, wire.Size{Cols: cols, Rows: rows}.Bytes(), h.screen.Snapshot(history))
		case position < h.viewers.end:
			first, second := h.viewers.since(position)
			return wire.AppendFrame(buffer, wire.FrameOutput, first, second)
		case h.exited():
			record, _ := json.Marshal(h.meta) // a Meta always encodes
			return wire.AppendFrame(buffer, wire.FrameExit, record, nil)
		}
		changed := h.nextChange()
		h.mu.Unlock()
		<-changed
		h.mu.Lock()
	}
	return nil
}

// readViewer takes a viewer's keys and sizes. Keys wait in a queue, so that
// Ctrl-C and the viewer's leaving are noticed while the program reads nothing.
func (h *Host) readViewer(v *viewer, frames *bufio.Reader) {
	pending := make(chan func(), 4096)
	defer close(pending)
	go func() {
		for typeKeys := range pending {
			_ = recoverPanic(typeKeys) // the log has the fault
		}
	}()
	for {
		kind, payload, err := wire.ReadFrame(frames)
		switch {
		case err != nil:
			h.locked(func() {
				v.gone = true
				h.wake()
			})
			return
		case kind == wire.FrameRepaint:
			h.locked(func() {
				v.wantedSnapshot = cmp.Or(v.wantedSnapshot, wire.FrameSnapshot)
				if len(payload) > 0 {
					v.wantedSnapshot = wire.FrameWhole
				}
				h.wake()
			})
		case v.request.ReadOnly:
		case kind == wire.FrameResize:
			h.locked(func() {
				v.request.Size, _ = wire.CutSize(payload)
				h.offerSize(v, false)
			})
		case kind == wire.FrameInput:
			if h.countInput(v, payload) {
				pending <- h.queueViewerKeys(v, payload)
			}
		}
	}
}

// queueViewerKeys returns what types a viewer's keys, at that viewer's size.
func (h *Host) queueViewerKeys(v *viewer, keys []byte) (typeThem func()) {
	if isFocusReport(keys) {
		return h.driver.QueueKeys(keys, session.Terminal)
	}
	queued := h.driver.QueueKeys(keys, session.Person)
	return func() {
		h.locked(func() { h.offerSize(v, true) })
		queued()
	}
}

func isFocusReport(keys []byte) bool { return string(keys) == "\x1b[I" || string(keys) == "\x1b[O" }
