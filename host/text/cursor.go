package text

import (
	"cmp"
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
	// Unfinished is of the lines from Next on, or of the alternate screen. A tail gives those again, but a wait does not match them.
	Unfinished []Digest
	// Clears is the terminal's count if the alternate screen was up, and else 0.
	Clears int64
}

// Digest stands for a line's text. It is short, as a cursor has one for each row.
type Digest [digestBytes]byte

const digestBytes = 3

// DigestOf a blank line is the zero Digest.
func DigestOf(line string) Digest {
	var sum uint32
	piece := make([]byte, min(len(line), 32<<10)) // a huge line is not copied whole
	for line != "" {
		n := copy(piece, line)
		sum = crc32.Update(sum, crc32.IEEETable, piece[:n])
		line = line[n:]
	}
	return digestOfSum(sum)
}

func digestOfSum(sum uint32) Digest { return Digest{byte(sum >> 16), byte(sum >> 8), byte(sum)} }

// DigestsOf has the digest of each line.
func DigestsOf(lines []string) (digests []Digest) {
	for _, line := range lines {
		digests = append(digests, DigestOf(line))
	}
	return digests
}

// CursorAt is the cursor of a reader who has all that is on the screen.
func CursorAt(screen *vt.Terminal) Cursor {
	page := Page(screen, screen.TopLine())
	return Cursor{Next: screen.CursorLine(), Seen: DigestsOf(page.Lines), Unfinished: DigestsOf(page.Partial), Clears: page.Clears}
}

// First is the number of the first line that may have changed since the reader had it.
func (c Cursor) First() int64 { return c.Next - int64(len(c.Seen)) }

// String is the fields with dots between them, less the empty ones at the end.
func (c Cursor) String() string {
	fields := []string{strconv.FormatInt(c.Next, 10), encodeDigests(c.Seen), encodeDigests(c.Unfinished)}
	if c.Clears > 0 {
		fields = append(fields, strconv.FormatInt(c.Clears, 10))
	}
	return strings.TrimRight(strings.Join(fields, "."), ".")
}

func encodeDigests(digests []Digest) string {
	var data []byte
	for _, digest := range digests {
		data = append(data, digest[:]...)
	}
	return base64.RawURLEncoding.EncodeToString(data)
}

func decodeDigests(encoded string) (digests []Digest, ok bool) {
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	for ; len(data) >= digestBytes; data = data[digestBytes:] {
		digests = append(digests, Digest(data))
	}
	return digests, err == nil && len(data) == 0
}

// ParseCursor reads what String wrote.
func ParseCursor(shown string) (Cursor, error) {
	var fields [4]string
	copy(fields[:], strings.SplitN(shown, ".", len(fields)))
	next, nextErr := strconv.ParseInt(fields[0], 10, 64)
	seen, seenOK := decodeDigests(fields[1])
	unfinished, unfinishedOK := decodeDigests(fields[2])
	clears, clearsErr := strconv.ParseInt(cmp.Or(fields[3], "0"), 10, 64)
	wellFormed := nextErr == nil && seenOK && unfinishedOK && clearsErr == nil
	if !wellFormed || next < int64(len(seen)) {
		return Cursor{}, wire.Errorf(wire.CodeInvalid, "%q is not a cursor: take one from the JSON of `tail` or `turn`", shown)
	}
	return Cursor{Next: next, Seen: seen, Unfinished: unfinished, Clears: clears}, nil
}
