package question

import (
	"slices"
	"strings"
	"unicode"

	"localterm/host/vt"
	"localterm/host/wire"
)

const (
	maxHighlights = 20
	// panelRows is the height from which an area of one colour is a window, and no selection.
	panelRows = 3
	// keyBarParts is how many marked parts make a row a bar of function keys.
	keyBarParts = 3
)

// Highlighted is the text that stands out as selected, from the top down: by its background, or by a menu's pointer.
func (s Screen) Highlighted() []wire.Highlight {
	spans := []wire.Highlight{}
	for _, b := range s.bars() {
		spans = append(spans, wire.Highlight{Row: b.row, Col: b.col, Text: oneLine(b.text)})
	}
	if menu, found := s.Menu(); found && menu.pointed.text != "" {
		at := menu.pointed
		spans = slices.DeleteFunc(spans, func(span wire.Highlight) bool { return span.Row == at.row })
		spans = append(spans, wire.Highlight{Row: at.row, Col: at.col, Text: oneLine(at.text)})
		slices.SortStableFunc(spans, func(a, b wire.Highlight) int { return a.Row - b.Row })
	}
	return spans[max(len(spans)-maxHighlights, 0):]
}

// A background is the colour behind a cell. The zero one is the terminal's own.
type background struct {
	color   vt.Color
	inverse bool
}

func backgroundOf(cell vt.Cell) background {
	if cell.Style.Attrs&vt.Inverse != 0 {
		return background{cell.Style.FG, true}
	}
	return background{color: cell.Style.BG}
}

// A bar is text on a background of its own, which ends before the column end.
type bar struct {
	line
	end        int
	background background
}

func (s Screen) bars() (bars []bar) {
	for row := range s.Cells {
		found := s.barsIn(row)
		// Tabs, table headers and themed prompts have several colours side by side.
		isMixed := slices.ContainsFunc(found, func(b bar) bool { return b.background != found[0].background })
		if !isMixed && len(found) < keyBarParts {
			bars = append(bars, found...)
		}
	}
	// A list's last entry can look like a status bar, but then neither the cursor nor another bar says where the focus is.
	last := len(bars) - 1
	isOnLastRow := last >= 0 && bars[last].row == len(s.Cells)-1
	hasFocusElsewhere := last > 0 && bars[last-1].row > 0 || s.CursorVisible && s.CursorRow < len(s.Cells)-1
	if isOnLastRow && hasFocusElsewhere && s.HasStatusBar() {
		return bars[:last]
	}
	return bars
}

// HasStatusBar says whether the last row has a background of its own from end to end, as in tmux.
func (s Screen) HasStatusBar() bool {
	isPlain := func(cell vt.Cell) bool { return backgroundOf(cell) == background{} }
	return !slices.ContainsFunc(s.Cells[len(s.Cells)-1], isPlain)
}

func (s Screen) barsIn(row int) (bars []bar) {
	cells := s.Cells[row]
	for from, to := 0, 0; from < len(cells); from = to {
		behind := backgroundOf(cells[from])
		for to < len(cells) && backgroundOf(cells[to]) == behind {
			to++
		}
		if behind == (background{}) {
			continue
		}
		found := bar{s.line(row, from, to), to, behind}
		if !hasWords(found.text) || s.height(row, from, to) >= panelRows {
			continue
		}
		// dialog leaves the gap between an entry's columns unmarked.
		if last := len(bars) - 1; last >= 0 && bars[last].background == behind && s.line(row, bars[last].end, from).text == "" {
			found.line = s.line(row, bars[last].col, to)
			bars = bars[:last]
		}
		bars = append(bars, found)
	}
	return bars
}

func hasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// height counts, up to panelRows each way, the adjoining rows in which most of these columns have the same background.
func (s Screen) height(row, from, to int) int {
	behind := backgroundOf(s.Cells[row][from])
	continues := func(other int) bool {
		if other < 0 || other >= len(s.Cells) {
			return false
		}
		same := 0
		for _, cell := range s.Cells[other][from:to] {
			if backgroundOf(cell) == behind {
				same++
			}
		}
		return 2*same >= to-from
	}
	height := 1
	for _, step := range []int{-1, 1} {
		for n := 1; n < panelRows && continues(row+n*step); n++ {
			height++
		}
	}
	return height
}
