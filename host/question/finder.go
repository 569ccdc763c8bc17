package question

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"localterm/host/vt"
	"localterm/host/wire"
)

// finder reads a fuzzy finder such as fzf: a query at the cursor, a count such as 3/3 next to it, and the matches beyond that.
func (s Screen) finder() (menu Menu, found bool) {
	lines := s.lines()
	for _, step := range []int{-1, 1} {
		row := s.CursorRow + step
		if row < 0 || row >= len(lines) {
			continue
		}
		count, isCount := matchCount(lines[row].text)
		isIndented := lines[row].col > lines[s.CursorRow].col || lines[row].text >= "\x80" // or has a spinner
		isCount = isCount && isIndented                                                    // unlike a fraction that a REPL has printed
		if !isCount && !endsInMatchCount(lines[s.CursorRow].text) {
			continue
		}
		if isCount {
			row += step
		} else {
			count = len(lines)
		}
		var listed []line
		for ; row >= s.FirstRow && row < len(lines) && lines[row].text != "" && !lines[row].isRule(); row += step {
			listed = append(listed, lines[row])
		}
		menu, found = s.matches(lines[s.CursorRow], listed, count, step)
		if found {
			return menu, true
		}
	}
	return menu, false
}

// MayShowFinder is a quick test for a count at the cursor or next to it. It spares a REPL's every prompt the reading of all cells.
func MayShowFinder(terminal *vt.Terminal) bool {
	_, cursorRow := terminal.Cursor()
	_, rows := terminal.Size()
	for row := max(cursorRow-1, 0); row <= min(cursorRow+1, rows-1); row++ {
		if strings.Contains(terminal.RowText(row), "/") {
			return true
		}
	}
	return false
}

// matchCount reads the 3 of "3/12", which a spinner may precede.
func matchCount(text string) (count int, found bool) {
	word, _, _ := strings.Cut(strings.TrimLeftFunc(text, func(r rune) bool { return r > '~' || r == ' ' }), " ")
	matched, total, _ := strings.Cut(word, "/")
	count, countErr := strconv.Atoi(matched)
	_, totalErr := strconv.Atoi(total)
	return count, countErr == nil && totalErr == nil
}

// endsInMatchCount is true of a query that has the count on its own line.
func endsInMatchCount(query string) bool {
	_, info, _ := strings.Cut(query, " < ")
	_, found := matchCount(info)
	return found
}

// matches makes a menu of the lines that lead away from the query, upwards if step is -1. A header may come first.
func (s Screen) matches(query line, listed []line, count, step int) (menu Menu, found bool) {
	const gutterCols = 2
	pointed := slices.IndexFunc(listed, func(l line) bool { return l.col == query.col && s.barsIn(l.row) != nil })
	if pointed < 0 {
		pointed = slices.IndexFunc(listed, func(l line) bool { return l.col == query.col && isOneOf(firstRune(l.text), pointers) })
	}
	if pointed < 0 || query.col+gutterCols >= s.cols() {
		return menu, false
	}
	hasGutter := func(l line) bool {
		gutter, pointer := s.Cells[l.row][query.col], s.Cells[listed[pointed].row][query.col]
		return gutter.Text != " " || backgroundOf(gutter) == backgroundOf(pointer)
	}
	first := max(len(listed)-count, 0)
	if pointed+1 < len(listed) && hasGutter(listed[pointed+1]) { // then a line without one is a header
		first = max(first, slices.IndexFunc(listed, hasGutter))
	}
	first = min(first, pointed)
	for i := first; i < len(listed); i++ {
		entry := s.line(listed[i].row, query.col+gutterCols, s.cols())
		entry.text, _, _ = strings.Cut(entry.text, "│") // a preview or a scroll bar
		if i == pointed {
			menu.pointed = entry
		}
		keys := moves(pointed*step, i*step, "Up", "Down") + "Enter"
		menu.Choices = append(menu.Choices, wire.Choice{Label: oneLine(entry.text), Keys: keys})
	}
	prompt, _, _ := strings.Cut(s.line(query.row, query.col, max(s.CursorCol, query.col)).text, ">")
	if first > 0 {
		menu.Text = listed[0].text
	}
	menu.Text = cmp.Or(menu.Text, strings.TrimSpace(prompt), untitled)
	menu.Form = Finder
	return menu, true
}
