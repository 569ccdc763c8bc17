package shell

import (
	"fmt"
	"strings"
)

// multiplexerEnv is what rc files test before they start a multiplexer. No socket can be at this path.
var multiplexerEnv = []string{
	"TMUX=/dev/null/localterm,0,0", "TMUX_PANE=%0", "TERM_PROGRAM=tmux", "STY=0.localterm", "ZELLIJ=0", "ZELLIJ_SESSION_NAME=localterm",
}

const pinnedPrefix = "__lt_pinned_"

// Pin returns copies of env's entries, from which they are set again once the user's files have loaded.
// They travel in the environment, since a secret must not be written to a file.
func Pin(env []string) (copies []string) {
	for _, entry := range env {
		copies = append(copies, pinnedPrefix+entry)
	}
	return copies
}

// A restorer is how one family of shells puts its environment right after the user's files.
type restorer struct {
	variable string // holds the code
	run      string // evaluates that, if it is there
	export   string // a format for a variable's name and that of its copy
	unset    string // a format for a name
}

var (
	posixRestorer = restorer{variable: "__lt_restore", run: `\eval "${__lt_restore-}"`, export: `\export %s="$%s"`, unset: `\unset %s`}
	fishRestorer  = restorer{variable: "__lt_restore_fish", run: `eval "$__lt_restore_fish"`, export: `set -gx %s "$%s"`, unset: "set -eg %s"}
	cshRestorer   = restorer{variable: "__lt_restore_csh", run: "eval \"`printenv __lt_restore_csh`\"", export: "setenv %s $%s:q", unset: "unsetenv %s"}
)

// guardCommand keeps the user's files from starting a multiplexer or replacing a pinned variable. The first script
// runs the code that undoes this. That is in the environment, in each language, since those files may start another shell.
func (s *Start) guardCommand() {
	var pinned, temporary []string
	for _, entry := range s.Env {
		name, _, _ := strings.Cut(entry, "=")
		if original, ok := strings.CutPrefix(name, pinnedPrefix); ok {
			pinned = append(pinned, original)
			temporary = append(temporary, name)
		}
	}
	for _, entry := range multiplexerEnv {
		name, value, _ := strings.Cut(entry, "=")
		if Getenv(s.Env, name) == "" {
			s.setenv(name, value)
			temporary = append(temporary, name)
		}
	}
	restorers := []restorer{posixRestorer, fishRestorer, cshRestorer}
	for _, r := range restorers {
		temporary = append(temporary, r.variable)
	}
	for _, r := range restorers {
		s.setenv(r.variable, r.code(pinned, temporary))
	}
}

func (r restorer) code(pinned, temporary []string) string {
	var commands []string
	for _, name := range pinned {
		commands = append(commands, fmt.Sprintf(r.export, name, pinnedPrefix+name))
	}
	for _, name := range temporary {
		commands = append(commands, fmt.Sprintf(r.unset, name))
	}
	return strings.Join(commands, "; ")
}
