package harness

import (
	"strings"
	"unicode/utf8"
)

// clip keeps the start of text. With the mark of a cut, it has at most limit characters.
func clip(text string, limit int, mark string) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return firstOf(text, limit-utf8.RuneCountInString(mark)) + mark
}

// firstOf is a copy, so that a large text can be freed.
func firstOf(text string, characters int) string {
	for i := range text {
		characters--
		if characters < 0 {
			return strings.Clone(text[:i])
		}
	}
	return text
}

func lastOf(text string, limit int) string {
	runes := []rune(strings.TrimSpace(text))
	if len(runes) <= limit {
		return string(runes)
	}
	return "…" + string(runes[len(runes)-limit+1:])
}

// isText allows for a few bytes of another encoding.
func isText(text string) bool {
	odd := 0
	for _, r := range text {
		if r == 0 || r == utf8.RuneError {
			odd++
		}
	}
	return odd*5 <= len(text)
}
