package vt

import "unicode/utf8"

// A cell's char is a rune, one of the two marks below, or clusterBase plus an offset into the clusters.
type cell struct {
	char  rune
	style uint32 // an index into the table of styles
}

const (
	wideTail    rune = 0 // the second half of a wide character
	wrapPad     rune = 1 // a last column that a wide character did not fit into
	clusterBase rune = 1 << 21
)

var blank = cell{char: ' '}

func (c cell) isASCII() bool { return c.char >= ' ' && c.char < utf8.RuneSelf }

func (c cell) bits() uint64 { return uint64(c.style)<<32 | uint64(uint32(c.char)) }

// A row holds only as many cells as have been written. The rest are blank.
type row struct {
	cells     []cell
	asciiText asciiText // in place of cells
	tabs      []tabSpan // from left to right
	wrapped   bool      // its line goes on in the next row
	hash      uint64    // 0 after a change
}

func blankRows(n int) []*row {
	store, rows := make([]row, n), make([]*row, n)
	for i := range rows {
		rows[i] = &store[i]
	}
	return rows
}

func (r *row) at(x int) cell {
	r.ensureCells()
	if x < len(r.cells) {
		return r.cells[x]
	}
	return blank
}

// open returns cells from up to to, all of which the caller overwrites. A wide character that is cut in two is blanked.
func (r *row) open(from, to int) []cell {
	r.ensureCells()
	r.forgetTabs(from, to)
	r.hash = 0
	if from != len(r.cells) {
		r.extend(from)
		r.split(from)
		r.split(to)
	}
	if to > cap(r.cells) {
		r.cells = append(make([]cell, 0, max(to, 2*cap(r.cells), 32)), r.cells...)
	}
	r.cells = r.cells[:max(to, len(r.cells))]
	return r.cells[from:to]
}

func (r *row) extend(length int) {
	r.ensureCells()
	for len(r.cells) < length {
		r.cells = append(r.cells, blank)
	}
}

// split makes sure that no wide character lies across the left edge of column x.
func (r *row) split(x int) {
	if x > 0 && x < len(r.cells) && r.cells[x].char == wideTail {
		r.cells[x-1].char, r.cells[x].char = ' ', ' '
	}
}

func (r *row) fill(from, to int, with cell) {
	r.forgetTabs(from, to)
	if with == blank && from >= len(r.cells)+len(r.asciiText.text) {
		return
	}
	r.ensureCells()
	if with == blank && to >= len(r.cells) {
		r.split(from)
		r.cells = r.cells[:min(from, len(r.cells))]
		r.hash = 0
		return
	}
	cells := r.open(from, to)
	for i := range cells {
		cells[i] = with
	}
}

// shift moves the cells from up to to by n columns, to the right if n is positive, and fills the gap.
func (r *row) shift(from, to, n int, with cell) {
	n = clamp(n, from-to, to-from)
	r.extend(to)
	if last := &r.cells[to-1]; last.char == wrapPad {
		last.char = ' '
	}
	cells := r.open(from, to)
	gap := cells[:max(n, 0)]
	if n > 0 {
		r.split(to - n)
		copy(cells[n:], cells)
	} else {
		r.split(from - n)
		gap = cells[copy(cells, cells[-n:]):]
	}
	for i := range gap {
		gap[i] = with
	}
}

// unwrap ends the row's line.
func (r *row) unwrap() {
	if n := len(r.cells); n > 0 && r.cells[n-1].char == wrapPad {
		r.cells[n-1] = blank
		r.hash = 0
	}
	r.wrapped = false
}

// used is the cells without the plain blanks at their end.
func (r *row) used() []cell {
	r.ensureCells()
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == blank {
		n--
	}
	return r.cells[:n]
}

// content is the row's part of its logical line: a wrapped row counts to the right edge.
func (r *row) content(cols int) []cell {
	if !r.wrapped {
		return r.used()
	}
	r.extend(cols)
	if r.cells[cols-1].char == wrapPad {
		return r.cells[:cols-1]
	}
	return r.cells
}

func (r *row) hasText() bool {
	r.ensureCells()
	for _, c := range r.cells {
		if c.char != ' ' {
			return true
		}
	}
	return false
}

func (r *row) digest(cs *clusters) uint64 {
	if r.hash == 0 {
		cells := r.used()
		r.hash = 1
		for _, c := range cells {
			if c.char >= clusterBase { // by its text, as a redrawn one has another offset
				for _, b := range cs.text(c.char) {
					r.hash = mix(r.hash, uint64(b))
				}
				c.char = clusterBase
			}
			r.hash = mix(r.hash, c.bits())
		}
	}
	return r.hash
}

func mix(hash, value uint64) uint64 {
	hash = (hash ^ value) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}
