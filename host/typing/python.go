package typing

import (
	"slices"
	"strings"
	"unicode"
)

// IsPythonPrompt says whether prompt is where Python or IPython takes a new statement.
func IsPythonPrompt(prompt string) bool {
	return strings.HasSuffix(prompt, ">>>") || strings.HasPrefix(prompt, "In [") && strings.HasSuffix(prompt, "]:")
}

// IsPythonContinuation says whether prompt is where Python wants more of a statement.
func IsPythonContinuation(prompt string) bool {
	return prompt == "..." || strings.TrimSpace(prompt) == "...:"
}

// PythonLines rewrites source as it stands in a file into lines for Python's line-by-line REPL,
// where an empty line ends a block and nothing else does. complete is false if the last statement
// is plainly unfinished, so that one more Enter would be an error.
func PythonLines(source []string) (lines []string, complete bool) {
	var scan pythonScanner
	inBlock, decorated := false, false
	for _, line := range source {
		if scan.continues() {
			lines = append(lines, line)
			scan.line(line)
			continue
		}
		code := strings.TrimLeft(line, " \t")
		if code == "" || code[0] == '#' {
			continue
		}
		if code == line {
			word := firstWord(code)
			if !decorated && !slices.Contains([]string{"else", "elif", "except", "finally"}, word) {
				if inBlock {
					lines = append(lines, "")
				}
				inBlock = code[0] == '@' ||
					slices.Contains([]string{"if", "for", "while", "try", "with", "def", "class", "async"}, word)
			}
		} else {
			inBlock = true
		}
		decorated = code[0] == '@'
		lines = append(lines, line)
		scan.line(line)
	}
	if len(lines) == 0 {
		return []string{""}, true
	}
	return lines, !scan.continues() && !decorated && scan.last != ':'
}

func firstWord(code string) string {
	rest := strings.TrimLeftFunc(code, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	return code[:len(code)-len(rest)]
}

// pythonScanner knows just enough of the syntax to tell where a logical line ends.
type pythonScanner struct {
	depth int    // open brackets
	quote string // what closes the open string
	last  byte   // the last character of code
}

func (s *pythonScanner) continues() bool { return s.depth > 0 || s.quote != "" || s.last == '\\' }

func (s *pythonScanner) line(line string) {
	s.last = 0
	for i := 0; i < len(line); i++ {
		c := line[i]
		switch {
		case s.quote != "" && c == '\\':
			if i++; i == len(line) {
				return // the string goes on in the next line
			}
		case s.quote != "":
			if strings.HasPrefix(line[i:], s.quote) {
				i += len(s.quote) - 1
				s.quote = ""
			}
		case c == '#':
			return
		case c == '"' || c == '\'':
			if s.quote = strings.Repeat(string(c), 3); !strings.HasPrefix(line[i:], s.quote) {
				s.quote = string(c)
			}
			i += len(s.quote) - 1
		case strings.IndexByte("([{", c) >= 0:
			s.depth++
		case strings.IndexByte(")]}", c) >= 0:
			s.depth = max(s.depth-1, 0)
		}
		if c != ' ' && c != '\t' {
			s.last = c
		}
	}
	if len(s.quote) == 1 { // unclosed, which Python reports at once
		s.quote = ""
	}
}
