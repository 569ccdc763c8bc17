package question

import (
	"strings"

	"localterm/host/vt"
)

// Screen is a terminal's visible cells and its cursor.
type Screen struct {
	Cells                [][]vt.Cell
	CursorCol, CursorRow int
	CursorVisible        bool
	// FirstRow is where the program's drawing may begin. The rows above it were there before.
	FirstRow int
}

// ScreenOf copies a terminal's screen.
func ScreenOf(terminal *vt.Terminal) Screen {
	s := Screen{Cells: terminal.Cells(), CursorVisible: terminal.Modes().CursorVisible}
	s.CursorCol, s.CursorRow = terminal.Cursor()
	return s
}

const (
	verticals = "│┃║|"
	scrollBar = "█" // in the last column
	rules     = "─━═╌┄-"
	corners   = "┌┐└┘╭╮╰╯├┤┬┴╔╗╚╝+"
)

// A line is a row's text within its frame, and the column that it begins in.
type line struct {
	row, col int
	text     string
}

// isRule is true of a line that only draws, such as the edge of a box.
func (l line) isRule() bool {
	return l.text != "" && strings.Trim(l.text, rules+corners+verticals+" ") == ""
}

func isOneOf(text, set string) bool { return text != "" && strings.Contains(set, text) }

// line reads a row between two columns, without the blanks and borders at both ends.
func (s Screen) line(row, from, to int) line {
	cells := s.Cells[row]
	isMargin := func(cell vt.Cell) bool { return cell.Text == " " || isOneOf(cell.Text, verticals) }
	for from < to && isMargin(cells[from]) {
		from++
	}
	if to == len(cells) && to > from && cells[to-1].Text == scrollBar {
		to--
	}
	for to > from && isMargin(cells[to-1]) {
		to--
	}
	var text strings.Builder
	for _, cell := range cells[from:to] {
		text.WriteString(cell.Text)
	}
	return line{row: row, col: from, text: text.String()}
}

func (s Screen) cols() int { return len(s.Cells[0]) }

// lines reads each whole row.
func (s Screen) lines() []line {
	lines := make([]line, len(s.Cells))
	for row := range lines {
		lines[row] = s.line(row, 0, s.cols())
	}
	return lines
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// moves is the keys that go from one entry to another, each followed by a blank.
func moves(from, to int, back, forward string) string {
	if to < from {
		return strings.Repeat(back+" ", from-to)
	}
	return strings.Repeat(forward+" ", to-from)
}
