package cli

import (
	"slices"
	"strings"
	"testing"
	"unicode"
)

func keysInPieces(input []byte, size int) (keys []switcherKey) {
	var reader keyReader
	takeAll := func() {
		for key, found := reader.next(); found; key, found = reader.next() {
			keys = append(keys, key)
		}
	}
	for piece := range slices.Chunk(input, size) {
		reader.add(piece)
		takeAll()
	}
	reader.nothingFollows = true
	takeAll()
	return keys
}

func FuzzSwitcherKeys(f *testing.F) {
	f.Add([]byte("é\x1b[A\x1bOB\x1b[200~a\r\x1b[201~\r\x1b"), uint8(0))
	f.Fuzz(func(t *testing.T, input []byte, size uint8) {
		whole := keysInPieces(input, len(input)+1)
		if pieces := keysInPieces(input, int(size)+1); !slices.Equal(pieces, whole) {
			t.Errorf("in pieces %v, but whole %v", pieces, whole)
		}
		for _, key := range whole {
			if strings.ContainsFunc(key.text, unicode.IsControl) {
				t.Errorf("%q would go into the filter", key.text)
			}
		}
	})
}
