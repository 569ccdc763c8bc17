package text

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// Clip collects text in bounded memory. Past its limit it keeps the start and the end.
type Clip struct {
	limit      int
	head, tail []byte
	total      int64
}

// NewClip makes a Clip whose text has at most limit bytes.
func NewClip(limit int) *Clip { return &Clip{limit: limit} }

// Add appends text.
func (c *Clip) Add(text []byte) {
	c.total += int64(len(text))
	room := min(len(text), c.limit+1-len(c.head)) // one more, for a final newline
	c.head = append(c.head, text[:room]...)
	if len(c.tail) > c.limit {
		c.tail = c.tail[:copy(c.tail, c.tail[len(c.tail)-c.limit/2-1:])]
	}
	c.tail = append(c.tail, text[room:]...)
}

// Text is what was added, less the newlines at its end. Where it is cut, a line says how much is missing.
func (c *Clip) Text() (text string, truncated bool) {
	all := bytes.TrimRight(append(c.head[:len(c.head):len(c.head)], c.tail...), "\n")
	if len(all) <= c.limit && c.total == int64(len(c.head)+len(c.tail)) {
		return string(all), false
	}
	const noteRoom = 48
	if c.limit < 2*noteRoom {
		start := cutStart(all, c.limit/2)
		return string(start) + string(cutEnd(all, c.limit-len(start))), true
	}
	half := (c.limit - noteRoom) / 2
	start, end := cutStart(all, half), cutEnd(all, half)
	// Whole lines, where that costs little.
	if i := bytes.LastIndexByte(start, '\n'); i > half/2 {
		start = start[:i]
	}
	if i := bytes.IndexByte(end, '\n'); i >= 0 && i < half/2 {
		end = end[i+1:]
	}
	return fmt.Sprintf("%s\n[... %d bytes left out ...]\n%s", start, c.total-int64(len(start)+len(end)), end), true
}

// cutStart is the first n bytes or fewer, in whole characters.
func cutStart(text []byte, n int) []byte {
	if n >= len(text) {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// cutEnd is the last n bytes or fewer, in whole characters.
func cutEnd(text []byte, n int) []byte {
	text = text[max(len(text)-n, 0):]
	for len(text) > 0 && !utf8.RuneStart(text[0]) {
		text = text[1:]
	}
	return text
}

// Shorten cuts text to about this many bytes, and shows that it did.
func Shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return string(cutStart([]byte(text[:bytes+1]), bytes)) + "…"
}
