package vt

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/clipperhouse/displaywidth"
)

// markedLines are lines of 80 letters that each bear from one to most marks.
func markedLines(count, most int) (lines []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		var line strings.Builder
		for range 80 {
			line.WriteRune('a' + random.Int32N(26))
			for range 1 + random.IntN(most) {
				line.WriteRune(0x300 + random.Int32N(112))
			}
		}
		lines = append(lines, line.String())
	}
	return lines
}

func TestAccentsHaveNoWidth(t *testing.T) {
	for r := rune(firstMark); r < firstMark+0x100; r++ {
		if runeWidth(r) != displaywidth.Rune(r) {
			t.Errorf("%U is %d wide", r, runeWidth(r))
		}
	}
}

func TestMarksSurviveSweeps(t *testing.T) {
	lines := markedLines(1000, 8)
	terminal := New(100, 10)
	terminal.Feed([]byte(strings.Join(lines, "\r\n")))
	terminal.Feed([]byte("\x1b[?1049h" + strings.Join(markedLines(1000, 3), "\r\n") + "\x1b[?1049l"))
	var got []string
	collect := func(_ int64, text []byte, _ bool) { got = append(got, string(text)) }
	terminal.History(0, collect)
	terminal.Primary(collect)
	if strings.Join(got, "\n") != strings.Join(lines, "\n") {
		t.Error("the lines have changed")
	}
	if size := len(terminal.clusters.data); size > 4*leastClusterLimit {
		t.Errorf("the clusters take %d bytes", size)
	}
}

func TestMarksJoinAlikeWholeAndByteByByte(t *testing.T) {
	parts := []string{"e", "e\u0301q\u0302", "\x1b[4h", "\x1b[4l", "\x1b[?7l", "\x1b[?7h", "\x1b(0", "\x1b(B", "\b", "\t", "\u0301", "\u0301\u0302\u0303", "\u20d7", "\ufe0f", "\u200d", "\u2764", "\U0001f469", "漢", "\u00ad", "\xcc", "\x00", "\r\n", strings.Repeat("\u0308", 30)}
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		var stream []byte
		for range 40 {
			stream = append(stream, parts[random.IntN(len(parts))]...)
		}
		whole, cut := New(7, 30), New(7, 30)
		whole.Feed(stream)
		for i := range stream {
			cut.Feed(stream[i : i+1])
		}
		if whole.ScreenText() != cut.ScreenText() {
			t.Fatalf("%+q shows as %+q, and byte by byte as %+q", stream, whole.ScreenText(), cut.ScreenText())
		}
	}
}

func TestRedrawnMarksAreNoChange(t *testing.T) {
	frame := []byte("\r" + markedLines(1, 8)[0])
	terminal := New(100, 10)
	for i := range 500 {
		terminal.Feed(frame)
		if changed := terminal.Changed(); changed != (i == 0) {
			t.Fatalf("frame %d: changed is %v", i, changed)
		}
	}
	terminal.Feed([]byte("\u0301"))
	if !terminal.Changed() {
		t.Error("one more mark is no change")
	}
}

func BenchmarkCombiningMarks(b *testing.B) {
	for name, most := range map[string]int{"accents": 1, "piles": 8} {
		stream := []byte(strings.Join(markedLines(1000, most), "\r\n"))
		b.Run(name, func(b *testing.B) {
			terminal := New(120, 32)
			b.SetBytes(int64(len(stream)))
			for b.Loop() {
				terminal.Feed(stream)
			}
		})
	}
}
