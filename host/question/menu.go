package question

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"localterm/host/wire"
)

const (
	pointers = "❯›▸▶►»>→➜▌"
	// A list may have these before each entry. Of radio buttons, the one that is on is the pointer.
	marksOn, marksOff = "●◉◼☒", "○◯◻☐"

	// untitled stands for the question of a menu that has no words for it.
	untitled = "Choose one"
	// maxHintLines is how much text may follow a menu. With more, it is part of a document or of a transcript.
	maxHintLines = 5
	// maxHeadingRows is how far above its list a question is looked for.
	maxHeadingRows = 14
)

// Form is how a menu is drawn.
type Form int

// The forms of menus.
const (
	List     Form = iota // entries of which one has a pointer or stands out
	Numbered             // the same with numbers, as coding agents ask
	Dialog
	Finder
)

// Menu is a question whose answer is chosen with the arrow keys.
type Menu struct {
	Question
	Form Form
	// Asks is true if its heading is worded as a question.
	Asks    bool
	pointed line
}

// Menu finds the menu on the screen.
func (s Screen) Menu() (Menu, bool) {
	for _, read := range []func() (Menu, bool){s.dialog, s.buttonRow, s.finder, s.pointerList, s.barList} {
		if menu, found := read(); found {
			return menu, true
		}
	}
	return Menu{}, false
}

func firstRune(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size]
}

// An entry is a line of a list, from where its label begins.
type entry struct {
	line
	mark   string // a radio button or a check box
	number int    // 0 without one
}

// entryAt reads a line, without the pointer or the arrow of a list that scrolls.
func (s Screen) entryAt(l line) entry {
	e := entry{line: l}
	if isOneOf(firstRune(e.text), pointers+"↑↓") {
		e.line = s.line(e.row, e.col+1, s.cols())
	}
	if mark := firstRune(e.text); isOneOf(mark, marksOn+marksOff) {
		e.mark = mark
		e.line = s.line(e.row, e.col+1, s.cols())
	}
	if number, label, found := cutNumber(e.text); found && label != "" {
		e.number = number
		e.text = label
	}
	return e
}

// pointerList reads the list around the lowest pointer. Below an old menu stands an input line, which has a pointer too.
func (s Screen) pointerList() (Menu, bool) {
	lines := s.lines()
	for _, set := range []string{pointers, marksOn} {
		for _, l := range slices.Backward(lines[s.FirstRow:]) {
			if !isOneOf(firstRune(l.text), set) {
				continue
			}
			if menu, found := s.listAround(lines, l); found {
				return menu, true
			}
			lines = slices.Clone(lines)
			clear(lines[:l.row+1])
			break
		}
	}
	return Menu{}, false
}

// barList reads a list that has no pointer. Tables look the same, so it must stand right below a question.
func (s Screen) barList() (Menu, bool) {
	bars := s.bars()
	if len(bars) != 1 || bars[0].row < s.FirstRow {
		return Menu{}, false
	}
	lines := s.lines()
	selected := lines[bars[0].row]
	if selected.text != bars[0].text || s.CursorVisible && s.CursorRow > selected.row && s.CursorCol > 0 {
		return Menu{}, false
	}
	menu, found := s.listAround(lines, selected)
	return menu, found && menu.Asks
}

func (s Screen) listAround(lines []line, pointed line) (menu Menu, found bool) {
	current := s.entryAt(pointed)
	hasPointer := isOneOf(firstRune(pointed.text), pointers)
	if current.text == "" || hasPointer && current.mark == "" && current.col == pointed.col+1 { // as in ">>> "
		return menu, false
	}
	above := s.neighbours(lines, current, -1)
	slices.Reverse(above)
	entries := slices.Concat(above, []entry{current}, s.neighbours(lines, current, 1))
	first, last := entries[0].row, entries[len(entries)-1].row
	if len(entries) < 2 || countText(lines[last+1:]) > maxHintLines {
		return menu, false
	}
	// A chat's input field has a pointer too, and may hold several lines.
	isTypedIn := s.CursorVisible && s.CursorRow >= first && s.CursorRow <= last && s.CursorCol > current.col
	isInputField := current.number == 0 && isTypedIn || first > 0 && lines[first-1].isRule() && last+1 < len(lines) && lines[last+1].isRule()
	if isInputField && current.mark == "" {
		return menu, false
	}
	if current.number > 0 {
		menu.Form = Numbered
	}
	menu.pointed = current.line
	menu.Text, menu.Asks = heading(lines[max(first-maxHeadingRows, s.FirstRow):first])
	for i, e := range entries {
		keys := moves(len(above), i, "Up", "Down")
		if hasPointer && isOneOf(e.mark, marksOff) {
			keys += "Space "
		}
		menu.Choices = append(menu.Choices, wire.Choice{Label: oneLine(e.text), Keys: keys + "Enter"})
	}
	return menu, true
}

// neighbours is the entries above current if step is -1, or else below it, the nearest first.
func (s Screen) neighbours(lines []line, current entry, step int) (entries []entry) {
	const maxGap = 4 // rows between numbered entries, for descriptions and wrapped labels
	gap := 0
	for row := current.row + step; row >= s.FirstRow && row < len(lines) && gap <= maxGap; row += step {
		l := lines[row]
		if l.text == "" && current.number == 0 {
			break
		}
		e := s.entryAt(l)
		isSkipped := l.isRule() || strings.HasPrefix(l.text, "- ") && l.col < current.col || e.col > current.col
		endsInQuestion := strings.HasSuffix(e.text, "?") || strings.HasSuffix(e.text, ":")
		isAlike := e.col == current.col && (e.mark == "") == (current.mark == "") && !isOneOf(firstRune(l.text), pointers)
		switch {
		case current.number > 0 && e.number == current.number+step*(len(entries)+1) && e.number > 0:
			entries = append(entries, e)
			gap = 0
		case current.number > 0 || isSkipped:
			gap++
		case !isAlike || step < 0 && endsInQuestion || isHint(e.text):
			return entries
		default:
			entries = append(entries, e)
		}
	}
	return entries
}

// isHint is true of a line that explains the keys.
func isHint(text string) bool {
	lower := strings.ToLower(text)
	has := func(words string) bool { return strings.Contains(lower, words) }
	return slices.ContainsFunc([]string{"arrow keys", "use arrows", "enter to ", "esc to ", "move up and down", "navigate", "for shortcuts"}, has)
}

func countText(lines []line) (count int) {
	for _, l := range lines {
		if hasWords(l.text) || l.text == "~" {
			count++
		}
	}
	return count
}

// heading is the nearest of the lines that is worded as a question, or else the nearest with words.
func heading(lines []line) (text string, asks bool) {
	nearest := ""
	for _, l := range slices.Backward(lines) {
		if !hasWords(l.text) {
			continue
		}
		text, isMarked := cutQuestionMark(l.text)
		if open := strings.LastIndexAny(text, "(["); open > 0 && isHint(text[open:]) {
			text = strings.TrimSpace(text[:open])
		}
		text = strings.TrimRight(text, " …›»")
		if isMarked || strings.HasSuffix(text, "?") || nearest == "" && strings.HasSuffix(text, ":") {
			return text, true
		}
		nearest = cmp.Or(nearest, text)
	}
	return cmp.Or(nearest, untitled), false
}

// cutQuestionMark takes off the sign that prompt libraries put before a question.
func cutQuestionMark(text string) (rest string, found bool) {
	for _, sign := range []string{"? ", "◆ ", "[?] "} {
		if rest, found := strings.CutPrefix(text, sign); found {
			return strings.TrimSpace(rest), true
		}
	}
	return text, false
}
