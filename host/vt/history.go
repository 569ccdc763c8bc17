package vt

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// HistoryRows is how many rows are kept above the screen, unless they pack to more than maxHistoryBytes.
const HistoryRows = 10_000

const (
	maxHistoryBytes = 8 << 20
	chunkBytes      = 32 << 10
)

// history is the retired rows, packed into chunks so that the collector has little to look at.
// A row is a flag for its soft wrap, the lengths of its text and its runs (four bytes each) and of its tabs (two),
// the text, the runs, and the tabs. A run is the length of its text and a packed style; plain text at the end has none.
type history struct {
	chunks  []chunk
	spare   []byte
	runs    []byte // scratch
	bytes   int
	end     int64 // the count of rows ever retired
	hidden  int64 // rows before this one were cleared from view by ED 3
	midLine bool  // the last row was wrapped
}

type chunk struct {
	data    []byte
	row     int64 // the index of its first row
	line    int64 // the number of that row's line
	midLine bool  // which began in an earlier chunk
}

type packedRow struct {
	index, line int64
	wrapped     bool
	text, runs  []byte
	tabs        []byte
}

const rowHeader = 11

func (h *history) hideAll() { h.hidden = h.end }

func (t *Terminal) retire(r *row) {
	h := &t.history
	c := h.chunkFor(t.topLine, rowHeader+4*t.cols)
	start := len(c.data)
	data, runs := t.pack(r, append(c.data, make([]byte, rowHeader)...), h.runs[:0])
	text := data[start+rowHeader:]
	binary.LittleEndian.PutUint32(data[start+1:], uint32(len(text)))
	binary.LittleEndian.PutUint32(data[start+5:], uint32(len(runs)))
	if r.wrapped {
		data[start] = 1
	}
	data = append(data, runs...)
	tabsStart := len(data)
	if len(r.tabs) > 0 {
		data = t.packTabs(data, r)
		binary.LittleEndian.PutUint16(data[start+9:], uint16(len(data)-tabsStart))
	}
	c.data = data
	h.runs = runs
	h.midLine = r.wrapped
	h.bytes += len(c.data) - start
	h.end++
	if t.OnRetire != nil {
		t.emit(t.OnRetire, t.topLine, text, data[tabsStart:], r.wrapped)
	}
	if !r.wrapped {
		t.topLine++
	}
}

func (t *Terminal) emit(f RowFunc, line int64, text, tabs []byte, wrapped bool) {
	if !wrapped {
		text = bytes.TrimRight(text, " ")
	}
	outer := t.rowTabs // f may read other rows
	t.rowTabs = tabs
	f(line, text, !wrapped)
	t.rowTabs = outer
}

// chunkFor is the chunk for the next row, which is of that line and of about that size.
func (h *history) chunkFor(line int64, size int) *chunk {
	if last := len(h.chunks) - 1; last >= 0 && len(h.chunks[last].data)+size <= chunkBytes {
		return &h.chunks[last]
	}
	for len(h.chunks) > 1 && (h.end-h.chunks[1].row >= HistoryRows || h.bytes > maxHistoryBytes) {
		h.spare = h.chunks[0].data
		h.bytes -= len(h.spare)
		h.chunks = slices.Delete(h.chunks, 0, 1)
	}
	if h.spare == nil && len(h.chunks) > 0 { // the first one grows as needed
		h.spare = make([]byte, 0, chunkBytes)
	}
	h.chunks = append(h.chunks, chunk{h.spare[:0], h.end, line, h.midLine})
	h.spare = nil
	return &h.chunks[len(h.chunks)-1]
}

// rows iterates over the rows, beginning with the last chunk for which startsEarly is true.
func (h *history) rows(startsEarly func(chunk) bool) iter.Seq[packedRow] {
	first := max(len(h.chunks)-1, 0)
	for first > 0 && !startsEarly(h.chunks[first]) {
		first--
	}
	return func(yield func(packedRow) bool) {
		for _, c := range h.chunks[first:] {
			r := packedRow{index: c.row, line: c.line}
			for data := c.data; len(data) > 0; r.index++ {
				textEnd := rowHeader + binary.LittleEndian.Uint32(data[1:])
				runsEnd := textEnd + binary.LittleEndian.Uint32(data[5:])
				end := runsEnd + uint32(binary.LittleEndian.Uint16(data[9:]))
				r.wrapped = data[0] == 1
				r.text = data[rowHeader:textEnd]
				r.runs = data[textEnd:runsEnd]
				r.tabs = data[runsEnd:end]
				data = data[end:]
				if !yield(r) {
					return
				}
				if !r.wrapped {
					r.line++
				}
			}
		}
	}
}

func (p packedRow) unpack() Row {
	r := Row{Wrapped: p.wrapped}
	text, runs := string(p.text), p.runs
	for text != "" {
		span, length := Span{}, len(text)
		if len(runs) > 0 {
			length, runs = cutNumber(runs)
			span.Style, runs = unpackStyle(runs)
		}
		span.Text, text = text[:length], text[length:]
		r.Spans = append(r.Spans, span)
	}
	return r
}
