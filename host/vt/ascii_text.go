package vt

import "encoding/binary"

// asciiText is ASCII text that was printed from a row's first column on. Most rows of a flood scroll
// into history like that, so a row keeps them as they came, and makes cells only when something needs those.
type asciiText struct {
	text []byte
	runs []styleRun
}

type styleRun struct {
	length int
	style  uint32
}

func (d *asciiText) clear() { d.text, d.runs = d.text[:0], d.runs[:0] }

// write puts ASCII text at column x.
func (r *row) write(x int, text []byte, style uint32) {
	d := &r.asciiText
	if len(r.cells) > 0 || x < len(d.text) {
		fillFromASCII(r.open(x, x+len(text)), text, style)
		return
	}
	r.forgetTabs(x, x+len(text))
	if gap := x - len(d.text); gap > 0 {
		for range gap {
			d.text = append(d.text, ' ')
		}
		d.addRun(gap, 0)
	}
	d.text = append(d.text, text...)
	r.hash = 0
	d.addRun(len(text), style)
}

func (d *asciiText) addRun(length int, style uint32) {
	if last := len(d.runs) - 1; last >= 0 && d.runs[last].style == style {
		d.runs[last].length += length
	} else {
		d.runs = append(d.runs, styleRun{length, style})
	}
}

// ensureCells must come before any use of a row's cells.
func (r *row) ensureCells() {
	if len(r.asciiText.text) > 0 {
		r.makeCells()
	}
}

func (r *row) makeCells() {
	text, runs := r.asciiText.text, r.asciiText.runs
	r.asciiText.clear()
	tabs := r.tabs
	r.tabs = nil // nothing is overwritten here
	cells := r.open(0, len(text))
	r.tabs = tabs
	for _, run := range runs {
		fillFromASCII(cells[:run.length], text, run.style)
		cells, text = cells[run.length:], text[run.length:]
	}
}

// fillFromASCII fills cells from ASCII text.
func fillFromASCII(cells []cell, text []byte, style uint32) {
	for i, c := range text[:len(cells)] {
		cells[i] = cell{rune(c), style}
	}
}

// isWholeRow says whether the text can be stored as it is, with no blanks to add or trim.
func (d *asciiText) isWholeRow(wrapped bool, cols int) bool {
	if wrapped {
		return len(d.text) == cols
	}
	return len(d.text) > 0 && d.text[len(d.text)-1] != ' '
}

// pack adds a row's part of its line to text, and its styles to runs, as history stores them.
func (t *Terminal) pack(r *row, text, runs []byte) (moreText, moreRuns []byte) {
	addRun := func(length int, style uint32, isLast bool) {
		if style != 0 || !isLast {
			runs = binary.AppendUvarint(runs, uint64(length))
			runs = append(runs, t.tables.styles[style].packed...)
		}
	}
	if d := &r.asciiText; d.isWholeRow(r.wrapped, t.cols) {
		for i, run := range d.runs {
			addRun(run.length, run.style, i == len(d.runs)-1)
		}
		return append(text, d.text...), runs
	}
	for cells := r.content(t.cols); len(cells) > 0; {
		style, before := cells[0].style, len(text)
		text, cells = t.clusters.appendRun(text, cells)
		addRun(len(text)-before, style, len(cells) == 0)
	}
	return text, runs
}
