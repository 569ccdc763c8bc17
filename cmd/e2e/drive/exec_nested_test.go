package drive_test

import (
	"os"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/cmd/internal/programs"
	"localterm/registry/testkit"
)

// runsAnyCommand checks the commands that could not be typed at a prompt.
func runsAnyCommand(u *e2e.User, id string, flags ...string) {
	u.Helper()
	long := strings.Repeat("-~%\\é ", 15_000)
	for _, c := range []struct {
		command, output string
		code            int
	}{
		{"echo 'a!b' \"c!!\"\nprintf 'x\\ty \\n'; kept=yes; (exit 4)", "a!b c!!\nx\ty ", 4},
		{"echo $? $kept", "4 yes", 0},
		{"cat <<'END'\n" + long + "\nEND", long, 0},
	} {
		got := e2e.Decode[e2e.ExecResult](u, u.Stdin(c.command).OK(append([]string{"session", "exec", id, "--stdin", "--json"}, flags...)...))
		e2e.Equal(u, "the output", got.Output, c.output)
		e2e.Equal(u, "the code", e2e.ExitCode(got.ExitCode), c.code)
	}
	if got := u.Exec(id, "if true", flags...); e2e.ExitCode(got.ExitCode) < 1 {
		u.Errorf("a syntax error gave %+v", got)
	}
	e2e.Equal(u, "afterwards", u.Turn(id, "echo $kept").Output, "yes")
}

func TestExecBehindALocalRelay(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"sudo-bash", "su-dash", "script-bash"} {
		withProbeOnAndOff(t, name, programs.Named(name), func(d driven) { runsAnyCommand(d.User, d.id) })
	}
}

func TestExecAsAnotherUser(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	if os.Getuid() != 0 {
		t.Skip("only root can become another user")
	}
	id := u.NewShell()
	testkit.NeedLinux(t, "su -s")
	u.Turn(id, "cd /; "+testkit.Need(t, "su")+" -s /bin/sh nobody")
	u.ExecGives(id, "id -un", "nobody", 0)
	runsAnyCommand(u, id)
}

func TestExecBehindSSHNeedsTheCallersWord(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"ssh-bash", "ssh100ms-dash"} {
		withProbeOnAndOff(t, name, programs.Named(name), func(d driven) {
			d.Fails(1, "--nested", "session", "exec", d.id, "true")
			runsAnyCommand(d.User, d.id, "--nested")
			e2e.Equal(d, "timed out", d.Exec(d.id, "sleep 100", "--nested", "--timeout", "1").TimedOut, true)
			d.Turn(d.id, "zsh -f")
			runsAnyCommand(d.User, d.id, "--nested")
			d.Turn(d.id, "python3 -q")
			d.Fails(1, "busy", "session", "exec", d.id, "--nested", "true")
		})
	}
}

func TestExecRefusesAMultiplexerAtOnce(t *testing.T) {
	d := drive(e2e.NewUser(t), programs.Named("tmux-bash"))
	d.Fails(1, "use `turn`", "session", "exec", d.id, "--nested", "true")
}

func TestExecInShellsThatRCFilesWrapOrThatAreForeign(t *testing.T) {
	t.Parallel()
	for _, probe := range []string{"on", "off"} {
		t.Run("probe "+probe, func(t *testing.T) {
			u := e2e.ShellUser(t, "bash", "LOCALTERM_PROBE="+probe, "SHELL=/bin/bash")
			u.Write(".bashrc", `[ -n "$WRAPPED" ] || WRAPPED=1 exec `+testkit.Need(t, "script")+" -q /dev/null\n")
			u.ExecGives("", "echo $WRAPPED", "1", 0)

			u.Write(".bashrc", "read -p 'Pick: ' answer\n")
			refusal := u.Fails(1, "Pick:", "exec", "true").Stderr
			e2e.Equal(t, "it names the session that is gone", strings.Contains(refusal, "localterm tail"), false)

			foreign := u.Write("foreign", "#!/bin/sh\nwhile printf '%% ' && read -r line; do echo 'no such command'; done\n")
			u.Fails(1, "", "exec", "--shell", foreign, "--timeout", "600", "true")
		})
	}
}

func TestExecLeavesNoLineInTheHistoryOfANestedBash(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	id := u.NewShell()
	u.Turn(id, "bash --norc")
	u.ExecGives(id, "true", "", 0)
	e2e.Equal(t, "the history", strings.TrimSpace(u.Turn(id, "history").Output), "1  history")
}
