// Package shell is what localterm knows of shells: which ones are interactive, how to give them
// hooks without touching the user's files, and how to have one run a command between marks.
package shell

import (
	"path/filepath"
	"slices"
	"strings"
)

// Kind is a shell's dialect.
type Kind string

// The dialects. Bash, Zsh and Fish can take hooks.
const (
	None  Kind = ""
	Bash  Kind = "bash"
	Zsh   Kind = "zsh"
	Fish  Kind = "fish"
	Csh   Kind = "csh"
	POSIX Kind = "sh"
)

// Interactive is the dialect of the shell that argv starts, or None if it is no shell or runs a script.
func Interactive(argv []string) Kind {
	if len(argv) == 0 {
		return None
	}
	kind := KindOf(argv[0])
	for args := argv[1:]; len(args) > 0; args = args[1:] {
		arg := args[0]
		isFlag := strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+")
		switch {
		case takesValue(kind, arg):
			if len(args) > 1 {
				args = args[1:]
			}
		case !isFlag, hasLetter(arg, 'c'), strings.HasPrefix(arg, "--command"):
			return None
		}
	}
	return kind
}

// takesValue says whether the next argument belongs to this flag.
func takesValue(kind Kind, flag string) bool {
	switch flag {
	case "-o", "+o", "-O", "+O", "--rcfile", "--init-file":
		return true
	case "-C", "--init-command":
		return kind == Fish
	}
	return false
}

// KindOf is the dialect of the shell that a path names, or None.
func KindOf(program string) Kind {
	// A login shell starts with a dash, and some systems add a version.
	name := strings.Trim(filepath.Base(program), "-.0123456789")
	for _, dialect := range dialects {
		if slices.Contains(dialect.commands, name) {
			return dialect.kind
		}
	}
	return None
}

// hasLetter says whether arg is a group of short flags with this one in it.
func hasLetter(arg string, letter rune) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.ContainsRune(arg, letter)
}

// hasFlag says whether args has the short flag or one of the long ones.
func hasFlag(args []string, letter rune, long ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return hasLetter(arg, letter) || slices.Contains(long, arg) })
}

// Quote makes one word of text.
func (k Kind) Quote(text string) string {
	switch k {
	case Fish:
		return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
	case Csh:
		return "'" + strings.NewReplacer(`'`, `'\''`, `!`, `\!`, "\n", "\\\n").Replace(text) + "'"
	}
	return "'" + strings.ReplaceAll(text, `'`, `'\''`) + "'"
}
