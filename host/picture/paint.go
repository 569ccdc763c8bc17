package picture

import (
	"bytes"
	"image"
	"unicode/utf8"

	"localterm/host/vt"
)

const (
	underlineY = 18
	strikeY    = 11

	// The last of DECSCUSR's numbers for these shapes. Bars follow.
	blockCursor     = 2
	underlineCursor = 4
)

// painter draws one row of cells at a time, into scanlines as the encoder takes them.
type painter struct {
	cells       [][]vt.Cell
	cursor      image.Point // off the screen when hidden
	cursorShape int
	theme       *vt.Palette
	fg, bg      rgb
	palette     *palette
	glyphs      glyphs

	lines                    []byte
	width, stride, pixelSize int
}

func newPainter(screen *vt.Terminal) *painter {
	modes := screen.Modes()
	p := &painter{cells: screen.Cells(), cursor: image.Pt(-1, -1), cursorShape: modes.CursorShape}
	p.theme = screen.Palette()
	p.fg, p.bg = p.theme[vt.Foreground], p.theme[vt.Background]
	if modes.ReverseVideo {
		p.fg, p.bg = p.bg, p.fg
	}
	if modes.CursorVisible {
		p.cursor = image.Pt(screen.Cursor())
		if p.cells[p.cursor.Y][p.cursor.X].Width == 0 {
			p.cursor.X--
		}
	}
	p.glyphs.masks = map[glyph]mask{}
	p.palette = newPalette(p.pairs())
	p.width = len(p.cells[0])*cellW + 2*margin
	p.pixelSize = p.palette.pixelSize()
	p.stride = 1 + p.width*p.pixelSize
	p.lines = make([]byte, cellH*p.stride)
	return p
}

// pairs lists the screen's colours, each pair once.
func (p *painter) pairs() (pairs []pair) {
	seen := map[pair]bool{}
	add := func(colors pair) {
		if !seen[colors] {
			seen[colors] = true
			pairs = append(pairs, colors)
		}
	}
	add(pair{p.fg, p.bg})
	for row, cells := range p.cells {
		for col, cell := range cells {
			colors := p.colors(col, row)
			add(colors)
			if cell.Style.UnderlineColor != 0 {
				add(pair{cell.Style.UnderlineColor.In(p.theme), colors.bg})
			}
		}
	}
	return pairs
}

// blank is some lines of background. Like paint's result, it is valid until the next call.
func (p *painter) blank(height int) []byte {
	p.fill(image.Rect(0, 0, p.width, height), p.bg)
	return p.lines[:height*p.stride]
}

func (p *painter) paint(row int) ([]byte, error) {
	// Backgrounds go first, as a slanted glyph leans into the cells beside it.
	lines := p.blank(cellH)
	for col, cell := range p.cells[row] {
		if bg := p.colors(col, row).bg; bg != p.bg && cell.Width > 0 {
			p.fill(bounds(col, cell), bg)
		}
	}
	for col, cell := range p.cells[row] {
		if cell.Width == 0 || cell.Style.Attrs&vt.Hidden != 0 {
			continue
		}
		colors := p.colors(col, row)
		if char, _ := utf8.DecodeRuneInString(cell.Text); char != ' ' {
			shape, err := p.glyphs.mask(glyph{char, uint8(cell.Width), cell.Style.Attrs & (vt.Bold | vt.Italic)})
			if err != nil {
				return nil, err
			}
			p.drawGlyph(shape, bounds(col, cell), p.palette.ramp(colors))
		}
		p.decorate(bounds(col, cell), cell.Style, colors.fg)
	}
	if row == p.cursor.Y && p.cursorShape > blockCursor {
		p.thinCursor()
	}
	return lines, nil
}

func (p *painter) thinCursor() {
	const thickness = 2
	bar := bounds(p.cursor.X, p.cells[p.cursor.Y][p.cursor.X])
	if p.cursorShape <= underlineCursor {
		bar.Min.Y = cellH - thickness
	} else {
		bar.Max.X = bar.Min.X + thickness
	}
	p.fill(bar, p.colors(p.cursor.X, p.cursor.Y).fg)
}

func bounds(col int, cell vt.Cell) image.Rectangle {
	return image.Rect(margin+col*cellW, 0, margin+(col+cell.Width)*cellW, cellH)
}

func (p *painter) resolve(color vt.Color, byDefault rgb) rgb {
	if color == 0 {
		return byDefault
	}
	return color.In(p.theme)
}

func (p *painter) colors(col, row int) pair {
	style := &p.cells[row][col].Style
	underCursor := p.cursor == image.Pt(col, row) && p.cursorShape <= blockCursor
	colors := pair{p.resolve(style.FG, p.fg), p.resolve(style.BG, p.bg)}
	if underCursor && colors.fg == colors.bg {
		colors = pair{p.fg, p.bg}
	}
	inverse := style.Attrs&vt.Inverse != 0
	if inverse != underCursor {
		colors = pair{colors.bg, colors.fg}
	}
	if style.Attrs&vt.Faint != 0 {
		colors.fg = colors.blend(3, 5)
	}
	return colors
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
		color = style.UnderlineColor.In(p.theme)
	}
	for i, pattern := range underline(style.Underline) {
		for x := cell.Min.X; pattern != "" && x < cell.Max.X; x++ {
			if pattern[(x-margin)%len(pattern)] == '#' {
				p.fill(image.Rect(x, underlineY-1+i, x+1, underlineY+i), color)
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

func (p *painter) span(x, y, pixels int) []byte {
	return p.lines[y*p.stride+1+x*p.pixelSize:][:pixels*p.pixelSize]
}

func (p *painter) fill(area image.Rectangle, color rgb) {
	first := p.span(area.Min.X, area.Min.Y, area.Dx())
	ink := p.palette.pixel(color)
	for done := copy(first, ink[:p.pixelSize]); done < len(first); {
		done += copy(first[done:], first[:done])
	}
	for y := area.Min.Y + 1; y < area.Max.Y; y++ {
		copy(p.span(area.Min.X, y, area.Dx()), first)
	}
}

// drawGlyph draws a glyph, which leans out of its cell only over its own background.
func (p *painter) drawGlyph(shape mask, cell image.Rectangle, shades *ramp) {
	for _, d := range shape {
		x := cell.Min.X + int(d.x)
		target := p.span(x, int(d.y), 1)
		inCell := cell.Min.X <= x && x < cell.Max.X
		if inCell || bytes.HasPrefix(shades[0][:], target) {
			for i := range target {
				target[i] = shades[d.shade][i]
			}
		}
	}
}
