// Package search finds lines in a session's rendered output.
package search

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"localterm/host/scrollback"
)

// MaxLineBytes is about how much of a long line is given: the part around its first match.
const MaxLineBytes = 500

// Query is what to look for.
type Query struct {
	Pattern *regexp.Regexp
	Context int // lines before and after a match
	Max     int // how many of the last matches to keep
}

// Match is a line that matches.
type Match struct {
	Line          int64 // its number; on the alternate screen, that of the line where other output goes on
	Text          string
	Before, After []string
}

// Result is what a log holds.
type Result struct {
	Matches []Match // oldest first
	Total   int
	Dropped bool // the log lacks some of the output
}

// Log renders a log, and searches its lines and then what a full-screen program shows.
func Log(log *scrollback.Log, query Query) (Result, error) {
	s := &scanner{query: query, filter: newFilter(query.Pattern), recent: make([][]byte, query.Context)}
	screen, err := log.ReplayWithHoles(0, s.row, func(hole scrollback.Hole) {
		s.result.Dropped = s.result.Dropped || hole.From < hole.To
	})
	if err != nil {
		return Result{}, err
	}
	screen.Primary(s.row)
	if screen.Modes().AltScreen {
		for line := range strings.SplitSeq(screen.ScreenText(), "\n") {
			s.line(screen.CursorLine(), []byte(line))
		}
	}
	return s.finish(), nil
}

// A scanner takes lines, and keeps the last matches with the lines around them.
type scanner struct {
	query   Query
	filter  *filter
	result  Result
	pending []byte // the rows of an unfinished line

	recent  [][]byte // a ring of the last lines
	skipped int      // how many of them came after the last kept line
	kept    []string // the matches and their context, each line once
	dropped int      // lines that kept has lost at its start
	hits    []hit
	owed    int // lines of context that the last match still needs
}

type hit struct {
	line  int64
	index int // in kept, as if nothing was dropped
}

func (s *scanner) row(number int64, row []byte, last bool) {
	if last && len(s.pending) == 0 {
		s.line(number, row)
		return
	}
	s.pending = append(s.pending, row...)
	if last {
		s.line(number, bytes.TrimRight(s.pending, " "))
		s.pending = s.pending[:0]
	}
}

func (s *scanner) line(number int64, line []byte) {
	switch {
	case s.filter.matches(line):
		s.addMatch(number, line)
	case s.owed > 0:
		s.owed--
		s.kept = append(s.kept, excerpt(line, 0))
	case len(s.recent) > 0:
		slot := &s.recent[s.skipped%len(s.recent)]
		*slot = append((*slot)[:0], line[:min(len(line), MaxLineBytes+utf8.UTFMax)]...)
		s.skipped++
	}
}

func (s *scanner) addMatch(number int64, line []byte) {
	for i := max(s.skipped-len(s.recent), 0); i < s.skipped; i++ {
		s.kept = append(s.kept, excerpt(s.recent[i%len(s.recent)], 0))
	}
	s.skipped = 0
	s.owed = s.query.Context
	start := 0
	if len(line) > MaxLineBytes {
		start = max(s.query.Pattern.FindIndex(line)[0]-MaxLineBytes/4, 0)
	}
	s.hits = append(s.hits, hit{number, s.dropped + len(s.kept)})
	s.kept = append(s.kept, excerpt(line, start))
	s.result.Total++
	if len(s.hits) > s.query.Max {
		s.hits = s.hits[1:]
		unneeded := max(s.hits[0].index-s.query.Context-s.dropped, 0)
		s.kept = s.kept[unneeded:]
		s.dropped += unneeded
	}
}

func (s *scanner) finish() Result {
	for _, h := range s.hits {
		i, context := h.index-s.dropped, s.query.Context
		s.result.Matches = append(s.result.Matches, Match{
			Line: h.line, Text: s.kept[i], Before: s.kept[max(i-context, 0):i], After: s.kept[i+1 : min(i+1+context, len(s.kept))],
		})
	}
	return s.result
}

// excerpt is the part of a line from start on, with an ellipsis where it is cut.
func excerpt(line []byte, start int) string {
	if len(line) <= MaxLineBytes {
		return string(line)
	}
	end := min(start+MaxLineBytes, len(line))
	part := strings.ToValidUTF8(string(line[start:end]), "")
	if start > 0 {
		part = "…" + part
	}
	if end < len(line) {
		part += "…"
	}
	return part
}
