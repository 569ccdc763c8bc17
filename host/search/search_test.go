package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestFilterAgreesWithItsPattern(t *testing.T) {
	lines := []string{"", "Error: x", "ERROR", "a panic!", "Éclair", "éCLAIR", "\u212aelvin", "teſt", "ab", "b", "404 ms", "世界"}
	patterns := []string{
		"error", "(?i)error|panic", "(?i)éclair", "Éclair", "(?i)kelvin", "(?i)test", "a?b", "a*b|^$", "(ab)+", `\d+ ms`, "世", "x|世", "(?i)[e]rr.r",
	}
	for _, source := range patterns {
		pattern := regexp.MustCompile(source)
		f := newFilter(pattern)
		for _, line := range lines {
			if got, want := f.matches([]byte(line)), pattern.MatchString(line); got != want {
				t.Errorf("%q on %q: got %v, want %v", source, line, got, want)
			}
		}
	}
}

func TestTheLastMatchesKeepTheirContext(t *testing.T) {
	var lines []string
	for i := range 200 {
		lines = append(lines, fmt.Sprint(i*i))
	}
	pattern := regexp.MustCompile("44|^1")
	for _, context := range []int{0, 1, 3, 50} {
		for _, limit := range []int{1, 7, 1000} {
			s := &scanner{query: Query{pattern, context, limit}, filter: newFilter(pattern), recent: make([][]byte, context)}
			var want []Match
			for i, line := range lines {
				s.row(int64(i), []byte(line[:1]), false)
				s.row(int64(i), []byte(line[1:]), true)
				if pattern.MatchString(line) {
					want = append(want, Match{int64(i), line, lines[max(i-context, 0):i], lines[i+1 : min(i+1+context, len(lines))]})
				}
			}
			got := s.finish()
			isSame := func(a, b Match) bool { return fmt.Sprint(a) == fmt.Sprint(b) }
			if got.Total != len(want) || !slices.EqualFunc(got.Matches, want[max(len(want)-limit, 0):], isSame) {
				t.Errorf("context %d, limit %d: got %v", context, limit, got)
			}
		}
	}
}

func TestALongLineIsCutAroundItsMatch(t *testing.T) {
	pattern := regexp.MustCompile("needle")
	s := &scanner{query: Query{Pattern: pattern, Max: 1}, filter: newFilter(pattern)}
	s.row(0, []byte(strings.Repeat("世", 5000)+"needle"+strings.Repeat("界", 5000)), true)
	got := s.finish().Matches[0].Text
	if !regexp.MustCompile("^…世+needle界+…$").MatchString(got) || len(got) > MaxLineBytes+len("……") {
		t.Errorf("got %q", got)
	}
}
