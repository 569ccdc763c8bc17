package host

import (
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"time"

	"localterm/host/wire"
	"localterm/registry"
)

const (
	keptEvents   = 256
	maxEventFile = 512 << 10
)

// eventLog numbers a session's events, and keeps the latest in memory and in a file.
type eventLog struct {
	dir          registry.Dir
	recent       []wire.Event
	last, stored int64 // sequence numbers
	file         *os.File
	size         int
	flushed      chan struct{}
}

func (l *eventLog) resume(dir registry.Dir) {
	l.dir = dir
	l.recent = wire.StoredEvents(dir)
	if len(l.recent) > 0 {
		l.last = l.recent[len(l.recent)-1].Seq
	}
}

func (l *eventLog) after(seq int64) []wire.Event {
	first := len(l.recent)
	for first > 0 && l.recent[first-1].Seq > seq {
		first--
	}
	return l.recent[first:]
}

// next is closed when more events have come. Output alone does not wake those who wait on it.
func (l *eventLog) next() <-chan struct{} {
	if l.flushed == nil {
		l.flushed = make(chan struct{})
	}
	return l.flushed
}

// flush stores the new events, and says whether there were any. A full disk costs only the file's copy of them.
func (l *eventLog) flush() bool {
	if l.stored == l.last {
		return false
	}
	if l.file == nil || l.size > maxEventFile {
		l.file.Close()
		l.file, _ = os.OpenFile(l.dir.Path(wire.EventsFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		l.size = 0
		l.stored = max(min(l.stored, l.last-keptEvents/4), 0) // the new file starts with some recent events
	}
	n, _ := l.file.Write(encodeEvents(l.after(l.stored)))
	l.size = l.size + n
	l.stored = l.last
	if l.flushed != nil {
		close(l.flushed)
		l.flushed = nil
	}
	return true
}

// startOver writes the file anew.
func (l *eventLog) startOver() {
	l.file.Close()
	l.file = nil
	l.stored = 0
	l.flush()
}

func encodeEvents(events []wire.Event) (lines []byte) {
	for _, event := range events {
		line, _ := json.Marshal(event) // an Event always encodes
		lines = append(append(lines, line...), '\n')
	}
	return lines
}

// addEvent adds an event while output is being read, which flushes and wakes at its end. The caller holds mu.
func (h *Host) addEvent(event wire.Event) {
	l := &h.events
	l.last++
	event.Seq = l.last
	event.Time = time.Now().UnixMilli()
	event.Cwd = h.meta.Cwd
	if len(l.recent) >= 2*keptEvents {
		l.recent = slices.Delete(l.recent, 0, len(l.recent)-keptEvents)
	}
	l.recent = append(l.recent, event)
}

// announce adds an event at any other time. The caller holds mu.
func (h *Host) announce(event wire.Event) {
	h.addEvent(event)
	h.events.flush()
	h.wake()
}

func (h *Host) serveEvents(w http.ResponseWriter, r *http.Request) {
	var request wire.EventsRequest
	if err := readRequest(w, r, &request); err != nil {
		writeReply(w, nil, err)
		return
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	for seq := request.After; ; {
		var lines []byte
		var exited bool
		var more <-chan struct{}
		h.locked(func() {
			lines = encodeEvents(h.events.after(seq))
			exited = h.exited()
			more = h.events.next()
			seq = h.events.last
		})
		if _, err := w.Write(lines); err != nil {
			return
		}
		err := http.NewResponseController(w).Flush()
		if err != nil || exited {
			return
		}
		select {
		case <-more:
		case <-r.Context().Done():
			return
		}
	}
}
