package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// minRedactedLength keeps a value like "1" from being masked all over the text.
const minRedactedLength = 4

// minSecretLineLength is the length from which one line of a value counts as a secret by itself.
const minSecretLineLength = 16

// Parts is what must not show of a value: the whole, unless it is very short, and each of its long lines.
func Parts(value string) (parts []string) {
	if utf8.RuneCountInString(strings.TrimSpace(value)) >= minRedactedLength {
		parts = append(parts, value)
	}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= minSecretLineLength && line != value {
			parts = append(parts, line)
		}
	}
	return parts
}

// Redact turns each value of env into one *, also with other white space within it, and so each
// long line of a value that has several. Values that overlap share a *.
func Redact(text string, env []string) string {
	var spans [][]int
	for _, variable := range env {
		_, value, _ := strings.Cut(variable, "=")
		for _, part := range Parts(value) {
			spans = append(spans, find(text, part)...)
		}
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
	for from := 0; ; {
		i := strings.Index(text[from:], value)
		if i < 0 {
			break
		}
		spans = append(spans, []int{from + i, from + i + len(value)})
		from += i + len(value)
	}
	words := strings.Fields(value)
	if utf8.RuneCountInString(strings.Join(words, " ")) < minRedactedLength {
		return spans
	}
	hasWhiteSpace := words[0] != value
	if !hasWhiteSpace || !strings.Contains(text, words[0]) {
		return spans
	}
	// A program may show the value with other white space between its words.
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	if shown, err := regexp.Compile(strings.Join(words, `[\s\v\p{Z}]+`)); err == nil { // it fails only for what is not text
		spans = append(spans, shown.FindAllStringIndex(text, -1)...)
	}
	return spans
}
