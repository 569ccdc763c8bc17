package mask

import (
	"bytes"
	"iter"
)

const escape = '\x1b'

// colourAt gives the length of the colour code at the start of text, or 0. cut is true if text ends within one.
// "Erase to the end of the line" counts as one, since grep and compilers put it after each colour.
func colourAt(text []byte) (length int, cut bool) {
	const introducer = "\x1b["
	rest, found := bytes.CutPrefix(text, []byte(introducer))
	if !found {
		return 0, len(text) == 1 && text[0] == escape
	}
	rest = bytes.TrimLeft(rest, "0123456789;:")
	if len(rest) == 0 {
		return 0, len(text) <= maxGap
	}
	if rest[0] != 'm' && rest[0] != 'K' {
		return 0, false
	}
	return len(text) - len(rest) + 1, false
}

// colours gives where each colour code in text starts and ends.
func colours(text []byte) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for at := range text {
			length, _ := colourAt(text[at:])
			if length > 0 && !yield(at, at+length) {
				return
			}
		}
	}
}

func withoutColours(text []byte) (plain []byte) {
	next := 0
	for from, to := range colours(text) {
		plain = append(plain, text[next:from]...)
		next = to
	}
	return append(plain, text[next:]...)
}
