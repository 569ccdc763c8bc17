package vt

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func lowestFedRow(cols, rows int, stream string) *Terminal {
	t := New(cols, rows)
	t.Feed([]byte(strings.ReplaceAll(stream, "\n", "\r\n")))
	return t
}

func numbered(from, to int) (text string) {
	for i := from; i <= to; i++ {
		text += fmt.Sprintln(i)
	}
	return text
}

func TestText(t *testing.T) {
	full := strings.Repeat("x", 10)
	for _, c := range []struct{ name, stream, want string }{
		{"only soft wraps are joined", full + full + "xx\n" + full + "\ny", full + full + "xx\n" + full + "\ny"},
		{"blanks at a wrap stay", "123456789   abc", "123456789   abc"},
		{"overwriting", "10%\r100%\nabcdef\rXY\n\x1b[?25la\x1b[3Cb", "100%\nXYcdef\na   b"},
		{"a wide character at the edge", "123456789漢字", "123456789漢字"},
		{"half a wide character", "漢字\x1b[2Gx", " x字"},
		{"bad bytes", "a\xffb\xe2\x82c\xc2\x9bd", "a\ufffdb\ufffdcd"},
		{"a region at the top scrolls into history", "\x1b[1;2r" + numbered(1, 9) + "end", numbered(1, 9) + "end"},
		{"SU scrolls into history", "a\nb\nc\x1b[3S\x1b[Hd", "a\nb\nc\nd"},
		{"clear keeps the text", "a\n\n\x1b[H\x1b[2J\x1b[3Jb", "a\n\nb"},
		{"so does the other clear", "a\x1b[H\x1b[Jb", "a\nb"},
		{"and a reset", "a\x1bcb", "a\nb"},
		{"a prompt redrawn on the first row is no clear", "$ a\r\x1b[J$ b", "$ b"},
		{"the alternate screen leaves nothing", "a\n\x1b[?1049h" + numbered(1, 9) + "\x1b[?1049lb", "a\nb"},
		{"grep's erase at the edge", full + "\x1b[Ky", full + "y"},
		{"zsh's mark for a missing newline", "abc%         \r \r\x1b[J$", "abc%\n$"},
		{"fish's", "abc⏎         \r⏎ \r\x1b[K$", "abc⏎\n$"},
		{"images", "a\x1bPq#0~~\x1b\\b\x1b_Gf=1;AAAA\x1b\\c\x1b]1337;File=:" + strings.Repeat("A", 3*maxString) + "\ad", "abcd"},
		{"line drawing", "\x1b(0lqk\x1b(Bq", "┌─┐q"},
	} {
		if got := allText(lowestFedRow(10, 4, c.stream)); got != c.want+"\n" {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want+"\n")
		}
	}
}

func TestWidths(t *testing.T) {
	for text, want := range map[string]int{"e\u0301": 1, "漢": 2, "😀": 2, "👍🏽": 2, "👩‍👩‍👧": 2, "🇸🇪": 2, "🇸🇪🇳🇴": 4, "❤": 1, "❤️": 2, "1️⃣": 2, "😀😀": 4} {
		terminal := lowestFedRow(20, 2, text)
		if col, _ := terminal.Cursor(); col != want || terminal.ScreenText() != text {
			t.Errorf("%q takes %d columns and reads %q, want %d", text, col, terminal.ScreenText(), want)
		}
	}
}

func TestQueriesAreAnsweredOnceAndNotForwarded(t *testing.T) {
	for query, want := range map[string]string{
		"\x1b[6n": "\x1b[1;2R", "\x1b[c": deviceAttributes, "\x1b[5n": "\x1b[0n", "\x1b[18t": "\x1b[8;4;10t",
		"\x1b[?7$p": "\x1b[?7;1$y", "\x1b[?2004$p": "\x1b[?2004;2$y", "\x1b]11;?\a": "\x1b]11;rgb:1111/1313/1717\a",
		"\x1b]4;231;?\x1b\\": "\x1b]4;231;rgb:ffff/ffff/ffff\x1b\\", "\x1bP$qr\x1b\\": "\x1bP1$r1;4r\x1b\\",
		"\x1bP+q436f\x1b\\": "\x1bP1+r436F=323536\x1b\\", "\x1b[21t": "", "\x1b]52;c;?\a": "", "\x1b[?u": "",
	} {
		var answer, forwarded []byte
		terminal := New(10, 4)
		terminal.Reply = func(p []byte) { answer = append(answer, p...) }
		terminal.Forward = func(p []byte) { forwarded = append(forwarded, p...) }
		for _, c := range []byte("a" + query + "b") {
			terminal.Feed([]byte{c})
		}
		if string(answer) != want || string(forwarded) != "ab" {
			t.Errorf("%q: answered %q and forwarded %q, want %q and ab", query, answer, forwarded, want)
		}
	}
}

