// Package typing decides which bytes put a text into a program, and reads their echo. It does no I/O.
package typing

import (
	"strings"
	"unicode"

	"localterm/registry/plaintext"
)

// The brackets around a paste.
const PasteStart, PasteEnd = "\x1b[200~", "\x1b[201~"

// Paste brackets text. An end mark inside it is dropped, as what followed would count as keys.
func Paste(text string) string {
	for strings.Contains(text, PasteEnd) {
		text = strings.ReplaceAll(text, PasteEnd, "")
	}
	return PasteStart + text + PasteEnd
}

// Lines splits text as an editor on any system saves it, without the empty lines at its end.
func Lines(text string) []string {
	text = strings.ReplaceAll(plaintext.TrimBOM(text), "\r\n", "\n")
	return strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\r", "\n"), "\n"), "\n")
}

// QuoteTabs keeps a line editor from taking tabs for completion.
func QuoteTabs(line string) string { return strings.ReplaceAll(line, "\t", "\x16\t") }

// Echoed says whether the text before the cursor ends as what was typed does.
func Echoed(beforeCursor, typed string) bool {
	typed = strings.TrimRightFunc(Unbracketed(typed), unicode.IsSpace)
	ending := typed[strings.LastIndexFunc(typed, func(r rune) bool { return r <= ' ' })+1:]
	return ending != "" && strings.HasSuffix(strings.TrimRight(beforeCursor, " "), ending[max(len(ending)-16, 0):])
}

// ShowsPaste says whether a screen has the end of text on it, or the placeholder that agents show for a long paste.
func ShowsPaste(screen, text string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	text = squeeze(text)
	return strings.Contains(screen, "[Pasted ") || strings.Contains(screen, "[paste #") || strings.Contains(squeeze(screen), text[max(len(text)-24, 0):])
}

// HasSeveralLines says whether a line break stands inside text, not only at its end.
func HasSeveralLines(text string) bool {
	return strings.Contains(strings.TrimRight(text, "\r\n"), "\n")
}

// WithoutEcho takes what was typed out of a screen, also while only its start has come, before the cursor.
func WithoutEcho(screen, beforeCursor, typed string) string {
	for _, line := range Lines(Unbracketed(typed)) {
		shown := line
		for !strings.Contains(screen, line) && !strings.HasSuffix(beforeCursor, shown) {
			shown = shown[:len(shown)-1]
		}
		shown = strings.TrimRight(shown, " ")
		if at := strings.LastIndex(screen, shown); at >= 0 {
			screen = screen[:at] + screen[at+len(shown):]
		}
	}
	return screen
}

// ShowsLastLine says whether a line of the screen has the last line of what was typed.
func ShowsLastLine(shown, typed string) bool {
	lines := Lines(Unbracketed(typed))
	last := strings.TrimSpace(lines[len(lines)-1])
	return last != "" && strings.Contains(shown, last)
}

// Unbracketed is the text of a paste.
func Unbracketed(typed string) string {
	return strings.TrimSuffix(strings.TrimPrefix(typed, PasteStart), PasteEnd)
}
