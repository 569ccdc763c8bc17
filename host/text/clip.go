package text

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"
)

// ellipsis stands where a line is cut.
const ellipsis = "…"

// Under tinyLimit, where not a line fits, the first bytes say more than a note would.
const tinyLimit = 16

// Clip collects text in bounded memory. Past its limit it keeps whole lines from the start and the end,
// with a note between them. Only a line longer than half the limit is ever cut.
type Clip struct {
	// Hint tells, in the note, how to read what is left out.
	Hint string

	limit      int
	head, tail []byte // the first bytes, to one past the limit, and at least as many of the last ones that follow those
	total      int64  // the bytes that went into head and tail
	newlines   int64  // those at the end, which are held back
}

// NewClip makes a Clip whose text has at most limit bytes. Where the limit is too small for the note, the note comes on top.
func NewClip(limit int) *Clip { return &Clip{limit: limit} }

// Add appends text.
func (c *Clip) Add(text []byte) {
	body := bytes.TrimRight(text, "\n")
	if len(body) > 0 {
		c.storeNewlines()
		c.store(body)
	}
	c.newlines += int64(len(text) - len(body))
}

func (c *Clip) storeNewlines() {
	const some = "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n"
	for c.newlines > 0 {
		n := min(c.newlines, int64(len(some)))
		c.store([]byte(some[:n]))
		c.newlines -= n
	}
}

func (c *Clip) store(text []byte) {
	c.total += int64(len(text))
	room := min(len(text), c.limit+1-len(c.head)) // the byte past the limit tells whether a character is cut
	c.head = append(c.head, text[:room]...)
	c.tail = append(c.tail, text[room:]...)
	if keep := c.limit + 1; len(c.tail)/2 > keep {
		c.tail = c.tail[:copy(c.tail, c.tail[len(c.tail)-keep:])]
	}
}

// Text is what was added, less the newlines at its end.
func (c *Clip) Text() (text string, truncated bool) {
	kept, truncated := c.cut()
	return string(kept), truncated
}

// Exact is what was added. One final newline does not count towards the limit.
func (c *Clip) Exact() (text []byte, truncated bool) {
	if c.newlines == 0 {
		return c.cut()
	}
	whole := *c
	whole.head = slices.Clone(c.head)
	whole.tail = slices.Clone(c.tail)
	whole.newlines--
	whole.storeNewlines()
	text, truncated = whole.cut()
	return append(text, '\n'), truncated
}

// cut is the stored text, within the limit.
func (c *Clip) cut() (text []byte, truncated bool) {
	all := slices.Concat(c.head, c.tail)
	if c.total <= int64(c.limit) {
		return all, false
	}
	room := c.limit - len(c.note(c.total)) - len("\n")
	if room < 0 {
		room = c.limit
	}
	end, endBytes := c.lastLines(all, room)
	start, startBytes := c.firstLines(all, room-len(end))
	if startBytes+endBytes == 0 && c.limit < tinyLimit {
		return cutStart(all, c.limit), true
	}
	text = append(start, c.note(c.total-int64(startBytes+endBytes))...)
	if endBytes > 0 {
		text = append(text, '\n')
		text = append(text, end...)
	}
	return text, true
}

func (c *Clip) note(missing int64) string {
	if c.Hint == "" {
		return fmt.Sprintf("[... %d bytes left out ...]", missing)
	}
	return fmt.Sprintf("[... %d bytes left out; %s ...]", missing, c.Hint)
}

// lastLines takes half the room, or more for the sake of the last line, which often has the error.
// It also says how many bytes of all it shows.
func (c *Clip) lastLines(all []byte, room int) (lines []byte, shown int) {
	lastLine := len(all) - bytes.LastIndexByte(all, '\n') - 1
	share := room / 2
	if lastLine > c.limit/2 {
		piece := cutEnd(all, share-len(ellipsis))
		if len(piece) == 0 {
			return nil, 0
		}
		return append([]byte(ellipsis), piece...), len(piece)
	}
	if lastLine <= room {
		share = max(share, lastLine)
	}
	_, lines, _ = bytes.Cut(all[len(all)-share-1:], []byte{'\n'})
	return lines, len(lines)
}

// firstLines ends in a newline, unless it is empty. It also says how many bytes of all it shows.
func (c *Clip) firstLines(all []byte, room int) (lines []byte, shown int) {
	shown = bytes.LastIndexByte(all[:room], '\n') + 1
	firstIsLong := bytes.IndexByte(all[:c.limit/2+1], '\n') < 0
	if shown > 0 || !firstIsLong {
		return slices.Clone(all[:shown]), shown
	}
	piece := cutStart(all, room-len(ellipsis+"\n"))
	if len(piece) == 0 {
		return nil, 0
	}
	return slices.Concat(piece, []byte(ellipsis+"\n")), len(piece)
}

// cutStart is the first n bytes or fewer, in whole characters.
func cutStart(text []byte, n int) []byte {
	if n >= len(text) {
		return text
	}
	n = max(n, 0)
	least := max(n-utf8.UTFMax+1, 0)
	for n > least && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// cutEnd is the last n bytes or fewer, in whole characters.
func cutEnd(text []byte, n int) []byte {
	text = text[len(text)-min(max(n, 0), len(text)):]
	least := max(len(text)-utf8.UTFMax+1, 0)
	for len(text) > least && !utf8.RuneStart(text[0]) {
		text = text[1:]
	}
	return text
}

// Shorten cuts text to about this many bytes, and shows that it did.
func Shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return string(cutStart([]byte(text[:bytes+1]), bytes)) + ellipsis
}
