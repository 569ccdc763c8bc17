package shell

import (
	"slices"
	"strings"
)

// Dialect is what one family of shells needs.
type Dialect struct {
	kind     Kind
	commands []string // file names, without a version
	// continuations is how the default prompts for the rest of a command end.
	continuations []string
	builtin       string // the prefix that gets past the user's aliases and functions

	// IsPOSIX is set where the shell reads the language of sh.
	IsPOSIX bool
	// ReadLooksLikePrompt is set where `read` uses the shell's line editor, with a prompt like its own.
	ReadLooksLikePrompt bool
	// PrefersPaste is set where keys may be commands even on a fresh line, and a paste is text in every mode.
	PrefersPaste bool
	// ErrorsBeforeHandover is set where the line editor may print an error before it turns bracketed paste off.
	ErrorsBeforeHandover bool
	// MayMissInterrupt is set where a Ctrl-C that comes while the line editor is at work leaves the line standing.
	MayMissInterrupt bool
	// MayClearInPlace is set where Ctrl-C may empty the line and draw no new prompt.
	MayClearInPlace bool
}

var dialects = []Dialect{
	{kind: Bash, commands: []string{"bash"}, continuations: []string{">"}, builtin: `\command `, IsPOSIX: true, MayMissInterrupt: true},
	{
		kind: Zsh, commands: []string{"zsh"}, builtin: `\builtin `, IsPOSIX: true, PrefersPaste: true,
		continuations: []string{
			">", "quote>", "dquote>", "bquote>", "heredoc>", "if>", "then>", "else>", "for>", "while>", "case>",
			"function>", "pipe>", "cmdand>", "cmdor>", "cursh>", "subsh>", "cmdsubst>",
		},
	},
	{
		kind: Fish, commands: []string{"fish"}, builtin: "builtin ",
		ReadLooksLikePrompt: true, ErrorsBeforeHandover: true, MayMissInterrupt: true, MayClearInPlace: true,
	},
	{kind: Csh, commands: []string{"csh", "tcsh"}, continuations: []string{"?", "foreach?", "while?", "if?"}},
	{
		kind: POSIX, commands: []string{"sh", "dash", "ash", "ksh", "mksh", "oksh", "yash", "posh", "osh"},
		continuations: []string{">"}, builtin: `\command `, IsPOSIX: true,
	},
}

// Dialect is the zero Dialect for None.
func (k Kind) Dialect() Dialect {
	for _, dialect := range dialects {
		if dialect.kind == k {
			return dialect
		}
	}
	return Dialect{}
}

// IsContinuation says whether prompt is the default one with which this shell asks for the rest of a command.
func (k Kind) IsContinuation(prompt string) bool {
	words := strings.Fields(prompt) // zsh lists all that is open
	isWhole := len(words) == 1 || len(words) > 1 && len(words[len(words)-1]) > 1
	return isWhole && slices.Contains(k.Dialect().continuations, words[len(words)-1])
}
