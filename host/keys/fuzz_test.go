package keys

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"localterm/host/vt"
)

func FuzzKeys(f *testing.F) {
	for i, seed := range []string{"Ctrl-c Enter", "C-M-S-F3 KP- Alt--", `a\x1b\n\\\x8`, "Shift-Tab M-é S-ǆ", "Ctrl- -", "C-\xff"} {
		f.Add(seed, uint8(i*7))
	}
	f.Fuzz(func(t *testing.T, text string, flags uint8) {
		modes := vt.Modes{AppCursor: flags&1 != 0, AppKeypad: flags&2 != 0, KittyKeyboard: int(flags >> 2 & 15), ModifyOtherKeys: int(flags >> 6)}
		words, pieces := strings.Fields(text), Named(text, modes)
		if len(pieces) != len(words) {
			t.Fatalf("%d keys for %d words", len(pieces), len(words))
		}
		for i, piece := range pieces {
			if len(piece) == 0 || utf8.ValidString(words[i]) != utf8.Valid(piece) {
				t.Errorf("%q types %q", words[i], piece)
			}
		}

		if err := Check(text); err != nil && !strings.Contains(err.Error(), "did you mean") {
			t.Errorf("%q is refused with no name to take: %v", text, err)
		}

		if typed := Unescape(text); len(typed) > len(text) || !strings.Contains(text, `\`) && string(typed) != text {
			t.Errorf("%q types %q", text, typed)
		}
		var escaped []byte
		for _, c := range []byte(text) {
			if c < ' ' || c == '\\' {
				escaped = fmt.Appendf(escaped, `\x%02x`, c)
			} else {
				escaped = append(escaped, c)
			}
		}
		if typed := Unescape(string(escaped)); !bytes.Equal(typed, []byte(text)) {
			t.Errorf("%q types %q, want %q", escaped, typed, text)
		}
	})
}
