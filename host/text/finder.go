package text

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"

	"localterm/host/vt"
)

const (
	// maxMatchBytes is where the line of a match is cut.
	maxMatchBytes = 4 << 10
	// searchEveryBytes bounds the text that a Finder holds between two looks.
	searchEveryBytes = 256 << 10
	// noLine is past every line's number.
	noLine = math.MaxInt64
)

// A Finder looks for a pattern in the output that a reader has not had, and says in which line it is.
// It takes the rows that leave the screen, and looks at the screen.
type Finder struct {
	pattern *regexp.Regexp
	from    int64 // earlier lines are not searched
	seen    seenText
	// onScreen makes it a search of what can be seen: the last match counts at the first look, and
	// nothing under an alternate screen does.
	onScreen bool
	looked   bool

	text    []byte
	lines   []textLine
	midLine bool // the last line has more rows to come

	found     *Match
	foundLine int64
}

// textLine is a line's place in a Finder's text. The rows of the alternate screen have negative numbers.
type textLine struct {
	number     int64
	start, end int
}

// Match is the line in which a pattern was found, or the lines if it spans several.
type Match struct {
	Line  string
	After Cursor // of a reader who has come to the end of that line
}

// FindOnScreen searches the screen as it stands and all later output, but no line before first.
func FindOnScreen(pattern *regexp.Regexp, screen *vt.Terminal, first int64) *Finder {
	return &Finder{pattern: pattern, from: max(first, screen.TopLine()), seen: seenAt(Cursor{}), onScreen: true}
}

// FindSince searches what has come or was rewritten after a cursor, but no line before first.
func FindSince(pattern *regexp.Regexp, since Cursor, first int64) *Finder {
	return &Finder{pattern: pattern, from: max(first, since.First()), seen: seenAt(since)}
}

// From is the first line that the search needs.
func (f *Finder) From() int64 { return f.from }

// Found is nil until there is a match.
func (f *Finder) Found() *Match { return f.found }

// Row takes a row that has left the screen.
func (f *Finder) Row(number int64, row []byte, last bool) {
	if number < f.from || f.found != nil && number > f.foundLine {
		return
	}
	f.add(number, row, last)
	if len(f.text) > searchEveryBytes {
		f.search(nil)
		f.forgetOldText()
	}
}

func (f *Finder) add(number int64, row []byte, last bool) {
	if !f.midLine {
		if len(f.lines) > 0 {
			f.text = append(f.text, '\n')
		}
		f.lines = append(f.lines, textLine{number: number, start: len(f.text)})
	}
	f.text = append(f.text, row...)
	f.lines[len(f.lines)-1].end = len(f.text)
	f.midLine = !last
}

// Look searches the rows so far, followed by the screen.
func (f *Finder) Look(screen *vt.Terminal) {
	finalBytes, finalLines, midLine := len(f.text), len(f.lines), f.midLine
	f.addScreen(screen)
	f.seen.forgetRewritten(screen)
	f.search(screen)
	f.looked = true

	f.text = f.text[:finalBytes]
	f.lines = f.lines[:finalLines]
	f.midLine = midLine
	if midLine {
		f.lines[finalLines-1].end = finalBytes
	}
	f.forgetOldText()
}

func (f *Finder) addScreen(screen *vt.Terminal) {
	finalLines := len(f.lines)
	isAlternate := screen.Modes().AltScreen
	if !isAlternate || !f.onScreen {
		screen.Primary(func(number int64, row []byte, last bool) {
			if number >= f.from {
				f.add(number, row, last)
			}
		})
	}
	if isAlternate {
		f.midLine = false
		for i, line := range strings.Split(screen.ScreenText(), "\n") {
			f.add(int64(-1-i), []byte(line), true)
		}
	}
	// Blank rows at the end are no output yet.
	for n := len(f.lines); n > finalLines && len(f.textOf(f.lines[n-1])) == 0; n-- {
		f.lines = f.lines[:n-1]
	}
}

func (f *Finder) textOf(line textLine) []byte {
	return bytes.TrimRight(f.text[line.start:line.end], " ")
}

// forgetOldText keeps only as much as a later match may reach back into.
func (f *Finder) forgetOldText() {
	cut := len(f.text) - max(matchOverlap, len(f.pattern.String()))
	if cut <= 0 {
		return
	}
	f.lines = slices.Delete(f.lines, 0, f.lineAt(cut))
	if cut-f.lines[0].start < matchOverlap { // from the start of a line if that is near, so that ^ keeps its meaning
		cut = f.lines[0].start
	}
	f.text = slices.Delete(f.text, 0, cut)
	for i, line := range f.lines {
		f.lines[i].start = max(line.start-cut, 0)
		f.lines[i].end = line.end - cut
	}
}

// lineAt is the index of the line that has this offset of the text.
func (f *Finder) lineAt(offset int) int {
	i, _ := slices.BinarySearchFunc(f.lines, offset, func(line textLine, offset int) int { return line.end - offset })
	return min(i, len(f.lines)-1)
}

// search takes the first new match. After that it only follows the match's line, of which a look may have seen just the start.
func (f *Finder) search(screen *vt.Terminal) {
	if len(f.lines) == 0 {
		return
	}
	matches := f.pattern.FindAllIndex(f.text[:f.lines[len(f.lines)-1].end], -1)
	if f.onScreen && !f.looked {
		slices.Reverse(matches)
	}
	for _, at := range matches {
		lines := f.lines[f.lineAt(at[0]) : f.lineAt(max(at[0], at[1]-1))+1]
		last := lines[len(lines)-1]
		if f.found != nil && last.number != f.foundLine || !f.hasNewText(lines, at[1]) {
			continue
		}
		shown := Shorten(string(f.textOf(textLine{start: lines[0].start, end: last.end})), maxMatchBytes)
		if f.found == nil || strings.HasPrefix(shown, f.found.Line) {
			f.found = &Match{Line: shown, After: f.cursorAfter(last.number, screen)}
			f.foundLine = last.number
		}
		return
	}
}

// hasNewText says whether the reader lacks some of these lines before the offset end.
func (f *Finder) hasNewText(lines []textLine, end int) bool {
	return slices.ContainsFunc(lines, func(line textLine) bool {
		text := f.textOf(line)
		had, known := f.seen.lengthOf(line.number, text)
		return !known || min(end-line.start, len(text)) > had
	})
}

// cursorAfter is the cursor of a reader who has all lines up to this one. screen is nil if that line has left it.
func (f *Finder) cursorAfter(number int64, screen *vt.Terminal) Cursor {
	switch {
	case number < 0:
		return CursorAt(screen)
	case screen == nil:
		return f.seen.advance(number, nil, noLine, noLine)
	}
	return f.seen.advance(number, primaryDigests(screen), screen.TopLine(), screen.CursorLine())
}
