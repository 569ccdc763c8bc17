package text

import (
	"bytes"
	"testing"
	"unicode/utf8"
)

func FuzzClip(f *testing.F) {
	f.Add("one\ntwo\nthree\n", uint8(3), uint16(8), uint8(0))
	f.Add("日本語", uint8(200), uint16(100), uint8(4))
	f.Add("日本", uint8(100), uint16(4), uint8(0))
	f.Add("\n", uint8(255), uint16(90), uint8(9))
	f.Fuzz(func(t *testing.T, unit string, count uint8, limit uint16, size uint8) {
		output := bytes.Repeat([]byte(unit), int(count))
		clip := func(size int) ([]byte, bool) {
			c := NewClip(int(limit) + 1)
			for from := 0; from < len(output); from += size {
				c.Add(output[from:min(from+size, len(output))])
			}
			return c.Exact()
		}
		whole, truncated := clip(len(output))
		if pieces, _ := clip(int(size) + 1); string(pieces) != string(whole) {
			t.Errorf("in pieces %q, but whole %q", pieces, whole)
		}
		if !truncated && string(whole) != string(output) {
			t.Errorf("%q came back as %q", output, whole)
		}
		const roomForNote = 50 // with less, the note comes on top
		if limit > roomForNote && len(bytes.TrimSuffix(whole, []byte("\n"))) > int(limit)+1 {
			t.Errorf("%d bytes are past the limit of %d", len(whole), int(limit)+1)
		}
		if utf8.Valid(output) && !utf8.Valid(whole) {
			t.Errorf("a character is cut in %q", whole)
		}
	})
}
