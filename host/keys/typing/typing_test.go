package typing

import (
	"slices"
	"strings"
	"testing"
)

func TestPasteCannotBeEndedFromInside(t *testing.T) {
	for text, want := range map[string]string{
		"one\ntwo":              "one\ntwo",
		"a\x1b[201~b":           "ab",
		"a\x1b[20\x1b[201~1~b":  "ab",
		"\x1b[31mred\x1b[201 ~": "\x1b[31mred\x1b[201 ~",
	} {
		if got := Paste(text); got != "\x1b[200~"+want+"\x1b[201~" {
			t.Errorf("Paste(%q) = %q, want %q in brackets", text, got, want)
		}
	}
}

func TestLines(t *testing.T) {
	for text, want := range map[string][]string{
		"":                 {""},
		"one\n":            {"one"},
		"\ufeffa\r\nb\r\n": {"a", "b"},
		"a\rb":             {"a", "b"},
		"\na\n\n  b\n\n\n": {"", "a", "", "  b"},
	} {
		if got := Lines(text); !slices.Equal(got, want) {
			t.Errorf("Lines(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestHasSeveralLines(t *testing.T) {
	for text, want := range map[string]bool{"": false, "a": false, "a\r\n\n": false, "a\nb": true, "a\r\nb\r\n": true} {
		if got := HasSeveralLines(text); got != want {
			t.Errorf("HasSeveralLines(%q) = %v", text, got)
		}
	}
}

func TestQuoteTabs(t *testing.T) {
	if got := QuoteTabs("\ta\tb"); got != "\x16\ta\x16\tb" {
		t.Errorf("got %q, want Ctrl-V before each tab", got)
	}
}

func TestEchoed(t *testing.T) {
	long := strings.Repeat("0123456789", 30)
	for _, c := range []struct {
		beforeCursor, typed string
		want                bool
	}{
		{"> say hello", "say hello", true},
		{"> say hel", "say hello", false},
		{"> say hello  ", "say hello \n", true},
		{"| hello", "a line that the editor wrapped before hello", true},
		{long[280:], long, true},
		{"> ", "", false},
		{"> ", " \t", false},
	} {
		if got := Echoed(c.beforeCursor, c.typed); got != c.want {
			t.Errorf("Echoed(%q, %q) = %v", c.beforeCursor, c.typed, got)
		}
	}
}
