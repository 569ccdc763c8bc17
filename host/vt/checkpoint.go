package vt

import (
	"encoding/binary"
	"errors"
	"math"
)

// A checkpoint is the varints of checkpointHeader, then sequences that rebuild the rest.
const checkpointVersion = 1

type checkpointHeader struct {
	version, cols, rows, topLine, retired, lowestFedRow, primaryCursorRow, previous, midLine int
}

func (h *checkpointHeader) fields() []*int {
	return []*int{&h.version, &h.cols, &h.rows, &h.topLine, &h.retired, &h.lowestFedRow, &h.primaryCursorRow, &h.previous, &h.midLine}
}

// Checkpoint is the whole state but for the history, a half-read sequence included.
func (t *Terminal) Checkpoint() (out []byte) {
	header := checkpointHeader{checkpointVersion, t.cols, t.rows, int(t.topLine), int(t.history.end), t.lowestFedRow, t.primaryCursorRow, int(t.previous), 0}
	if t.history.midLine {
		header.midLine = 1
	}
	for _, field := range header.fields() {
		out = binary.AppendUvarint(out, uint64(*field))
	}
	for _, title := range t.titles {
		out = appendTitle(out, title)
		out = append(out, "\x1b[22t"...) // push it
	}
	out = appendTitle(out, "")
	out = append(out, t.Snapshot(0)...)
	out = append(out, t.parser.held...)
	if t.parser.state == afterString {
		out = append(out, esc)
	}
	return out
}

// Restore makes a terminal of a checkpoint.
func Restore(checkpoint []byte) (*Terminal, error) {
	var header checkpointHeader
	for _, field := range header.fields() {
		*field, checkpoint = cutNumber(checkpoint)
		if *field < 0 || *field > math.MaxInt/2 { // counting on must not overflow
			return nil, errors.New("the checkpoint is damaged")
		}
	}
	if header.version != checkpointVersion {
		return nil, errors.New("the checkpoint has an unknown format")
	}
	t := New(header.cols, header.rows)
	t.Feed(checkpoint)
	t.history = history{end: int64(header.retired), midLine: header.midLine != 0}
	t.topLine = int64(header.topLine)
	t.previous = lastInput(header.previous)
	t.lowestFedRow = min(header.lowestFedRow, t.rows-1)
	t.primaryCursorRow = min(header.primaryCursorRow, t.rows-1)
	return t, nil
}
