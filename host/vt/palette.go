package vt

// A Palette is the red, green and blue of the sixteen ANSI colours, and then of these.
type Palette = [CursorColor + 1][3]byte

// Places in a Palette.
const (
	Background = 16 + iota
	Foreground
	CursorColor
)

// Palette is what the colours are said to be when a program asks, and are drawn as in pictures.
func (t *Terminal) Palette() *Palette {
	palette := Palette{Background: DefaultBG.In(nil), Foreground: DefaultFG.In(nil), CursorColor: DefaultFG.In(nil)}
	for n := range uint8(Background) {
		palette[n] = Indexed(n).In(nil)
	}
	if t.Theme != nil {
		palette = t.Theme(palette)
	}
	return &palette
}

// cachedPalette asks Theme once for each Feed, since some programs query hundreds of colours in a row.
func (t *Terminal) cachedPalette() *Palette {
	if t.palette == nil {
		t.palette = t.Palette()
	}
	return t.palette
}

// In gives the colour's components, with the first sixteen taken from palette unless that is nil.
func (c Color) In(palette *Palette) [3]byte {
	if n, indexed := c.Index(); indexed && n < Background && palette != nil {
		return palette[n]
	}
	r, g, b := c.RGB()
	return [3]byte{r, g, b}
}

func (t *Terminal) reportColor(which string, c [3]byte, terminator string) {
	t.answer("\x1b]%s;rgb:%04x/%04x/%04x%s", which, int(c[0])*0x101, int(c[1])*0x101, int(c[2])*0x101, terminator)
}

// reportScheme tells a program whether the background is dark or light.
func (t *Terminal) reportScheme() {
	const dark, light = 1, 2
	scheme := dark
	bg := t.cachedPalette()[Background]
	luma := (299*int(bg[0]) + 587*int(bg[1]) + 114*int(bg[2])) / 1000
	if luma >= 128 {
		scheme = light
	}
	t.answer("\x1b[?997;%dn", scheme)
}
