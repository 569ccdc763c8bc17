package picture

import (
	"image"
	"math"
)

// shape draws the characters that must meet their neighbours exactly, which a font's do not,
// and a few symbols that the font lacks. It says whether char is one of them.
func (c canvas) shape(char rune) bool {
	switch {
	case '─' <= char && char <= '╿':
		c.box(char)
	case '▀' <= char && char <= '▟':
		c.block(char)
	case 0x2800 <= char && char <= 0x28ff:
		c.braille(uint8(char))
	case 0xe0b0 <= char && char <= 0xe0bf:
		c.powerline(char - 0xe0b0)
	default:
		return c.symbol(char)
	}
	return true
}

func (c canvas) block(char rune) {
	eighths := func(left, top, right, bottom int) {
		c.fill(image.Rect((left*cellW+4)/8, (top*cellH+4)/8, (right*cellW+4)/8, (bottom*cellH+4)/8), opaque)
	}
	switch {
	case char == '▀':
		eighths(0, 0, 8, 4)
	case char <= '█':
		eighths(0, int('█'-char), 8, 8)
	case char <= '▏':
		eighths(0, 0, int('▏'-char)+1, 8)
	case char == '▐':
		eighths(4, 0, 8, 8)
	case char <= '▓':
		c.fill(c.Rect, uint8(char-'░'+1)*(opaque/4))
	case char == '▔':
		eighths(0, 0, 8, 1)
	case char == '▕':
		eighths(7, 0, 8, 8)
	default:
		// The quadrants of ▖▗▘▙▚▛▜▝▞▟, counted in reading order.
		for _, digit := range [...]string{"2", "3", "0", "023", "03", "012", "013", "1", "12", "123"}[char-'▖'] {
			left, top := int(digit-'0')%2*4, int(digit-'0')/2*4
			eighths(left, top, left+4, top+4)
		}
	}
}

func (c canvas) braille(dots uint8) {
	for bit, place := range [...]image.Point{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}} {
		if dots>>bit&1 != 0 {
			corner := image.Pt(place.X*cellW/2, place.Y*cellH/4)
			c.fill(image.Rect(0, 0, cellW/2, cellH/4).Inset(1).Add(corner), opaque)
		}
	}
}

// powerline draws separator n. They come in fours: solid, outline, and the two mirrored.
func (c canvas) powerline(n rune) {
	const middle = cellH / 2
	slope := math.Hypot(cellW, cellH)
	depth := [...]func(x, y float64) float64{
		func(x, y float64) float64 { return (cellW - x - math.Abs(y-middle)*cellW/middle) / math.Sqrt2 },
		func(x, y float64) float64 { return cellW - math.Hypot(x, (y-middle)*cellW/middle) },
		func(x, y float64) float64 { return (y*cellW - x*cellH) / slope },
		func(x, y float64) float64 { return ((cellH-y)*cellW - x*cellH) / slope },
	}[n/4]
	if n&1 == 0 {
		c.shade(depth)
	} else {
		c.shade(func(x, y float64) float64 { return 0.6 - math.Abs(depth(x, y)) })
	}
	if n&2 != 0 {
		c.mirror()
	}
}

func (c canvas) symbol(char rune) bool {
	switch char {
	case '✓', '✔':
		c.stroke(1.6, 1, 11, 3.5, 15, 9, 6)
	case '✗', '✘', '✕', '✖':
		c.stroke(1.6, 1.5, 7, 8.5, 15)
		c.stroke(1.6, 8.5, 7, 1.5, 15)
	case '❯':
		c.stroke(2, 3, 5.5, 7.5, 10.5, 3, 15.5)
	case '❮':
		c.stroke(2, 7, 5.5, 2.5, 10.5, 7, 15.5)
	case '△':
		c.stroke(1, 1, 14.5, 9, 14.5, 5, 6.5, 1, 14.5)
	case '▽':
		c.stroke(1, 1, 7.5, 9, 7.5, 5, 15.5, 1, 7.5)
	case '◇':
		c.stroke(1, 5, 6.5, 9.5, 11, 5, 15.5, 0.5, 11, 5, 6.5)
	case '◆':
		c.shade(func(x, y float64) float64 { return 5 - math.Abs(x-5) - math.Abs(y-11) })
	case '⎿':
		c.box('└')
	default:
		return false
	}
	return true
}
