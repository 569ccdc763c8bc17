package cli

import (
	"strings"
	"testing"
)

func TestTailJSONIsWhatTheEncoderWouldGive(t *testing.T) {
	for name, lines := range map[string][]string{
		"none":          nil,
		"empty lines":   {"", "", "a", ""},
		"escapes":       {"<\"\\\t\x1b\u2028>", "\xff\x80"},
		"across pieces": {strings.Repeat("é漢\U0001f469\"", jsonPieceBytes), "x" + strings.Repeat("\x80", 2*jsonPieceBytes)},
	} {
		var got, want strings.Builder
		text := strings.Join(lines, "\n")
		gotErr := (&console{stdout: &got}).printTailJSON(tailJSON{lines, 3, lines, "7.a", true})
		wantErr := (&console{stdout: &want}).printJSON(struct {
			Text    string `json:"text"`
			Lines   int    `json:"lines"`
			Partial string `json:"partial"`
			Cursor  string `json:"cursor"`
			Dropped bool   `json:"dropped"`
		}{text, 3, text, "7.a", true})
		if gotErr != nil || wantErr != nil || got.String() != want.String() {
			t.Errorf("%s: %.200s (%v), want %.200s (%v)", name, got.String(), gotErr, want.String(), wantErr)
		}
	}
}
