package mask

import (
	"encoding/json"
	"slices"
	"strings"

	"localterm/host/wire"
)

// Rows is consecutive rows, each the JSON of a wire.Row, with their tokens and QR codes starred out.
func (m *Mask) Rows(encoded []json.RawMessage) []json.RawMessage {
	rows := make([]wire.Row, len(encoded))
	starts := make([]int, len(encoded)+1) // of each row's cells
	var cells []cell
	for y := range rows {
		_ = json.Unmarshal(encoded[y], &rows[y]) // what cannot be read is not shown
		for i := range rows[y].Spans {
			span := &rows[y].Spans[i]
			if m.Text(span.Link) != span.Link {
				span.Link = ""
			}
			cells = appendCells(cells, span)
		}
		starts[y+1] = len(cells)
	}
	m.hide(cells)
	masked := make([]json.RawMessage, len(rows))
	for y, row := range rows {
		line := cells[starts[y]:starts[y+1]]
		if slices.ContainsFunc(line, func(c cell) bool { return c.hidden }) {
			row.Spans = spansOf(line)
		}
		masked[y], _ = json.Marshal(row) // a Row always encodes
	}
	return masked
}

// spansOf puts hidden neighbours into one plain span, since styles and the lengths of spans could draw a code too.
func spansOf(cells []cell) (spans []wire.Span) {
	for len(cells) > 0 {
		first := cells[0]
		count := countWhile(cells, func(c cell) bool { return c.hidden == first.hidden && (c.hidden || c.span == first.span) })
		span := wire.Span{Text: strings.Repeat(string(placeholder), count)}
		if !first.hidden {
			span = *first.span
			span.Text = textOf(cells[:count])
		}
		spans = append(spans, span)
		cells = cells[count:]
	}
	return spans
}

func textOf(cells []cell) string {
	var text strings.Builder
	for _, c := range cells {
		text.WriteRune(c.char)
	}
	return text.String()
}

// countWhile is how many cells at the start pass the test.
func countWhile(cells []cell, test func(cell) bool) int {
	count := 0
	for count < len(cells) && test(cells[count]) {
		count++
	}
	return count
}
