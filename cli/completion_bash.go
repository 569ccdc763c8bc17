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
	typed := words[len(words)-1]
	keptStart := kept[len(kept)-1]
	for _, one := range found.candidates {
		if strings.HasPrefix(one.text, typed) {
			rest := strings.TrimPrefix(one.text, keptStart)
			lines = append(lines, quoteForBash(rest, quote))
		}
	}
	return lines
}

// splitLine unquotes the words of an unfinished line. The last may be empty, or inside a quote that is still open.
func splitLine(line string) (words []string, quote rune) {
	var word strings.Builder
	var inWord, escaped bool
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
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		default:
			word.WriteRune(r)
		}
		inWord = true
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
			quote == 0 && isSpecialToBash(r):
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

func isSpecialToBash(r rune) bool {
	if r >= unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) {
		return false
	}
	return !strings.ContainsRune("-_./,+=:@%", r)
}
