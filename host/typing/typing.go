// Package typing decides which bytes put a text into a program, and reads its prompts. It does no I/O.
package typing

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

// Paste brackets text. An end mark inside it is dropped, as what followed would count as keys.
func Paste(text string) string {
	for strings.Contains(text, pasteEnd) {
		text = strings.ReplaceAll(text, pasteEnd, "")
	}
	return pasteStart + text + pasteEnd
}

// Lines splits text as an editor on any system saves it, without the empty lines at its end.
func Lines(text string) []string {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	return strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\r", "\n"), "\n"), "\n")
}

// TakesOneLine says whether a program, or whatever shows this prompt, would read a paste of several lines as one command.
func TakesOneLine(program, prompt string) bool {
	return program == "sqlite3" || program == "psql" ||
		slices.ContainsFunc([]string{"(gdb)", "(Pdb)", "sqlite>"}, func(known string) bool { return strings.HasSuffix(prompt, known) })
}

// IsNodeREPL says whether a command line is node with no program of its own. That reads lines, though to the kernel it looks like any event loop.
func IsNodeREPL(argv []string) bool {
	if len(argv) == 0 || !slices.Contains([]string{"node", "nodejs"}, filepath.Base(argv[0])) {
		return false
	}
	return !slices.ContainsFunc(argv[1:], func(arg string) bool {
		return !slices.Contains([]string{"-i", "--interactive", "--no-warnings"}, arg) && !strings.HasPrefix(arg, "--experimental-")
	})
}

// QuoteTabs keeps a line editor from taking tabs for completion.
func QuoteTabs(line string) string { return strings.ReplaceAll(line, "\t", "\x16\t") }

// Echoed says whether the text before the cursor ends as what was typed does.
func Echoed(beforeCursor, typed string) bool {
	typed = strings.TrimRightFunc(strings.TrimSuffix(strings.TrimPrefix(typed, pasteStart), pasteEnd), unicode.IsSpace)
	ending := typed[strings.LastIndexFunc(typed, func(r rune) bool { return r <= ' ' })+1:]
	return ending != "" && strings.HasSuffix(strings.TrimRight(beforeCursor, " "), ending[max(len(ending)-16, 0):])
}

// ShowsPaste says whether a screen has the end of text on it, or the placeholder that agents show for a long paste.
func ShowsPaste(screen, text string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	text = squeeze(text)
	return strings.Contains(screen, "[Pasted ") || strings.Contains(screen, "[paste #") || strings.Contains(squeeze(screen), text[max(len(text)-24, 0):])
}

// SamePrompt says whether line ends in prompt. Digits may differ, as in "In [7]:".
func SamePrompt(line, prompt string) bool {
	withoutDigits := func(s string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) {
				return -1
			}
			return r
		}, s)
	}
	if _, after := SplitPrompt(line, prompt); prompt != "" && after == prompt {
		return true
	}
	shape := withoutDigits(prompt)
	return shape != "" && withoutDigits(line) == shape
}

// SplitPrompt parts the line at the cursor into output that had no final newline, and the prompt.
// It goes by the prompt that stood there before; a line that does not end in it is all prompt.
func SplitPrompt(line, before string) (output, prompt string) {
	output, found := strings.CutSuffix(line, before)
	// "(venv) $" after "$", and ">>>" or "...>" after ">", are other prompts.
	if !found || before == "" || strings.HasSuffix(output, " ") || strings.Trim(output, before+". ") == "" {
		return "", line
	}
	return output, before
}

// HasSeveralLines says whether a line break stands inside text, not only at its end.
func HasSeveralLines(text string) bool {
	return strings.Contains(strings.TrimRight(text, "\r\n"), "\n")
}
