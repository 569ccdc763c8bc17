package program

import (
	"slices"
	"strings"
	"unicode"
)

// pythonSteps fits source to Python's REPL, where an empty line ends a block and nothing else does.
func pythonSteps(source []string) (steps []Step) {
	closeBlock := Step{When: OnlyInBlock}
	var scan pythonScanner
	inBlock, decorated := false, false
	for _, line := range source {
		code := strings.TrimLeft(line, " \t")
		switch {
		case scan.continues():
			scan.line(line)
		case code == "" || code[0] == '#':
			steps = append(steps, Step{Text: line, When: OnlyOutsideBlock})
			continue
		default:
			word := firstWord(code)
			indented := code != line
			extendsStatement := indented || decorated || slices.Contains([]string{"else", "elif", "except", "finally"}, word)
			if inBlock && !extendsStatement {
				steps = append(steps, closeBlock)
			}
			decorated = code[0] == '@'
			inBlock = extendsStatement || decorated || slices.Contains([]string{"if", "for", "while", "try", "with", "def", "class", "async"}, word)
			scan.line(line)
		}
		steps = append(steps, Step{Text: line})
	}
	// After a statement that is plainly unfinished, one more Enter would be an error.
	unfinished := scan.continues() || decorated || scan.last == ':'
	if !unfinished {
		steps = append(steps, closeBlock)
	}
	return steps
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
			i++
			if i == len(line) {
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
			s.quote = strings.Repeat(string(c), 3)
			if !strings.HasPrefix(line[i:], s.quote) {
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
