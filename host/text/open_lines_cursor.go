package text

import "slices"

// jump is a move to a place on the screen. Which line stands there is unknown, so none is overwritten.
func (l *openLines) jump() {
	l.finish()
	l.jumped = l.midLine
}

func (l *openLines) moveColumns(n int) {
	if l.beginEdit() {
		l.x = min(max(l.x+n, 0), maxColumns)
	}
}

func (l *openLines) moveToColumn(x int) {
	if l.beginEdit() {
		l.x = x
	}
}

// moveRows goes down, or up if n is negative, as far as there are open lines.
func (l *openLines) moveRows(n int) {
	if !l.beginEdit() {
		return
	}
	for l.y+n < 0 {
		if !l.openLineAbove() {
			break
		}
	}
	for l.y+n >= len(l.rows) && len(l.rows) < maxRows {
		l.rows = append(l.rows, editRow{})
	}
	l.y = min(max(l.y+n, 0), len(l.rows)-1)
}

func (l *openLines) saveCursor() {
	l.saved = nil
	if l.beginEdit() {
		l.saved = &position{column: l.x, line: l.line + l.y}
	}
}

// restoreCursor goes back to the saved place, if its line is still open.
func (l *openLines) restoreCursor() {
	if l.saved == nil || !l.beginEdit() {
		l.jump()
		return
	}
	l.moveRows(l.saved.line - (l.line + l.y))
	l.x = l.saved.column
	if l.line+l.y != l.saved.line {
		l.jump()
	}
}

// atEnd says that nothing stands after the cursor.
func (l *openLines) atEnd() bool { return len(l.rows) == 0 && l.returns == 0 }

func (l *openLines) eraseInLine(mode int) {
	nothingToErase := mode == 0 && l.atEnd()
	if nothingToErase || !l.beginEdit() {
		return
	}
	row := &l.rows[l.y]
	switch mode {
	case 0:
		row.truncate(l.x)
	case 1:
		row.erase(0, l.x+1)
	case 2:
		row.truncate(0)
	}
}

// eraseInDisplay erases only downwards. Clearing the screen loses no text.
func (l *openLines) eraseInDisplay(mode int) {
	switch {
	case mode == 2:
		l.jump()
	case mode == 0 && !l.atEnd() && l.beginEdit():
		l.rows = l.rows[:l.y+1]
		l.rows[l.y].truncate(l.x)
	}
}

func (l *openLines) eraseCharacters(n int) {
	if l.beginEdit() {
		l.rows[l.y].erase(l.x, l.x+n)
	}
}

func (l *openLines) deleteCharacters(n int) {
	if l.beginEdit() {
		l.rows[l.y].remove(l.x, l.x+n)
	}
}

func (l *openLines) deleteRows(n int) {
	if !l.beginEdit() {
		return
	}
	l.rows = slices.Delete(l.rows, l.y, min(l.y+n, len(l.rows)))
	if l.y == len(l.rows) {
		l.rows = append(l.rows, editRow{})
	}
	l.x = 0
}
