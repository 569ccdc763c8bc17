package vt

import (
	"encoding/binary"
	"slices"
)

// A tabSpan is blank cells of the primary screen that a tab has moved over.
// It is empty at the right edge, where tabs have no room to move.
type tabSpan struct {
	from, to int
	count    int // of tabs; 0 for the rest of a span that a resize has cut in two
}

const maxTabCount = 1 << 16

// WithTabs makes a RowFunc for OnRetire, History or Primary that gives f each row with its tabs in place
// of the blanks that they moved over. Snapshots and checkpoints have only the blanks.
func (t *Terminal) WithTabs(f RowFunc) RowFunc {
	var buffer []byte
	return func(line int64, text []byte, last bool) {
		if len(t.rowTabs) > 0 {
			buffer = appendWithTabs(buffer[:0], text, t.rowTabs)
			text = buffer
		}
		f(line, text, last)
	}
}

// horizontalTab is HT.
func (t *Terminal) horizontalTab() {
	from := t.x
	t.tab(1)
	span := tabSpan{from, t.x, 1}
	if t.wrapPending {
		span = tabSpan{t.x + 1, t.x + 1, 1}
	}
	r := t.active.rows[t.y]
	if t.active == &t.primary && r.isBlank(span.from, span.to) {
		r.addTab(span)
	}
}

func (r *row) isBlank(from, to int) bool {
	if from < len(r.asciiText.text) {
		r.ensureCells()
	}
	for x := from; x < min(to, len(r.cells)); x++ {
		if r.cells[x].char != ' ' {
			return false
		}
	}
	return true
}

func (r *row) addTab(span tabSpan) {
	if span.from < span.to {
		r.forgetTabs(span.from, span.to)
	}
	i := len(r.tabs)
	for i > 0 && r.tabs[i-1].to > span.from {
		i--
	}
	switch {
	case i > 0 && r.tabs[i-1].from == span.to: // both are empty
		r.tabs[i-1].count = min(r.tabs[i-1].count+1, maxTabCount)
	case i == len(r.tabs):
		r.tabs = append(r.tabs, span)
	case r.tabs[i].from >= span.to:
		r.tabs = slices.Insert(r.tabs, i, span)
	}
}

// forgetTabs drops the spans of cells that are written or erased. An empty span belongs to the cell before it.
func (r *row) forgetTabs(from, to int) {
	if len(r.tabs) > 0 { // no more than this, so that it is inlined in the path of plain output
		r.dropTabs(from, to)
	}
}

func (r *row) dropTabs(from, to int) {
	if r.tabs[len(r.tabs)-1].to <= from {
		return
	}
	r.tabs = slices.DeleteFunc(r.tabs, func(s tabSpan) bool { return from < s.to && min(s.from, s.to-1) < to })
}

// cutTabs parts the spans of a line at column x, from which those of the rest then count.
func cutTabs(spans []tabSpan, x int) (first, rest []tabSpan) {
	for _, s := range spans {
		if s.from < x || s.to <= x {
			first = append(first, tabSpan{s.from, min(s.to, x), s.count})
			s.count = 0
		}
		if s.to > x {
			rest = append(rest, tabSpan{max(s.from-x, 0), s.to - x, s.count})
		}
	}
	return first, rest
}

// fitTabs gathers the spans that are past a row's right edge at that edge.
func fitTabs(spans []tabSpan, cols int) []tabSpan {
	fitted, beyond := cutTabs(spans, cols)
	count := 0
	for _, s := range beyond {
		count = min(count+s.count, maxTabCount)
	}
	if count > 0 {
		fitted = append(fitted, tabSpan{cols, cols, count})
	}
	return fitted
}

// packTabs adds three numbers for each span: the bytes of text since the span before, its own bytes, and its count.
func (t *Terminal) packTabs(out []byte, r *row) []byte {
	x := 0
	for _, s := range r.tabs {
		out = binary.AppendUvarint(out, uint64(t.textLength(r, x, s.from)))
		out = binary.AppendUvarint(out, uint64(s.to-s.from))
		out = binary.AppendUvarint(out, uint64(s.count))
		x = s.to
	}
	return out
}

// textLength is the bytes that these columns have as text.
func (t *Terminal) textLength(r *row, from, to int) int {
	length := to - from // right for asciiText, and for blanks at the end
	var buffer [maxClusterBytes]byte
	for x := from; x < min(to, len(r.cells)); x++ {
		length += len(t.clusters.appendChar(buffer[:0], r.cells[x].char)) - 1
	}
	return length
}

// appendWithTabs adds text, which may lack the blanks at its end, with what packTabs has packed.
func appendWithTabs(out, text, tabs []byte) []byte {
	for len(tabs) > 0 {
		var before, blanks, count int
		before, tabs = cutNumber(tabs)
		blanks, tabs = cutNumber(tabs)
		count, tabs = cutNumber(tabs)
		out = append(out, text[:min(before, len(text))]...)
		for range before - len(text) {
			out = append(out, ' ')
		}
		for range count {
			out = append(out, '\t')
		}
		text = text[min(before+blanks, len(text)):]
	}
	return append(out, text...)
}
