package main_test

import (
	"os"
	"strings"
	"testing"

	"localterm/cmd/internal/programs"
	"localterm/registry/testkit"
)

// runsAnyCommand checks the commands that could not be typed at a prompt.
func (u *user) runsAnyCommand(id string, flags ...string) {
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
		got := decode[execResult](u, u.stdin(c.command).ok(append([]string{"session", "exec", id, "--stdin", "--json"}, flags...)...))
		equal(u, "the output", got.Output, c.output)
		equal(u, "the code", exitCode(got.ExitCode), c.code)
	}
	if got := u.exec(id, "if true", flags...); exitCode(got.ExitCode) < 1 {
		u.Errorf("a syntax error gave %+v", got)
	}
	equal(u, "afterwards", u.turn(id, "echo $kept").Output, "yes")
}

func TestExecBehindALocalRelay(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"sudo-bash", "su-dash", "script-bash"} {
		withProbeOnAndOff(t, name, programs.Named(name), func(d driven) { d.runsAnyCommand(d.id) })
	}
}

func TestExecAsAnotherUser(t *testing.T) {
	u := shellUser(t, "bash")
	if os.Getuid() != 0 {
		t.Skip("only root can become another user")
	}
	id := u.newShell()
	u.turn(id, "cd /; "+testkit.Need(t, "su")+" -s /bin/sh nobody")
	u.execGives(id, "id -un", "nobody", 0)
	u.runsAnyCommand(id)
}

func TestExecBehindSSHNeedsTheCallersWord(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"ssh-bash", "ssh100ms-dash"} {
		withProbeOnAndOff(t, name, programs.Named(name), func(d driven) {
			d.fails(1, "--nested", "session", "exec", d.id, "true")
			d.runsAnyCommand(d.id, "--nested")
			equal(d, "timed out", d.exec(d.id, "sleep 100", "--nested", "--timeout", "1").TimedOut, true)
			d.turn(d.id, "zsh -f")
			d.runsAnyCommand(d.id, "--nested")
			d.turn(d.id, "python3 -q")
			d.fails(1, "busy", "session", "exec", d.id, "--nested", "true")
		})
	}
}

func TestExecRefusesAMultiplexerAtOnce(t *testing.T) {
	d := drive(newUser(t), programs.Named("tmux-bash"))
	d.fails(1, "use `turn`", "session", "exec", d.id, "--nested", "true")
}

func TestExecInShellsThatRCFilesWrapOrThatAreForeign(t *testing.T) {
	t.Parallel()
	for _, probe := range []string{"on", "off"} {
		t.Run("probe "+probe, func(t *testing.T) {
			u := shellUser(t, "bash", "LOCALTERM_PROBE="+probe, "SHELL=/bin/bash")
			u.write(".bashrc", `[ -n "$WRAPPED" ] || WRAPPED=1 exec `+testkit.Need(t, "script")+" -q /dev/null\n")
			u.execGives("", "echo $WRAPPED", "1", 0)

			u.write(".bashrc", "read -p 'Pick: ' answer\n")
			refusal := u.fails(1, "Pick:", "exec", "true").stderr
			equal(t, "it names the session that is gone", strings.Contains(refusal, "localterm tail"), false)

			foreign := u.write("foreign", "#!/bin/sh\nwhile printf '%% ' && read -r line; do echo 'no such command'; done\n")
			u.fails(1, "", "exec", "--shell", foreign, "--timeout", "600", "true")
		})
	}
}

func TestExecLeavesNoLineInTheHistoryOfANestedBash(t *testing.T) {
	u := shellUser(t, "bash")
	id := u.newShell()
	u.turn(id, "bash --norc")
	u.execGives(id, "true", "", 0)
	equal(t, "the history", strings.TrimSpace(u.turn(id, "history").Output), "1  history")
}
