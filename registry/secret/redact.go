package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// shortestRedacted keeps a value like "1" from blotting out all else.
const shortestRedacted = 4

// Redact turns each value of env into one *, also as a terminal shows it: with CRLF for its
// newlines, spaces for its tabs, or its line ends trimmed. Values that overlap share a *.
func Redact(text string, env []string) string {
	var spans [][]int
	for _, variable := range env {
		_, value, _ := strings.Cut(variable, "=")
		spans = append(spans, find(text, value)...)
	}
	if spans == nil {
		return text
	}
	slices.SortFunc(spans, func(a, b []int) int { return cmp.Compare(a[0], b[0]) })
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if span[0] >= done {
			out.WriteString(text[done:span[0]])
			out.WriteByte('*')
		}
		done = max(done, span[1])
	}
	out.WriteString(text[done:])
	return out.String()
}

// find returns the start and end of each place where text shows value.
func find(text, value string) (spans [][]int) {
	if utf8.RuneCountInString(value) < shortestRedacted {
		return nil
	}
	for from := 0; ; {
		i := strings.Index(text[from:], value)
		if i < 0 {
			break
		}
		spans = append(spans, []int{from + i, from + i + len(value)})
		from += i + len(value)
	}
	core := strings.TrimSpace(value)
	if utf8.RuneCountInString(core) < shortestRedacted || core == value && !strings.ContainsAny(value, "\n\t") {
		return spans
	}
	lines := strings.Split(core, "\n")
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(regexp.QuoteMeta(strings.TrimRight(line, " \t\r")), "\t", `[ \t]+`)
	}
	if shown, err := regexp.Compile(strings.Join(lines, `[ \t\r]*\n`)); err == nil { // it fails only for what is not text
		spans = append(spans, shown.FindAllStringIndex(text, -1)...)
	}
	return spans
}
