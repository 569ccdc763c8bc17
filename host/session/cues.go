package session

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxPromptBytes is where an unfinished line stops being a likely prompt.
const maxPromptBytes = 512

// A cue is how much the wording of an unfinished line says that it waits for input.
type cue int

const (
	noCue       cue = iota
	weakCue         // "Name: ", which may also be the label of a result that is still to come
	questionCue     // "Go on? [y/N] "
	commandCue      // "~/src$ "
)

// cueOf judges the text before the cursor, with its blanks.
func cueOf(shown string) cue {
	text := strings.TrimSpace(shown)
	lower := strings.ToLower(text)
	switch {
	case text == "" || len(text) > maxPromptBytes:
		return noCue
	case offersYesOrNo(text) || startsWithWord(lower, "press", "hit"):
		return questionCue
	case showsProgress(text):
		return noCue
	case endsInSign(text) && strings.HasSuffix(shown, " "), startsWithArrow(text) && strings.HasSuffix(shown, " "):
		return commandCue
	}
	// A default or a list of choices may follow the question.
	asked, bracketed := cutBrackets(text)
	switch {
	case strings.HasSuffix(asked, "?") || strings.HasPrefix(text, "? "):
		return questionCue
	case strings.HasSuffix(asked, ":") && (strings.Contains(lower, "pass") || startsWithWord(lower, "enter", "type", "choose", "select")):
		return questionCue
	case strings.HasSuffix(asked, ":") && !namesWork(lower):
		return weakCue
	case asked == "" && text[0] == '(' && isName(bracketed): // as debuggers have it
		return weakCue
	case endsInSign(text), startsWithWord(lower, "enter", "type", "choose", "select") && strings.HasSuffix(shown, " "):
		return weakCue
	}
	return noCue
}

// endsInSign says whether text ends in a sign that shells and REPLs end their prompts in.
func endsInSign(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	isTag := last == '>' && strings.Contains(text, "<") && !strings.ContainsAny(text, "@~")
	return strings.ContainsRune("$#%>❯»›λ➜→▶❱⟩", last) && !isTag
}

// startsWithArrow is true of the themes that put their sign before the directory.
func startsWithArrow(text string) bool {
	return strings.HasPrefix(text, "➜ ") || strings.HasPrefix(text, "λ ")
}

// isShellLike says whether a prompt is one that only shells have. Chat programs have "> " too.
func isShellLike(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	namesPlace := strings.ContainsAny(text, "@~/")
	return strings.ContainsRune("$#%", last) || endsInSign(text) && namesPlace || startsWithArrow(text)
}

// showsProgress is true of dots, bars and percentages.
func showsProgress(text string) bool {
	for _, ending := range []string{"..", "…", "##", "==>", "-->"} {
		if strings.HasSuffix(text, ending) {
			return true
		}
	}
	number, isPercent := strings.CutSuffix(text, "%")
	number = strings.TrimRight(number, " ")
	before := strings.TrimRight(number, "0123456789.")
	last, _ := utf8.DecodeLastRuneInString(before)
	endsName := unicode.IsLetter(last) || last == '-' // as the host in "web01%"
	return isPercent && before != number && !endsName
}

// namesWork is true of a label such as "Downloading index:".
func namesWork(lower string) bool {
	word, _, _ := strings.Cut(strings.TrimLeft(lower, "*-> "), " ")
	word = strings.TrimSuffix(word, ":")
	isNoun := slices.Contains([]string{"string", "setting", "encoding", "rating"}, word)
	return strings.HasSuffix(word, "ing") && !isNoun || slices.Contains([]string{"progress", "status", "result", "elapsed"}, word)
}

func offersYesOrNo(text string) bool {
	const near = 40 // to the end of the line
	ending := strings.ToLower(text[max(len(text)-near, 0):])
	last, _ := utf8.DecodeLastRuneInString(ending)
	offers := func(choice string) bool { return strings.Contains(ending, choice) }
	return slices.ContainsFunc([]string{"y/n", "yes/no", "y or n", "[y,n", "[yn", "[ny"}, offers) && strings.ContainsRune("])?:>", last)
}

// cutBrackets parts text from a group in brackets at its end.
func cutBrackets(text string) (before, inside string) {
	for _, pair := range []string{"[]", "()"} {
		open := strings.LastIndexByte(text, pair[0])
		if open >= 0 && text[len(text)-1] == pair[1] {
			return strings.TrimSpace(text[:open]), text[open+1 : len(text)-1]
		}
	}
	return text, ""
}

func isName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '+' && r != '-' })
}

func startsWithWord(lower string, words ...string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(lower, "please "), " ")
	return slices.Contains(words, first)
}

// hasPointer says whether a row begins as the chosen entry of a menu does, or as the question above one.
func hasPointer(row string) bool {
	row = strings.TrimLeft(row, " │┃|")
	return slices.ContainsFunc([]string{"❯", "›", "▸", "▶ ", "» ", "◆ ", "◉ ", "? "}, func(pointer string) bool { return strings.HasPrefix(row, pointer) })
}

// shape is a prompt without what changes from one to the next: counters, clocks and the blanks that align them.
func shape(prompt string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) || r == ' ' {
			return -1
		}
		return r
	}, prompt) + trailingDigit(prompt)
}

// trailingDigit keeps a prompt apart from the same one with a number typed after it.
func trailingDigit(prompt string) string {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(prompt, " "))
	if unicode.IsDigit(last) {
		return "0"
	}
	return ""
}
