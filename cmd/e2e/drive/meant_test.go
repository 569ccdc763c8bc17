package drive_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/cmd/internal/programs"
	"localterm/registry/testkit"
)

func hasFile(u *e2e.User, name string) bool {
	_, err := os.Stat(filepath.Join(u.Home, name))
	return err == nil
}

// watchesWork attaches a person, and starts a command that prints 42006 once it is at work.
func (d driven) watchesWork(command string) *e2e.Window {
	d.Helper()
	d.answers(d.program.Quick(1))
	w := d.Attach(120, 32, "42001", d.id)
	d.OK("send", d.id, command, "--enter")
	w.Await("42006")
	return w
}

// keepsEchoAhead checks that the person's "echo ahead" keeps a turn out, and then runs as they have typed it.
func (d driven) keepsEchoAhead(w *e2e.Window) {
	d.Helper()
	d.Fails(1, "half typed", "turn", d.id, "echo hi")
	w.Press("\r")
	w.Await("\nahead")
	d.answers(d.program.Quick(2))
}

func TestATurnIsNotJoinedToAPersonsLine(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "zsh", "fish", "dash", "ssh-bash", "ssh-dash"} {
		p := programs.Named(name)
		withProbeOnAndOff(t, name, p, func(d driven) {
			w := d.watchesWork("sh -c 'echo $((6*7001)); sleep 1'")
			w.Press("echo ahead")
			w.Await("echo ahead")
			d.keepsEchoAhead(w)
		})
	}
}

func TestAPersonsLineStandsThoughOutputHasPartedItsEcho(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"dash", "ssh-dash"} {
		p := programs.Named(name)
		withProbeOnAndOff(t, name, p, func(d driven) {
			gate := filepath.Join(d.Home, "go")
			w := d.watchesWork("echo $((6*7001)); until [ -e " + gate + " ]; do sleep 0.05; done; seq 42101 $((42100+100))")
			w.Press("echo ah")
			w.Await("echo ah")
			d.Must(os.WriteFile(gate, nil, 0o600))
			w.Await("42200")
			w.Press("ead")
			d.keepsEchoAhead(w)
		})
	}
}

func TestKeysTypedAheadWithoutEchoAreNotJoinedBehindSSH(t *testing.T) {
	p := programs.Named("ssh-dash")
	d := drive(e2e.NewUser(t), p)
	w := d.watchesWork("stty -echo; echo $((6*7001)); read _; sleep 1; stty echo")
	w.Press("\r")
	w.Press("rm")
	d.OK("session", "wait", d.id, "--regex", `42006\s+[#$]`)
	e2e.Equal(t, "the output", d.Turn(d.id, "echo hello").Output, "hello")
}

func TestWhatAPersonLeavesOnTheLineIsReadFromTheScreen(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "zsh", "ssh-bash"} {
		p := programs.Named(name)
		for what, keys := range map[string]string{"recalled": "\x1b[A", "pasted": "\x1b[200~echo 41001\necho two\n\x1b[201~"} {
			t.Run(name+" "+what, func(t *testing.T) {
				d := drive(e2e.NewUser(t), p)
				d.answers(p.Quick(1))
				w := d.Attach(120, 32, "42001", d.id)
				w.Press(keys)
				testkit.Eventually(t, "the line", func() bool { return strings.Count(d.OK("tail", d.id), "41001") == 2 })
				d.Fails(1, "half typed", "turn", d.id, "echo hi")
				d.OK("send", d.id, "\x03")
				d.answers(p.Quick(2))

				w.Press("word")
				w.Await("word")
				w.Press("\x1b\x7f")
				d.answers(p.Quick(3))
			})
		}
	}
}

func TestTurnAfterEscape(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		id := u.NewShell()
		if shell == "dash" { // it has no line editor
			return
		}
		for _, mode := range []string{"true", e2e.InDialect(shell, "set -o vi", "fish_vi_key_bindings")} {
			u.Turn(id, mode)
			u.OK("session", "press", id, "Escape")
			e2e.Equal(u, "after "+mode, u.Turn(id, "echo hello").Output, "hello")
		}
	})
}

