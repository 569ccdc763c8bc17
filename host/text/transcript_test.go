package text

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// onlcr is what a terminal makes of the output.
func onlcr(output string) []byte { return []byte(strings.ReplaceAll(output, "\n", "\r\n")) }

// transcribe writes raw in pieces of the sizes that next gives.
func transcribe(raw []byte, next func() int) string {
	var got strings.Builder
	transcript := NewTranscript(func(text []byte) { got.Write(text) })
	for len(raw) > 0 {
		n := min(next(), len(raw))
		transcript.Write(raw[:n])
		raw = raw[n:]
	}
	transcript.Close()
	return got.String()
}

func every(n int) func() int { return func() int { return n } }

var transcripts = []struct{ name, output, want string }{
	{"text", "\ufeffa\tb  \n\n\f\x00\xff\a\t\n\nend ", "\ufeffa\tb  \n\n\f\x00\xff\a\t\n\nend "},
	{"CR LF", "a\r\n\r\nb\n", "a\r\n\r\nb\n"},
	{"colours", "\x1b[1;31m\x1b[Ka\x1b(B\x1b[m\x1b[K \x1b[41m\r\x1b[m\n", "a \r\n"},
	{"strings", "\x1b]8;;http://x\x1b\\a\x1b]8;;\a\x1bPq#0\a\x1b\\b", "ab"},
	{"stray escape", "a\x1b\nb\x1b[1é", "a\nbé"},
	{"progress", "10%\r20%\r100%\r\nok\n", "100%\nok\n"},
	{"shorter text", "abcdef\rXY\n", "XYcdef\n"},
	{"wiped with blanks", "working\r       \rok\n", "ok\n"},
	{"erased", "working\r\x1b[Kok \nworking\x1b[2K\x1b[Gok\nworking\x1b[1K\rok", "ok \nok\nok"},
	{"progress with tabs", "9%\ta\r10%\tb\n", "10%\tb\n"},
	{"tab over text", "0123456789\r\tx", "01234567x9"},
	{"wide characters", "語語e\u0301x\rabcde\n", "abcdex\n"},
	{"spinner", "wait |\b/\b-\b \bok\n", "wait ok\n"},
	{"overstrike", "N\bNA\bA _\bx 語\b語 語\b\b語\n", "NA x 語 語\n"},
	{"columns", "abc\x1b[2DX\x1b[3CY\x1b[1GZ\n", "ZXc  Y\n"},
	{"erased characters", "abcdef\r\x1b[P\x1b[2X\n", "  def\n"},
	{"display", "top\r\na 1\nb 1\n\x1b[2A\x1b[Ka 2\n\x1b[Kb 2\nend\t\r\n", "top\r\na 2\nb 2\nend\t\r\n"},
	{"one line of a display", "a 1\nb 1\n\x1b[2A\x1b[2K\ra 2\r\x1b[2Bend\n", "a 2\nb 1\nend\n"},
	{"display erased below", "top\na\nb\n\x1b[2F\x1b[Jok\n", "top\nok\n"},
	{"display erased upwards", "a\nb\nc\n\x1b[2K\x1b[A\x1b[2K\x1b[A\x1b[2K\x1b[A\x1b[2Kok\n", "ok\n"},
	{"deleted line", "a\nb\nc\n\x1b[2A\x1b[M", "a\nc\n"},
	{"saved cursor", "at \x1b7one\n\x1b8two\n", "at two\n"},
	{"home", "a\n\x1b[Hhi\n", "a\nhi\n"},
	{"home in a line", "abc\x1b[Hhi\n", "abc\nhi\n"},
	{"clear", "a\n\x1b[H\x1b[2J\x1b[3Jb\n\x1b[H\x1b[J\x1b[Ac\x1bc", "a\nb\nc"},
	{"margins and no wrap", "a\n\x1b[1;2r\x1b[?7lb\nc\nd\n", "a\nb\nc\nd\n"},
	{"alternate screen", "a\n\x1b[?1049h\x1b[Hfull\n\x1b[2A\x1b[J\x1b[?1049lb\n", "a\nb\n"},
	{"return in a very long line", strings.Repeat("x", 5000) + "\ry", strings.Repeat("x", 5000) + "\ry"},
}

