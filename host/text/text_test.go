package text

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"localterm/host/vt"
)

func feed(screen *vt.Terminal, output string) *vt.Terminal {
	screen.Feed([]byte(strings.ReplaceAll(output, "\n", "\r\n")))
	return screen
}

func TestPagePartsFinishedLinesFromTheRest(t *testing.T) {
	for _, c := range []struct {
		output string
		from   int64
		want   string
	}{
		{"a\n0123456789abc\n\nb\nc\n> ", 1, `1 ["0123456789abc" "" "b" "c"] [">"] false`},
		{"a\nb\nc\x1b[A", 0, `0 ["a"] ["b" "c"] false`},
		{"a\n", 99, `1 [] [] false`},
		{"a\nb\x1b[?1049h\x1b[Hfull\nscreen", 0, `0 ["a"] ["full" "screen"] true`},
	} {
		page := Page(feed(vt.New(10, 4), c.output), c.from)
		if got := fmt.Sprintf("%d %q %q %v", page.First, page.Lines, page.Partial, page.Alt); got != c.want {
			t.Errorf("%q from %d: %s, want %s", c.output, c.from, got, c.want)
		}
	}
}

func TestRecorderGivesOnlyWhatIsNew(t *testing.T) {
	for _, c := range []struct{ before, output, want string }{
		{"old\nName: ", "\n1\n2\n3\n4\n5\n> ", "1\n2\n3\n4\n5\n|>"},
		{"old\nName: ", "hello\n", "hello\n|"},
		{"one\ntwo\n", "\x1b[Anew\n", "new\n|"},
		{"0123456789abc\n", "0123456789abcdefghijklmnopqrstuvwxyz0123456789\n", "0123456789abcdefghijklmnopqrstuvwxyz0123456789\n|"},
		{"a\t\n", "12345678\t\t\tx\n\n\n\tb\n", "12345678\t\t\tx\n\n\n\tb\n|"},
		{"same\n", "\x1b[Hsame\n", "|"},
	} {
		var retired []byte
		screen := feed(vt.New(10, 4), c.before)
		recorder := RecordChanges(screen, func(text []byte) { retired = append(retired, text...) })
		screen.OnRetire = screen.WithTabs(recorder.Row)
		above, rest := recorder.Screen(feed(screen, c.output), screen.CursorLine())
		if got := string(retired) + above + "|" + rest; got != c.want {
			t.Errorf("%q after %q: %q, want %q", c.output, c.before, got, c.want)
		}
	}
}

func TestTrimNewlineMark(t *testing.T) {
	for output, want := range map[string]string{
		"abc\x1b[7m%\x1b[m":  "abc\n",
		"100%\x1b[7m#\x1b[m": "100%\n",
		"abc\x1b[7m$\x1b[m":  "abc\n",
		"abc⏎":               "abc\n",
		"100%":               "100%\n",
		"\x1b[7m100%\x1b[m":  "100%\n",
	} {
		screen := feed(vt.New(10, 4), output+"\n$ ")
		if got := TrimNewlineMark(strings.TrimSuffix(screen.ScreenText(), "$"), screen); got != want {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}

func TestShownTextIsFoundInTextWithTabs(t *testing.T) {
	for _, c := range []struct{ written, shown, start, beforeEnd string }{
		{"a\tb$", "a       b", "a\tb", "a\tb$"},
		{"a\t$", "a       ", "a\t", "a\t$"},
		{"\t$", "", "", "\t$"},
		{"out Your\tname:\t", "Your    name:", "Your    name:", "out "},
	} {
		beforeEnd, _ := CutShownSuffix(c.written, c.shown)
		if start := StartAsWritten(c.written, c.shown); start != c.start || beforeEnd != c.beforeEnd {
			t.Errorf("%q in %q: the start is %q, and %q is before the end", c.shown, c.written, start, beforeEnd)
		}
	}
}

func TestMatcherSearchesAStreamInBoundedMemory(t *testing.T) {
	matcher := NewMatcher(regexp.MustCompile(`(?m)^one\ntwo$`))
	for range 2000 {
		matcher.Add([]byte("not one\ntwo\n"))
		matcher.Search("one\ntw")
	}
	if matcher.Found() || len(matcher.recent) > 2*matchOverlap {
		t.Fatalf("found: %v, with %d bytes held", matcher.Found(), len(matcher.recent))
	}
	matcher.Add([]byte("one\n"))
	matcher.Search("")
	matcher.Search("two")
	if !matcher.Found() {
		t.Error("a match across two searches is missed")
	}
}
