package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

const (
	tabWidth     = 8
	maxCellBytes = 64 // bounds the marks that pile up on one character
)

// An editRow is a line of a Transcript in which the cursor moves about.
type editRow struct {
	cells       []string // by column; "" is a further column of a wide character or a tab
	endsInCR    bool     // the line was written with CR LF
	overwritten bool     // so blanks at its end were there to wipe something out
}

func newEditRow(line string) editRow {
	row := editRow{cells: make([]string, 0, len(line))}
	line, row.endsInCR = strings.CutSuffix(line, "\r")
	for line != "" {
		_, size := utf8.DecodeRuneInString(line)
		row.put(len(row.cells), line[:size])
		line = line[size:]
	}
	return row
}

func (r *editRow) isEmpty() bool { return len(r.cells) == 0 }

// put writes a character, or a byte that is none, at column x, and gives the column after it.
func (r *editRow) put(x int, char string) (next int) {
	if char == "\t" {
		return r.tab(x)
	}
	width := displaywidth.String(char)
	if width == 0 && x > 0 && x <= len(r.cells) {
		before := &r.cells[r.start(x-1)]
		if *before != "\t" && len(*before) < maxCellBytes {
			*before += char
			return x
		}
	}
	if x < len(r.cells) {
		r.overwritten = true
		if start := r.start(x); r.cells[start] != "\t" {
			x = start // an overstrike goes back over a wide character with one backspace
		}
	}
	return r.set(x, x+max(width, 1), char)
}

// tab stays a tab unless it moves over text, which it does not erase.
func (r *editRow) tab(x int) (next int) {
	next = x + tabWidth - x%tabWidth
	passed := r.cells[min(x, len(r.cells)):min(next, len(r.cells))]
	if strings.Trim(strings.Join(passed, ""), " \t") != "" {
		return next
	}
	return r.set(x, next, "\t")
}

func (r *editRow) set(from, to int, char string) (next int) {
	for len(r.cells) < to {
		r.cells = append(r.cells, " ")
	}
	r.split(from)
	r.split(to)
	clear(r.cells[from:to])
	r.cells[from] = char
	return to
}

// start is the first column of the character that covers column x.
func (r *editRow) start(x int) int {
	for r.cells[x] == "" {
		x--
	}
	return x
}

// split blanks a character that lies across the left edge of column x.
func (r *editRow) split(x int) {
	if x >= len(r.cells) || r.cells[x] != "" {
		return
	}
	start := r.start(x)
	r.cells[start] = " "
	for i := start + 1; i < len(r.cells) && r.cells[i] == ""; i++ {
		r.cells[i] = " "
	}
}

func (r *editRow) truncate(x int) {
	r.remove(x, len(r.cells))
	if r.isEmpty() {
		*r = editRow{cells: r.cells}
	}
}

func (r *editRow) remove(from, to int) {
	if from < len(r.cells) {
		r.split(from)
		r.split(to)
		r.cells = slices.Delete(r.cells, from, min(to, len(r.cells)))
	}
}

func (r *editRow) erase(from, to int) {
	if to >= len(r.cells) {
		r.truncate(from)
		return
	}
	for x := from; x < to; x++ {
		r.set(x, x+1, " ")
	}
}

func (r *editRow) appendTo(text []byte) []byte {
	cells := r.cells
	for r.overwritten && len(cells) > 0 && cells[len(cells)-1] == " " {
		cells = cells[:len(cells)-1]
	}
	for _, cell := range cells {
		text = append(text, cell...)
	}
	if r.endsInCR {
		text = append(text, '\r')
	}
	return text
}
