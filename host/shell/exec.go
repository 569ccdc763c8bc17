package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// MarkCode is the OSC of an exec's marks: "start;NONCE" and "end;NONCE;STATUS". The hooks know it too.
const MarkCode = 7770

const scriptFile = "exec"

// pagers keeps a command from waiting for somebody to page through its output.
const pagers = "PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat GH_PAGER=cat AWS_PAGER=cat"

// A Script has an interactive shell run a command between two marks. The command is never typed,
// since `!` would expand, a tab would complete, and line mode has a length cap.
type Script struct {
	Kind    Kind
	Hooked  bool // the shell has the hooks
	Dir     string
	Command string
	Nonce   string
	// Forget keeps the shell from saving its history.
	Forget bool
}

// Path is where the script is stored.
func (s Script) Path() string { return filepath.Join(s.Dir, scriptFile) }

// Line is what to type at the prompt.
func (s Script) Line() string {
	source, path := ".", s.Kind.Quote(s.Path())
	if s.Kind == Fish || s.Kind == Csh {
		source = "source"
	}
	if s.Hooked {
		path = `"$__lt_exec"`
	}
	return " " + source + " " + path
}

// Write stores the script.
func (s Script) Write() error {
	printf, status, run, forget, done := `\command printf`, `"$?"`, pagers+` \command eval `, "unset HISTFILE\n", "unset __lt_nonce\n"
	switch s.Kind {
	case Zsh:
		printf, run = `\builtin printf`, pagers+` \builtin eval `
	case Fish:
		printf, status, run, forget, done = "builtin printf", "$status", pagers+" eval ", "", "set --erase __lt_nonce\n"
	case Csh:
		printf, status, run, forget, done = "printf", "$status", "eval ", "", ""
	}
	var text strings.Builder
	if s.Forget {
		text.WriteString(forget)
	}
	if s.Hooked {
		text.WriteString(s.Kind.assign("__lt_nonce", s.Nonce) + s.jobSettings())
	}
	// On one line, so that `set -v` has echoed all of it before the first mark.
	fmt.Fprintf(&text, `%s '+ %%s\n\033]%d;start;%s\007' %s >/dev/tty; `, printf, MarkCode, s.Nonce, s.Kind.Quote(Summary(s.Command)))
	fmt.Fprintf(&text, `%s%s; %s '\033]%d;end;%s;%%s\007' %s >/dev/tty`+"\n", run, s.Kind.Quote(s.Command), printf, MarkCode, s.Nonce, status)
	text.WriteString(done)
	os.Remove(s.Path()) // a shell may still be reading the last one
	return os.WriteFile(s.Path(), []byte(text.String()), 0o600)
}

// jobSettings keeps notices about jobs out of the output, and gives each job a process group that can be killed.
func (s Script) jobSettings() string {
	switch s.Kind {
	case Fish:
		return "status job-control full\n"
	case Zsh: // the hook undoes these
		settings := "__lt_options=(notify ${options[notify]} monitor ${options[monitor]}); unsetopt notify"
		if strings.Contains(strings.NewReplacer("&&", "", ">&", "", "<&", "", "&>", "", "|&", "").Replace(s.Command), "&") {
			settings += " monitor"
		}
		return settings + "\n"
	}
	return ""
}

// Summary is a command as one line of printable text, for those who watch.
func Summary(command string) string {
	const limit = 1000
	line := []rune(strings.Join(strings.FieldsFunc(command, unicode.IsControl), " "))
	if len(line) > limit {
		return string(line[:limit]) + "..."
	}
	return string(line)
}
