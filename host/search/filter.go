package search

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A filter is a regular expression that first looks for the words which a match must have. With -i or an alternative,
// the expression alone is several times slower than rendering the output.
type filter struct {
	pattern *regexp.Regexp
	words   [][]byte // in lower case; a matching line of ASCII has one of them
	lower   []byte   // scratch
}

func newFilter(pattern *regexp.Regexp) *filter {
	f := &filter{pattern: pattern}
	if tree, err := syntax.Parse(pattern.String(), syntax.Perl); err == nil { // it has compiled
		f.words = neededWords(tree)
	}
	return f
}

func (f *filter) matches(line []byte) bool {
	return f.mayMatch(line) && f.pattern.Match(line)
}

func (f *filter) mayMatch(line []byte) bool {
	if f.words == nil {
		return true
	}
	f.lower = append(f.lower[:0], line...)
	for i, c := range f.lower {
		switch {
		case c-'A' <= 'Z'-'A':
			f.lower[i] = c + 'a' - 'A'
		case c == 0xc5 || c == 0xe2 && bytes.HasPrefix(line[i:], []byte("\u212a")): // the long s and the Kelvin sign fold to ASCII
			return true
		}
	}
	return slices.ContainsFunc(f.words, func(word []byte) bool { return bytes.Contains(f.lower, word) })
}

// neededWords is texts of which each match has at least one, or nil if none are known.
func neededWords(node *syntax.Regexp) (words [][]byte) {
	switch node.Op {
	case syntax.OpLiteral:
		// Only ASCII is put into lower case.
		parts := strings.FieldsFunc(string(node.Rune), func(r rune) bool { return r >= utf8.RuneSelf })
		if len(parts) > 0 {
			longest := slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
			return [][]byte{[]byte(strings.ToLower(longest))}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return neededWords(node.Sub[0])
	case syntax.OpConcat:
		for _, part := range node.Sub {
			if other := neededWords(part); shortest(other) > shortest(words) {
				words = other
			}
		}
	case syntax.OpAlternate:
		for _, choice := range node.Sub {
			more := neededWords(choice)
			if more == nil {
				return nil
			}
			words = append(words, more...)
		}
	default:
	}
	return words
}

func shortest(words [][]byte) int {
	if len(words) == 0 {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b []byte) int { return len(a) - len(b) }))
}
