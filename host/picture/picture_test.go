package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"localterm/host/vt"
)

const hideCursor = "\x1b[?25l"

// drawn is a picture, read back by the standard decoder.
type drawn struct{ image.Image }

func draw(t *testing.T, cols, rows int, output string) drawn {
	t.Helper()
	screen := vt.New(cols, rows)
	screen.Feed([]byte(output))
	file, err := PNG(screen)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := decoded.Bounds().Size(), image.Pt(cols*cellW+2*margin, rows*cellH+2*margin); got != want {
		t.Fatalf("the picture's size is %v, want %v", got, want)
	}
	return drawn{decoded}
}

// at counts from the first cell's corner.
func (d drawn) at(x, y int) vt.Color {
	r, g, b, _ := d.At(margin+x, margin+y).RGBA()
	return vt.RGB(uint8(r), uint8(g), uint8(b))
}

func TestPixels(t *testing.T) {
	const fg, bg = vt.DefaultFG, vt.DefaultBG
	custom := vt.RGB(1, 2, 3)
	for _, test := range []struct {
		name, output string
		x, y         int
		want         vt.Color
	}{
		{"true colour", "\x1b[38;2;1;2;3m█", 9, 19, custom},
		{"palette", "\x1b[48;5;196m ", 0, 0, vt.RGB(255, 0, 0)},
		{"margin", "\x1b[41m ", -1, 0, bg},
		{"inverse", "\x1b[7m ", 0, 0, fg},
		{"reverse video", "\x1b[?5h", 15, 5, fg},
		{"hidden", "\x1b[8m█", 5, 5, bg},
		{"underline colour", "\x1b[4;58;2;1;2;3m ", 5, underlineY, custom},
		{"wide background", "\x1b[48;2;1;2;3m日", 19, 0, custom},
		{"missing wide glyph", "日", 2*cellW - 2, 10, fg},
		{"missing wide glyph is one box", "日", cellW - 2, 10, bg},
		{"missing narrow glyph", "ก", cellW - 2, 10, fg},
		{"block cursor", "a\x1b[?25h", 15, 0, fg},
		{"hidden cursor", "a", 15, 0, bg},
		{"cursor on a wide character", "日\x1b[2G\x1b[?25h", 0, 0, fg},
		{"cursor after a full row", "    \x1b[?25h", 39, 0, fg},
		{"bar cursor", "\x1b[6 q\x1b[?25h", 1, 5, fg},
		{"beside a bar cursor", "\x1b[6 q\x1b[?25h", 2, 5, bg},
		{"underline cursor", "\x1b[4 q\x1b[?25h", 9, 19, fg},
		{"braille's last dot", "⢀", 7, 17, fg},
		{"quadrant", "▞", 9, 0, fg},
		{"powerline", "\ue0b2", 9, 2, fg},
	} {
		if got := draw(t, 4, 1, hideCursor+test.output).at(test.x, test.y); got != test.want {
			t.Errorf("%s: the pixel at %d,%d is %x, want %x", test.name, test.x, test.y, got, test.want)
		}
	}
}

func TestColoursStayExactAroundThePalettesSize(t *testing.T) {
	for _, count := range []int{100, 254, 255, 600} {
		output := hideCursor
		for i := range count {
			output += fmt.Sprintf("\x1b[38;2;%d;%d;7m█a", i%256, i/256)
		}
		picture := draw(t, 40, 32, output)
		for i := range count {
			if got, want := picture.at(i%20*2*cellW+5, i/20*cellH), vt.RGB(uint8(i), uint8(i/256), 7); got != want {
				t.Fatalf("colour %d of %d is %x, want %x", i, count, got, want)
			}
		}
	}
}

func TestEachStyleLooksDifferent(t *testing.T) {
	seen := map[string]string{}
	for sgr := range strings.FieldsSeq("0 1 2 3 1;3 4 4:2 4:3 4:4 4:5 7 8 9 53") {
		pixels := fmt.Sprint(draw(t, 2, 1, hideCursor+"\x1b["+sgr+"mab").Image)
		if other, ok := seen[pixels]; ok {
			t.Errorf("SGR %s looks like SGR %s", sgr, other)
		}
		seen[pixels] = sgr
	}
}

func TestFramesHaveNoGaps(t *testing.T) {
	for frame, spread := range map[string]int{"┌┬┐ ├┼┤ └┴┘": 0, "╭─╮ │x│ ╰─╯": 0, "┏━┓ ┃x┃ ┗━┛": 1, "╔╤╗ ╟┼╢ ╚╧╝": 2} {
		picture := draw(t, 3, 3, hideCursor+strings.ReplaceAll(frame, " ", "\r\n"))
		for x := cellW - 1; x <= 2*cellW; x++ {
			if picture.at(x, midY-spread) != vt.DefaultFG || picture.at(x, 2*cellH+midY+spread) != vt.DefaultFG {
				t.Errorf("%s has a gap at x = %d", frame, x)
			}
		}
		for y := cellH - 1; y <= 2*cellH; y++ {
			if picture.at(midX-spread, y) != vt.DefaultFG || picture.at(2*cellW+midX+spread, y) != vt.DefaultFG {
				t.Errorf("%s has a gap at y = %d", frame, y)
			}
		}
	}
}

func TestEveryShapeAndLetterHasInk(t *testing.T) {
	g := glyphs{masks: map[glyph]mask{}}
	for _, span := range [][2]rune{{'!', '~'}, {'À', 'ž'}, {'─', '◿'}, {0x2801, 0x28ff}, {0xe0b0, 0xe0bf}} {
		for char := span[0]; char <= span[1]; char++ {
			if dots, err := g.mask(glyph{char, 1, vt.Bold | vt.Italic}); err != nil || len(dots) == 0 {
				t.Errorf("%q has %d pixels, error %v", char, len(dots), err)
			}
		}
	}
}

func TestHugeScreenIsRefused(t *testing.T) {
	if _, err := PNG(vt.New(1000, 1000)); err == nil || !strings.Contains(err.Error(), "100000 cells") {
		t.Errorf("got %v, want an error that gives the limit", err)
	}
}

// The slowest kind of screen: ink in every cell, and more colours than a palette holds.
func BenchmarkFullScreen(b *testing.B) {
	screen := vt.New(120, 32)
	for i := range 120 * 32 {
		screen.Feed(fmt.Appendf(nil, "\x1b[38;5;%dm%c", i/6%256, '!'+i*i/7%94))
	}
	for b.Loop() {
		if _, err := PNG(screen); err != nil {
			b.Fatal(err)
		}
	}
}
