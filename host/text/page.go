// Package text turns an emulator's rows into what readers ask for: lines, and the output of one turn.
package text

import (
	"bytes"
	"strings"

	"localterm/host/vt"
	"localterm/host/wire"
)

// Join returns a RowFunc that gives each logical line to emit once its last row has come.
func Join(emit func(number int64, line string)) vt.RowFunc {
	const leastRoom = 256
	var pending strings.Builder
	return func(number int64, row []byte, last bool) {
		if last && pending.Len() == 0 {
			emit(number, string(bytes.TrimRight(row, " ")))
			return
		}
		// A line can be as long as the log. Growing fourfold leaves few copies behind, and unused room is never touched.
		for pending.Cap()-pending.Len() < len(row) {
			pending.Grow(max(2*pending.Cap(), leastRoom))
		}
		pending.Write(row)
		if last {
			line := pending.String()
			pending.Reset()
			emit(number, strings.TrimRight(line, " "))
		}
	}
}

// Page is the text that screen holds from line from on. First is later than from if memory does not reach back.
func Page(screen *vt.Terminal, from int64) wire.Page {
	cursor := screen.CursorLine()
	page := wire.Page{First: min(max(from, screen.FirstLine()), cursor), Top: new(screen.TopLine())}
	join := Join(func(number int64, line string) {
		switch {
		case number >= cursor:
			page.Partial = append(page.Partial, line)
		case number >= page.First:
			page.Lines = append(page.Lines, line)
		}
	})
	screen.History(page.First, join)
	screen.Primary(join)
	page.Alt, page.Partial = Unfinished(screen, page.Partial)
	if page.Alt {
		page.Clears = screen.Clears()
	}
	return page
}

// Unfinished is the text that may still change: the alternate screen if it is up, else the lines from the cursor down.
func Unfinished(screen *vt.Terminal, fromCursor []string) (alternate bool, lines []string) {
	if screen.Modes().AltScreen {
		return true, TrimBlank(strings.Split(screen.ScreenText(), "\n"))
	}
	return false, TrimBlank(fromCursor)
}

// TrimBlank drops the empty lines at the end.
func TrimBlank(lines []string) []string {
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// PaneIsCut says whether the last n rows reach back to output that screen no longer has, or was restored without.
func PaneIsCut(screen *vt.Terminal, n int) bool {
	_, rows := screen.Size()
	if n <= rows || screen.FirstLine() == 0 || screen.Modes().AltScreen {
		return false
	}
	screen.History(0, func(int64, []byte, bool) { rows++ })
	// A pane with fewer rows than memory has was cleared by the program, and reaches back no further.
	return rows < n && len(screen.Pane(n)) == rows
}
