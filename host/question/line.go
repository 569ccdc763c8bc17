package question

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"localterm/host/wire"
)

// OnLine reads a question that is answered at the cursor, after prompt. above is the lines before that one.
// The keys of its choices lack the Enter that most readers need.
func OnLine(above []string, prompt string) Question {
	prompt = strings.TrimSpace(prompt)
	previous := ""
	if len(above) > 0 {
		previous = strings.TrimSpace(above[len(above)-1])
	}
	if choices := inlineChoices(prompt); choices != nil {
		hasOnlyAnswers := strings.IndexAny(prompt, "[(") == 0 && !strings.Contains(prompt, "?")
		if hasOnlyAnswers && strings.HasSuffix(previous, "?") {
			prompt = previous + " " + prompt
		}
		return Question{Text: prompt, Choices: choices}
	}
	if waitsForKey(prompt) {
		return Question{Text: prompt, Choices: []wire.Choice{{Label: "Continue", Keys: "Enter"}}}
	}
	choices, before := numberedList(withoutRetries(above, prompt))
	heading := ""
	for _, text := range before[max(len(before)-2, 0):] {
		heading = cmp.Or(strings.TrimSpace(text), heading)
	}
	switch {
	case choices != nil && !hasLetters(prompt) && (endsAsQuestion(heading) || AsksToChoose(heading)):
		return Question{Text: heading, Choices: choices}
	case choices != nil && prompt != "" && (!hasLetters(prompt) || AsksToChoose(prompt) || AsksToChoose(heading) || strings.HasSuffix(prompt, "?") || strings.HasSuffix(prompt, ">")):
		return Question{Text: prompt, Choices: choices}
	case !hasLetters(prompt) && (endsAsQuestion(previous) || waitsToGoOn(previous)):
		return OnLine(above[:len(above)-1], previous)
	}
	return Question{Text: prompt}
}

// withoutRetries cuts lines where the same prompt has first followed a list, as select asks again without showing that.
func withoutRetries(lines []string, prompt string) []string {
	end := len(lines)
	for i := end - 1; i >= 0 && prompt != "" && numberedItems(lines[i]) == nil; i-- {
		if strings.HasPrefix(lines[i], prompt) {
			end = i
		}
	}
	return lines[:end]
}

func waitsForKey(prompt string) bool {
	lower := strings.NewReplacer("[", "", "<", "", "hit ", "press ").Replace(strings.ToLower(prompt))
	has := func(words string) bool { return strings.Contains(lower, words) }
	return slices.ContainsFunc([]string{"press enter", "press return", "press any key"}, has) && !AsksToChoose(prompt)
}

// waitsToGoOn tells a pause from the line in which a server or a watcher lists its keys.
func waitsToGoOn(line string) bool {
	has := func(words string) bool { return strings.Contains(strings.ToLower(line), words) }
	return waitsForKey(line) && slices.ContainsFunc([]string{"continue", "proceed", "when ready", "when done"}, has)
}

// WithPlainMarks replaces the question marks and colons of Chinese, Japanese and Arabic by ASCII's.
func WithPlainMarks(text string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '？', '؟':
			return '?'
		case '：':
			return ':'
		}
		return r
	}, text)
}

func hasLetters(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func endsAsQuestion(text string) bool {
	text = WithPlainMarks(strings.TrimSpace(text))
	return hasLetters(text) && (strings.HasSuffix(text, "?") || strings.HasSuffix(text, ":") || inlineChoices(text) != nil)
}

// AsksToChoose tells "Pick one: " from "Name: ", which may follow a numbered list by chance.
func AsksToChoose(text string) bool {
	lower := strings.ToLower(text)
	has := func(word string) bool { return strings.Contains(lower, word) }
	return slices.ContainsFunc([]string{"choo", "choice", "select", "pick", "option", "number", "which", "what now", "#", "1-", "1.."}, has)
}

// inlineChoices reads the answers that a prompt lists itself.
func inlineChoices(prompt string) []wire.Choice {
	if choices := markedLetters(prompt); len(choices) > 1 {
		return choices
	}
	words := listedWords(prompt)
	var choices []wire.Choice
	for _, word := range words {
		// A capital marks the default, unless the same letter is offered in both cases.
		lower := strings.ToLower(word)
		if word == strings.ToUpper(word) && len(word) == 1 && !slices.Contains(words, lower) && hasLower(words) {
			word = lower
		}
		choices = append(choices, wire.Choice{Label: labelOf(word), Keys: word})
	}
	return choices
}

func hasLower(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return word != strings.ToUpper(word) })
}

func labelOf(word string) string {
	switch strings.ToLower(word) {
	case "y", "yes":
		return "Yes"
	case "n", "no":
		return "No"
	}
	return word
}

