package mask

import "strings"

// A code that is half drawn or wrapped cannot be decoded here, though a viewer could piece it together. So whatever
// looks like a code is hidden: only blocks and blanks, in many short stripes. Bars and rules have few, long ones.
const (
	moduleChars  = " \u00a0█▀▄#"
	shortStripe  = 6 // cells
	leastStripes = 8
)

func isModule(c cell) bool { return strings.ContainsRune(moduleChars, c.char) }

// isBlank is true of a cell that shows nothing.
func isBlank(c cell) bool { return c.char == ' ' && c.span.BG == nil && c.span.Attrs == 0 }

// lookAlike ignores the colour of full blocks, in which progress bars have gradients.
func lookAlike(a, b cell) bool {
	isHalf := a.char == '▀' || a.char == '▄'
	return a.char == b.char && a.span.BG == b.span.BG && a.span.Attrs == b.span.Attrs && (!isHalf || a.span.FG == b.span.FG)
}

func hideCodes(cells []cell) {
	for len(cells) > 0 {
		count := countWhile(cells, isModule)
		if drawing := trimBlanks(cells[:count]); countShortStripes(drawing) >= leastStripes {
			for i := range drawing {
				drawing[i].hidden = true
			}
		}
		cells = cells[max(count, 1):]
	}
}

func trimBlanks(cells []cell) []cell {
	cells = cells[countWhile(cells, isBlank):]
	for len(cells) > 0 && isBlank(cells[len(cells)-1]) {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func countShortStripes(cells []cell) (stripes int) {
	for len(cells) > 0 {
		width := countWhile(cells, func(c cell) bool { return lookAlike(cells[0], c) })
		if width <= shortStripe {
			stripes++
		}
		cells = cells[width:]
	}
	return stripes
}
