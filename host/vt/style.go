package vt

import (
	"encoding/binary"
	"strconv"
)

// Color is the default (0), one of the 256 of the palette, or a true colour.
type Color uint32

const (
	indexedColor Color = 1 << 24
	trueColor    Color = 2 << 24
)

// Indexed is colour n of the palette.
func Indexed(n uint8) Color { return indexedColor | Color(n) }

// RGB is a true colour.
func RGB(r, g, b uint8) Color { return trueColor | Color(r)<<16 | Color(g)<<8 | Color(b) }

// Index is the colour's place in the palette, if it has one.
func (c Color) Index() (n uint8, ok bool) { return uint8(c), c&indexedColor != 0 }

// RGB gives the colour's components, with xterm's values past the palette's first 16. The default colour is black.
func (c Color) RGB() (r, g, b uint8) {
	n, indexed := c.Index()
	switch {
	case !indexed:
	case n < 16:
		c = [16]Color{
			0x1d2026, 0xe5636b, 0x7fc46f, 0xe2b95f, 0x5f9fe8, 0xc280e0, 0x55b8c4, 0xc9ced6,
			0x6b7380, 0xff8189, 0x9be08b, 0xf7d37c, 0x83b8fa, 0xdba0f5, 0x79d4df, 0xffffff,
		}[n]
	case n < 232:
		levels := [6]uint8{0, 95, 135, 175, 215, 255}
		return levels[(n-16)/36], levels[(n-16)/6%6], levels[(n-16)%6]
	default:
		grey := 8 + 10*(n-232)
		return grey, grey, grey
	}
	return uint8(c >> 16), uint8(c >> 8), uint8(c)
}

// The default colours of a terminal without a theme.
const (
	DefaultFG = trueColor | 0xd8dce3
	DefaultBG = trueColor | 0x111317
)

// Attrs is a set of text attributes.
type Attrs uint8

// The attributes, in the order of attrCodes.
const (
	Bold Attrs = 1 << iota
	Faint
	Italic
	Blink
	Inverse
	Hidden
	Strike
	Overline
)

var attrCodes = [...]string{"1", "2", "3", "5", "7", "8", "9", "53"}

// Style is how a cell is drawn. The zero Style is the default.
type Style struct {
	FG, BG, UnderlineColor Color
	Attrs                  Attrs
	Underline              uint8  // 0 none, then single, double, curly, dotted, dashed
	Link                   string // the target of an OSC 8 hyperlink
}

// pack is the style as history stores it.
func (s Style) pack() string {
	var out []byte
	for _, number := range []Color{s.FG, s.BG, s.UnderlineColor} {
		out = binary.AppendUvarint(out, uint64(number))
	}
	out = append(out, byte(s.Attrs), s.Underline)
	out = binary.AppendUvarint(out, uint64(len(s.Link)))
	return string(out) + s.Link
}

func unpackStyle(data []byte) (s Style, rest []byte) {
	var number int
	for _, color := range []*Color{&s.FG, &s.BG, &s.UnderlineColor} {
		number, data = cutNumber(data)
		*color = Color(number)
	}
	s.Attrs, s.Underline = Attrs(data[0]), data[1]
	number, data = cutNumber(data[2:])
	s.Link = string(data[:number])
	return s, data[number:]
}

// cutNumber takes a varint off data. A damaged one is negative.
func cutNumber(data []byte) (int, []byte) {
	number, size := binary.Uvarint(data)
	if size <= 0 {
		return -1, nil
	}
	return int(number), data[size:]
}

// appendChange adds the sequences that take a terminal from one style to another.
func appendChange(out []byte, from, to Style) []byte {
	if from.Link != to.Link {
		out = append(out, "\x1b]8;;"...)
		out = append(out, to.Link...)
		out = append(out, "\x1b\\"...)
	}
	from.Link = to.Link
	if from == to {
		return out
	}
	out = append(out, "\x1b["...)
	out = to.appendSGR(out)
	return append(out, 'm')
}

func (s Style) appendSGR(out []byte) []byte {
	out = append(out, '0')
	for bit, code := range attrCodes {
		if s.Attrs&(1<<bit) != 0 {
			out = append(append(out, ';'), code...)
		}
	}
	if s.Underline > 0 {
		out = append(out, ";4"...)
	}
	if s.Underline > 1 {
		out = append(out, ':', '0'+s.Underline)
	}
	out = s.FG.appendSGR(out, 30)
	out = s.BG.appendSGR(out, 40)
	return s.UnderlineColor.appendSGR(out, 50)
}

func (c Color) appendSGR(out []byte, base int) []byte {
	var numbers []int
	n, indexed := c.Index()
	switch {
	case c == 0:
	case !indexed:
		r, g, b := c.RGB()
		numbers = []int{base + 8, 2, int(r), int(g), int(b)}
	case n >= 16 || base == 50:
		numbers = []int{base + 8, 5, int(n)}
	default:
		numbers = []int{base + int(n/8)*60 + int(n%8)}
	}
	for _, number := range numbers {
		out = strconv.AppendInt(append(out, ';'), int64(number), 10)
	}
	return out
}
