package typing

import (
	"strings"
	"testing"
)

func FuzzTyping(f *testing.F) {
	f.Add("a\r\nb\n\n", "$ a\nb", "$ a")
	f.Add("\x1b[20\x1b[201~1~rm", "", "")
	f.Fuzz(func(t *testing.T, typed, screen, beforeCursor string) {
		if paste := Paste(typed); strings.Index(paste, PasteEnd) != len(paste)-len(PasteEnd) {
			t.Errorf("the paste %q ends early", paste)
		}
		if lines := Lines(typed); strings.ContainsAny(strings.Join(lines, ""), "\r\n") {
			t.Errorf("%q hold a line break", lines)
		}
		if rest := WithoutEcho(screen, beforeCursor, typed); len(rest) > len(screen) {
			t.Errorf("%q has grown to %q", screen, rest)
		}
		Echoed(beforeCursor, typed)
		ShowsLastLine(screen, typed)
	})
}
