package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"localterm/host/vt"
)

// MarkCode is the OSC of an exec's marks, "feed;NONCE", "start;NONCE" and "end;NONCE;STATUS", and of RejectedMark. The hooks know it too.
const MarkCode = 7770

// Aborted is the STATUS of an end mark from a shell that cannot tell Ctrl-C from an error.
const Aborted = "aborted"

// RejectedMark says that the shell has refused a line, and keeps it at the prompt.
const RejectedMark = "rejected"

const scriptFile = "exec"

// pagers keeps a command from waiting for somebody to page through its output.
const pagers = "PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat GH_PAGER=cat AWS_PAGER=cat"

// A Script has an interactive shell run a command between two marks. The command is never typed at the prompt,
// since `!` would expand, a tab would complete, and line mode has a length cap.
type Script struct {
	Kind   Kind
	Hooked bool // the shell has the hooks
	// Fed is set for a POSIX shell that may not see our files. It gets the script through the terminal.
	Fed     bool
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
	if s.Fed {
		return s.feedLine()
	}
	path := s.Kind.Quote(s.Path())
	if s.Hooked {
		path = `"$__lt_exec"`
	}
	line := ` \. ` + path // past an alias
	switch s.Kind {
	case Fish: // in a sourced file, `exit` would leave only the file
		line = ` eval "set -g __lt_status $status;" (string collect <` + path + ")"
	case Csh:
		return " source " + path + "; " + s.endMark("$status")
	}
	if !s.Hooked { // no hook reports a `return`, which skips the script's own mark
		line += "; __lt_end"
	}
	return line
}

// Write stores the script, unless it is fed.
func (s Script) Write() error {
	if s.Fed {
		return nil
	}
	s.Remove() // a shell may still be reading the last one
	return os.WriteFile(s.Path(), []byte(s.text()), 0o600)
}

// Remove deletes the stored script.
func (s Script) Remove() { os.Remove(s.Path()) }

func (s Script) text() string {
	switch s.Kind {
	case Fish:
		return s.fishText()
	case Csh:
		return s.cshText()
	}
	return s.posixText()
}

// posixText leaves $? as the command finds it, and afterwards as the command has left it.
func (s Script) posixText() string {
	// Under `set -x`, only the command itself is traced.
	status := "__lt_status=$?; "
	if s.Fed {
		status = "" // the line that reads it has kept that
	}
	lines := []string{`{ ` + status + `__lt_trace=; case $- in *x*) \set +x; __lt_trace='\set -x; ';; esac; } 2>/dev/null`}
	if s.Fed {
		lines = append(lines, `__lt_builtin=command; case ${ZSH_VERSION-} in ?*) __lt_builtin=builtin;; esac`)
	}
	done := ""
	if s.Hooked {
		done = "__lt_done; "
	}
	// Under `set -e`, a script that returned a failure would end the shell.
	lines = append(lines,
		`__lt_return() { \return "$1"; }`,
		`__lt_end() { \set -- "$?"; `+s.endMark(`"$1"`)+`; `+done+`case $- in *e*) \return 0;; esac; \return "$1"; }`,
	)
	if s.Forget {
		lines = append(lines, `\unset HISTFILE`)
	}
	if !s.Hooked && (s.Kind == Bash || s.Fed) {
		lines = append(lines, forgetBashLine)
	}
	if s.Hooked {
		lines = append(lines, s.Kind.assign("__lt_nonce", s.Nonce)+s.jobSettings())
	}
	run := `__lt_return "$__lt_status" && :; ` + pagers + " " + s.builtin() + `eval "$__lt_trace"` + s.Kind.Quote(s.Command)
	if s.Cwd != "" {
		lines = append(lines, s.enterCwd()+" || "+s.builtin()+"true")
		run = s.enterCwd() + " && { " + run + "; }"
	}
	if s.Kind == Bash { // after Ctrl-C, bash 3.2 goes on to the next command of a list, unless that is within a loop
		run = `case ${BASH_VERSION-} in 3.*) for __lt_once in 1; do ` + run + `; done;; *) ` + run + `;; esac`
	}
	lines = append(lines, posixRestorer.run)
	// On one line, so that `set -v` has echoed all of it before the first mark.
	lines = append(lines, s.startMark()+"; "+run+"; { __lt_end; } 2>/dev/null")
	return strings.Join(lines, "\n") + "\n"
}

