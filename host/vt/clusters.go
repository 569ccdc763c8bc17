package vt

import (
	"slices"
	"unicode/utf8"
)

// maxClusterBytes bounds what piles up in one cell. The longest emoji sequences have about 35.
const maxClusterBytes = 64

const leastClusterLimit = 64 << 10

// clusters holds the text of the cells that have more than one rune, each as a byte of length and then the text.
// Equal ones are not shared, since looking them up would cost several times as much as storing them again.
type clusters struct {
	data  []byte
	draft []byte // scratch
	last  int    // where the newest begins
	limit int    // how far past leastClusterLimit data may grow before a sweep
}

// add stores a cluster, and returns the char of a cell that shows it.
func (cs *clusters) add(text []byte) rune {
	cs.last = len(cs.data)
	cs.data = append(append(cs.data, byte(len(text))), text...)
	return clusterBase + rune(cs.last)
}

// extendLast adds a mark to the newest cluster, if that has room.
func (cs *clusters) extendLast(mark []byte) {
	if length := int(cs.data[cs.last]) + len(mark); length <= maxClusterBytes {
		cs.data[cs.last] = byte(length)
		cs.data = append(cs.data, mark...)
	}
}

func (cs *clusters) text(char rune) []byte {
	entry := cs.data[char-clusterBase:]
	return entry[1 : 1+entry[0]]
}

// appendChar adds what a cell shows.
func (cs *clusters) appendChar(out []byte, char rune) []byte {
	switch {
	case char >= clusterBase:
		return append(out, cs.text(char)...)
	case char >= ' ':
		return utf8.AppendRune(out, char)
	}
	return out
}

func (cs *clusters) appendText(out []byte, cells []cell) []byte {
	for len(cells) > 0 {
		out, cells = cs.appendRun(out, cells)
	}
	return out
}

// appendRun adds the text of the cells up to the first change of style.
func (cs *clusters) appendRun(out []byte, cells []cell) (text []byte, rest []cell) {
	style := cells[0].style
	for {
		out = slices.Grow(out, len(cells))
		n := copyASCII(out[len(out):cap(out)], cells, style)
		out = out[:len(out)+n]
		cells = cells[n:]
		for len(cells) > 0 && cells[0].style == style && !cells[0].isASCII() {
			out = cs.appendChar(out, cells[0].char)
			cells = cells[1:]
		}
		if len(cells) == 0 || cells[0].style != style {
			return out, cells
		}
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

// sweepClusters drops those that no cell refers to any more, once there are many.
func (t *Terminal) sweepClusters() {
	old := t.clusters
	if len(old.data) < leastClusterLimit+old.limit {
		return
	}
	t.clusters = clusters{data: make([]byte, 0, len(old.data))}
	cells := 0
	for _, s := range []*screen{&t.primary, &t.alternate} {
		for _, r := range s.rows {
			cells += len(r.cells)
			for i, c := range r.cells {
				if c.char >= clusterBase {
					r.cells[i].char = t.clusters.add(old.text(c.char))
				}
			}
		}
	}
	t.clusters.limit = 4*len(t.clusters.data) + cells
}
