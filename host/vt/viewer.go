package vt

import (
	"fmt"
	"slices"
)

// Undo is the sequences that take the program's modes off a terminal that has followed this one.
// It leaves the cursor anywhere.
func (t *Terminal) Undo() []byte {
	out := []byte("\x18\x1b[?2026l")
	if t.active != &t.primary {
		out = appendKittyPop(out, t.active)
		out = append(out, "\x1b[?1049l"...)
	}
	out = appendKittyPop(out, &t.primary)
	out = append(out, resetDrawing...)
	out = Modes{CursorVisible: true}.appendInput(out)
	if t.modes.ModifyOtherKeys != 0 {
		out = append(out, "\x1b[>4m"...)
	}
	if t.modes.CursorShape != 0 {
		out = append(out, "\x1b[0 q"...)
	}
	if usual := defaultTabs(nil, t.cols); !slices.Equal(t.tabs, usual) {
		out = appendStops(out, usual)
	}
	return out
}

// Leave is Undo, and puts the cursor on a fresh row below the text.
func (t *Terminal) Leave() []byte {
	if used := t.primary.rowsWithText(); used > 0 {
		return fmt.Appendf(t.Undo(), "\x1b[%d;1H\r\n\x1b[J", used)
	}
	return append(t.Undo(), "\x1b[H\x1b[J"...)
}

// Paint draws the visible screen on a terminal of another size, cut so that the cursor's row shows.
func (t *Terminal) Paint(cols, rows int) []byte {
	out := []byte("\x1b[?25l" + resetDrawing)
	top := max(t.y+1-rows, 0)
	for y := range rows {
		out = fmt.Appendf(out, "\x1b[%d;1H\x1b[2K", y+1)
		if top+y < t.rows {
			out = t.cropped(top+y, cols).AppendANSI(out)
		}
	}
	out = fmt.Appendf(out, "\x1b[%d;%dH", t.y-top+1, t.x+1)
	return t.modes.appendInput(out)
}

// Excerpt is as much of the screen as fits a smaller place: the rows down to the last with text, but never without the cursor's.
func (t *Terminal) Excerpt(cols, rows int) (excerpt []Row) {
	end := max(t.active.rowsWithText(), t.y+1)
	top := max(end-rows, 0)
	if t.modes.CursorVisible { // a hidden one may be parked anywhere
		top = min(top, t.y)
	}
	for y := top; y < min(top+rows, end); y++ {
		excerpt = append(excerpt, t.cropped(y, cols))
	}
	return excerpt
}

// cropped is the first cells of a row. A wide character that would be cut is left out.
func (t *Terminal) cropped(y, cols int) Row {
	visible := row{cells: slices.Clone(t.active.rows[y].used())}
	visible.fill(cols, MaxSize, blank)
	return t.styled(visible.cells)
}

// InLongString says whether Forward has got only a part of a string such as an image, so that nothing else may follow yet.
func (t *Terminal) InLongString() bool { return t.parser.streaming }
