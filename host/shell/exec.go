package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

// MarkCode is the OSC of an exec's marks, "start;NONCE" and "end;NONCE;STATUS", and of RejectedMark. The hooks know it too.
const MarkCode = 7770

// RejectedMark says that the shell has refused a line, and keeps it at the prompt.
const RejectedMark = "rejected"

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
	// Cwd, if set, is where the command runs, wherever the rc files have left the shell.
	Cwd string
	// Forget keeps the shell from saving its history.
	Forget bool
}

// Path is where the script is stored.
func (s Script) Path() string { return filepath.Join(s.Dir, scriptFile) }

// Line is what to type at the prompt.
func (s Script) Line() string {
	path := s.Kind.Quote(s.Path())
	if s.Hooked {
		path = `"$__lt_exec"`
	}
	line := ` \. ` + path // past an alias
	switch s.Kind {
	case Fish: // in a sourced file, `exit` would leave only the file
		line = " eval (string collect <" + path + ")"
	case Csh:
		line = " source " + path
	}
	if !s.Hooked { // no hook reports a `return`, which skips the script's own mark
		line += "; " + s.endMark()
	}
	return line
}

// Write stores the script.
func (s Script) Write() error {
	var before, run, after string
	command, end := s.Kind.Quote(s.Command), s.endMark()
	switch s.Kind {
	case Csh:
		run = "eval " + command
	case Fish:
		run = pagers + " eval " + command
	default:
		// Under `set -x`, only the command itself is traced.
		before = `{ __lt_trace=; case $- in *x*) \set +x; __lt_trace='\set -x; ';; esac; } 2>/dev/null` + "\n"
		run, end = pagers+" "+s.builtin()+`eval "$__lt_trace"`+command, "{ "+end+`; \unset __lt_trace; } 2>/dev/null`
		if s.Forget {
			before += `\unset HISTFILE` + "\n"
		}
	}
	if dir := s.Kind.Quote(s.Cwd); s.Cwd != "" && s.Kind == Csh {
		run = "cd " + dir + " && " + run
	} else if s.Cwd != "" {
		// What the user's hooks print at the first try is no output. The second says why the first has failed.
		enter := fmt.Sprintf(`%[1]stest "$PWD" = %[2]s || %[1]scd %[2]s`, s.builtin(), dir)
		before, run = before+enter+" || "+s.builtin()+"true\n", enter+" && "+run
	}
	if s.Hooked {
		before += s.Kind.assign("__lt_nonce", s.Nonce) + s.jobSettings()
		if s.Kind == Bash { // the others have a hook that runs before each command
			before += "{ __lt_use_shims; } 2>/dev/null\n"
		}
		if after = "{ __lt_done; } 2>/dev/null\n"; s.Kind == Fish {
			after = "set --erase __lt_nonce\n"
		}
	}
	// On one line, so that `set -v` has echoed all of it before the first mark. What stands below the cursor is no output.
	start := fmt.Sprintf(`%sprintf '\033[J+ %%s\n\033]%d;start;%s\007' %s >/dev/tty`, s.builtin(), MarkCode, s.Nonce, s.Kind.Quote(Summary(s.Command)))
	os.Remove(s.Path()) // a shell may still be reading the last one
	return os.WriteFile(s.Path(), []byte(before+start+"; "+run+"; "+end+"\n"+after), 0o600)
}

func (s Script) endMark() string {
	return fmt.Sprintf(`%sprintf '\033]%d;end;%s;%%s\007' %s >/dev/tty`, s.builtin(), MarkCode, s.Nonce, s.Kind.Dialect().status)
}

func (s Script) builtin() string { return s.Kind.Dialect().builtin }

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

// WithoutJobNotices drops the lines in which bash reports the end of earlier background jobs,
// as it has no setting against them. A command that may have asked for them keeps them.
func (s Script) WithoutJobNotices(output string) string {
	if s.Kind != Bash || strings.Contains(s.Command, "jobs") || !strings.Contains(output, "]") {
		return output
	}
	notice := regexp.MustCompile(`\[\d+\][-+ ]  (Done|Exit \d+|Terminated|Killed|Hangup) {8,}\S.*(\n\(wd now: .*\))?(\n|$)`)
	if kept := notice.ReplaceAllString(output, ""); kept != output {
		return strings.TrimRight(kept, "\n")
	}
	return output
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