// listedWords is the answers in "[y/N]", "(yes/no/[fingerprint])", "[y,n,q,?]", "(y or n)", "[Yn]" or a bare "y/n".
func listedWords(prompt string) []string {
	for rest := prompt; ; {
		open := strings.LastIndexAny(rest, "[({")
		if open <= 0 { // before the words stands a counter, as in "(1/2) Stage?"
			break
		}
		inside := prompt[open+1:]
		closer := map[byte]string{'[': "]", '(': ")", '{': "}"}[prompt[open]]
		inside, after, closed := strings.Cut(inside, closer)
		if words := splitAnswers(inside, closer == "]" && after == ":" && !strings.Contains(prompt, "?")); closed && words != nil {
			return words
		}
		rest = prompt[:open]
	}
	for field := range strings.FieldsSeq(prompt) {
		if words := splitAnswers(strings.Trim(field, "?:>."), false); strings.Contains(field, "/") && hasYesAndNo(words) {
			return words
		}
	}
	return nil
}

// splitAnswers is nil for what is no list of answers. isDefault is true where a prompt shows its default value.
func splitAnswers(list string, isDefault bool) (words []string) {
	if lower := strings.ToLower(list); len(list) <= 8 && (strings.HasPrefix(lower, "yn") || lower == "ny") && isWord(list) {
		return strings.Split(list, "")
	}
	list = strings.ReplaceAll(list, " or ", "/")
	byCommas := strings.Contains(list, ",")
	for part := range strings.SplitSeq(strings.NewReplacer("|", "/", ",", "/").Replace(list), "/") {
		part = strings.TrimSpace(part)
		word := strings.Trim(part, "[]'\"")
		switch {
		case word == "?" || word == "" && byCommas: // help, or the "/" that git offers
		case part != word && len(word) > len("yes") && part[0] == '[': // what to type, as in "[fingerprint]"
		case isWord(word):
			words = append(words, word)
		default:
			return nil
		}
	}
	// Paths and formats look the same: "[src/main]", "(mm/dd/yyyy)".
	isLong := func(word string) bool { return len(word) > 1 }
	isFormat := func(word string) bool { return len(word) > 1 && strings.Count(word, word[:1]) == len(word) }
	isPlain := hasYesAndNo(words) || !slices.ContainsFunc(words, isLong) || strings.Contains(list, "|") ||
		len(words) > 2 && !byCommas && !isDefault
	if len(words) < 2 || !isPlain || slices.ContainsFunc(words, isFormat) {
		return nil
	}
	return words
}

func hasYesAndNo(words []string) bool {
	offers := func(label string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return labelOf(word) == label })
	}
	return offers("Yes") && offers("No")
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// markedLetters reads "[y]es, [n]o, [A]ll" and "(Y)es/(N)o".
func markedLetters(prompt string) (choices []wire.Choice) {
	for i := 0; i+3 < len(prompt); i++ {
		brackets := string([]byte{prompt[i], prompt[i+2]})
		key := prompt[i+1 : i+2]
		if brackets != "[]" && brackets != "()" || !isWord(key) {
			continue
		}
		rest := prompt[i+3:]
		if end := strings.IndexAny(rest, ",/[(?:"); end >= 0 {
			rest = rest[:end]
		}
		rest = strings.TrimSuffix(strings.TrimRight(rest, " )]"), " or")
		if !hasLetters(rest) {
			continue
		}
		label := key + rest
		if rest[0] == ' ' { // "[a] Always"
			label = strings.TrimSpace(rest)
		}
		choices = append(choices, wire.Choice{Label: label, Keys: key})
	}
	return choices
}

// numberedList reads the list that lines end in, which may be in columns as bash's select has it.
func numberedList(lines []string) (choices []wire.Choice, before []string) {
	const maxLinesAfter = 2 // such as "Invalid choice."
	end := len(lines)
	for end > 0 && end > len(lines)-maxLinesAfter && numberedItems(lines[end-1]) == nil {
		end--
	}
	labels := map[int]string{}
	for ; end > 0; end-- {
		items := numberedItems(lines[end-1])
		if items == nil {
			break
		}
		for number, label := range items {
			if _, repeated := labels[number]; !repeated {
				labels[number] = label
			}
		}
	}
	for number := range len(labels) + 1 {
		if label, listed := labels[number]; listed {
			choices = append(choices, wire.Choice{Label: label, Keys: strconv.Itoa(number)})
		}
	}
	if len(labels) < 2 || len(choices) != len(labels) {
		return nil, lines
	}
	return choices, lines[:end]
}

// numberedItems is the labels in a line, by their numbers, or nil if it does not begin with one.
func numberedItems(line string) (items map[int]string) {
	last := 0
	for column := range strings.SplitSeq(strings.ReplaceAll(line, "\t", "  "), "  ") {
		column = strings.TrimLeft(column, pointers+"* ")
		number, label, found := cutNumber(column)
		switch {
		case column == "":
		case found && items == nil:
			items = map[int]string{number: label}
			last = number
		case found:
			items[number] = label
			last = number
		case items == nil:
			return nil
		default:
			items[last] = strings.TrimSpace(items[last] + " " + column)
		}
	}
	return items
}

// cutNumber parts "1) one", "1. one", "1: one" or "[1] one".
func cutNumber(item string) (number int, label string, found bool) {
	mark, label, _ := strings.Cut(item, " ")
	digits := strings.TrimRight(strings.TrimLeft(mark, "[("), ".):]")
	number, err := strconv.Atoi(digits)
	isNumber := err == nil && digits != mark && len(digits) <= 3 && unicode.IsDigit(rune(digits[0]))
	return number, strings.TrimSpace(label), isNumber
}
