package picture

import (
	"image"
	"math"
)

// boxArms has, for each character from U+2500, the weights of its left, upper, right and lower arms.
const boxArms = "" +
	"1010 2020 0101 0202 1010 2020 0101 0202 1010 2020 0101 0202 0011 0021 0012 0022 " +
	"1001 2001 1002 2002 0110 0120 0210 0220 1100 2100 1200 2200 0111 0121 0211 0112 " +
	"0212 0221 0122 0222 1101 2101 1201 1102 1202 2201 2102 2202 1011 2011 1021 2021 " +
	"1012 2012 1022 2022 1110 2110 1120 2120 1210 2210 1220 2220 1111 2111 1121 2121 " +
	"1211 1112 1212 2211 1221 2112 1122 2221 2122 2212 1222 2222 1010 2020 0101 0202 " +
	"3030 0303 0031 0013 0033 3001 1003 3003 0130 0310 0330 3100 1300 3300 0131 0313 " +
	"0333 3101 1303 3303 3031 1013 3033 3130 1310 3330 3131 1313 3333 0011 1001 1100 " +
	"0110 0000 0000 0000 1000 0100 0010 0001 2000 0200 0020 0002 1020 0102 2010 0201 "

// A weight less one is also how far the line spreads to each side of its middle pixel.
const (
	none = iota
	light
	heavy
	double
)

const midX, midY = cellW/2 - 1, cellH / 2

func (c canvas) box(char rune) {
	var arms [4]int
	for side := range arms {
		arms[side] = int(boxArms[5*int(char-'─')+side] - '0')
	}
	switch {
	case '╭' <= char && char <= '╰':
		c.arc(float64(arms[2]-arms[0]), float64(arms[3]-arms[1]))
	case '╱' <= char && char <= '╳':
		if char != '╲' {
			c.stroke(1.2, cellW, 0, 0, cellH)
		}
		if char != '╱' {
			c.stroke(1.2, 0, 0, cellW, cellH)
		}
	default:
		c.junction(arms)
		c.cutDashes(char, arms[1] != none)
	}
}

// junction draws double arms as bands and hollows them, then draws the others over them.
func (c canvas) junction(arms [4]int) {
	reach := func(side int) int { return max(arms[(side+1)%4], arms[(side+3)%4], light) - 1 }
	for inset, alpha := range [...]uint8{opaque, 0} {
		for side, weight := range arms {
			if weight == double {
				c.fill(arm(side, double-1-inset, reach(side)-inset), alpha)
			}
		}
	}
	for side, weight := range arms {
		if weight != light && weight != heavy {
			continue
		}
		past := reach(side)
		meetsDoubleLine := arms[(side+1)%4] == double && arms[(side+3)%4] == double
		if meetsDoubleLine && arms[(side+2)%4] == none {
			past = -past // the stem of a T stops at the nearer line
		}
		c.fill(arm(side, weight-1, past), opaque)
	}
}

// arm runs from one side of the cell to past pixels beyond its middle.
func arm(side, spread, past int) image.Rectangle {
	return [...]image.Rectangle{
		image.Rect(0, midY-spread, midX+past+1, midY+spread+1),
		image.Rect(midX-spread, 0, midX+spread+1, midY+past+1),
		image.Rect(midX-past, midY-spread, cellW, midY+spread+1),
		image.Rect(midX-spread, midY-past, midX+spread+1, cellH),
	}[side]
}

func (c canvas) cutDashes(char rune, vertical bool) {
	dashes := 0
	switch {
	case '╌' <= char && char <= '╏':
		dashes = 2
	case '┄' <= char && char <= '┇':
		dashes = 3
	case '┈' <= char && char <= '┋':
		dashes = 4
	}
	for i := 1; i <= dashes; i++ {
		gap := image.Rect(i*cellW/dashes-1, 0, i*cellW/dashes, cellH)
		if vertical {
			gap = image.Rect(0, i*cellH/dashes-2, cellW, i*cellH/dashes)
		}
		c.fill(gap, 0)
	}
}

// arc draws a rounded corner whose arms point along dx and dy, each 1 or -1.
func (c canvas) arc(dx, dy float64) {
	const radius = midX
	c.shade(func(x, y float64) float64 {
		x = radius - (x-midX-0.5)*dx
		y = radius - (y-midY-0.5)*dy
		return 0.5 - math.Abs(math.Hypot(max(x, 0), max(y, 0))-radius)
	})
}
