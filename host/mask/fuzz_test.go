package mask

import (
	"strings"
	"testing"
)

// maskInPieces gives all that comes out of a mask which gets output in pieces of that size.
func maskInPieces(value, output string, size int) string {
	m := maskOf(value)
	for from := 0; from < len(output); from += size {
		m.Feed([]byte(output[from:min(from+size, len(output))]))
	}
	m.Release()
	return m.ready.String()
}

func FuzzMask(f *testing.F) {
	f.Add("hunter2", "a hun", "hunter", uint8(0))
	f.Add("abab", "ab", "ab", uint8(2))
	f.Add("one\ntwo", "one\r\n", "\r\n", uint8(1))
	f.Add("wide"+strings.Repeat("\t", 1000)+"apart", "a ", " b", uint8(64))
	f.Add(strings.Repeat("j", 4000), "a", "b", uint8(2))
	f.Add("2004", "\x1b[?", "h", uint8(0))
	f.Add("hunter2", "hun\x1b[m\x1b[Kter2 h\x1b[1", "\x1b[m", uint8(2))
	f.Fuzz(func(t *testing.T, value, before, after string, size uint8) {
		output := before + value + after
		masked := maskInPieces(value, output, int(size)+1)
		if len(maskOf(value).patterns) == 0 {
			if masked != output {
				t.Errorf("with nothing to mask, %q became %q", output, masked)
			}
			return
		}
		// Stars could make up the value anew, and an escape sequence may have to stay whole.
		mayRemain := strings.Contains(value, "*") || strings.Contains(output, "\x1b")
		if !mayRemain && strings.Contains(masked, value) {
			t.Errorf("%q stands in %q", value, masked)
		}
		if len(masked) > len(output) {
			t.Errorf("%q has grown to %q", output, masked)
		}
	})
}
