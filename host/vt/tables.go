package vt

import (
	"slices"
	"unicode/utf8"
)

// tables hold the styles and grapheme clusters that cells refer to, which keeps a cell at eight bytes.
type tables struct {
	styles   []storedStyle // the first is the default
	styleIDs map[Style]uint32
	recent   [64]uint32 // style ids by hash, to spare the map

	clusters   []string
	clusterIDs map[string]rune

	weight, limit int // roughly in bytes
}

type storedStyle struct {
	Style
	packed string
}

const entryWeight, leastTableLimit = 128, 256 << 10

func (tb *tables) reset() {
	*tb = tables{styles: []storedStyle{{packed: Style{}.pack()}}, styleIDs: map[Style]uint32{{}: 0}, limit: leastTableLimit}
}

func (tb *tables) styleID(s *Style) uint32 {
	slot := &tb.recent[(uint32(s.FG)*31+uint32(s.BG)*131+uint32(s.Attrs)*7)%uint32(len(tb.recent))]
	if tb.styles[*slot].Style == *s {
		return *slot
	}
	id, known := tb.styleIDs[*s]
	if !known {
		id = uint32(len(tb.styles))
		tb.styles = append(tb.styles, storedStyle{*s, s.pack()})
		tb.styleIDs[*s] = id
		tb.weight += entryWeight + len(s.Link)
	}
	*slot = id
	return id
}

func (tb *tables) clusterChar(text []byte) rune {
	char, known := tb.clusterIDs[string(text)]
	if !known {
		if tb.clusterIDs == nil {
			tb.clusterIDs = map[string]rune{}
		}
		cluster := string(text)
		char = clusterBase + rune(len(tb.clusters))
		tb.clusters = append(tb.clusters, cluster)
		tb.clusterIDs[cluster] = char
		tb.weight += entryWeight
	}
	return char
}

// appendChar adds what a cell shows.
func (tb *tables) appendChar(out []byte, char rune) []byte {
	switch {
	case char >= clusterBase:
		return append(out, tb.clusters[char-clusterBase]...)
	case char >= ' ':
		return utf8.AppendRune(out, char)
	}
	return out
}

func (tb *tables) appendText(out []byte, cells []cell) []byte {
	for len(cells) > 0 {
		out, cells = tb.appendRun(out, cells)
	}
	return out
}

// appendRun adds the text of the cells up to the first change of style.
func (tb *tables) appendRun(out []byte, cells []cell) (text []byte, rest []cell) {
	for style := cells[0].style; ; cells = cells[1:] {
		out = slices.Grow(out, len(cells))
		n := copyASCII(out[len(out):cap(out)], cells, style)
		out = out[:len(out)+n]
		cells = cells[n:]
		if len(cells) == 0 || cells[0].style != style {
			return out, cells
		}
		out = tb.appendChar(out, cells[0].char)
	}
}

// copyASCII copies cells for as long as they are ASCII in that style. Inlined, its loop would run out of registers.
//
//go:noinline
func copyASCII(out []byte, cells []cell, style uint32) int {
	out, space := out[:len(cells)], cell{' ', style}.bits()
	for i, c := range cells {
		if c.bits()-space >= utf8.RuneSelf-' ' {
			return i
		}
		out[i] = byte(c.char)
	}
	return len(cells)
}

// sweepTables drops the entries that no cell refers to any more, once there are many.
func (t *Terminal) sweepTables() {
	if t.tables.weight < t.tables.limit {
		return
	}
	old, cells := t.tables, 0
	t.tables.reset()
	for _, s := range []*screen{&t.primary, &t.alternate} {
		for _, r := range s.rows {
			r.ensureCells()
			r.hash = 0
			cells += len(r.cells)
			for i := range r.cells {
				c := &r.cells[i]
				c.style = t.tables.styleID(&old.styles[c.style].Style)
				if c.char >= clusterBase {
					c.char = t.tables.clusterChar([]byte(old.clusters[c.char-clusterBase]))
				}
			}
		}
	}
	t.tables.limit += 2*t.tables.weight + 8*cells
}
