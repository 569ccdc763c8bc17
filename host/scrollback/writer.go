package scrollback

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"localterm/host/vt"
	"localterm/registry"
)

// DefaultKeep is how much of the latest output a log holds at least. It holds up to twice that.
const DefaultKeep = 16 << 20

const (
	checkpointEvery = 1 << 20 // bounds what a reader must replay
	retryEvery      = 250 * time.Millisecond
)

// Writer appends to a session's log. When the disk refuses, it skips output and resumes by itself.
type Writer struct {
	dir    registry.Dir
	screen *vt.Terminal // in the state that the log's bytes lead to
	keep   int64

	log, index      *os.File
	base            int64 // the stream offset of log's first byte
	size, indexSize int64
	nextCheckpoint  int64
	lastStamp       time.Time
	fedAtBegin      int64 // how much the screen had been fed at Begin
	inBatch         bool  // between Begin and Store

	failure   error // why recording has stopped, or nil
	lastTry   time.Time
	lostBytes int64
}

// NewWriter starts the log of a new session.
func NewWriter(dir registry.Dir, screen *vt.Terminal, keep int64) (*Writer, error) {
	w := &Writer{dir: dir, screen: screen, keep: keep}
	if err := w.startSegment(time.Now()); err != nil {
		return nil, fmt.Errorf("create the session's log: %w", err)
	}
	return w, nil
}

// Resume replays an ended session's log, and goes on with it in a new segment.
func Resume(dir registry.Dir, keep int64) (*vt.Terminal, *Writer, error) {
	log, err := Open(dir)
	if err != nil {
		return nil, nil, err
	}
	defer log.Close()
	screen, err := log.Replay(log.RecentLine()-vt.HistoryRows, nil)
	if err != nil {
		return nil, nil, err
	}
	_, end := log.Span()
	for i, s := range log.segments {
		switch {
		case end-s.base-s.size >= keep:
			removeSegment(dir, s.base)
		case i == len(log.segments)-1 && s.size > 0:
			if err := os.Rename(s.file.Name(), segmentPath(dir, s.base, ".log")); err != nil {
				return nil, nil, err
			}
		}
	}
	w := &Writer{dir: dir, screen: screen, keep: keep, base: end}
	return screen, w, w.startSegment(time.Now())
}

func removeSegment(dir registry.Dir, base int64) {
	os.Remove(segmentPath(dir, base, ".log"))
	os.Remove(segmentPath(dir, base, ".idx"))
}

// Append stores output that the screen has not been fed yet.
func (w *Writer) Append(output []byte, now time.Time) {
	w.Begin(now)
	w.Store(output)
}

// Begin is the half of Append that must come before the screen is fed.
func (w *Writer) Begin(now time.Time) {
	w.fedAtBegin = w.screen.Fed()
	w.inBatch = true
	if w.failure != nil && now.Sub(w.lastTry) >= retryEvery {
		w.resume(now)
	}
	if w.failure == nil {
		w.failure = w.updateIndex(now)
		w.lastTry = now
	}
}

// Store is the other half: it takes all that the screen is fed after Begin.
func (w *Writer) Store(output []byte) {
	w.inBatch = false
	stored := 0
	if w.failure == nil {
		stored, w.failure = w.log.Write(output)
		w.size += int64(stored)
	}
	w.lostBytes += int64(len(output) - stored)
}

// Offset is where in the stream the screen stands, also while it is being fed.
func (w *Writer) Offset() int64 {
	if w.inBatch && w.failure == nil {
		return w.base + w.size + w.screen.Fed() - w.fedAtBegin
	}
	return w.base + w.size
}

// Resize records a change of size that the screen is about to make.
func (w *Writer) Resize(cols, rows int, now time.Time) {
	if w.failure == nil {
		size := binary.AppendUvarint(nil, uint64(cols))
		size = binary.AppendUvarint(size, uint64(rows))
		w.failure = w.writeRecord(kindResize, now, size)
	}
}

// Warning says what the log lacks, or "".
func (w *Writer) Warning() string {
	cause := w.failure
	if pathError, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathError.Err
	}
	switch {
	case cause != nil:
		return fmt.Sprintf(stoppedWarning+" (%v): %d bytes of output are not stored; it resumes when there is room", cause, w.lostBytes)
	case w.lostBytes > 0:
		return fmt.Sprintf("the log has a gap: %d bytes of output could not be stored", w.lostBytes)
	}
	return ""
}

// Close ends the log. If recording had stopped, it tries to store at least the last screen.
func (w *Writer) Close() {
	if w.failure != nil {
		w.resume(time.Now())
	}
	w.log.Close()
	w.index.Close()
}

// updateIndex writes what the index needs before more output: a new segment, a checkpoint or the time.
func (w *Writer) updateIndex(now time.Time) error {
	// Timing gets coarser as the index grows, so that a slow trickle cannot make it large.
	resolution := 5 * time.Millisecond << min(w.indexSize>>18, 20)
	switch {
	case w.size >= w.keep:
		return w.roll(now)
	case w.size >= w.nextCheckpoint:
		return w.checkpoint(kindCheckpoint, now)
	case now.Sub(w.lastStamp) >= resolution:
		return w.writeRecord(kindTime, now, nil)
	}
	return nil
}

func (w *Writer) resume(now time.Time) {
	w.lastTry = now
	if w.log == nil { // a roll failed half-way
		w.failure = w.startSegment(now)
		if w.failure != nil {
			return
		}
	}
	w.failure = w.checkpoint(kindGap, now)
}

func (w *Writer) checkpoint(kind byte, now time.Time) error {
	payload := binary.AppendUvarint(nil, uint64(w.screen.TopLine()))
	payload = append(payload, w.screen.Checkpoint()...)
	w.nextCheckpoint = w.size + max(checkpointEvery, 32*int64(len(payload)))
	return w.writeRecord(kind, now, payload)
}

func (w *Writer) writeRecord(kind byte, now time.Time, payload []byte) error {
	var data []byte
	if w.indexSize == 0 {
		data = []byte(indexHeader)
	}
	data = record{kind, w.size, now.UnixMilli(), payload}.appendTo(data)
	if _, err := w.index.WriteAt(data, w.indexSize); err != nil {
		_ = w.index.Truncate(w.indexSize) // readers stop at a torn record anyway
		return err
	}
	w.indexSize += int64(len(data))
	w.lastStamp = now
	return nil
}

// roll starts a segment and drops all but the one before it. A reader can make sense of the
// folder after each step, so a crash at any point loses nothing that should be kept.
func (w *Writer) roll(now time.Time) error {
	if err := os.Rename(w.dir.Path(registry.ScrollbackFile), segmentPath(w.dir, w.base, ".log")); err != nil {
		return err
	}
	w.log.Close()
	w.index.Close()
	bases, _ := segmentBases(w.dir)
	for _, base := range bases {
		if base < w.base {
			removeSegment(w.dir, base)
		}
	}
	w.log = nil
	w.index = nil
	w.base += w.size
	w.size = 0
	return w.startSegment(now)
}

func (w *Writer) startSegment(now time.Time) error {
	const flags = os.O_RDWR | os.O_CREATE | os.O_TRUNC // Restore reads them
	index, err := os.OpenFile(segmentPath(w.dir, w.base, ".idx"), flags, 0o600)
	if err != nil {
		return err
	}
	log, err := os.OpenFile(w.dir.Path(registry.ScrollbackFile), flags, 0o600)
	if err != nil {
		index.Close()
		return err
	}
	w.log = log
	w.index = index
	w.indexSize = 0
	return w.checkpoint(kindCheckpoint, now)
}
