package text

import (
	"regexp"
	"strings"
	"testing"

	"localterm/host/vt"
)

const (
	clearScreen    = "\x1b[2J\x1b[3J\x1b[H"
	enterAlternate = "\x1b[?1049h"
	eraseLineAbove = "\x1b[A\x1b[2K"
)

func show(screen *vt.Terminal, output string) {
	screen.Feed([]byte(strings.ReplaceAll(output, "\n", "\r\n")))
}

// follow gives finder a look at once, and another after each piece of output.
func follow(finder *Finder, screen *vt.Terminal, pieces ...string) (line string) {
	screen.History(finder.From(), finder.Row)
	screen.OnRetire = finder.Row
	defer func() { screen.OnRetire = nil }()
	finder.Look(screen)
	for _, piece := range pieces {
		show(screen, piece)
		finder.Look(screen)
	}
	if finder.Found() == nil {
		return ""
	}
	return finder.Found().Line
}

func TestOnlyLaterOutputMatches(t *testing.T) {
	pattern := regexp.MustCompile(`PASS|FAIL|one\ntwo`)
	for name, test := range map[string]struct {
		before string
		pieces []string
		want   string
	}{
		"nothing new":             {"PASS 1\n", []string{"running\n"}, ""},
		"a later line":            {"PASS 1\n", []string{"FAIL 2\nPASS 3\n"}, "FAIL 2"},
		"the same text again":     {"PASS\n", []string{"PASS\n"}, "PASS"},
		"old text scrolls off":    {"PASS\n", []string{strings.Repeat("x\n", 50)}, ""},
		"new text scrolls off":    {"PASS\n", []string{"a FAIL\n" + strings.Repeat("x\n", 200_000)}, "a FAIL"},
		"only a clear":            {"PASS\n", []string{clearScreen}, ""},
		"the same after a clear":  {"PASS\n", []string{clearScreen + "PASS\n"}, "PASS"},
		"the same after a reset":  {"PASS", []string{"\x1bcPASS"}, "PASS"},
		"an unfinished line":      {"PASS", []string{" in 3 s", "\n"}, ""},
		"a line grows to a match": {"test: PA", []string{"SS"}, "test: PASS"},
		"a line in pieces":        {"", []string{"a.c: FAIL", ": why\n"}, "a.c: FAIL: why"},
		"a wrapped line":          {"", []string{strings.Repeat("x", 38) + "FAIL\n"}, strings.Repeat("x", 38) + "FAIL"},
		"two lines":               {"", []string{"a one\n", "two b\n"}, "a one\ntwo b"},
		"rewritten":               {"PASS\n", []string{eraseLineAbove + "FAIL\n"}, "FAIL"},
		"drawn again":             {"PASS\n", []string{eraseLineAbove, "PA", "SS\n"}, ""},
		"back in the same place":  {"PASS\n", []string{eraseLineAbove + "running\n", eraseLineAbove + "PASS\n"}, "PASS"},
		"full screen, as it was":  {enterAlternate + "PASS\n", []string{"tick\n"}, ""},
		"full screen, moved":      {enterAlternate + "PASS\n", []string{"\x1b[H\x1b[L"}, ""},
		"full screen, changed":    {enterAlternate + "PASS\n", []string{"\x1b[HFAIL"}, "FAIL"},
		"full screen, cleared":    {enterAlternate + "PASS\n", []string{clearScreen + "PASS\n"}, "PASS"},
		"full screen, left":       {"PASS\n" + enterAlternate + "x", []string{"\x1b[?1049l"}, ""},
	} {
		screen := vt.New(40, 10)
		show(screen, test.before)
		since, err := ParseCursor(CursorAt(screen).String())
		if err != nil {
			t.Fatal(err)
		}
		if got := follow(FindSince(pattern, since, 0), screen, test.pieces...); got != test.want {
			t.Errorf("%s: found %q, want %q", name, got, test.want)
		}
	}
}

func TestCursorsLeadFromMatchToMatch(t *testing.T) {
	pattern := regexp.MustCompile(`hit \d`)
	screen := vt.New(40, 10)
	show(screen, "hit 1\nhit 2\n"+strings.Repeat("x\n", 30)+"hit 3\nx\nhit 4\nhit 5")
	var since Cursor
	for _, want := range []string{"hit 1", "hit 2", "hit 3", "hit 4", "hit 5", ""} {
		finder := FindSince(pattern, since, 0)
		if got := follow(finder, screen); got != want {
			t.Fatalf("after %v: found %q, want %q", since, got, want)
		}
		if want != "" {
			since = finder.Found().After
		}
	}
	if got := follow(FindOnScreen(pattern, screen, 0), screen); got != "hit 5" {
		t.Errorf("on the screen: found %q, want the last", got)
	}
}

func TestAnEndlessLineTakesLittleMemory(t *testing.T) {
	screen := vt.New(80, 10)
	finder := FindOnScreen(regexp.MustCompile("FAIL"), screen, 0)
	follow(finder, screen, strings.Repeat("x", 2<<20))
	if len(finder.text) > 3*matchOverlap {
		t.Errorf("%d bytes are held", len(finder.text))
	}
	if follow(finder, screen, "FAIL") == "" {
		t.Error("no match at its end")
	}
}
