// Package mask takes secrets' values out of a program's output as it streams by. It does no I/O, and has no clock.
package mask

import (
	"bytes"
	"slices"
	"strings"

	"localterm/registry/secret"
)

const (
	// lookBehind is how much earlier output is kept, to tell whether a value stands in an escape sequence.
	lookBehind = 256
	keptKeys   = 64
)

// A Mask turns each value that is written to it into one *. It holds back an end that may be the start
// of a value. If that has to be released, the rest of the value is masked all the same.
type Mask struct {
	patterns []pattern
	starts   pairs  // with which a pattern can begin
	ownGap   int    // the most that a value's own white space can take, with CR LF for LF
	typed    []byte // the latest keys

	text  []byte // the end of the output
	open  int    // where in text a value may have begun, or its length
	given int    // how much of text has gone to ready
	ready bytes.Buffer
}

// Add masks a value from now on.
func (m *Mask) Add(value string) {
	for gap := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isBlankRune(r) }) {
		m.ownGap = max(m.ownGap, 2*len(gap))
	}
	for _, part := range secret.Parts(value) {
		words := pattern(bytes.FieldsFunc([]byte(part), isBlankRune))
		if len(words) > 0 && !slices.ContainsFunc(m.patterns, words.equal) {
			m.patterns = append(m.patterns, words)
			m.starts.add(words)
		}
	}
}

// Typed tells of keys, so that their echo is not held back.
func (m *Mask) Typed(keys []byte) {
	m.typed = append(m.typed, last(keys, keptKeys)...)
	m.typed = last(m.typed, keptKeys)
}

// Feed takes the next piece of output.
func (m *Mask) Feed(piece []byte) {
	m.text = append(m.text, piece...)
	m.scan(false)
	held := m.text[m.given:]
	if len(held) > 0 && bytes.HasSuffix(m.typed, bytes.TrimFunc(withoutColours(held), isBlankRune)) { // an echo, or only blanks
		m.Release()
	}
}

// Release gives up waiting for the rest of a value.
func (m *Mask) Release() { m.scan(true) }

// Take moves masked output into buffer.
func (m *Mask) Take(buffer []byte) int { return copy(buffer, m.ready.Next(len(buffer))) }

// Ready says whether Take has something to give.
func (m *Mask) Ready() bool { return m.ready.Len() > 0 }

// Held is 0 if nothing is held back, and else how many bytes look like the start of a value.
func (m *Mask) Held() int {
	if m.given == len(m.text) {
		return 0
	}
	return len(withoutColours(m.text[m.open:]))
}

// scan goes over what is not settled yet, and gives out all that it may.
func (m *Mask) scan(release bool) {
	text, open := m.text, len(m.text)
	for at := m.starts.next(text, m.open); at < len(text); at = m.starts.next(text, at+1) {
		end, unfinished := m.match(at)
		if unfinished {
			open = min(open, at)
			if !release {
				break // all that follows is held back with it
			}
		}
		if end > max(at, m.given) {
			m.replace(at, end)
		}
	}
	m.giveUpTo(open)
	if release {
		m.giveUpTo(len(text))
	}
	settled := max(open-lookBehind, 0)
	m.text = text[:copy(text, text[settled:])]
	m.open = open - settled
	m.given = m.given - settled
}

// replace gives a * for the value between two places. Its colour codes follow, so that later text keeps its colour.
func (m *Mask) replace(at, end int) {
	overlaps := at < m.given && bytes.HasSuffix(m.ready.Bytes(), []byte("*")) // then both share one
	m.giveUpTo(at)
	var codes []byte
	for from, to := range colours(m.text[at+1 : max(end-1, at+1)]) {
		from, to = at+1+from, at+1+to
		if from < m.given { // a release may have cut it
			m.giveUpTo(to)
		} else {
			codes = append(codes, m.text[from:to]...)
		}
	}
	if !overlaps {
		m.ready.WriteByte('*')
	}
	m.ready.Write(codes)
	m.given = end
}

func (m *Mask) giveUpTo(end int) {
	if end > m.given {
		m.ready.Write(m.text[m.given:end])
		m.given = end
	}
}

// match gives the end of the longest value at a place, or else that place. unfinished is true if the text ends within one.
func (m *Mask) match(at int) (end int, unfinished bool) {
	length := 0
	for _, p := range m.patterns {
		if p[0][0] == m.text[at] {
			n, cut := p.match(m.text[at:], m.ownGap+maxGap)
			length, unfinished = max(length, n), unfinished || cut
		}
	}
	if length > 0 && steersTerminal(last(m.text[:at], lookBehind), m.text[at:at+length]) {
		length = 0
	}
	return at + length, unfinished
}

func last(text []byte, n int) []byte { return text[max(len(text)-n, 0):] }
