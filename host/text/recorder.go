package text

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"localterm/host/vt"
)

// A Recorder follows what a program prints after some moment, as it scrolls off the screen. Its text keeps tabs.
type Recorder struct {
	from  int64
	known map[int64]string // lines as they stood before; those still the same are not new
	line  []byte           // the line being compared with known
	out   func([]byte)
}

// RecordBelow records the lines from number from on.
func RecordBelow(from int64, out func([]byte)) *Recorder {
	return &Recorder{from: from, out: out}
}

// RecordChanges records from the first place where the screen comes to differ from how it stands now.
func RecordChanges(screen *vt.Terminal, out func([]byte)) *Recorder {
	r := &Recorder{from: screen.TopLine(), known: map[int64]string{}, out: out}
	join := screen.WithTabs(Join(func(number int64, line string) { r.known[number] = line }))
	screen.History(r.from, join)
	screen.Primary(join)
	return r
}

// CatchUp records the rows that left the screen before Row was hooked up.
func (r *Recorder) CatchUp(screen *vt.Terminal) { screen.History(r.from, screen.WithTabs(r.Row)) }

// Row takes the next row, which has its tabs if it comes through the screen's WithTabs.
func (r *Recorder) Row(number int64, row []byte, last bool) {
	if number < r.from {
		return
	}
	if before, ok := r.known[number]; ok {
		r.line = append(r.line, row...)
		if !last && len(r.line) <= len(before) {
			return
		}
		row = r.line
		r.line = nil
		if string(row) == before {
			return
		}
		if rest, grew := bytes.CutPrefix(row, []byte(before)); grew && before != "" {
			row = bytes.TrimLeft(rest, " ")
		}
	}
	r.known = nil
	r.out(row)
	if last {
		r.out([]byte{'\n'})
	}
}

// Screen is the new text that is still on the primary screen: what stands above line split,
// and that line with all below it.
func (r *Recorder) Screen(screen *vt.Terminal, split int64) (above, rest string) {
	var parts [2]strings.Builder
	part := &parts[0]
	peek := *r
	peek.line = bytes.Clone(r.line)
	peek.out = func(text []byte) { part.Write(text) }
	screen.Primary(screen.WithTabs(func(number int64, row []byte, last bool) {
		if number >= split {
			part = &parts[1]
		}
		peek.Row(number, row, last)
	}))
	return parts[0].String(), strings.TrimRight(parts[1].String(), "\n")
}

// TrimNewlineMark takes off the sign with which zsh, yash and fish end output that had no final newline.
// above is the text that stands above the prompt on screen.
func TrimNewlineMark(above string, screen *vt.Terminal) string {
	if output, marked := strings.CutSuffix(above, "⏎\n"); marked {
		return output + "\n"
	}
	endsIn := func(sign string) bool { return strings.HasSuffix(above, sign+"\n") }
	if !slices.ContainsFunc([]string{"%", "#", "$"}, endsIn) {
		return above
	}
	// Only its inverse video tells the sign from the end of "100%".
	_, y := screen.Cursor()
	for _, row := range slices.Backward(screen.Screen()[:y]) {
		text := row.Text()
		_, endsAbove := CutShownSuffix(above, text+"\n")
		if text == "" || !endsAbove {
			continue // a row of the prompt
		}
		spans := slices.DeleteFunc(row.Spans, func(s vt.Span) bool { return strings.TrimSpace(s.Text) == "" })
		if len(spans) > 0 && isInverseCharacter(spans[len(spans)-1]) {
			return above[:len(above)-2] + "\n"
		}
		break
	}
	return above
}

func isInverseCharacter(span vt.Span) bool {
	return len(span.Text) == 1 && span.Style.Attrs&vt.Inverse != 0
}

// A Matcher looks for a pattern in text that streams past.
type Matcher struct {
	pattern *regexp.Regexp
	recent  []byte
	found   bool
}

// matchOverlap is how far back a match may begin in text that has been searched already.
const matchOverlap = 4 << 10

// NewMatcher makes a Matcher.
func NewMatcher(pattern *regexp.Regexp) *Matcher { return &Matcher{pattern: pattern} }

// Add takes text that is final.
func (m *Matcher) Add(text []byte) {
	if !m.found {
		m.recent = append(m.recent, text...)
	}
}

// Search looks through what was added, followed by text that may still change.
func (m *Matcher) Search(onScreen string) {
	if m.found {
		return
	}
	m.found = m.pattern.Match(append(m.recent, onScreen...))
	if excess := len(m.recent) - max(matchOverlap, len(m.pattern.String())); excess > 0 {
		// From the start of a line if there is one near, so that ^ keeps its meaning.
		if i := bytes.LastIndexByte(m.recent[:excess], '\n'); i >= 0 && excess-i < matchOverlap {
			excess = i + 1
		}
		m.recent = m.recent[:copy(m.recent, m.recent[excess:])]
	}
}

// Reset forgets the text so far, and any match in it.
func (m *Matcher) Reset() {
	m.recent = nil
	m.found = false
}

// Found says whether a search has succeeded.
func (m *Matcher) Found() bool { return m.found }
