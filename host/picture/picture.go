// Package picture draws a terminal's screen as a PNG, with no browser and no system font.
//
// Text is set in Go Mono. A character that it lacks is an empty box of the character's width,
// and combining marks are left off their base.
package picture

import (
	"fmt"

	"localterm/host/vt"
)

// MaxCells is the largest screen that is drawn (500 by 200, say), which bounds time and memory.
const MaxCells = 100_000

const (
	cellW  = vt.CellWidth
	cellH  = vt.CellHeight
	margin = 8
)

// PNG draws the visible screen, with its cursor. It refuses one of more than MaxCells cells.
func PNG(screen *vt.Terminal) ([]byte, error) {
	cols, rows := screen.Size()
	if cols*rows > MaxCells {
		return nil, fmt.Errorf("a %dx%d screen is too large for a picture: the limit is %d cells", cols, rows, MaxCells)
	}
	modes := screen.Modes()
	cursorCol, cursorRow := screen.Cursor()
	width := cols*cellW + 2*margin
	p := newPainter(width, modes)
	file := newEncoder(width, rows*cellH+2*margin)

	file.addLines(p.blank(margin))
	for y, row := range screen.Cells() {
		cursor := noCursor
		if modes.CursorVisible && y == cursorRow {
			cursor = cursorCol
		}
		lines, err := p.paint(row, cursor)
		if err != nil {
			return nil, err
		}
		file.addLines(lines)
	}
	file.addLines(p.blank(margin))
	return file.finish(), nil
}
