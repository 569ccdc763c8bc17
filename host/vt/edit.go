package vt

import "slices"

// erasedCell is the cell that erasing leaves: blank, in the current background.
func (t *Terminal) erasedCell() cell {
	if t.style.BG == 0 {
		return blank
	}
	t.sweepTables()
	return cell{' ', t.tables.styleID(&Style{BG: t.style.BG})}
}

func (t *Terminal) eraseRows(from, to int) {
	with := t.erasedCell()
	for _, r := range t.active.rows[from:to] {
		r.cells = r.cells[:0]
		r.wrapped = false
		r.hash = 0
		r.tabs = r.tabs[:0]
		r.asciiText.clear()
		if with != blank {
			r.fill(0, t.cols, with)
		}
	}
}

// endLineAbove cuts the soft wrap that leads into row y.
func (t *Terminal) endLineAbove(y int) {
	if y > 0 {
		t.active.rows[y-1].unwrap()
	}
}

// scrollOff scrolls the region up. What leaves the top of the primary screen goes to history.
func (t *Terminal) scrollOff(n int) {
	n = min(n, t.bottom-t.top+1)
	if t.active == &t.primary && t.top == 0 && t.fullWidth() {
		for _, r := range t.primary.rows[:n] {
			t.retire(r)
		}
		t.scrolled = true
		t.lowestFedRow = max(t.lowestFedRow-n, 0)
	}
	t.scroll(t.top, n)
}

// scroll moves the rows between top and the bottom margin up by n, or down if n is negative.
func (t *Terminal) scroll(top, n int) {
	rows := t.active.rows[top : t.bottom+1]
	n = clamp(n, -len(rows), len(rows))
	if !t.fullWidth() {
		t.scrollColumns(rows, n)
		return
	}
	t.endLineAbove(top)
	if n < 0 {
		rotate(rows, len(rows)+n)
		t.eraseRows(top, top-n)
		t.endLineAbove(t.bottom + 1)
		return
	}
	rotate(rows, n)
	t.eraseRows(t.bottom+1-n, t.bottom+1)
}

// rotate moves the first n rows to the end.
func rotate(rows []*row, n int) {
	if n == 1 {
		first := rows[0]
		rows[copy(rows, rows[1:])] = first
		return
	}
	slices.Reverse(rows[:n])
	slices.Reverse(rows[n:])
	slices.Reverse(rows)
}

// scrollColumns is scroll between a left and a right margin.
func (t *Terminal) scrollColumns(rows []*row, n int) {
	with := t.erasedCell()
	from, to := t.left, t.right+1
	for _, r := range rows {
		r.unwrap()
		r.extend(to)
		r.open(from, to)
	}
	for i := range rows {
		if n < 0 {
			i = len(rows) - 1 - i
		}
		if i+n >= 0 && i+n < len(rows) {
			copy(rows[i].cells[from:to], rows[i+n].cells[from:to])
		} else {
			rows[i].fill(from, to, with)
		}
	}
}

// shiftColumns moves all rows of the region sideways, from column x to the right margin.
func (t *Terminal) shiftColumns(x, n int) {
	if !t.insideMargins() {
		return
	}
	with := t.erasedCell()
	for _, r := range t.active.rows[t.top : t.bottom+1] {
		r.shift(x, t.right+1, n, with)
	}
}

// shiftCharacters is ICH, or DCH if n is negative.
func (t *Terminal) shiftCharacters(n int) {
	if t.insideColumns() {
		t.active.rows[t.y].shift(t.x, t.right+1, n, t.erasedCell())
		t.wrapPending = false
	}
}

// shiftLines is DL, or IL if n is negative.
func (t *Terminal) shiftLines(n int) {
	if t.insideMargins() {
		t.scroll(t.y, n)
		t.carriageReturn()
	}
}

// eraseInLine is EL. Unlike xterm, it spares a last column that has just been written,
// since `grep --color` would otherwise lose a character at each wrap.
func (t *Terminal) eraseInLine(mode int) {
	r := t.active.rows[t.y]
	switch {
	case mode == 0 && !t.wrapPending:
		r.fill(t.x, t.cols, t.erasedCell())
		r.unwrap()
		// fish forces a wrap with blanks to get its prompt onto a row of its own.
		startsWrappedRow := t.x == 0 && t.y > 0 && t.active.rows[t.y-1].wrapped
		if startsWrappedRow && len(t.active.rows[t.y-1].used()) < t.cols-1 {
			t.endLineAbove(t.y)
		}
	case mode == 1:
		r.fill(0, t.x+1, t.erasedCell())
	case mode == 2:
		t.eraseRows(t.y, t.y+1)
	}
}

// eraseInDisplay is ED. Clearing the whole primary screen loses nothing: its text goes to history.
func (t *Terminal) eraseInDisplay(mode int) {
	justWentHome := t.x == 0 && t.y == 0 && t.previous == afterHome
	switch {
	case mode == 2, mode == 0 && justWentHome:
		if t.active == &t.primary {
			t.retireScreen()
		}
		t.eraseRows(0, t.rows)
		t.clears++
	case mode == 0:
		t.eraseInLine(0)
		t.active.rows[t.y].unwrap()
		t.eraseRows(t.y+1, t.rows)
		if t.x == 0 {
			t.endLineAbove(t.y)
		}
		if t.x == 0 && t.OnEraseBelow != nil {
			t.OnEraseBelow()
		}
	case mode == 1:
		t.eraseRows(0, t.y)
		t.eraseInLine(1)
	case mode == 3 && t.active == &t.primary:
		t.history.hideAll()
	}
}

// retireScreen sends the primary screen's rows in use to history, as it is about to be erased.
func (t *Terminal) retireScreen() {
	rows := t.primary.rows[:max(t.primary.rowsWithText(), t.lowestFedRow)]
	for i, r := range rows {
		if i == len(rows)-1 {
			r.unwrap()
		}
		t.retire(r)
	}
	t.lowestFedRow = 0
}

// rowsWithText counts the rows down to the last one that is not blank.
func (s *screen) rowsWithText() int {
	n := len(s.rows)
	for n > 0 && !s.rows[n-1].hasText() {
		n--
	}
	return n
}

// alignmentTest is DECALN.
func (t *Terminal) alignmentTest() {
	t.resetMargins()
	t.moveTo(0, 0)
	for _, r := range t.active.rows {
		r.fill(0, t.cols, cell{char: 'E'})
		r.unwrap()
	}
}
