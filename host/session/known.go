package session

import (
	"slices"
	"strings"
	"unicode"
)

const maxKnownPrompts = 32

// A knownPrompt is one that the session has shown.
type knownPrompt struct {
	shown         string // when it last stood there
	promptPattern string
	kind          Kind
	group         int  // the job that showed it
	marked        bool // by a shell's marks
	// togglesPaste is true once bracketed paste has gone off at Enter, which only line editors do.
	togglesPaste bool
	// restoresLineMode is true once its job has been seen back in line mode after Enter, which shows the same.
	restoresLineMode bool
}

// followsNumber says whether shown is the prompt after output such as "200", which its pattern would take for a counter.
func (k *knownPrompt) followsNumber(shown string) bool {
	output, ends := strings.CutSuffix(shown, k.shown)
	mayStartWithCounter := strings.IndexAny(k.shown, " 0123456789") == 0
	return ends && output != "" && !endsInBlank(output) && !mayStartWithCounter
}

// knownPrompts has the latest first.
type knownPrompts []*knownPrompt

// find is the prompt that the text before the cursor is, or nil.
func (k knownPrompts) find(shown string) *knownPrompt {
	wanted := promptPattern(shown)
	for _, known := range k {
		if known.promptPattern == wanted && endsInBlank(known.shown) == endsInBlank(shown) {
			return known
		}
	}
	return nil
}

// findAfterOutput is the prompt of this job that ends the text before the cursor, and the output before it.
func (k knownPrompts) findAfterOutput(shown string, group int) (found *knownPrompt, output string) {
	for _, known := range k {
		output, ends := strings.CutSuffix(shown, known.shown)
		if !ends || known.group != group {
			continue
		}
		// "(venv) $" after "$", and ">>>" or "...>" after ">", are other prompts.
		isShort := len(strings.TrimSpace(known.shown)) == 1
		isPartOfIt := strings.HasSuffix(output, ") ") || isShort && endsInBlank(output) || continuesPrompt(output, known.shown)
		if !isPartOfIt {
			return known, output
		}
	}
	return nil, ""
}

// continuesPrompt says whether a text is only more of the prompt: the prompt again, its signs, or dots.
func continuesPrompt(text, prompt string) bool {
	rest := strings.ReplaceAll(text, prompt, "")
	hasWord := strings.ContainsFunc(rest, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	return !hasWord && strings.Trim(rest, prompt+".") == ""
}

// shownBy says whether a job has shown any prompt.
func (k knownPrompts) shownBy(group int) bool {
	return slices.ContainsFunc(k, func(known *knownPrompt) bool { return known.group == group })
}

// learn remembers a prompt as the latest.
func (k *knownPrompts) learn(prompt Prompt, group int) *knownPrompt {
	known := prompt.known
	if known == nil {
		known = &knownPrompt{promptPattern: promptPattern(prompt.shown)}
	}
	known.shown = prompt.shown
	known.kind = prompt.Kind
	known.group = group
	known.marked = prompt.Marked
	if len(*k) > 0 && (*k)[0] == known {
		return known
	}
	others := slices.DeleteFunc(*k, func(other *knownPrompt) bool { return other == known })
	*k = slices.Insert(others[:min(len(others), maxKnownPrompts-1)], 0, known)
	return known
}

func endsInBlank(text string) bool { return strings.HasSuffix(text, " ") }
