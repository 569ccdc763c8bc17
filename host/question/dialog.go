package question

import (
	"cmp"
	"slices"
	"strings"

	"localterm/host/wire"
)

// A box is a window of dialog or whiptail. Its frame is in the columns left and right, and begins in the row top.
type box struct {
	left, right, top int
	buttonRow        int
	buttons          []line
}

// dialog reads a box that has buttons such as <Yes> and <No>, and perhaps a list or a field.
func (s Screen) dialog() (menu Menu, found bool) {
	b, found := s.findBox()
	// dialog leaves its box on the screen when it ends, but not the cursor in it.
	hasCursor := s.CursorRow > b.top && s.CursorRow <= b.buttonRow+1 && s.CursorCol > b.left && s.CursorCol <= b.right
	if !found || !hasCursor {
		return menu, false
	}
	var body []line
	for row := b.top + 1; row < b.buttonRow; row++ {
		body = append(body, s.line(row, b.left+1, b.right))
	}
	entries, selected := s.listIn(b, body)
	focus := s.focusedButton(b)
	menu.Text = cmp.Or(messageOf(body, entries), strings.Trim(s.line(b.top, b.left, b.right).text, rules+corners+" "), untitled)

	// dialog takes keys for its list and its buttons at once. whiptail has the focus on one of them.
	sharesFocus := slices.ContainsFunc(body, line.isRule)
	hasList := entries != nil && (sharesFocus || focus < 0) && !strings.HasPrefix(entries[0].text, "[")
	for i := 0; hasList && i < len(entries); i++ {
		label, isRadio := cutRadio(entries[i].text)
		keys := moves(max(focus, 0), 0, "Left", "Right") + moves(selected, i, "Up", "Down")
		if isRadio {
			keys += "Space "
		}
		menu.Choices = append(menu.Choices, wire.Choice{Label: oneLine(label), Keys: keys + "Enter"})
	}
	for i, button := range b.buttons {
		keys := moves(focus, i, "Left", "Right")
		if focus < 0 {
			keys = strings.Repeat("Tab ", i+1)
		}
		if i > 0 || !hasList { // the entries stand for OK
			menu.Choices = append(menu.Choices, wire.Choice{Label: button.text, Keys: keys + "Enter"})
		}
	}
	menu.Form = Dialog
	return menu, true
}

func cutRadio(entry string) (label string, isRadio bool) {
	if strings.HasPrefix(entry, "( )") || strings.HasPrefix(entry, "(*)") {
		return entry[len("( )"):], true
	}
	return entry, false
}

func (s Screen) findBox() (b box, found bool) {
	for row := len(s.Cells) - 1; row > 0; row-- {
		cells := s.Cells[row]
		b = box{left: -1, buttonRow: row}
		for col, cell := range cells {
			if !isOneOf(cell.Text, verticals) {
				continue
			}
			if b.left >= 0 {
				b.right = col
				b.buttons = s.buttonsIn(row, b.left+1, col)
			}
			if b.buttons != nil {
				break
			}
			b.left = col
		}
		if b.buttons == nil {
			continue
		}
		b.top = row
		for b.top > 0 && isOneOf(s.Cells[b.top][b.left].Text, verticals+"├") {
			b.top--
		}
		return b, isOneOf(s.Cells[b.top][b.left].Text, corners)
	}
	return b, false
}

// buttonsIn is nil unless these columns hold buttons and nothing else.
func (s Screen) buttonsIn(row, from, to int) (buttons []line) {
	open := -1
	for col := from; col < to; col++ {
		switch text := s.Cells[row][col].Text; {
		case text == "<" && open < 0:
			open = col
		case text == ">" && open >= 0:
			buttons = append(buttons, s.line(row, open+1, col))
			open = -1
		case open < 0 && text != " ":
			return nil
		}
	}
	return buttons
}

// focusedButton is -1 while a list or a field has the focus.
func (s Screen) focusedButton(b box) int {
	if s.CursorRow != b.buttonRow {
		return -1
	}
	focus := 0
	for i, button := range b.buttons {
		if s.opensBefore(button, s.CursorCol) {
			focus = i
		}
	}
	return focus
}

// opensBefore says whether a button's bracket is at or left of a column.
func (s Screen) opensBefore(button line, col int) bool {
	open := button.col
	for s.Cells[button.row][open].Text != "<" {
		open--
	}
	return open <= col
}

// listIn is the rows that are aligned with the one that stands out.
func (s Screen) listIn(b box, body []line) (entries []line, selected int) {
	at := -1
	for _, bar := range s.bars() {
		isField := s.CursorVisible && s.CursorRow == bar.row && strings.HasSuffix(bar.text, "_")
		if bar.row > b.top && bar.row < b.buttonRow && !isField {
			at = bar.row - b.top - 1
		}
	}
	// whiptail marks only the box of a radio button.
	if row := s.CursorRow - b.top - 1; at < 0 && row >= 0 && row < len(body) {
		if _, isRadio := cutRadio(body[row].text); isRadio {
			at = row
		}
	}
	if at < 0 {
		return nil, 0
	}
	isEntry := func(i int) bool {
		return i >= 0 && i < len(body) && body[i].col == body[at].col && hasWords(body[i].text) && !isOneOf(firstRune(body[i].text), corners)
	}
	first, last := at, at
	for isEntry(first - 1) {
		first--
	}
	for isEntry(last + 1) {
		last++
	}
	for _, entry := range body[first : last+1] {
		entry.text = strings.TrimRight(entry.text, " ↑↓▒▮░█") // a scroll bar
		entries = append(entries, entry)
	}
	return entries, at - first
}

// messageOf is the text above a box's list or field.
func messageOf(body, entries []line) string {
	var words []string
	for _, l := range body {
		beginsFrame := isOneOf(firstRune(l.text), "┌╭╔") || l.isRule()
		if beginsFrame || strings.HasSuffix(l.text, "__") || entries != nil && l.row == entries[0].row {
			break
		}
		words = append(words, l.text)
	}
	return oneLine(strings.Join(words, " "))
}
