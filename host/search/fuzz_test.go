package search

import (
	"regexp"
	"testing"
)

func FuzzFilter(f *testing.F) {
	f.Add("(?i)error|panic", "a PANIC")
	f.Add("(?i)kés+", "\u212aÉſ")
	f.Add(`a(b|c)*\d`, "ab1")
	f.Fuzz(func(t *testing.T, source, line string) {
		pattern, err := regexp.Compile(source)
		if err != nil {
			return
		}
		if got, want := newFilter(pattern).matches([]byte(line)), pattern.MatchString(line); got != want {
			t.Errorf("%q on %q: got %v, want %v", source, line, got, want)
		}
	})
}
