package picture

import (
	"fmt"
	"image"
	"unicode"

	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/gomonobolditalic"
	"golang.org/x/image/font/gofont/gomonoitalic"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"

	"localterm/host/vt"
)

const (
	fontSize = 17                       // makes small letters a whole 9 pixels high, so they are sharp
	squeeze  = cellW / (0.6 * fontSize) // Go Mono advances by 0.6 of its size
	baseline = 16
	overhang = 3 // how far a glyph may lean out of its cell; less than the margin
)

type glyph struct {
	char  rune
	cells uint8
	attrs vt.Attrs // only Bold and Italic
}

// mask is a glyph's inked pixels, from its cell's top left corner.
type mask []dot

type dot struct {
	x, y  int8
	shade uint8
}

// glyphs makes each mask, and parses each face, when it is first needed.
type glyphs struct {
	masks  map[glyph]mask
	faces  [(vt.Bold | vt.Italic) + 1]*sfnt.Font
	buffer sfnt.Buffer
}

func (g *glyphs) mask(want glyph) (mask, error) {
	if known, ok := g.masks[want]; ok {
		return known, nil
	}
	width := int(want.cells) * cellW
	ink := canvas{image.NewAlpha(image.Rect(0, 0, width, cellH))}
	if !unicode.IsSpace(want.char) && !ink.shape(want.char) {
		outline, found, err := g.outline(want)
		switch {
		case err != nil:
			return nil, fmt.Errorf("draw %q: %w", want.char, err)
		case found:
			ink = rasterize(outline, width)
		default:
			ink.missingGlyph()
		}
	}
	g.masks[want] = ink.mask()
	return g.masks[want], nil
}

func (g *glyphs) outline(want glyph) (outline sfnt.Segments, found bool, err error) {
	face := &g.faces[want.attrs]
	if *face == nil {
		*face, err = sfnt.Parse(fontFile(want.attrs))
		if err != nil {
			return nil, false, err
		}
	}
	index, err := (*face).GlyphIndex(&g.buffer, lookalike(want.char))
	if err != nil || index == 0 {
		return nil, false, err
	}
	outline, err = (*face).LoadGlyph(&g.buffer, index, fixed.I(fontSize), nil)
	return outline, true, err
}

func fontFile(attrs vt.Attrs) []byte {
	switch attrs {
	case vt.Bold:
		return gomonobold.TTF
	case vt.Italic:
		return gomonoitalic.TTF
	case vt.Bold | vt.Italic:
		return gomonobolditalic.TTF
	default:
		return gomono.TTF
	}
}

// lookalike stands in for symbols that are common in terminals and that the font lacks.
func lookalike(char rune) rune {
	switch char {
	case '▶', '▸', '⏵':
		return '►'
	case '◀', '◂', '⏴':
		return '◄'
	case '▴':
		return '▲'
	case '▾':
		return '▼'
	case '⏺', '⬤':
		return '●'
	case '◯':
		return '○'
	case '➜', '➔':
		return '→'
	case '‐', '‑':
		return '-'
	case '⋯':
		return '…'
	}
	return char
}

func rasterize(outline sfnt.Segments, width int) canvas {
	ink := image.NewAlpha(image.Rect(-overhang, 0, width+overhang, cellH))
	rasterizer := vector.NewRasterizer(ink.Rect.Dx(), cellH)
	left := float32(overhang + (width-cellW)/2)
	place := func(p fixed.Point26_6) (x, y float32) {
		return left + squeeze*float32(p.X)/64, baseline + float32(p.Y)/64
	}
	for _, segment := range outline {
		x, y := place(segment.Args[0])
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			rasterizer.MoveTo(x, y)
		case sfnt.SegmentOpLineTo:
			rasterizer.LineTo(x, y)
		default: // TrueType's curves are all quadratic
			endX, endY := place(segment.Args[1])
			rasterizer.QuadTo(x, y, endX, endY)
		}
	}
	rasterizer.Draw(ink, ink.Rect, image.Opaque, image.Point{})
	return canvas{ink}
}
