package session

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"localterm/host/ready"
)

// asksForPassword goes by the terminal's modes where they tell, and by the prompt's words in raw mode:
// behind ssh or tmux, or where the program draws a sign for each key.
func (m *Model) asksForPassword(prompt Prompt, now time.Time) bool {
	line, _ := m.facts.Reader()
	switch {
	case m.facts.State == ready.Busy:
		return false
	case line.Canonical || line.Echo:
		return line.Password()
	case prompt.Kind.TakesCommand() || m.agentHasTerminal() || line.Editor && m.Screen.Modes().BracketedPaste:
		return false // these show what is typed
	case m.isFullScreen() && (m.facts.State == ready.Prompt || !m.endsOutput()):
		return false // an editor, whose text may say anything
	}
	label := withoutMask(m.beforeCursor())
	if !isPasswordLabel(label) {
		return false
	}
	if m.draft.touched && !m.draft.ahead {
		return label == withoutMask(m.draft.start.before) // or else the words were typed
	}
	return m.leftInputLine() && now.Sub(m.activity.lastMove) >= likelySettle
}

// withoutMask takes off the signs that stand for typed keys.
func withoutMask(shown string) string { return strings.TrimRight(shown, " *•●∙·▪") }

// isPasswordLabel is true of a label that asks for the password itself, and not for its file, length or hint.
func isPasswordLabel(label string) bool {
	if len(label) > maxPromptBytes {
		return false
	}
	lower := strings.ToLower(label)
	isLabel := strings.HasSuffix(lower, ":") || strings.HasSuffix(lower, "：") || strings.HasPrefix(lower, "? ")
	if !isLabel || offersYesOrNo(lower) || startsWithWork(lower) {
		return false
	}
	lower = strings.NewReplacer("pass phrase", "passphrase", "mot de passe", "password", "(", " for ", "[", " for ").Replace(lower)
	words := strings.FieldsFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) })
	names := []string{"password", "passphrase", "passcode", "pin", "passwort", "contraseña", "senha", "пароль", "密码", "パスワード"}
	joiners := []string{"for", "of", "to", "again", "für", "de", "para", "для"}
	for i, word := range words {
		if slices.Contains(names, word) && (i == len(words)-1 || slices.Contains(joiners, words[i+1])) {
			return true
		}
	}
	return false
}
