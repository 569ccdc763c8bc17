package text

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

const (
	windowBytes = 64 << 10 // at least this much of the latest text can still be overwritten
	maxRows     = 200      // how far the cursor can go up
	maxColumns  = 4096     // a longer line is data, not a display, and is never overwritten
)

// openLines is the end of a Transcript, which the command may yet overwrite.
// Nearly all output is only ever added to, and stays bytes. Lines become rows of cells while the cursor moves about in them.
type openLines struct {
	out func([]byte)

	text    []byte
	midLine bool // the start of text's first line has been given out

	rows []editRow // the lines after text. With none, the cursor is at the end of text.
	x, y int       // the cursor in rows
	char []byte    // the start of a character that is meant for rows

	returns int       // carriage returns that may yet prove to be part of a line's ending
	jumped  bool      // the cursor has left the last line unfinished, so the next text begins a new one
	saved   *position // the saved cursor
	line    int       // the number of the line in which text ends
}

type position struct{ column, line int }

// write takes output that has no escape sequences.
func (l *openLines) write(raw []byte) {
	for len(raw) > 0 {
		appending := len(l.rows) == 0 && l.returns == 0 && !l.jumped
		if appending {
			raw = l.appendPlain(raw)
		}
		if len(raw) > 0 {
			l.writeByte(raw[0])
			raw = raw[1:]
		}
		l.emitOldText()
	}
}

// appendPlain is the fast path. It stops at a backspace, and at a carriage return that is not the terminal's own.
func (l *openLines) appendPlain(raw []byte) (rest []byte) {
	text := slices.Grow(l.text, len(raw))
	room := text[len(text):][:len(raw)]
	n, lines := 0, 0
	for i, c := range raw {
		if c <= '\r' {
			if c == '\r' && i+1 < len(raw) && raw[i+1] == '\n' {
				continue
			}
			if c == '\r' || c == '\b' {
				rest = raw[i:]
				break
			}
			if c == '\n' {
				lines++
			}
		}
		room[n] = c
		n++
	}
	l.text = text[:len(text)+n]
	l.line += lines
	return rest
}

// emitOldText gives out what has left the window.
func (l *openLines) emitOldText() {
	for len(l.text) >= 2*windowBytes {
		l.emit(windowBytes)
	}
}

func (l *openLines) emit(n int) {
	if n > 0 {
		l.out(l.text[:n])
		l.midLine = l.text[n-1] != '\n'
		l.text = l.text[:copy(l.text, l.text[n:])]
	}
}

func (l *openLines) writeByte(c byte) {
	switch c {
	case '\r':
		l.returns = min(l.returns+1, maxColumns)
	case '\n':
		l.lineFeed()
	case '\b':
		l.moveColumns(-1)
	default:
		l.print(c)
	}
}

func (l *openLines) print(c byte) {
	l.applyReturns()
	if l.jumped {
		l.lineFeed()
	}
	if len(l.rows) == 0 {
		l.text = append(l.text, c)
		return
	}
	l.char = append(l.char, c)
	for utf8.FullRune(l.char) {
		l.putChar()
	}
	if l.x > maxColumns {
		l.closeRows()
	}
}

func (l *openLines) putChar() {
	_, size := utf8.DecodeRune(l.char)
	l.x = l.rows[l.y].put(l.x, string(l.char[:size]))
	l.char = l.char[:copy(l.char, l.char[size:])]
}

// flushPartialChar writes the bytes of a character that will not be finished.
func (l *openLines) flushPartialChar() {
	for len(l.char) > 0 {
		l.putChar()
	}
}

func (l *openLines) lineFeed() {
	l.flushPartialChar()
	switch {
	case len(l.rows) == 0:
		for range l.returns - 1 { // the last one is the terminal's
			l.text = append(l.text, '\r')
		}
		l.endLine()
	case l.y == len(l.rows)-1:
		l.closeRows()
		l.endLine()
	default:
		l.x = 0
		l.y++
		onFreshLine := l.y == len(l.rows)-1 && l.rows[l.y].isEmpty()
		if onFreshLine {
			l.closeRows()
		}
	}
	l.returns = 0
	l.jumped = false
}

func (l *openLines) endLine() {
	l.text = append(l.text, '\n')
	l.line++
}

// applyReturns moves the cursor for carriage returns that did not end a line.
func (l *openLines) applyReturns() {
	if l.returns == 0 {
		return
	}
	l.returns = 0
	l.flushPartialChar()
	switch {
	case l.jumped || len(l.rows) == 0 && l.atLineStart():
	case l.openLastLine():
		l.x = 0
	default:
		l.text = append(l.text, '\r')
	}
}

func (l *openLines) atLineStart() bool {
	if len(l.text) == 0 {
		return !l.midLine
	}
	return l.text[len(l.text)-1] == '\n'
}

// beginEdit makes the cursor's line ready for a move or an erasure, if it can still be changed.
func (l *openLines) beginEdit() (ok bool) {
	l.applyReturns()
	l.flushPartialChar()
	return !l.jumped && l.openLastLine()
}

// openLastLine turns the last line into a row, unless there are rows already.
func (l *openLines) openLastLine() (ok bool) {
	if len(l.rows) > 0 {
		return true
	}
	if !l.openLine(len(l.text)) {
		return false
	}
	l.x = len(l.rows[0].cells)
	l.y = 0
	return true
}

// openLineAbove moves the last line of text to the top of rows.
func (l *openLines) openLineAbove() (ok bool) {
	if len(l.text) == 0 || len(l.rows) >= maxRows || !l.openLine(len(l.text)-1) {
		return false
	}
	l.y++
	l.line--
	return true
}

// openLine makes a row of the line that ends at this place in text.
func (l *openLines) openLine(end int) (ok bool) {
	from := max(end-maxColumns-1, 0)
	start := from + bytes.LastIndexByte(l.text[from:end], '\n') + 1
	line := l.text[start:end]
	mostColumns := len(line) + (tabWidth-1)*bytes.Count(line, []byte{'\t'})
	startWasEmitted := start == 0 && l.midLine
	if startWasEmitted || mostColumns > maxColumns {
		return false
	}
	l.rows = slices.Insert(l.rows, 0, newEditRow(string(line)))
	l.text = l.text[:start]
	return true
}

// closeRows turns the rows into text again, and puts the cursor at its end.
func (l *openLines) closeRows() {
	l.flushPartialChar()
	// Of the empty rows below the cursor, which an erased display leaves, one may stand for a final newline.
	for n := len(l.rows); n > l.y+1 && l.rows[n-1].isEmpty() && l.rows[n-2].isEmpty(); n-- {
		l.rows = l.rows[:n-1]
	}
	for i := range l.rows {
		if i > 0 {
			l.endLine()
		}
		l.text = l.rows[i].appendTo(l.text)
	}
	l.rows = nil
}

// finish gives out everything.
func (l *openLines) finish() {
	l.closeRows()
	l.emit(len(l.text))
	l.returns = 0
	l.saved = nil
}
