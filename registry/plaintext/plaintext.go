// Package plaintext turns the bytes of files, pipes and request bodies into text.
package plaintext

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode removes a byte order mark, and converts to UTF-8 if the mark says UTF-16. Anything else is returned unchanged.
func Decode[T string | []byte](data T) T {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), []byte(data)) // bad UTF-16 becomes U+FFFD, not an error
	return T(text)
}

// TrimBOM is Decode for input to a program, where bytes that look like a UTF-16 mark must arrive as they are.
func TrimBOM(text string) string { return strings.TrimPrefix(text, "\ufeff") }

// Repair replaces each run of invalid UTF-8 with U+FFFD.
func Repair(text string) string { return strings.ToValidUTF8(text, "\ufffd") }

// LastBytes returns the end of text, at most limit bytes of it, without a partial character.
func LastBytes(text string, limit int) string {
	start := max(len(text)-limit, 0)
	return strings.ToValidUTF8(text[start:], "")
}
