package mask

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"rsc.io/qr"

	"localterm/host/text"
	"localterm/host/vt"
	"localterm/host/wire"
)

const token = "5d41402abc4b2a76b9719d911017c592"

// shown is the masked rows of a terminal that has got this output, and their text.
func shown(t *testing.T, cols int, output string) (rows []wire.Row, all string) {
	screen := vt.New(cols, 200)
	screen.Feed([]byte(strings.ReplaceAll(output, "\n", "\r\n")))
	for _, encoded := range New([]string{token, "hunt3r", ""}).Rows(text.Rows(screen, wire.RowsRequest{}).Screen) {
		var row wire.Row
		if err := json.Unmarshal(encoded, &row); err != nil {
			t.Fatal(err)
		}
		for _, span := range row.Spans {
			all += span.Text + span.Link
		}
		rows = append(rows, row)
	}
	return rows, strings.TrimSpace(all)
}

func TestTokensAreHiddenAndTheRestStays(t *testing.T) {
	stars := func(count int) string { return strings.Repeat("*", count) }
	for output, want := range map[string]string{
		"/view/" + token + " ok":           "/view/" + stars(32) + " ok",
		strings.ToUpper(token):             stars(32),
		token[:31]:                         stars(31),
		token[:3] + "\x1b[31m" + token[3:]: stars(32),
		"│" + token[:30] + "│\n│" + token[30:] + "│":  "│" + stars(30) + "││**│",
		token[:20] + "│pane\n" + token[20:] + "│pane": stars(20) + "│pane" + stars(12) + "│pane",
		"\x1b]8;;http://x/" + token + "\ahere":        "here",
		"is hunt3r":                                   "is ******",
	} {
		for _, cols := range []int{5, 80} {
			if _, got := shown(t, cols, output); got != want {
				t.Errorf("%q in %d columns shows as %q, want %q", output, cols, got, want)
			}
		}
	}
	for _, output := range []string{"9fceb02d0ae598e95dc970b74767f19372d61af8", "50% ████████        | 漢字", "#### a ## b", "▐▛███▜▌ ▀▀▀▀▀▀▀▀"} {
		if _, got := shown(t, 80, output); got != output {
			t.Errorf("%q shows as %q", output, got)
		}
	}
}

func TestQRCodesAreHidden(t *testing.T) {
	code, err := qr.Encode("http://192.0.2.1:3417/view/"+token, qr.L)
	if err != nil {
		t.Fatal(err)
	}
	// A style has the text for two modules above each other: none dark, the upper, the lower, both.
	for name, style := range map[string]struct {
		step    int
		modules [4]string
	}{
		"half blocks": {2, [4]string{"█", "▄", "▀", " "}},
		"full blocks": {1, [4]string{"██", "  ", "██", "  "}},
		"hashes":      {1, [4]string{"  ", "##", "  ", "##"}},
		"backgrounds": {1, [4]string{"\x1b[47m  ", "\x1b[40m  ", "\x1b[47m  ", "\x1b[40m  "}},
	} {
		var drawing strings.Builder
		for y := -2; y < code.Size+2; y += style.step {
			for x := -2; x < code.Size+2; x++ {
				index := 0
				if code.Black(x, y) {
					index++
				}
				if code.Black(x, y+1) {
					index += 2
				}
				drawing.WriteString(style.modules[index])
			}
			drawing.WriteString("\x1b[0m\n")
		}
		for _, screen := range []string{"", "\x1b[?1049h"} {
			for _, cols := range []int{13, 100} {
				what := fmt.Sprintf("%s in %d columns after %q", name, cols, screen)
				rows, all := shown(t, cols, screen+drawing.String())
				if all == "" || strings.Trim(all, "*") != "" {
					t.Errorf("%s shows as %q", what, all)
				}
				for _, row := range rows {
					if len(row.Spans) > 2 {
						t.Fatalf("%s: the spans draw it: %+v", what, row.Spans)
					}
				}
			}
		}
	}
}
