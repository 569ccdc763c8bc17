package picture

import "math"

const (
	solid       = 15 // the fullest of a glyph's shades, which count from 0
	paletteSize = 256
	fewestSteps = 4
)

type rgb [3]uint8

// pair is the colours of a cell.
type pair struct{ fg, bg rgb }

func (p pair) blend(part, whole int) (color rgb) {
	for i := range color {
		color[i] = uint8((int(p.bg[i])*(whole-part) + int(p.fg[i])*part) / whole)
	}
	return color
}

// ramp is the pixel for each shade, from a pair's background to its foreground.
type ramp [solid + 1]pixel

// A pixel is a colour, or an index in its first byte.
type pixel [3]byte

// palette turns colours into pixels. Indexed pixels leave a third as much to compress, so they are used
// whenever the screen's own colours fit. Those stay exact; the soft edges of glyphs share the rest.
type palette struct {
	colors  []rgb // none, if the picture is in true colour
	indexes map[rgb]uint8
	steps   int // from background to foreground
	ramps   map[pair]*ramp
}

func newPalette(pairs []pair) *palette {
	p := &palette{indexes: map[rgb]uint8{}, steps: solid, ramps: map[pair]*ramp{}}
	for _, colors := range pairs {
		p.index(colors.bg)
		p.index(colors.fg)
		if len(p.indexes) > paletteSize {
			p.colors = nil
			return p
		}
	}
	p.steps = min(max((paletteSize-len(p.colors))/len(pairs)+1, fewestSteps), solid)
	return p
}

func (p *palette) pixelSize() int {
	if p.colors == nil {
		return len(rgb{})
	}
	return 1
}

func (p *palette) pixel(color rgb) pixel {
	if p.colors == nil {
		return pixel(color)
	}
	return pixel{p.index(color)}
}

func (p *palette) ramp(colors pair) *ramp {
	shades := p.ramps[colors]
	if shades == nil {
		shades = new(ramp)
		for shade := range shades {
			shades[shade] = p.pixel(colors.blend((shade*p.steps+solid/2)/solid, p.steps))
		}
		p.ramps[colors] = shades
	}
	return shades
}

// index adds the colour while there is room, and after that finds the nearest.
func (p *palette) index(color rgb) uint8 {
	index, known := p.indexes[color]
	switch {
	case known:
		return index
	case len(p.colors) < paletteSize:
		index = uint8(len(p.colors))
		p.colors = append(p.colors, color)
	default:
		index = p.nearest(color)
	}
	p.indexes[color] = index
	return index
}

func (p *palette) nearest(to rgb) (index uint8) {
	least := math.MaxInt
	for i, color := range p.colors {
		r, g, b := int(color[0])-int(to[0]), int(color[1])-int(to[1]), int(color[2])-int(to[2])
		distance := r*r + g*g + b*b
		if distance < least {
			index = uint8(i)
			least = distance
		}
	}
	return index
}
