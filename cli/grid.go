package cli

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

const columnGap = 2

type cell struct {
	text   string
	colour colour
}

// A grid is rows of coloured cells, for a terminal of known width.
type grid [][]cell

// columnWidths counts the gap after each column too.
func (g grid) columnWidths() []int {
	widths := make([]int, len(g[0]))
	for _, row := range g {
		for i, c := range row {
			widths[i] = max(widths[i], displaywidth.String(oneLine(c.text))+columnGap)
		}
	}
	return widths
}

// layOut aligns the columns, and gives the last one the room that is left.
func (g grid) layOut(width int, coloured bool) (lines []string) {
	widths := g.columnWidths()
	for _, row := range g {
		line := ""
		room := width
		for i, c := range row {
			text := oneLine(c.text)
			padding := ""
			if i == len(row)-1 {
				text = clip(text, max(room, 1))
			} else {
				padding = strings.Repeat(" ", widths[i]-displaywidth.String(text))
				room -= widths[i]
			}
			if coloured {
				text = c.colour.paint(text)
			}
			line += text + padding
		}
		lines = append(lines, line)
	}
	return lines
}