func TestAQuestionOfAnRCFileDoesNotTakeATurn(t *testing.T) {
	t.Parallel()
	for shell, rc := range map[string]string{
		"zsh":  `printf 'Update? [Y/n] '; read -k 1 answer; echo; echo $answer >~/answer`,
		"bash": `read -p 'Profile: ' answer; echo $answer >~/answer`,
		"fish": `read -P 'Update? ' answer; echo $answer >~/answer`,
	} {
		for _, probe := range []string{"on", "off"} {
			t.Run(shell+" probe "+probe, func(t *testing.T) {
				u := e2e.ShellUser(t, shell, "LOCALTERM_PROBE="+probe)
				u.Write(rcFile(shell), rc)
				id := u.NewShell()
				got := e2e.Ask[e2e.AgentNews](u, "turn", id, "yes | head -1")
				e2e.Equal(t, "reason", got.Reason, "blocked")
				e2e.Contains(t, "the rc file", rc, "'"+got.Question+" '")
				e2e.Equal(t, "it was answered", hasFile(u, "answer"), false)
				u.Turn(id, "n")
				e2e.Equal(t, "the answer", u.Turn(id, "cat ~/answer").Output, "n")
			})
		}
	}
}

func TestOnlyPythonIsTreatedAsPython(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`while printf '>>> ' && IFS= read -r line; do echo "got [$line]"; done`)
	e2e.Equal(t, "a comment", u.Turn(id, "# Heading").Output, "got [# Heading]")
	e2e.Equal(t, "a block", u.Turn(id, "if so:\n  a\n\nb").Output, "got [if so:]\ngot [  a]\ngot []\ngot [b]")
}

func TestUntilEndsWhenTheCommandHasFailed(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		if shell == "dash" { // it reports nothing
			return
		}
		id := u.NewShell()
		r := u.Fails(1, "exit code 127", "turn", id, "no-such-server", "--until", "listening", "--json")
		e2e.Equal(u, "reason", e2e.Decode[e2e.Turn](u, r.Stdout).Reason, "failed")
		e2e.Equal(u, "with a job", u.Turn(id, "sh -c 'sleep .3; echo up$((1))' & false", "--until", "up1").Reason, "matched")
	})
}

func TestTurnGivesTextPastTheCursor(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "ssh-dash"} {
		withProbeOnAndOff(t, name, programs.Named(name), func(d driven) {
			got := d.Turn(d.id, `printf 'Pick: \n one\n two\033[2A\033[3C'; read choice`)
			e2e.Equal(d, "output", got.Output, "Pick:\n one\n two")
		})
	}
}

func TestTurnGivesWhatWasWrittenAboveItsCommand(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			u := e2e.ShellUser(t, shell)
			id := u.NewShell()
			for _, c := range []struct{ command, output string }{
				{`printf '\0337\033[3A\033[Kup\0338down\n'`, "up\ndown"},
				{`printf '\0337\033[3A\033[Kup\0338'; seq 100 | sed 's/.*/x/'`, "up" + strings.Repeat("\nx", 100)},
				{`printf '\033[H\033[Khi\n'`, "hi"},
			} {
				u.Turn(id, "seq 5")
				e2e.Equal(t, c.command, u.Turn(id, c.command).Output, c.output)
			}
		})
	}
}

func TestAGuessSaysSo(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_PROBE=off")
	e2e.Contains(t, "stderr", u.Try("turn", u.Script("echo ready; exec cat"), "hello").Stderr, "may not be done")
}

func TestTurnInAShellThatBeginsEachLineInCommandMode(t *testing.T) {
	u := e2e.ShellUser(t, "zsh")
	u.Write(".zshrc", "bindkey -v; zle-line-init() { zle vi-cmd-mode }; zle -N zle-line-init")
	e2e.Equal(t, "output", u.Turn(u.NewShell(), "echo hello").Output, "hello")
}

func TestAPromptWithNoBlankAfterItsSignIsNoQuestion(t *testing.T) {
	u := e2e.NewUser(t)
	for _, prompt := range []string{"far>", "box$", "(dbg) "} {
		id := u.Start("--env", "PS1="+prompt, "sh")
		w := u.Attach(90, 20, strings.TrimSpace(prompt), id)
		w.Press("echo $((6*7))\r")
		w.Await("42")
		e2e.Equal(t, "a turn at "+prompt, u.Turn(id, "echo $((7*7))").Output, "49")
	}
}
