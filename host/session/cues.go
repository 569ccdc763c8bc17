package session

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"localterm/host/question"
)

// maxPromptBytes is where an unfinished line stops being a likely prompt.
const maxPromptBytes = 512

// A cue is how much the wording of an unfinished line says that it waits for input.
type cue int

const (
	noCue       cue = iota
	labelCue        // "Total: ", which is as likely to be followed by a result as to want an answer
	weakCue         // "(lldb) ", or a sign with no blank after it
	questionCue     // "Go on? [y/N] ", "Name: "
	commandCue      // "~/src$ "
)

// cueOf judges the text before the cursor, with its blanks.
func cueOf(shown string) cue {
	text := question.WithPlainMarks(strings.TrimSpace(shown))
	lower := strings.ToLower(text)
	switch {
	case text == "" || len(text) > maxPromptBytes:
		return noCue
	case offersYesOrNo(text) || startsWithWord(lower, "press", "hit"):
		return questionCue
	case showsProgress(text):
		return noCue
	case endsInBlank(shown) && (endsInSign(text) || isThemed(text)):
		return commandCue
	}
	// A default or a list of choices may follow the question.
	asked, bracketed := cutBrackets(lower)
	isLabel := strings.HasSuffix(asked, ":")
	switch {
	case strings.HasSuffix(asked, "?") || strings.HasPrefix(text, "? "):
		return questionCue
	case isLabel && (asksForField(asked) || bracketed != "") && !startsWithWork(lower):
		return questionCue
	case isLabel && (!namesWork(lower) || asksForField(asked)), endsInBlank(shown) && asksForField(asked) && !namesWork(lower):
		return labelCue
	case asked == "" && text[0] == '(' && isName(bracketed): // as debuggers have it
		return weakCue
	case endsInSign(text) && !strings.Contains(text, "<"):
		return weakCue
	}
	return noCue
}

// endsInSign says whether text ends in a sign that shells and REPLs end their prompts in.
func endsInSign(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return strings.ContainsRune("$#%>❯»›λ➜→▶❱⟩", last)
}

// isThemed is true of shell prompts with no sign at their end: an arrow before the directory, a powerline, a directory in brackets.
func isThemed(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	before, bracketed := cutBrackets(text)
	namesDirectory := before == "" && (strings.Contains(bracketed, "~") || strings.HasPrefix(bracketed, "/"))
	return strings.HasPrefix(text, "➜ ") || strings.HasPrefix(text, "λ ") || unicode.Is(unicode.Co, last) || namesDirectory
}

// isShellLike says whether a prompt is one that only shells have. Chat programs have "> " too.
func isShellLike(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	namesPlace := strings.ContainsAny(text, "@~/")
	return strings.ContainsRune("$#%", last) || endsInSign(text) && namesPlace || text != "" && isThemed(text)
}

// showsProgress is true of dots, bars and percentages.
func showsProgress(text string) bool {
	for _, ending := range []string{"..", "…", "##", "==>", "-->", " ->"} {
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

// namesWork is true of a label that may be one such as "Downloading index:".
func namesWork(lower string) bool {
	word := firstWord(lower)
	return strings.HasSuffix(word, "ing") || slices.Contains([]string{"progress", "status", "result", "elapsed"}, word)
}

// startsWithWork is true of one that surely is.
func startsWithWork(lower string) bool {
	return startsWithWord(lower, "building", "checking", "compiling", "connecting", "copying", "creating", "downloading", "fetching",
		"generating", "installing", "loading", "processing", "reading", "resolving", "running", "testing", "updating", "uploading", "waiting", "writing")
}

// asksForField is true of a label that tells the reader to type, or that names what forms ask for.
func asksForField(lower string) bool {
	words := strings.FieldsFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) })
	isSecret := func(word string) bool { return slices.Contains([]string{"password", "passphrase", "passcode"}, word) }
	if len(words) == 0 {
		return false
	}
	fields := []string{
		"address", "answer", "choice", "code", "command", "directory", "email", "filename", "host", "hostname", "input", "login",
		"name", "number", "option", "path", "pin", "port", "selection", "token", "url", "user", "username",
	}
	return slices.ContainsFunc(words, isSecret) || slices.Contains(fields, words[len(words)-1]) ||
		startsWithWord(lower, "enter", "type", "choose", "select", "pick", "confirm")
}

// tellsHowToStop is true of a server's last line, such as "Press Ctrl-C to quit", unless that offers to go on too.
func tellsHowToStop(text string) bool {
	lower := strings.ToLower(text)
	has := func(words string) bool { return strings.Contains(lower, words) }
	stops := slices.ContainsFunc([]string{"to quit", "to stop", "to exit"}, has)
	return startsWithWord(lower, "press", "hit") && stops && strings.Count(lower, " to ") == 1
}

func offersYesOrNo(text string) bool {
	const near = 60 // to the end of the line
	ending := strings.ToLower(text[max(len(text)-near, 0):])
	last, _ := utf8.DecodeLastRuneInString(ending)
	offers := func(choice string) bool { return strings.Contains(ending, choice) }
	hasChoices := slices.ContainsFunc([]string{"y/n", "yes/no", "y or n", "[y,n", "[yn", "[ny"}, offers)
	endsAsQuestion := strings.ContainsRune("])?:>", last)
	return hasChoices && endsAsQuestion || offers("(y)es") || offers("[y]es")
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
	return slices.Contains(words, firstWord(lower))
}

func firstWord(lower string) string {
	lower = strings.TrimLeft(lower, "*-> ")
	lower = strings.TrimPrefix(lower, "please ")
	word, _, _ := strings.Cut(lower, " ")
	return strings.TrimSuffix(word, ":")
}

// hasPointer says whether a row begins as the chosen entry of a menu does.
func hasPointer(row string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(row, " │┃|"))
	return strings.ContainsRune("❯›▸▶»>●◉", first)
}

// isQuestionRow says whether a row is worded as the question above a menu.
func isQuestionRow(row string) bool {
	row = strings.Trim(row, " │┃|")
	return strings.HasPrefix(row, "? ") || strings.HasPrefix(row, "◆ ") || strings.HasSuffix(row, "?") || cueOf(row) == questionCue
}

// promptPattern is a prompt without what changes from one to the next: counters, clocks and the blanks that align them.
func promptPattern(prompt string) string {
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
