package vt

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func restored(t testing.TB, from *Terminal) *Terminal {
	t.Helper()
	terminal, err := Restore(from.Checkpoint())
	if err != nil {
		t.Fatal(err)
	}
	return terminal
}

func describe(t *Terminal) string {
	return fmt.Sprintf("cursor %+v\nmargins %v\nmodes %+v\ntitle %q\nscreen %q", t.cursor, []int{t.top, t.bottom, t.left, t.right}, t.Modes(), t.Title(), t.ScreenText())
}

func sameState(t testing.TB, got, want *Terminal, context ...any) {
	t.Helper()
	if describe(got) != describe(want) || !reflect.DeepEqual(got.Cells(), want.Cells()) {
		t.Fatalf("%q\ngot:\n%s\nwant:\n%s", context, describe(got), describe(want))
	}
}

// randomStream mixes text with every kind of sequence. # stands for a small number.
func randomStream(random *rand.Rand) []byte {
	pieces := strings.Split("a|bc|hello world|   |lqk|é|e\u0301|漢字|😀|👩‍👩‍👧|🇸🇪|❤️|\xff|\xe2\x82|\r|\n|\r\n|\r\n|\b|\t|\x0e|\x0f|\x18|"+
		"^7|^8|^D|^E|^H|^M|^=|^>|^(0|^(B|^)0|^c|^[#@|^[#A|^[#B|^[#C|^[#D|^[#E|^[#F|^[#G|^[#;#H|^[H|^[#I|^[J|^[1J|^[2J|^[3J|^[K|^[1K|^[2K|"+
		"^[#L|^[#M|^[#P|^[#S|^[#T|^[#X|^[#Z|^[#b|^[#d|^[g|^[3g|^[#;#r|^[r|^[#;#s|^[u|^[# @|^[#'}|^[# q|^[!p|^[6n|^[c|^[?2026$p|"+
		"^[m|^[#m|^[3#m|^[4#m|^[4:3m|^[38;5;#m|^[48:2::#:#:#m|^[58;2;1;2;#m|^[4h|^[4l|^[?6h|^[?6l|^[?7h|^[?7l|^[?69h|^[?69l|"+
		"^[?1049h|^[?1049l|^[?47h|^[?47l|^[?1;2004;1002;1006h|^[?1002;25l|^[>#u|^[<u|^[>4;2m|"+
		"^]0;title #\a|^]8;;https://example.com/#^\\|^]8;;\a|^]11;?\a|^Pq#0~~^\\|^_Ga=T;AAAA^\\", "|")
	var stream strings.Builder
	for range random.IntN(60) {
		for _, c := range []byte(pieces[random.IntN(len(pieces))]) {
			switch c {
			case '^':
				stream.WriteByte(esc)
			case '#':
				stream.WriteByte('0' + byte(random.IntN(8)))
			default:
				stream.WriteByte(c)
			}
		}
	}
	return []byte(stream.String())
}

func TestSnapshotPlusRemainderIsTheWholeStream(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		cols, rows, stream := 2+random.IntN(11), 1+random.IntN(6), randomStream(random)
		cut := random.IntN(len(stream) + 1)
		checkJoining(t, cols, rows, stream[:cut], stream[cut:])
	}
}

func FuzzSnapshot(f *testing.F) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 100 {
		stream := randomStream(random)
		cut := random.IntN(len(stream) + 1)
		f.Add(stream[:cut], stream[cut:], uint8(random.Uint32()))
	}
	for _, between := range []string{"\x00\x1b[6n", "\x1b[6\x00n"} {
		f.Add([]byte("🇸"), []byte(between+"🇪"), uint8(8))
	}
	f.Fuzz(func(t *testing.T, before, after []byte, size uint8) {
		checkJoining(t, 2+int(size&15), 1+int(size>>4&7), before, after)
	})
}

