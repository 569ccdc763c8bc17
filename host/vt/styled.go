package vt

import "strings"

// Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Row is one row with its styles, without the plain blanks at the end of its line.
type Row struct {
	Spans   []Span
	Wrapped bool // its line goes on in the next row
}

// Text is the row's characters, without trailing blanks.
func (r Row) Text() string {
	var text strings.Builder
	for _, span := range r.Spans {
		text.WriteString(span.Text)
	}
	return strings.TrimRight(text.String(), " ")
}

// AppendANSI adds the row with escape sequences for its styles. It begins and ends in the default style.
func (r Row) AppendANSI(out []byte) []byte {
	var style Style
	for _, span := range r.Spans {
		out = appendChange(out, style, span.Style)
		out = append(out, span.Text...)
		style = span.Style
	}
	return appendChange(out, style, Style{})
}

func (t *Terminal) styled(cells []cell) (r Row) {
	for len(cells) > 0 {
		n := 1
		for n < len(cells) && cells[n].style == cells[0].style {
			n++
		}
		t.scratch = t.clusters.appendText(t.scratch[:0], cells[:n])
		style := t.tables.styles[cells[0].style].Style
		r.Spans = append(r.Spans, Span{string(t.scratch), style})
		cells = cells[n:]
	}
	return r
}

// Screen is the visible rows.
func (t *Terminal) Screen() []Row {
	rows := make([]Row, t.rows)
	for y, r := range t.active.rows {
		rows[y] = t.styled(r.content(t.cols))
		rows[y].Wrapped = r.wrapped
	}
	return rows
}

// Retired is the range of the history's rows that a person could scroll to. Rows count from the start of the stream.
func (t *Terminal) Retired() (first, end int64) {
	h := &t.history
	if len(h.chunks) == 0 {
		return h.end, h.end
	}
	return max(h.chunks[0].row, h.hidden), h.end
}

// RetiredRows is the history's rows from up to to, as far as they are within Retired.
func (t *Terminal) RetiredRows(from, to int64) (rows []Row) {
	from = max(from, t.history.hidden)
	for r := range t.history.rows(func(c chunk) bool { return c.row <= from }) {
		if r.index >= to {
			break
		}
		if r.index >= from {
			rows = append(rows, r.unpack())
		}
	}
	return rows
}

// Pane is the last n rows of what is up: the alternate screen, or the primary one with its history.
func (t *Terminal) Pane(n int) []Row {
	rows := t.Screen()
	if t.active == &t.primary {
		rows = append(t.RetiredRows(t.history.end-int64(n-t.rows), t.history.end), rows...)
	}
	return rows[max(len(rows)-n, 0):]
}

// Cell is one place of the screen. The second half of a wide character has no text and no width.
type Cell struct {
	Text  string
	Width int
	Style Style
}

// Cells is the visible screen, by row and column.
func (t *Terminal) Cells() [][]Cell {
	grid := make([][]Cell, t.rows)
	for y, r := range t.active.rows {
		grid[y] = make([]Cell, t.cols)
		for x := range grid[y] {
			c := r.at(x)
			out := &grid[y][x]
			*out = Cell{" ", 1, t.tables.styles[c.style].Style}
			if c.char == wideTail {
				out.Text = ""
				out.Width = 0
				grid[y][x-1].Width = 2
			} else if c.char > ' ' {
				out.Text = string(t.clusters.appendChar(t.scratch[:0], c.char))
			}
		}
	}
	return grid
}
