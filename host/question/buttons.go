package question

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"localterm/host/wire"
)

// sideArrows is how a hint says that the left and right keys choose.
const sideArrows = "⇆⇄↔←"

// buttonRow reads bare words side by side, of which one has a background of its own. Tabs look the same,
// so a hint at the arrow keys must go with them, and they must be at the foot of the screen.
func (s Screen) buttonRow() (menu Menu, found bool) {
	const maxHintDistance = 2 // in rows
	lines := s.lines()
	hasHint := func(l line) bool { return strings.ContainsAny(l.text, sideArrows) }
	for row := len(lines) - 1; row >= s.FirstRow && countText(lines[row+1:]) <= maxHintLines; row-- {
		if !slices.ContainsFunc(lines[row:min(row+maxHintDistance+1, len(lines))], hasHint) {
			continue
		}
		buttons := s.labelsIn(lines[row])
		selected := s.selectedAmong(buttons)
		if selected < 0 {
			continue
		}
		for i, button := range buttons {
			keys := moves(selected, i, "Left", "Right") + "Enter"
			menu.Choices = append(menu.Choices, wire.Choice{Label: button.text, Keys: keys})
		}
		menu.Form = Dialog
		menu.Text = cmp.Or(s.panelText(lines, row), untitled)
		menu.pointed = buttons[selected]
		return menu, true
	}
	return menu, false
}

// labelsIn parts a line at double blanks, up to the first part without a capital, which is a hint.
func (s Screen) labelsIn(l line) (labels []line) {
	cells := s.Cells[l.row]
	isBlank := func(col int) bool { return col >= len(cells) || cells[col].Text == " " }
	for from := l.col; from < len(cells); {
		to := from
		for !isBlank(to) || !isBlank(to+1) {
			to++
		}
		label := s.line(l.row, from, to)
		first, _ := utf8.DecodeRuneInString(label.text)
		if !unicode.IsUpper(first) {
			break
		}
		labels = append(labels, label)
		from = to
		for from < len(cells) && isBlank(from) {
			from++
		}
	}
	return labels
}

// selectedAmong is the one button whose background neither another has, nor the rest of the row. It is -1 without one.
func (s Screen) selectedAmong(buttons []line) int {
	if len(buttons) < 2 {
		return -1
	}
	cells := s.Cells[buttons[0].row]
	behind := func(button line) background { return backgroundOf(cells[button.col]) }
	uses := map[background]int{backgroundOf(cells[max(buttons[1].col-2, 0)]): 1} // the gap between two buttons
	for _, button := range buttons {
		uses[behind(button)]++
	}
	selected := -1
	for i, button := range buttons {
		if uses[behind(button)] > 1 {
			continue
		}
		if selected >= 0 {
			return -1
		}
		selected = i
	}
	return selected
}

// panelText is the words above a row that have the same left border, or else the row's heading.
func (s Screen) panelText(lines []line, row int) string {
	border := lines[row].col - 1
	for border >= 0 && !isOneOf(s.Cells[row][border].Text, verticals) {
		border--
	}
	if border < 0 {
		text, _ := heading(lines[max(row-maxHeadingRows, s.FirstRow):row])
		return text
	}
	text := ""
	for above := row - 1; above >= s.FirstRow && isOneOf(s.Cells[above][border].Text, verticals); above-- {
		text = lines[above].text + " " + text
	}
	return oneLine(text)
}