func TestTranscript(t *testing.T) {
	for _, c := range transcripts {
		for _, size := range []int{1, 2, 3, 1 << 20} {
			if got := transcribe(onlcr(c.output), every(size)); got != c.want {
				t.Errorf("%s, in pieces of %d: %q, want %q", c.name, size, got, c.want)
			}
		}
	}
}

func TestAnyFileComesBackFromATranscript(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"\n", "\n", "\r\n", "\t", " ", "word", "語", "e\u0301", "\ufeff", "\f", "\x00", "\xe8\xaa", "\x9b"}
	for round := range 300 {
		var file strings.Builder
		for range random.IntN(400) {
			switch c := byte(random.IntN(256)); {
			case random.IntN(2000) == 0:
				file.WriteString(strings.Repeat("long\t", random.IntN(60_000)))
			case random.IntN(4) == 0 && c != esc && c != '\b' && c != '\r':
				file.WriteByte(c)
			default:
				file.WriteString(pieces[random.IntN(len(pieces))])
			}
		}
		longest := 1 << random.IntN(18)
		if got := transcribe(onlcr(file.String()), func() int { return 1 + random.IntN(longest) }); got != file.String() {
			t.Fatalf("round %d: %.400q came back as %.400q", round, file.String(), got)
		}
	}
}

func TestTranscriptBetweenMarks(t *testing.T) {
	var got []byte
	transcript := NewTranscript(func(text []byte) { got = append(got, text...) })
	transcript.OnOSC = func(code int, payload []byte) {
		switch fmt.Sprint(code, " ", string(payload)) {
		case "7 start":
			transcript.Reset()
		case "7 end":
			transcript.Close()
		}
	}
	transcript.Write(onlcr("$ echo\n\x1b[?1049h\x1b]7;start\a\x1b[Ahi\x1b[?1049h\x1b]0;unfinished\x1b]7;end\x1b\\\x1b[?1049l$ "))
	transcript.Close()
	if string(got) != "hi" {
		t.Errorf("got %q", got)
	}
}

func TestTranscriptHoldsLittle(t *testing.T) {
	for _, c := range []struct{ start, unit string }{
		{"", "x"}, {"a\r", "x"}, {"a\r", "\x00"}, {"a\nb\x1b[A", "x"}, {"\x1b]0;", "x"}, {"", "\r"}, {"", "\x1b[Bx"}, {"", "\x1b[Cx"},
	} {
		transcript := NewTranscript(func([]byte) {})
		transcript.Write([]byte(c.start + strings.Repeat(c.unit, 300_000)))
		held := len(transcript.lines.text) + len(transcript.sequence.body)
		for _, row := range transcript.lines.rows {
			held += len(row.appendTo(nil))
		}
		if held > 4*windowBytes {
			t.Errorf("%q and many of %q: %d bytes are held", c.start, c.unit, held)
		}
	}
}

func FuzzTranscript(f *testing.F) {
	for _, c := range transcripts {
		f.Add(c.output, uint8(0))
	}
	f.Fuzz(func(t *testing.T, output string, size uint8) {
		raw := onlcr(output)
		whole := transcribe(raw, every(len(raw)))
		if got := transcribe(raw, every(int(size)+1)); got != whole {
			t.Errorf("in pieces %q, but whole %q", got, whole)
		}
		if strings.ContainsAny(whole, "\x1b\b") {
			t.Errorf("controls are left in %q", whole)
		}
		plain := !strings.ContainsAny(strings.ReplaceAll(output, "\r\n", ""), "\x1b\b\r")
		if plain && whole != output {
			t.Errorf("came back as %q", whole)
		}
	})
}

func BenchmarkTranscript(b *testing.B) {
	for name, unit := range map[string]string{
		"short lines": "y\n",
		"lines":       strings.Repeat("word ", 14) + "\n",
		"one line":    "x",
		"colours":     "\x1b[32mok\x1b[m a test that has passed\n",
		"progress":    "\r\x1b[K42% of the files are done",
	} {
		b.Run(name, func(b *testing.B) {
			raw := bytes.Repeat(onlcr(unit), 32<<10/len(unit))
			transcript := NewTranscript(func([]byte) {})
			b.SetBytes(int64(len(raw)))
			for b.Loop() {
				transcript.Write(raw)
			}
		})
	}
}
