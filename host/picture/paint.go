package picture

import (
	"cmp"
	"image"
	"unicode/utf8"

	"localterm/host/vt"
)

const (
	noCursor  = -1
	opaque    = 0xff
	faintness = 150 // of opaque

	underlineY = 18
	strikeY    = 11
)

type rgb [3]uint8

func rgbOf(color vt.Color) rgb {
	r, g, b := color.RGB()
	return rgb{r, g, b}
}

func mix(under, over, alpha uint8) uint8 {
	return uint8((uint32(under)*uint32(opaque-alpha) + uint32(over)*uint32(alpha)) / opaque)
}

// painter draws one row of cells at a time, into scanlines as the encoder takes them.
type painter struct {
	lines         []byte
	width, stride int
	fg, bg        vt.Color
	cursorShape   int
	glyphs        glyphs
}

func newPainter(width int, modes vt.Modes) *painter {
	p := &painter{width: width, stride: 1 + 3*width, fg: vt.DefaultFG, bg: vt.DefaultBG, cursorShape: modes.CursorShape}
	if modes.ReverseVideo {
		p.fg, p.bg = p.bg, p.fg
	}
	p.lines = make([]byte, cellH*p.stride)
	p.glyphs.masks = map[glyph]mask{}
	return p
}

// blank is some lines of background. Like paint's result, it is valid until the next call.
func (p *painter) blank(height int) []byte {
	p.fill(image.Rect(0, 0, p.width, height), rgbOf(p.bg))
	return p.lines[:height*p.stride]
}

func (p *painter) paint(row []vt.Cell, cursor int) ([]byte, error) {
	if cursor > 0 && row[cursor].Width == 0 {
		cursor--
	}
	const lastBlockShape, lastUnderlineShape = 2, 4
	blockCursor := cursor
	if p.cursorShape > lastBlockShape {
		blockCursor = noCursor
	}

	// Backgrounds go first, as a slanted glyph leans into the cells beside it.
	lines := p.blank(cellH)
	for col, cell := range row {
		if _, bg := p.colors(cell.Style, col == blockCursor); bg != rgbOf(p.bg) && cell.Width > 0 {
			p.fill(bounds(col, cell), bg)
		}
	}
	for col, cell := range row {
		if cell.Width == 0 || cell.Style.Attrs&vt.Hidden != 0 {
			continue
		}
		fg, _ := p.colors(cell.Style, col == blockCursor)
		if char, _ := utf8.DecodeRuneInString(cell.Text); char != ' ' {
			shape, err := p.glyphs.mask(glyph{char, uint8(cell.Width), cell.Style.Attrs & (vt.Bold | vt.Italic)})
			if err != nil {
				return nil, err
			}
			p.stamp(shape, bounds(col, cell).Min.X, fg)
		}
		p.decorate(bounds(col, cell), cell.Style, fg)
	}
	if cursor != blockCursor {
		bar := bounds(cursor, row[cursor])
		if p.cursorShape <= lastUnderlineShape {
			bar.Min.Y = cellH - 2
		} else {
			bar.Max.X = bar.Min.X + 2
		}
		fg, _ := p.colors(row[cursor].Style, false)
		p.fill(bar, fg)
	}
	return lines, nil
}

func bounds(col int, cell vt.Cell) image.Rectangle {
	return image.Rect(margin+col*cellW, 0, margin+(col+cell.Width)*cellW, cellH)
}

func (p *painter) colors(style vt.Style, underCursor bool) (fg, bg rgb) {
	fg, bg = rgbOf(cmp.Or(style.FG, p.fg)), rgbOf(cmp.Or(style.BG, p.bg))
	if underCursor && fg == bg {
		fg, bg = rgbOf(p.fg), rgbOf(p.bg)
	}
	if inverse := style.Attrs&vt.Inverse != 0; inverse != underCursor {
		fg, bg = bg, fg
	}
	if style.Attrs&vt.Faint != 0 {
		for i := range fg {
			fg[i] = mix(bg[i], fg[i], faintness)
		}
	}
	return fg, bg
}

// decorate draws the lines over, through and under a cell.
func (p *painter) decorate(cell image.Rectangle, style vt.Style, color rgb) {
	if style.Attrs&vt.Overline != 0 {
		p.fill(image.Rect(cell.Min.X, 0, cell.Max.X, 1), color)
	}
	if style.Attrs&vt.Strike != 0 {
		p.fill(image.Rect(cell.Min.X, strikeY, cell.Max.X, strikeY+1), color)
	}
	if style.UnderlineColor != 0 {
		color = rgbOf(style.UnderlineColor)
	}
	for i, pattern := range underline(style.Underline) {
		for x := cell.Min.X; pattern != "" && x < cell.Max.X; x++ {
			if pattern[(x-margin)%len(pattern)] == '#' {
				copy(p.at(x, underlineY-1+i), color[:])
			}
		}
	}
}

// underline is the repeating pattern of the three lines around underlineY.
func underline(kind uint8) [3]string {
	return [...][3]string{
		{},
		{"", "#", ""},
		{"#", "", "#"},
		{" ##   ", "#  #  ", "    ##"},
		{"", "# ", ""},
		{"", "###  ", ""},
		{"", "#", ""}, // any other kind
	}[min(kind, 6)]
}

func (p *painter) at(x, y int) []byte {
	return p.lines[y*p.stride+1+3*x:]
}

func (p *painter) fill(area image.Rectangle, color rgb) {
	first := p.at(area.Min.X, area.Min.Y)[:3*area.Dx()]
	for done := copy(first, color[:]); done < len(first); {
		done += copy(first[done:], first[:done])
	}
	for y := area.Min.Y + 1; y < area.Max.Y; y++ {
		copy(p.at(area.Min.X, y), first)
	}
}

func (p *painter) stamp(shape mask, left int, color rgb) {
	for _, d := range shape {
		pixel := p.at(left+int(d.x), int(d.y))[:3]
		pixel[0] = mix(pixel[0], color[0], d.alpha)
		pixel[1] = mix(pixel[1], color[1], d.alpha)
		pixel[2] = mix(pixel[2], color[2], d.alpha)
	}
}
