package cli

import (
	"strings"
	"unicode"
)

// completeForBash does what the other shells do themselves: it splits the line, picks the candidates that fit, and quotes them.
// Bash replaces only the end of the last word, after any = or : or open quote.
func completeForBash(root *verb, line, replaced string) []string {
	words, _ := splitLine(line)
	kept, quote := splitLine(strings.TrimSuffix(line, replaced))
	found := complete(root, words[1:])
	lines := []string{found.kind}
	for _, one := range found.candidates {
		if strings.HasPrefix(one.text, words[len(words)-1]) {
			lines = append(lines, quoteForBash(strings.TrimPrefix(one.text, kept[len(kept)-1]), quote))
		}
	}
	return lines
}

// splitLine unquotes the words of an unfinished line. The last may be empty, or inside a quote that is still open.
func splitLine(line string) (words []string, quote rune) {
	var word strings.Builder
	var begun, escaped bool
	for _, r := range line {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'':
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && strings.ContainsRune(" \t\n", r):
			if begun {
				words = append(words, word.String())
			}
			word.Reset()
			begun = false
			continue
		default:
			word.WriteRune(r)
		}
		begun = true
	}
	return append(words, word.String()), quote
}

// quoteForBash makes text stand for itself, inside an open quote or with none.
func quoteForBash(text string, quote rune) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case quote == '\'' && r == '\'', quote == '"' && r == '!': // these can be escaped only outside the quote
			out.WriteString(string([]rune{quote, '\\', r, quote}))
		case quote == '"' && strings.ContainsRune("\"\\$`", r),
			quote == 0 && r < unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./,+=:@%", r):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	if quote != 0 && strings.HasSuffix(out.String(), string(quote)) { // bash would take that for the closing one
		out.WriteRune(quote)
	}
	return out.String()
}
