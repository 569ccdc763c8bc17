package mask

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"localterm/host/text"
	"localterm/host/vt"
	"localterm/host/wire"
)

func FuzzWatcherMask(f *testing.F) {
	f.Add("/view/", "\r\n", " ok", uint8(16), uint8(20))
	f.Add("\x1b]8;;http://x/", "", "\alink", uint8(0), uint8(80))
	f.Add("▀▄ █▀▄ █▀▄ █", "\x1b[31m│", "日本", uint8(3), uint8(2))
	f.Fuzz(func(t *testing.T, before, between, after string, cut, cols uint8) {
		m := New([]string{token})
		at := int(cut) % len(token)
		output := before + token[:at] + between + token[at:] + after
		masked := m.Text(output)
		if utf8.RuneCountInString(masked) != utf8.RuneCountInString(output) {
			t.Errorf("%q has changed its length: %q", output, masked)
		}
		wantNoPiece(t, masked)

		screen := vt.New(int(cols)+2, 8)
		screen.Feed([]byte(output))
		var shown strings.Builder
		for _, encoded := range m.Rows(text.Rows(screen, wire.RowsRequest{}).Screen) {
			var row wire.Row
			if err := json.Unmarshal(encoded, &row); err != nil {
				t.Fatal(err)
			}
			for _, span := range row.Spans {
				shown.WriteString(span.Text)
				wantNoPiece(t, span.Link)
			}
		}
		wantNoPiece(t, shown.String())
	})
}

func wantNoPiece(t *testing.T, shown string) {
	t.Helper()
	for at := 0; at+pieceLength <= len(token); at++ {
		if piece := token[at : at+pieceLength]; strings.Contains(shown, piece) {
			t.Fatalf("%q stands in %q", piece, shown)
		}
	}
}
