package vt

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestATabIsKeptWhileItsCellsStayBlank(t *testing.T) {
	for output, want := range map[string]string{
		"a\tb \t":                 "a\tb \t",
		"a\t\x1b[K\x1b[31mb":      "a\tb",
		"a\tb\rc\td":              "c\td",
		"a\t\u0301b\tc":           "a       \u0301b\tc",
		"a\tb\tc\rabc":            "abc     b\tc",
		"\t\r         x":          "         x",
		"0123456789\r\tx":         "01234567x9",
		"a\t\r\x1b[K":             "",
		"a\t\x1b[2K":              "",
		"a\t\x1b[4Dx":             "a   x",
		"a\tb\r\x1b[P":            "       b",
		"a\t\x1b[H\x1b[2Jb":       "a\t\nb",
		"a\x1b[?1049h\t\x1b[?47l": "a",
	} {
		if got := allText(lowestFedRow(20, 4, output)); got != want+"\n" {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}

func TestTabsShowAsBlanksUnlessAskedFor(t *testing.T) {
	var got []string
	collect := func(_ int64, row []byte, _ bool) { got = append(got, string(row)) }
	terminal := lowestFedRow(20, 1, "a\tb\t\nc\td\t")
	terminal.History(0, collect)
	terminal.Primary(collect)
	if text := strings.Join(got, "|"); text != "a       b|c       d" || bytes.Contains(terminal.Snapshot(9), []byte{'\t'}) {
		t.Errorf("rows %q, snapshot %q", text, terminal.Snapshot(9))
	}
}

func TestEveryTabComesBackAtAnyWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	pieces := []string{"x", "a b", " \t", "\t", "\t", "漢", "e\u0301", "\n"}
	for range 3000 {
		terminal, want, got := New(2+random.IntN(30), 1+random.IntN(4)), "", ""
		collect := terminal.WithTabs(func(_ int64, row []byte, last bool) {
			got += string(row)
			if last {
				got += "\n"
			}
		})
		terminal.OnRetire = collect
		for range 40 {
			piece := pieces[random.IntN(len(pieces))]
			terminal.Feed([]byte(strings.ReplaceAll(piece, "\n", "\r\n") + "\x1b[m"))
			want += piece
		}
		terminal.Primary(collect)
		if got != want+"\n" || allText(terminal) != got {
			t.Fatalf("%d columns: got %q, and %q from history; want %q", terminal.cols, got, allText(terminal), want)
		}
	}
}

func BenchmarkFlood(b *testing.B) {
	for name, line := range map[string]string{
		"short": "123456\r\n",
		"long":  strings.Repeat("word ", 16) + "\r\n",
		"tabs":  "ok\tlocalterm/host/vt\t0.42s\tcoverage: 97%\r\n",
	} {
		b.Run(name, func(b *testing.B) {
			stream, terminal := bytes.Repeat([]byte(line), 1000), New(120, 32)
			b.SetBytes(int64(len(stream)))
			for b.Loop() {
				terminal.Feed(stream)
			}
		})
	}
}
