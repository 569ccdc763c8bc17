// Package mask takes tokens and QR codes out of what a viewer is shown.
//
// It works on rendered text, so how a program split its writes or styled its text makes no difference.
package mask

import (
	"slices"
	"strings"
	"unicode"

	"localterm/host/wire"
)

// pieceLength is the shortest part of a token that is hidden. Parts count since a token may be half written,
// cut off, or broken by a pane's edge. With 7 hex digits showing at each end, 72 of its 128 bits stay unknown.
const pieceLength = 8

// A Mask hides a set of tokens.
type Mask struct {
	pieces  map[string]bool
	lengths []int // of the pieces: a token that its owner chose may be shorter than one
}

// A cell is one character, with the span that it came in.
type cell struct {
	char   rune
	span   *wire.Span
	hidden bool
}

const placeholder = '*'

// New makes a Mask for these tokens.
func New(tokens []string) *Mask {
	m := &Mask{pieces: map[string]bool{}}
	for _, token := range tokens {
		letters, _ := lettersOf(cellsOf(token))
		length := min(pieceLength, len(letters))
		if length == 0 {
			continue
		}
		if !slices.Contains(m.lengths, length) {
			m.lengths = append(m.lengths, length)
		}
		for i := 0; i+length <= len(letters); i++ {
			m.pieces[letters[i:i+length]] = true
		}
	}
	return m
}

// Text is text with its tokens and QR codes starred out.
func (m *Mask) Text(text string) string {
	cells := cellsOf(text)
	m.hide(cells)
	var masked strings.Builder
	for _, c := range cells {
		if c.hidden {
			c.char = placeholder
		}
		masked.WriteRune(c.char)
	}
	return masked.String()
}

func (m *Mask) hide(cells []cell) {
	letters, places := lettersOf(cells)
	for _, length := range m.lengths {
		for i := 0; i+length <= len(letters); i++ {
			if !m.pieces[letters[i:i+length]] {
				continue
			}
			for _, place := range places[i : i+length] {
				cells[place].hidden = true
			}
		}
	}
	hideCodes(cells)
}

func cellsOf(text string) []cell {
	return appendCells(nil, &wire.Span{Text: text})
}

func appendCells(cells []cell, span *wire.Span) []cell {
	for _, char := range span.Text {
		cells = append(cells, cell{char: char, span: span})
	}
	return cells
}

// lettersOf keeps ASCII letters and digits, in lower case, and says where each stood.
// So a token is found across row ends, indentation and borders.
func lettersOf(cells []cell) (letters string, places []int) {
	var kept []byte
	for i, c := range cells {
		if c.char <= unicode.MaxASCII && (unicode.IsLetter(c.char) || unicode.IsDigit(c.char)) {
			kept = append(kept, byte(unicode.ToLower(c.char)))
			places = append(places, i)
		}
	}
	return string(kept), places
}