// checkJoining holds a viewer and a replay that both begin between two parts of a stream to a terminal that saw it whole.
func checkJoining(t *testing.T, cols, rows int, before, after []byte) {
	t.Helper()
	context := []any{fmt.Sprint(cols, rows), before, after}
	whole, live, viewer := New(cols, rows), New(cols, rows), New(cols, rows)
	whole.Feed(slices.Concat(before, after))

	live.Feed(before)
	resumed := restored(t, live)
	viewer.Reply = func(answer []byte) { t.Fatalf("%q: a viewer answered %q", context, answer) }
	viewer.Feed(live.Snapshot(5))
	live.Forward = viewer.Feed
	live.Feed(after)
	resumed.Feed(after)
	sameState(t, live, whole, context...)
	sameState(t, resumed, whole, context...)
	if resumed.CursorLine() != whole.CursorLine() {
		t.Fatalf("%q: line %d after a checkpoint, want %d", context, resumed.CursorLine(), whole.CursorLine())
	}
	for _, terminal := range []*Terminal{live, whole} {
		terminal.Feed([]byte("\x18")) // a viewer gets a cut character only once it is settled
	}
	sameState(t, viewer, whole, context...)
}

func allText(t *Terminal) string {
	var text []byte
	collect := func(_ int64, row []byte, last bool) {
		text = append(text, row...)
		if last {
			text = append(text, '\n')
		}
	}
	t.History(0, t.WithTabs(collect))
	t.Primary(t.WithTabs(collect))
	return string(text)
}

func TestResizingKeepsEveryLineAndItsNumber(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		terminal, want := New(2+random.IntN(20), 1+random.IntN(8)), ""
		for range 30 {
			piece := []string{"x", "some words", "漢字", "e\u0301", "\t", "\t", "\n", "\n"}[random.IntN(8)]
			terminal.Feed([]byte(strings.ReplaceAll(piece, "\n", "\r\n")))
			want += piece
			if random.IntN(3) == 0 {
				terminal.Resize(2+random.IntN(20), 1+random.IntN(8))
			}
		}
		if got := allText(terminal); got != want+"\n" || terminal.CursorLine() != int64(strings.Count(want, "\n")) {
			t.Fatalf("got %q at line %d, want %q", got, terminal.CursorLine(), want)
		}
	}
}

// FuzzFeed checks that nothing panics, and that where a stream is cut makes no difference.
func FuzzFeed(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		f.Add(randomStream(random), uint16(random.Uint32()), uint8(random.Uint32()))
	}
	f.Fuzz(func(t *testing.T, stream []byte, size uint16, step uint8) {
		cols, rows := 1+int(size&15), 1+int(size>>4&7)
		whole, parts := New(cols, rows), New(cols, rows)
		for range 2 {
			whole.Feed(stream)
			for i := 0; i < len(stream); i += int(step) + 1 {
				parts.Feed(stream[i:min(i+int(step)+1, len(stream))])
			}
			sameState(t, parts, whole)
			if allText(parts) != allText(whole) {
				t.Fatalf("got %q, want %q", allText(parts), allText(whole))
			}
			for _, terminal := range []*Terminal{whole, parts} {
				terminal.Resize(1+int(size>>8&15), 1+int(size>>12))
			}
		}
		restored(t, whole).Feed(append(append(whole.Snapshot(9), whole.Paint(3, 2)...), whole.Leave()...))
		if damaged, err := Restore(stream); err == nil {
			allText(damaged)
		}
	})
}

// Single bytes take none of the short cuts for runs of text and whole sequences.
func TestShortCutsChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 11 * 256 {
		stream := append(append([]byte("0123456789"[:i%11]), byte(i/11)), "0123456789"...)
		stream = append(stream, randomStream(random)...)
		whole, bytewise := New(12, 3), New(12, 3)
		whole.Feed(stream)
		for _, c := range stream {
			bytewise.Feed([]byte{c})
			bytewise.Changed() // which leaves no row a draft, unless it has scrolled
		}
		sameState(t, whole, bytewise, stream)
		if got, want := whole.Snapshot(100), bytewise.Snapshot(100); string(got) != string(want) {
			t.Fatalf("%q\n got %q\nwant %q", stream, got, want)
		}
	}
}
