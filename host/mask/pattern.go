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
	// maxGap bounds the white space and colour codes that may be added between two bytes of a value, and so what is held back.
	maxGap = 256
)

func isBlankRune(r rune) bool { return strings.ContainsRune(blanks, r) }

// A pattern is the words of a value. Any white space may part them, as a terminal makes CR LF of LF, and a shell a blank.
// Colour codes may stand anywhere in it, as where grep has found a part.
type pattern [][]byte

func (p pattern) equal(other pattern) bool { return slices.EqualFunc(p, other, bytes.Equal) }

// match gives the pattern's length at the start of text, or 0. cut is true if text ends within it.
func (p pattern) match(text []byte, widestGap int) (length int, cut bool) {
	for i, word := range p {
		for j, want := range word {
			needsBlank := i > 0 && j == 0
			if needsBlank || length == len(text) || text[length] != want {
				gap, cut := gapAt(text[length:], needsBlank, widestGap)
				length += gap
				if gap == 0 || cut || text[length] != want {
					return 0, cut
				}
			}
			length++
		}
	}
	return length, false
}

// gapAt gives the length of the colour codes at the start of text, or with needsBlank of those and white space.
// It is 0 if there is no such gap. cut is true if text ends before anything else comes.
func gapAt(text []byte, needsBlank bool, widest int) (length int, cut bool) {
	hasBlank := false
	for length <= widest {
		colour, cut := colourAt(text[length:])
		switch {
		case cut || length == len(text):
			return 0, true
		case colour > 0:
			length += colour
		case needsBlank && isBlankRune(rune(text[length])):
			hasBlank = true
			length++
		case needsBlank && !hasBlank:
			return 0, false
		default:
			return length, false
		}
	}
	return 0, false
}

// pairs is a set of two bytes in a row. With it, a flood takes one pass, however many patterns there are.
type pairs [1 << 16]bool

func (s *pairs) add(p pattern) {
	seconds := []byte(blanks)
	if len(p[0]) > 1 {
		seconds = []byte{p[0][1]}
	}
	for _, second := range append(seconds, escape) {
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
	start := bytes.LastIndexByte(before, escape)
	if start < 0 {
		return false
	}
	sequence := string(before[start+1:]) + string(value)
	if numbers, ok := strings.CutPrefix(sequence, "["); ok {
		return strings.Trim(numbers, parameters) == ""
	}
	code, _, _ := strings.Cut(sequence, ";")
	return (code == "]7" || code == "]"+strconv.Itoa(shell.MarkCode)) && !strings.ContainsAny(sequence, "\a\n")
}
