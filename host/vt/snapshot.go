package vt

import (
	"fmt"
	"slices"
)

// resetDrawing undoes all that changes how text lands on a screen. It moves the cursor.
const resetDrawing = "\x1b[0m\x1b]8;;\x1b\\\x1b(B\x1b)B\x0f\x1b[4l\x1b[20l\x1b[?6l\x1b[?7h\x1b[?69l\x1b[r"

// Snapshot is the sequences that bring any terminal of this size to this one's state, with up
// to historyRows rows in its scrollback. What Forward gets from now on goes on from there.
func (t *Terminal) Snapshot(historyRows int) []byte {
	out := []byte("\x18\x1b[?1049l" + resetDrawing + "\x1b[H\x1b[J")
	history := t.RetiredRows(t.history.end-int64(historyRows), t.history.end)
	for i, r := range history {
		out = r.AppendANSI(out)
		if !r.Wrapped || i == len(history)-1 {
			out = append(out, "\r\n"...)
		}
	}
	out = t.appendScreen(out, &t.primary)
	if t.active != &t.primary {
		out = append(out, "\x1b[?1049h"+resetDrawing+"\x1b[H\x1b[J"...)
		out = t.appendScreen(out, &t.alternate)
	}
	out = append(out, "\x1b7"+resetDrawing...) // DECSC
	out = t.appendTabs(out)
	out = fmt.Appendf(out, "\x1b[%d;%dr", t.top+1, t.bottom+1)
	if t.modes.SideMargins {
		out = fmt.Appendf(out, "\x1b[?69h\x1b[%d;%ds", t.left+1, t.right+1)
	}
	homeX, homeY := t.home()
	out = t.appendCursor(out, t.active, t.cursor, homeX, homeY)
	out = appendMode(out, "4", t.modes.Insert)
	out = appendMode(out, "20", t.modes.NewLine)
	out = appendMode(out, "?7", t.modes.AutoWrap)
	out = t.modes.appendInput(out)
	out = appendMode(out, "?2026", t.modes.Synchronized)
	if t.title != "" {
		out = appendTitle(out, t.title)
	}
	if t.previous == afterNul {
		out = append(out, 0)
	}
	if p := &t.parser; p.streaming && p.stringKind == ']' { // the rest of an image must not show as text
		out = append(out, "\x1b]99999;"...)
	} else if p.streaming {
		out = append(out, "\x1bX"...)
	}
	return out
}

func appendTitle(out []byte, title string) []byte { return fmt.Appendf(out, "\x1b]2;%s\a", title) }

// appendScreen draws a screen from the cursor on, wrapping where it wrapped, and ends in the state of its saved cursor.
func (t *Terminal) appendScreen(out []byte, s *screen) []byte {
	for y, r := range s.rows {
		cells := r.content(t.cols)
		continued := y > 0 && s.rows[y-1].wrapped
		followsPadding := continued && s.rows[y-1].at(t.cols-1).char == wrapPad
		if followsPadding && r.at(1).char != wideTail {
			out = append(out, "\u3000\r\x1b[2X"...)
		} else if continued && len(cells) == 0 {
			out = append(out, " \r"...)
		}
		out = t.appendCells(out, cells)
		if continued && !r.wrapped && len(cells) > 0 && len(cells) < t.cols {
			out = append(out, "\x1b[K"...) // a wrap that scrolls fills the new row with the current background
		}
		if !r.wrapped && y < t.rows-1 {
			out = append(out, "\r\n"...)
		}
	}
	out = appendKittyPop(out, s)
	for _, flags := range s.kitty {
		out = fmt.Appendf(out, "\x1b[>%du", flags)
	}
	return t.appendCursor(out, s, s.saved, 0, 0)
}

// appendCells draws cells, with a NUL wherever one could be taken for a part of the emoji before it.
func (t *Terminal) appendCells(out []byte, cells []cell) []byte {
	var line Row
	for start, x := 0, 1; x <= len(cells); x++ {
		if x == len(cells) || cells[x].char >= firstFlagLetter || x > 1 && cells[x-2].char >= clusterBase {
			spans := t.styled(cells[start:x]).Spans
			if start > 0 || cells[0].char >= firstFlagLetter {
				spans[0].Text = "\x00" + spans[0].Text
			}
			line.Spans = append(line.Spans, spans...)
			start = x
		}
	}
	return line.AppendANSI(out)
}

// appendKittyPop stays silent unless the program used kitty's keyboard, since some terminals misread the sequence.
func appendKittyPop(out []byte, s *screen) []byte {
	if len(s.kitty) == 0 {
		return out
	}
	return fmt.Appendf(out, "\x1b[<%du", maxKittyStack)
}

// appendCursor takes a terminal from resetDrawing to c. A pending wrap comes back by writing the last character again.
func (t *Terminal) appendCursor(out []byte, s *screen, c cursor, homeX, homeY int) []byte {
	var last []cell
	r := s.rows[c.y]
	if c.wrapPending && r.at(c.x).char != wrapPad && r.at(c.x+1).char != wideTail {
		last = []cell{r.at(c.x)}
		if last[0].char == wideTail {
			c.x--
			last[0] = r.at(c.x)
		}
	}
	out = appendMode(out, "?6", c.origin)
	out = fmt.Appendf(out, "\x1b[%d;%dH", c.y-homeY+1, c.x-homeX+1)
	out = t.appendCells(out, last)
	out = appendChange(out, Style{}, c.style)
	for i, designate := range []string{"\x1b(0", "\x1b)0"} {
		if c.graphics[i] {
			out = append(out, designate...)
		}
	}
	if c.shift == 1 {
		out = append(out, 0x0e)
	}
	return out
}

func (t *Terminal) appendTabs(out []byte) []byte {
	if slices.Equal(t.tabs, defaultTabs(nil, t.cols)) {
		return out
	}
	return appendStops(out, t.tabs)
}

func appendStops(out []byte, tabs []bool) []byte {
	out = append(out, "\x1b[3g"...)
	for x, stop := range tabs {
		if stop {
			out = fmt.Appendf(out, "\x1b[%dG\x1bH", x+1)
		}
	}
	return out
}

func appendMode(out []byte, mode string, on bool) []byte {
	out = append(out, "\x1b["...)
	out = append(out, mode...)
	if on {
		return append(out, 'h')
	}
	return append(out, 'l')
}

// appendInput sets the modes that do not change where text lands: keyboard, mouse and the cursor's looks.
func (m Modes) appendInput(out []byte) []byte {
	for _, number := range []int{1, 5, 25, 1004, 2004} {
		out = appendMode(out, fmt.Sprint("?", number), *m.flag(true, number))
	}
	out = append(out, "\x1b[?9l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1005l\x1b[?1006l\x1b[?1015l\x1b[?1016l\x1b>"...)
	for _, number := range []int{m.MouseTracking, m.MouseEncoding} {
		if number != 0 {
			out = fmt.Appendf(out, "\x1b[?%dh", number)
		}
	}
	if m.AppKeypad {
		out = append(out, "\x1b="...)
	}
	if m.ModifyOtherKeys != 0 {
		out = fmt.Appendf(out, "\x1b[>4;%dm", m.ModifyOtherKeys)
	}
	if m.CursorShape != 0 {
		out = fmt.Appendf(out, "\x1b[%d q", m.CursorShape)
	}
	return out
}
