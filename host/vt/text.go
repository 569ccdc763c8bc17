package vt

import (
	"bytes"
	"strings"
)

// FirstLine is the number of the oldest line that is whole in memory.
func (t *Terminal) FirstLine() int64 {
	first := chunk{line: t.topLine, midLine: t.history.midLine}
	if len(t.history.chunks) > 0 {
		first = t.history.chunks[0]
	}
	if first.midLine {
		return first.line + 1
	}
	return first.line
}

// TopLine is the number of the line in the primary screen's first row.
func (t *Terminal) TopLine() int64 { return t.topLine }

// CursorLine is the number of the primary screen's line that has the cursor. Those above it are finished.
func (t *Terminal) CursorLine() int64 {
	line := t.topLine
	for _, r := range t.primary.rows[:t.primaryRow()] {
		if !r.wrapped {
			line++
		}
	}
	return line
}

func (t *Terminal) primaryRow() int {
	if t.active == &t.primary {
		return t.y
	}
	return t.primaryCursorRow
}

// History gives f the retired rows of the lines from number from on, as far as memory reaches.
func (t *Terminal) History(from int64, f RowFunc) {
	if from > t.topLine {
		return
	}
	for r := range t.history.rows(func(c chunk) bool { return c.line < from }) {
		if r.line >= from {
			t.emit(f, r.line, r.text, r.tabs, r.wrapped)
		}
	}
}

// Primary gives f the primary screen's rows, down to the cursor or the last text.
func (t *Terminal) Primary(f RowFunc) {
	t.eachRow(t.primary.rows[:max(t.primary.rowsWithText(), t.primaryRow()+1)], f)
}

func (t *Terminal) eachRow(rows []*row, f RowFunc) {
	line := t.topLine
	for i, r := range rows {
		t.scratch = t.clusters.appendText(t.scratch[:0], r.content(t.cols))
		t.emit(f, line, t.scratch, t.packTabs(nil, r), r.wrapped && i < len(rows)-1)
		if !r.wrapped {
			line++
		}
	}
}

// ScreenText is the visible text, with wrapped lines joined and no blanks at the ends.
func (t *Terminal) ScreenText() string {
	var out []byte
	t.eachRow(t.active.rows, func(_ int64, text []byte, last bool) {
		out = append(out, text...)
		if last {
			out = append(bytes.TrimRight(out, " "), '\n')
		}
	})
	return string(bytes.TrimRight(out, "\n"))
}

// RowText is the text of a visible row, without blanks at its end.
func (t *Terminal) RowText(y int) string {
	t.scratch = t.clusters.appendText(t.scratch[:0], t.active.rows[y].used())
	return string(bytes.TrimRight(t.scratch, " "))
}

// BeforeCursor is what is on the screen of the cursor's line, up to the cursor.
func (t *Terminal) BeforeCursor() string {
	rows, first := t.active.rows, t.y
	for first > 0 && rows[first-1].wrapped {
		first--
	}
	var out []byte
	for _, r := range rows[first:t.y] {
		out = t.clusters.appendText(out, r.content(t.cols))
	}
	cells, end := rows[t.y].used(), t.x
	if t.wrapPending {
		end++
	}
	out = t.clusters.appendText(out, cells[:min(end, len(cells))])
	return string(out) + strings.Repeat(" ", max(end-len(cells), 0))
}

// AfterCursor is the rest of the cursor's row, and then each row below it, without blanks at their ends.
func (t *Terminal) AfterCursor() (rest string, below []string) {
	cells, start := t.active.rows[t.y].used(), t.x
	if t.wrapPending {
		start++
	}
	text := func(cells []cell) string {
		t.scratch = t.clusters.appendText(t.scratch[:0], cells)
		return string(bytes.TrimRight(t.scratch, " "))
	}
	for _, r := range t.active.rows[t.y+1:] {
		below = append(below, text(r.used()))
	}
	return text(cells[min(start, len(cells)):]), below
}

// StyleBeforeCursor is the style of the cell to the left of the cursor.
func (t *Terminal) StyleBeforeCursor() Style {
	if t.x == 0 {
		return Style{}
	}
	return t.tables.styles[t.active.rows[t.y].at(t.x-1).style].Style
}
