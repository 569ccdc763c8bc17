package keys

import (
	"bytes"
	"strings"
	"testing"

	"localterm/host/vt"
)

// modesAfter is the modes of a terminal whose program wrote the sequences; ^ stands for ESC.
func modesAfter(sequences string) vt.Modes {
	screen := vt.New(80, 24)
	screen.Feed([]byte(withEscapes(sequences)))
	return screen.Modes()
}

func withEscapes(text string) string { return strings.ReplaceAll(text, "^", "\x1b") }

func TestNamed(t *testing.T) {
	for _, test := range []struct{ name, setup, data, want string }{
		{"characters", "", " Enter\tReturn\nTab Backspace Space Esc Escape ", "\r|\r|\t|\x7f| |^|^"},
		{"cursor", "", "Up Down Right Left Home End", "^[A|^[B|^[C|^[D|^[H|^[F"},
		{"application cursor", "^[?1h", "Up Left Home End Ctrl-Up Delete", "^OA|^OD|^OH|^OF|^[1;5A|^[3~"},
		{"editing", "", "Insert Delete PageUp PageDown", "^[2~|^[3~|^[5~|^[6~"},
		{"F1 to F6", "", "F1 F2 F3 F4 F5 F6", "^OP|^OQ|^OR|^OS|^[15~|^[17~"},
		{"F7 to F12", "", "F7 F8 F9 F10 F11 F12", "^[18~|^[19~|^[20~|^[21~|^[23~|^[24~"},
		{"control", "", `Ctrl-a C-Z C-Space C-[ C-\ C-] C-^ C-_ C-Backspace`, "\x01|\x1a|\x00|^|\x1c|\x1d|\x1e|\x1f|\b"},
		{"alt", "", "Alt-x M-X M-é M-- Alt-Enter Ctrl-Alt-x M-C-x", "^x|^X|^é|^-|^\r|^\x18|^\x18"},
		{"shift", "", "Shift-Tab S-a Shift-F5 S-F1 C-M-S-Left", "^[Z|A|^[15;2~|^[1;2P|^[1;8D"},
		{"keypad", "", "KP0 KP9 KPEnter KP+ KP- KP* KP/ KP.", "0|9|\r|+|-|*|/|."},
		{"application keypad", "^=", "KP0 KP9 KPEnter KP+ KP- KP* KP/ KP. C-KP-", "^Op|^Oy|^OM|^Ok|^Om|^Oj|^Oo|^On|^O5m"},
		{"no encoding", "", "Shift-Enter Ctrl-Enter Ctrl-Tab C-S-a", "\r|\r|\t|\x01"},
		{"modifyOtherKeys", "^[>4;2m", "S-Enter C-Tab C-S-a C-c S-Tab", "^[27;2;13~|^[27;5;9~|^[27;6;65~|\x03|^[Z"},
		{"kitty", "^[>1u", "S-Enter C-Enter C-S-A Enter S-F3", "^[13;2u|^[13;5u|^[97;6u|\r|^[13;2~"},
		{"text", "", "enter :wq F13 Ctrl- C-foo KP KPx a-b - 日 \xff", "enter|:wq|F13|Ctrl-|C-foo|KP|KPx|a-b|-|日|\xff"},
	} {
		got := string(bytes.Join(Named(test.data, modesAfter(test.setup)), []byte("|")))
		if want := withEscapes(test.want); got != want {
			t.Errorf("%s: got %q, want %q", test.name, got, want)
		}
	}
}

func TestUnescape(t *testing.T) {
	for keys, want := range map[string]string{
		`a\nb\r\t`: "a\rb\r\t", `\x03\x1B[A`: "\x03\x1b[A", `\xe9`: "é", `\\n`: `\n`,
		`\q\é`: "qé", `end\`: `end\`, `\x4`: "x4", `\xzz\x+1`: "xzzx+1", "": "",
	} {
		if got := string(Unescape(keys)); got != want {
			t.Errorf("Unescape(%q) = %q, want %q", keys, got, want)
		}
	}
}

func TestMouseReports(t *testing.T) {
	const sgr = "^[?1000;1006h"
	click := Mouse{Action: "click", Col: 4, Row: 2}
	drag := Mouse{Action: "drag", Button: "middle", ToCol: 5, ToRow: 1}
	for _, test := range []struct {
		setup string
		mouse Mouse
		want  string
	}{
		{sgr, click, "^[<0;5;3M^[<0;5;3m"},
		{sgr, Mouse{Action: "click", Button: "right", Clicks: 2}, "^[<2;1;1M^[<2;1;1M^[<2;1;1m"},
		{sgr, drag, "^[<1;1;1M^[<33;6;2M^[<1;6;2m"},
		{sgr, Mouse{Action: "move", Col: 999}, "^[<35;1000;1M"},
		{sgr, Mouse{Action: "scroll", Direction: "up"}, "^[<64;1;1M^[<64;1;1M^[<64;1;1M"},
		{sgr, Mouse{Action: "scroll", Direction: "down", Amount: 1}, "^[<65;1;1M"},
		{"^[?1000h", click, "^[M %#^[M#%#"},
		{"^[?1000h", Mouse{Action: "move", Col: 222}, "^[MC\xff!"},
		{"^[?1000;1005h", Mouse{Action: "move", Col: 223}, "^[MC\u0100!"},
		{"^[?1000;1015h", click, "^[32;5;3M^[35;5;3M"},
		{"^[?1000;1016h", click, "^[<0;45;50M^[<0;45;50m"},
		{"^[?9h", drag, "^[M!!!"},
	} {
		got, err := test.mouse.Reports(modesAfter(test.setup))
		if want := withEscapes(test.want); err != nil || string(got) != want {
			t.Errorf("%+v after %s: got %q, %v; want %q", test.mouse, test.setup, got, err, want)
		}
	}
}

func TestMouseErrorsNameTheCause(t *testing.T) {
	for cause, mouse := range map[string]Mouse{
		`action "hover"`:   {Action: "hover"},
		`button "back"`:    {Action: "click", Button: "back"},
		`direction "left"`: {Action: "scroll", Direction: "left"},
		"1 to 3, not 4":    {Action: "click", Clicks: 4},
		"1000, not -1":     {Action: "scroll", Direction: "up", Amount: -1},
		"1000, not 1001":   {Action: "scroll", Direction: "up", Amount: 1001},
		"col 223":          {Action: "click", Col: 223},
		"row -1":           {Action: "click", Row: -1},
		"presses only":     {Action: "move"},
	} {
		got, err := mouse.Reports(modesAfter("^[?9h"))
		if got != nil || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v: got %q, %v; want an error with %q", mouse, got, err, cause)
		}
	}
}

func TestFind(t *testing.T) {
	screen := vt.New(30, 4)
	screen.Feed([]byte("OK top\x1b[10Gcafe\r\n日本語 OK OK\r\ncafe\u0301 x \u2764\ufe0f!"))
	type place struct {
		col, row int
		ok       bool
	}
	for text, want := range map[string]place{
		"OK": {7, 1, true}, "本語 O": {2, 1, true}, "top   cafe": {3, 0, true}, "x": {5, 2, true},
		"cafe": {9, 0, true}, "e\u0301": {3, 2, true}, "\u2764!": {7, 2, true},
		"ok": {}, "\u0301": {}, "": {},
	} {
		var got place
		got.col, got.row, got.ok = Find(screen.Cells(), text)
		if got != want {
			t.Errorf("Find(%q) = %v, want %v", text, got, want)
		}
	}
}
