package text

import (
	"encoding/base64"
	"hash/crc32"
	"strconv"
	"strings"

	"localterm/host/vt"
	"localterm/host/wire"
)

// Cursor is how far a reader has come. Only lines on the screen can be rewritten, so it remembers what the
// reader has of those.
type Cursor struct {
	Next int64    // the first line that the reader has not had
	Seen []Digest // of the lines just before Next
}

// Digest stands for a line's text. It is short, as a cursor has one for each row.
type Digest [digestBytes]byte

const digestBytes = 3

// DigestOf a blank line is the zero Digest.
func DigestOf(line string) Digest {
	sum := crc32.ChecksumIEEE([]byte(line))
	return Digest{byte(sum >> 16), byte(sum >> 8), byte(sum)}
}

// CursorAt is the cursor of a reader who has all of the screen's finished lines.
func CursorAt(screen *vt.Terminal) Cursor {
	cursor := Cursor{Next: screen.CursorLine()}
	for _, line := range Page(screen, screen.TopLine()).Lines {
		cursor.Seen = append(cursor.Seen, DigestOf(line))
	}
	return cursor
}

// First is the number of the first line that may have changed since the reader had it.
func (c Cursor) First() int64 { return c.Next - int64(len(c.Seen)) }

// String is Next, and then the digests after a dot if there are any.
func (c Cursor) String() string {
	next := strconv.FormatInt(c.Next, 10)
	if len(c.Seen) == 0 {
		return next
	}
	var digests []byte
	for _, digest := range c.Seen {
		digests = append(digests, digest[:]...)
	}
	return next + "." + base64.RawURLEncoding.EncodeToString(digests)
}

// ParseCursor reads what String wrote.
func ParseCursor(shown string) (Cursor, error) {
	number, encoded, _ := strings.Cut(shown, ".")
	next, numberErr := strconv.ParseInt(number, 10, 64)
	digests, digestsErr := base64.RawURLEncoding.DecodeString(encoded)
	cursor := Cursor{Next: next}
	for ; len(digests) >= digestBytes; digests = digests[digestBytes:] {
		cursor.Seen = append(cursor.Seen, Digest(digests))
	}
	wellFormed := numberErr == nil && digestsErr == nil && len(digests) == 0
	if !wellFormed || next < int64(len(cursor.Seen)) {
		return Cursor{}, wire.Errorf(wire.CodeInvalid, "%q is not a cursor: take one from the JSON of `tail` or `turn`", shown)
	}
	return cursor, nil
}
