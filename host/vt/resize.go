package vt

// Resize changes the screen's size. The primary screen's lines are wrapped anew and keep their
// numbers, and rows that no longer fit go to history. The alternate screen is cut, as its program redraws it.
func (t *Terminal) Resize(cols, rows int) {
	cols, rows = clamp(cols, 1, MaxSize), clamp(rows, 1, MaxSize)
	if cols == t.cols && rows == t.rows {
		return
	}
	at := &t.cursor
	if t.active != &t.primary {
		at = &t.primary.saved
		at.y = t.primaryCursorRow
		t.wrapPending = false
		t.cropAlternate(cols, rows)
	}
	fresh := t.reflow(cols, at)
	t.cols, t.rows = cols, rows
	for len(fresh) > rows {
		t.retire(fresh[0])
		fresh = fresh[1:]
		at.y = max(at.y-1, 0)
	}
	t.primary.rows = append(fresh, blankRows(rows-len(fresh))...)
	t.lowestFedRow = at.y
	t.primaryCursorRow = at.y
	t.scrolled = true
	t.resetMargins()
	t.tabs = defaultTabs(t.tabs, cols)
	for _, c := range []*cursor{&t.cursor, &t.primary.saved, &t.alternate.saved} {
		c.x, c.y = min(c.x, cols-1), min(c.y, rows-1)
		c.wrapPending = c.wrapPending && c == &t.cursor && c.x == cols-1
	}
}

func (t *Terminal) cropAlternate(cols, rows int) {
	kept := t.alternate.rows[:min(rows, t.rows)]
	for _, r := range kept {
		r.unwrap()
		r.fill(cols, MaxSize, blank)
	}
	t.alternate.rows = append(kept, blankRows(rows-len(kept))...)
}

// reflow wraps the primary screen's rows in use at cols, and moves at with its character.
func (t *Terminal) reflow(cols int, at *cursor) (fresh []*row) {
	old := t.primary.rows[:max(t.primary.rowsWithText(), at.y+1)]
	var line []cell
	var tabs []tabSpan // of line
	offset := -1       // of the cursor in line
	oldY := at.y
	for y, r := range old {
		if y == oldY {
			offset = len(line) + at.x
			if at.wrapPending {
				offset++
			}
		}
		for _, s := range r.tabs {
			tabs = append(tabs, tabSpan{len(line) + s.from, len(line) + s.to, s.count})
		}
		line = append(line, r.content(t.cols)...)
		if r.wrapped && y < len(old)-1 {
			continue
		}
		// Coloured blanks at the end are a background, not text to wrap.
		for len(line) > max(offset, cols) && line[len(line)-1].char == ' ' {
			line = line[:len(line)-1]
		}
		for len(line) < offset {
			line = append(line, blank)
		}
		for more := true; more; {
			r, taken := cutRow(line, cols)
			if r.wrapped {
				r.tabs, tabs = cutTabs(tabs, taken)
				r.tabs = fitTabs(r.tabs, cols)
			} else {
				r.tabs = fitTabs(tabs, cols)
				tabs = nil
			}
			line = line[taken:]
			more = r.wrapped
			if offset >= 0 && (offset < taken || !more) {
				at.x = min(offset, cols-1)
				at.y = len(fresh)
				at.wrapPending = offset >= cols
				offset = -1
			}
			fresh = append(fresh, r)
			offset -= taken
		}
		offset = -1
	}
	return fresh
}

// cutRow makes a row of the start of line.
func cutRow(line []cell, cols int) (r *row, taken int) {
	taken = min(len(line), cols)
	r = &row{cells: append([]cell(nil), line[:taken]...)}
	if taken < len(line) && line[taken].char == wideTail {
		if cols == 1 { // there is no room for a wide character at all
			r.cells[0].char = '\ufffd'
			taken = 2
		} else {
			taken--
			r.cells[taken] = cell{char: wrapPad}
		}
	}
	r.wrapped = taken < len(line)
	return r, taken
}
