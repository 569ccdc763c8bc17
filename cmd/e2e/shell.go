package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

type ExecResult struct {
	ExitCode                                           *int
	Output, Earlier, SessionID                         string
	TimedOut, Truncated, SessionEnded, WaitingForInput bool
}

type Item struct {
	ID, Shell, ShellName, Cwd, Title, State string
	PID                                     int
	Pinned                                  bool
}

// ShellUser is a user whose shell is this one.
func ShellUser(t *testing.T, shell string, env ...string) *User {
	t.Helper()
	u := NewUser(t, append(env, "LOCALTERM_SHELL="+testkit.Need(t, shell))...)
	if shell == "fish" { // or it sets out to read every manual page
		u.Write(".local/share/fish/generated_completions/none", "")
	}
	return u
}

// InEachShell runs test with each shell, with the probe and without.
func InEachShell(t *testing.T, test func(u *User, shell string)) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish", "dash"} {
		for _, probe := range []string{"on", "off"} {
			t.Run(shell+"/probe_"+probe, func(t *testing.T) { test(ShellUser(t, shell, "LOCALTERM_PROBE="+probe), shell) })
		}
	}
}

// InDialect picks the text for a shell.
func InDialect(shell, posix, fish string) string {
	if shell == "fish" {
		return fish
	}
	return posix
}

func (u *User) NewShell(flags ...string) string {
	u.Helper()
	return Decode[Item](u, u.OK(append([]string{"session", "new", "--json"}, flags...)...)).ID
}

// Exec runs a command in a session, or in a one-shot if id is empty.
func (u *User) Exec(id, command string, flags ...string) ExecResult {
	u.Helper()
	verb := []string{"session", "exec", id}
	if id == "" {
		verb = []string{"exec"}
	}
	return Decode[ExecResult](u, u.OK(append(append(verb, "--json", "--timeout", "20"), append(flags, "--", command)...)...))
}

func (u *User) ExecGives(id, command, output string, code int) {
	u.Helper()
	got := u.Exec(id, command)
	Equal(u, fmt.Sprintf("the output of %.80q", command), got.Output, output)
	Equal(u, fmt.Sprintf("the code of %.80q", command), ExitCode(got.ExitCode), code)
}

func (u *User) AwaitScreen(id, text string) {
	u.Helper()
	if r := u.Try("session", "wait", id, "--case-sensitive", "--text", text); r.Code != 0 {
		u.Fatalf("%v\n%s", r, u.Try("session", "capture", id).Stdout)
	}
}

func (u *User) SessionFolders() int {
	folders, _ := os.ReadDir(filepath.Join(u.State, "sessions"))
	return len(folders)
}

func (u *User) AwaitPID(file string) (pid int) {
	u.Helper()
	testkit.Eventually(u, "a pid in "+file, func() bool {
		text, _ := os.ReadFile(filepath.Join(u.Home, file))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return pid
}
