package picture

import (
	"image"
	"image/color"
	"math"
	"slices"
)

const opaque = 0xff

// canvas is one glyph while it is drawn.
type canvas struct{ *image.Alpha }

func (c canvas) mask() (dots mask) {
	for i, alpha := range c.Pix {
		shade := (int(alpha)*solid + opaque/2) / opaque
		if shade > 0 {
			x := c.Rect.Min.X + i%c.Stride
			y := i / c.Stride
			dots = append(dots, dot{int8(x), int8(y), uint8(shade)})
		}
	}
	return dots
}

func (c canvas) fill(area image.Rectangle, alpha uint8) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			c.SetAlpha(x, y, color.Alpha{A: alpha})
		}
	}
}

// shade inks a shape, given how many pixels a point lies inside its edge (negative outside).
func (c canvas) shade(depth func(x, y float64) float64) {
	for i, alpha := range c.Pix {
		cover := 0.5 + depth(float64(i%c.Stride)+0.5, float64(i/c.Stride)+0.5)
		c.Pix[i] = max(alpha, uint8(opaque*min(max(cover, 0), 1)))
	}
}

// stroke draws a line through points, which are pairs of x and y.
func (c canvas) stroke(width float64, points ...float64) {
	for ; len(points) >= 4; points = points[2:] {
		x0, y0 := points[0], points[1]
		dx, dy := points[2]-x0, points[3]-y0
		c.shade(func(x, y float64) float64 {
			along := min(max(((x-x0)*dx+(y-y0)*dy)/(dx*dx+dy*dy), 0), 1)
			return width/2 - math.Hypot(x-x0-along*dx, y-y0-along*dy)
		})
	}
}

func (c canvas) mirror() {
	for y := range cellH {
		slices.Reverse(c.Pix[y*c.Stride:][:cellW])
	}
}

func (c canvas) missingGlyph() {
	box := image.Rect(1, 3, c.Rect.Dx()-1, baseline+1)
	c.fill(box, opaque)
	c.fill(box.Inset(1), 0)
}
