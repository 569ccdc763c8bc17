package mask

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"localterm/host/shell"
)

const (
	blanks = " \t\r\n\v\f"
	// maxGap bounds the white space between two words, and so what is held back.
	maxGap = 256
)

func isBlankRune(r rune) bool { return strings.ContainsRune(blanks, r) }

// A pattern is the words of a value. Any white space may part them, as a terminal makes CR LF of LF, and a shell a blank.
type pattern [][]byte

func (p pattern) equal(other pattern) bool { return slices.EqualFunc(p, other, bytes.Equal) }

// match gives the pattern's length at the start of text, or 0. cut is true if text ends within it.
func (p pattern) match(text []byte) (length int, cut bool) {
	rest := text
	for i, word := range p {
		if i > 0 {
			next := bytes.TrimLeft(rest, blanks)
			gap := len(rest) - len(next)
			if gap > maxGap || gap == 0 && len(rest) > 0 {
				return 0, false
			}
			rest = next
		}
		if !bytes.HasPrefix(rest, word) {
			return 0, bytes.HasPrefix(word, rest)
		}
		rest = rest[len(word):]
	}
	return len(text) - len(rest), false
}

// pairs is a set of two bytes in a row. With it, a flood takes one pass, however many patterns there are.
type pairs [1 << 16]bool

func (s *pairs) add(p pattern) {
	seconds := []byte(blanks)
	if len(p[0]) > 1 {
		seconds = p[0][1:2]
	}
	for _, second := range seconds {
		s[uint16(p[0][0])|uint16(second)<<8] = true
	}
}

// next is the first place, at or after from, where a pattern could begin. The last byte always could.
func (s *pairs) next(text []byte, from int) int {
	for ; from < len(text)-1; from++ {
		if s[uint16(text[from])|uint16(text[from+1])<<8] {
			break
		}
	}
	return from
}

// steersTerminal says whether what looks like a value is a part of an escape sequence that must stay whole:
// a PIN may be the number of a mode, and a password the name of the working directory.
func steersTerminal(before, value []byte) bool {
	const parameters = "0123456789;:?"
	escape := bytes.LastIndexByte(before, '\x1b')
	if escape < 0 {
		return false
	}
	sequence := string(before[escape+1:]) + string(value)
	if numbers, ok := strings.CutPrefix(sequence, "["); ok {
		return strings.Trim(numbers, parameters) == ""
	}
	code, _, _ := strings.Cut(sequence, ";")
	return (code == "]7" || code == "]"+strconv.Itoa(shell.MarkCode)) && !strings.ContainsAny(sequence, "\a\n")
}
