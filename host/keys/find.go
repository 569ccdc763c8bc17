package keys

import (
	"slices"
	"strings"
	"unicode"

	"localterm/host/vt"
)

// Find gives the first cell of the leftmost match in the lowest row that has one. Case matters,
// and a match takes whole cells, so "e" does not find an e with a combining accent.
func Find(cells [][]vt.Cell, text string) (col, row int, ok bool) {
	text = withoutSelectors(text)
	if text == "" {
		return 0, 0, false
	}
	for row, line := range slices.Backward(cells) {
		for col, cell := range line {
			if cell.Width > 0 && startsWith(line[col:], text) {
				return col, row, true
			}
		}
	}
	return 0, 0, false
}

func startsWith(cells []vt.Cell, text string) bool {
	for _, cell := range cells {
		var ok bool
		text, ok = strings.CutPrefix(text, withoutSelectors(cell.Text))
		if !ok || text == "" {
			return ok
		}
	}
	return false
}

// withoutSelectors drops what chooses between a symbol's text and emoji forms, as no reader sees it.
func withoutSelectors(text string) string {
	return strings.Map(func(char rune) rune {
		if char > unicode.MaxASCII && unicode.Is(unicode.Variation_Selector, char) {
			return -1
		}
		return char
	}, text)
}
