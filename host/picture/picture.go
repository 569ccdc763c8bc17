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
	p := newPainter(screen)
	file := newEncoder()
	file.addLines(p.blank(margin))
	for row := range rows {
		lines, err := p.paint(row)
		if err != nil {
			return nil, err
		}
		file.addLines(lines)
	}
	file.addLines(p.blank(margin))
	return file.finish(p.width, rows*cellH+2*margin, p.palette.colors), nil
}
