package text

import (
	"encoding/json"
	"fmt"

	"localterm/host/vt"
	"localterm/host/wire"
)

// Rows answers a request for styled rows.
func Rows(screen *vt.Terminal, request wire.RowsRequest) wire.RowsReply {
	modes := screen.Modes()
	reply := wire.RowsReply{Alt: modes.AltScreen, History: []json.RawMessage{}, Screen: []json.RawMessage{}}
	reply.Cols, reply.Rows = screen.Size()
	oldest, end := screen.Retired()
	if request.Before != nil {
		end = min(end, max(*request.Before, oldest))
	}
	count := min(max(request.History, 0), wire.MaxRowsPerRequest)
	reply.Oldest = oldest
	reply.From = max(oldest, end-int64(count))
	for _, row := range screen.RetiredRows(reply.From, end) {
		out := wire.Row{Wrapped: row.Wrapped}
		for _, span := range row.Spans {
			out.Spans = append(out.Spans, spanOf(span.Text, span.Style))
		}
		reply.History = append(reply.History, encode(out))
	}
	if request.Before != nil {
		return reply
	}
	col, cursorRow := screen.Cursor()
	rows := screen.Screen()
	used := cursorRow + 1
	for y, cells := range screen.Cells() {
		cursor := -1
		if y == cursorRow && modes.CursorVisible {
			cursor = col
		}
		row := screenRow(cells, rows[y].Wrapped, cursor, modes.AltScreen)
		reply.Screen = append(reply.Screen, encode(row))
		if len(row.Spans) > 0 || modes.AltScreen {
			used = max(used, y+1)
		}
	}
	reply.Screen = reply.Screen[:used]
	return reply
}

func screenRow(cells []vt.Cell, wrapped bool, cursor int, grid bool) wire.Row {
	for !wrapped && len(cells) > cursor+1 && cells[len(cells)-1] == (vt.Cell{Text: " ", Width: 1}) {
		cells = cells[:len(cells)-1]
	}
	atCursor := func(x int) bool { return x <= cursor && cursor < x+cells[x].Width }
	needsWidth := func(x int) bool { return grid && len(cells[x].Text) > 1 }
	alone := func(x int) bool { return atCursor(x) || needsWidth(x) }
	continuesSpan := func(start, x int) bool {
		if cells[x].Width == 0 { // the second half of a wide character
			return true
		}
		return !alone(start) && !alone(x) && cells[x].Style == cells[start].Style
	}
	row := wire.Row{Wrapped: wrapped}
	for x := 0; x < len(cells); {
		start := x
		text := []byte(cells[x].Text)
		for x++; x < len(cells) && continuesSpan(start, x); x++ {
			text = append(text, cells[x].Text...)
		}
		span := spanOf(string(text), cells[start].Style)
		span.Cursor = atCursor(start)
		if needsWidth(start) {
			span.Width = cells[start].Width
		}
		row.Spans = append(row.Spans, span)
	}
	return row
}

func spanOf(text string, style vt.Style) wire.Span {
	return wire.Span{Text: text, FG: colorOf(style.FG), BG: colorOf(style.BG), Attrs: uint8(style.Attrs), Underline: style.Underline, Link: style.Link}
}

// colorOf leaves the first 16 colours to the reader's theme.
func colorOf(c vt.Color) any {
	if c == 0 {
		return nil
	}
	if n, indexed := c.Index(); indexed && n < 16 {
		return n
	}
	r, g, b := c.RGB()
	return fmt.Sprintf("#%02x%02x%02x", r, g, b)
}

func encode(row wire.Row) json.RawMessage {
	data, _ := json.Marshal(row) // a Row always encodes
	return data
}