// forgetBashLine takes the line that has started the script out of the history of a bash without hooks.
const forgetBashLine = `case ${BASH_VERSION-} in ?*) __lt_last=$(\builtin history 1); case $__lt_last in *__lt_*) ` +
	`__lt_last=${__lt_last#"${__lt_last%%[0-9]*}"}; \builtin history -d "${__lt_last%%[!0-9]*}";; esac; \unset __lt_last;; esac`

func (s Script) fishText() string {
	done := ""
	if s.Hooked {
		done = "set --erase __lt_nonce; "
	}
	lines := []string{
		"function __lt_return; return $argv; end",
		"function __lt_end; set -l code $status; " + s.endMark("$code") + "; " + done + "return $code; end",
	}
	if s.Hooked {
		// Each job gets a process group that can be killed.
		lines = append(lines, s.Kind.assign("__lt_nonce", s.Nonce)+"status job-control full")
	}
	run := "__lt_return $__lt_status; " + pagers + " eval " + s.Kind.Quote(s.Command)
	if s.Cwd != "" {
		lines = append(lines, s.enterCwd())
		run = s.enterCwd() + " && begin; " + run + "; end"
	}
	lines = append(lines, fishRestorer.run)
	lines = append(lines, s.startMark()+"; "+run+"; __lt_end")
	return strings.Join(lines, "\n") + "\n"
}

func (s Script) cshText() string {
	run := "eval " + s.Kind.Quote(s.Command)
	if s.Cwd != "" {
		run = "cd " + s.Kind.Quote(s.Cwd) + " && " + run
	}
	return cshRestorer.run + "\n" + s.startMark() + "; " + run + "; " + s.endMark("$status") + "\n"
}

// enterCwd runs twice. What the user's hooks print at the first try is no output. The second says why the first has failed.
func (s Script) enterCwd() string {
	return fmt.Sprintf(`%[1]stest "$PWD" = %[2]s || %[1]scd %[2]s`, s.builtin(), s.Kind.Quote(s.Cwd))
}

// startMark shows the command to those who watch, in place of the typed line. What stands below the cursor is none of its output.
func (s Script) startMark() string {
	var formats, arguments string
	for _, line := range s.Shown() {
		formats += `%s\n`
		arguments += " " + s.Kind.Quote(line)
	}
	return fmt.Sprintf(`%sprintf '\033]%s\007\033[J%s\033]%d;start;%s\007'%s >/dev/tty`,
		s.builtin(), vt.Retraction(s.Line()), formats, MarkCode, s.Nonce, arguments)
}

// Shown is the lines that stand for the command on the screen.
func (s Script) Shown() []string {
	const maxLines = 20
	var shown []string
	for line := range strings.Lines(strings.Trim(s.Command, "\n")) {
		if len(shown) == maxLines {
			return append(shown, "+ ...")
		}
		shown = append(shown, "+ "+Summary(strings.ReplaceAll(line, "\t", "    ")))
	}
	return shown
}

func (s Script) endMark(status string) string {
	return fmt.Sprintf(`%sprintf '\033]%d;end;%s;%%s\007' %s >/dev/tty`, s.builtin(), MarkCode, s.Nonce, status)
}

func (s Script) builtin() string {
	if s.Fed { // the shell may be zsh or another
		return `"$__lt_builtin" `
	}
	return s.Kind.Dialect().builtin
}

// jobSettings keeps notices about jobs out of the output.
func (s Script) jobSettings() string {
	if s.Kind == Bash { // it has no hook that runs before each command
		return "{ __lt_use_shims; } 2>/dev/null; " + s.builtin() + "jobs -n >/dev/tty"
	}
	// The hook undoes these.
	settings := "__lt_options=(notify ${options[notify]} monitor ${options[monitor]}); unsetopt notify"
	if s.StartsJobs() {
		settings += " monitor"
	}
	return settings
}

// StartsJobs says whether the command may put something in the background.
func (s Script) StartsJobs() bool {
	return strings.Contains(strings.NewReplacer("&&", "", ">&", "", "<&", "", "&>", "", "|&", "").Replace(s.Command), "&")
}

// WithoutJobNotices drops the lines in which bash reports the end of background jobs,
// as it has no setting against them. A command that may have asked for them keeps them.
func (s Script) WithoutJobNotices(output []byte) []byte {
	if s.Kind != Bash || strings.Contains(s.Command, "jobs") {
		return output
	}
	notice := regexp.MustCompile(`\[\d+\][-+ ]  (Done|Exit \d+|Terminated|Killed|Hangup) {8,}\S.*(\n\(wd now: .*\))?(\n|$)`)
	return notice.ReplaceAll(output, nil)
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