func TestAnImagePassesToViewersAndNeverShowsAsText(t *testing.T) {
	for _, image := range []string{"\x1b]1337;File=:%s\a", "\x1b_Gf=100;%s\x1b\\", "\x1bPq%s\x1b\\"} {
		stream := fmt.Appendf(nil, image+"after", strings.Repeat("A", 4*maxString))
		var forwarded []byte
		terminal, late := New(10, 4), New(10, 4)
		terminal.Forward = func(p []byte) { forwarded = append(forwarded, p...) }
		terminal.Feed(stream[:2*maxString])
		late.Feed(terminal.Snapshot(0))
		terminal.Feed(stream[2*maxString:])
		late.Feed(forwarded[2*maxString:])
		if !bytes.Equal(forwarded, stream) || late.ScreenText() != "after" {
			t.Errorf("%q: %d of %d bytes forwarded, and a late viewer shows %.20q", image, len(forwarded), len(stream), late.ScreenText())
		}
	}
}

func TestRedrawingIsNoChange(t *testing.T) {
	terminal := New(10, 4)
	for _, step := range []struct {
		stream string
		want   bool
	}{{"\r> ", true}, {"\r> ", false}, {"\r\x1b[K> ", false}, {"\x1b[?25l", false}, {"\r\x1b[31m> ", true}, {"\n\n\n\n", true}} {
		terminal.Feed([]byte(step.stream))
		if terminal.Changed() != step.want {
			t.Errorf("after %q, want changed to be %v", step.stream, step.want)
		}
	}
}

func TestHistoryKeepsItsRowsWithTheirStyles(t *testing.T) {
	terminal := New(80, 4)
	for i := range 3 * HistoryRows {
		terminal.Feed(fmt.Appendf(nil, "\x1b[38;2;%d;%d;0;4:3m\x1b]8;;x:%d\a%d\x1b]8;;\a\x1b[m plain\r\n", i/256, i%256, i, i))
	}
	first, end := terminal.Retired()
	if end-first < HistoryRows || end-first > 2*HistoryRows || terminal.FirstLine() != first {
		t.Fatalf("rows %d to %d are kept, and the first line is %d", first, end, terminal.FirstLine())
	}
	for i, row := range append(terminal.RetiredRows(first, end), terminal.Screen()[:3]...) {
		n := int(first) + i
		want := Span{fmt.Sprint(n), Style{FG: RGB(uint8(n/256), uint8(n), 0), Underline: 3, Link: fmt.Sprint("x:", n)}}
		if len(row.Spans) != 2 || row.Spans[0] != want || row.Spans[1] != (Span{Text: " plain"}) {
			t.Fatalf("row %d is %+v", n, row)
		}
	}
}

func TestGarbageCostsBoundedMemory(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	terminal := New(80, 24)
	for _, stream := range []string{
		string(noise), "\x18x\x1b[999999999b\x1b[999999999@\x1b[999999999L\x1b[999999999S\x1b[999999999I\x1b[999999999;999999999H",
		"\x1b[" + strings.Repeat("1;", 1<<19), "me" + strings.Repeat("\u0301", 1<<17), "\x1b]0;" + strings.Repeat("x", 1<<22),
	} {
		terminal.Feed([]byte(stream))
		if size := len(terminal.Checkpoint()) + cap(terminal.parser.held) + terminal.tables.weight + len(terminal.clusters.data); size > 1<<20 {
			t.Errorf("%d bytes are held after %.12q", size, stream)
		}
	}
}

func TestLeaveUndoesEveryMode(t *testing.T) {
	const modes = "a\n\x1b[?1049;1;5;69;1003;1006;1004;2004;2026h\x1b[?25;7l\x1b=\x1b[4h\x1b[>1u\x1b[>4;2m\x1b[5 q\x1b[2;3r\x1b[31m\x1b(0\x1b[3g"
	program, user := lowestFedRow(20, 4, modes), lowestFedRow(20, 4, modes)
	user.Feed(append(program.Leave(), "\tq"...))
	sameState(t, user, lowestFedRow(20, 4, "a\n\tq"))
}

func BenchmarkColouredOutput(b *testing.B) {
	stream := bytes.Repeat([]byte("\x1b[1;32m   Compiling\x1b[0m some-crate v1.2.3 (\x1b[36m/home/me/project/crates/some-crate\x1b[0m) in 0.42s\r\n"), 600)
	terminal := New(120, 32)
	b.SetBytes(int64(len(stream)))
	for b.Loop() {
		terminal.Feed(stream)
	}
}
