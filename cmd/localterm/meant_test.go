package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/internal/programs"
	"localterm/registry/testkit"
)

// These tests are of typing only what was meant, and only where it was meant.

func (u *user) hasFile(name string) bool {
	_, err := os.Stat(filepath.Join(u.home, name))
	return err == nil
}

func TestATurnIsNotJoinedToAPersonsLine(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "zsh", "fish", "dash", "ssh-bash", "ssh-dash"} {
		p := programs.Named(name)
		withProbeOnAndOff(t, name, p, func(d driven) {
			d.answers(p.Quick(1))
			w := d.attach(120, 32, "42001", d.id)
			d.ok("send", d.id, "sh -c 'echo $((6*7001)); sleep 1'", "--enter")
			w.await("42006")
			w.press("echo ahead")
			w.await("echo ahead")
			d.fails(1, "half typed", "turn", d.id, "echo hi")
			w.press("\r")
			w.await("\nahead")
			d.answers(p.Quick(2))
		})
	}
}

func TestWhatAPersonLeavesOnTheLineIsReadFromTheScreen(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "zsh", "ssh-bash"} {
		p := programs.Named(name)
		for what, keys := range map[string]string{"recalled": "\x1b[A", "pasted": "\x1b[200~echo 41001\necho two\n\x1b[201~"} {
			t.Run(name+" "+what, func(t *testing.T) {
				d := drive(newUser(t), p)
				d.answers(p.Quick(1))
				w := d.attach(120, 32, "42001", d.id)
				w.press(keys)
				testkit.Eventually(t, "the line", func() bool { return strings.Count(d.ok("tail", d.id), "41001") == 2 })
				d.fails(1, "half typed", "turn", d.id, "echo hi")
				d.ok("send", d.id, "\x03")
				d.answers(p.Quick(2))

				w.press("word")
				w.await("word")
				w.press("\x1b\x7f")
				d.answers(p.Quick(3))
			})
		}
	}
}

func TestTurnAfterEscape(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		id := u.newShell()
		if shell == "dash" { // it has no line editor
			return
		}
		for _, mode := range []string{"true", inDialect(shell, "set -o vi", "fish_vi_key_bindings")} {
			u.turn(id, mode)
			u.ok("session", "press", id, "Escape")
			equal(u, "after "+mode, u.turn(id, "echo hello").Output, "hello")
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
				u := shellUser(t, shell, "LOCALTERM_PROBE="+probe)
				u.write(rcFile(shell), rc)
				id := u.newShell()
				got := ask[agentNews](u, "turn", id, "yes | head -1")
				equal(t, "reason", got.Reason, "blocked")
				contains(t, "the rc file", rc, "'"+got.Question+" '")
				equal(t, "it was answered", u.hasFile("answer"), false)
				u.turn(id, "n")
				equal(t, "the answer", u.turn(id, "cat ~/answer").Output, "n")
			})
		}
	}
}

func TestOnlyPythonIsTreatedAsPython(t *testing.T) {
	u := newUser(t)
	id := u.script(`while printf '>>> ' && IFS= read -r line; do echo "got [$line]"; done`)
	equal(t, "a comment", u.turn(id, "# Heading").Output, "got [# Heading]")
	equal(t, "a block", u.turn(id, "if so:\n  a\n\nb").Output, "got [if so:]\ngot [  a]\ngot []\ngot [b]")
}

func TestUntilEndsWhenTheCommandHasFailed(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		if shell == "dash" { // it reports nothing
			return
		}
		id := u.newShell()
		r := u.fails(1, "exit code 127", "turn", id, "no-such-server", "--until", "listening", "--json")
		equal(u, "reason", decode[turn](u, r.stdout).Reason, "failed")
		equal(u, "with a job", u.turn(id, "sh -c 'sleep .3; echo up$((1))' & false", "--until", "up1").Reason, "matched")
	})
}

func TestTurnGivesTextPastTheCursor(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "ssh-dash"} {
		withProbeOnAndOff(t, name, programs.Named(name), func(d driven) {
			got := d.turn(d.id, `printf 'Pick: \n one\n two\033[2A\033[3C'; read choice`)
			equal(d, "output", got.Output, "Pick:\n one\n two")
		})
	}
}

func TestAGuessSaysSo(t *testing.T) {
	u := newUser(t, "LOCALTERM_PROBE=off")
	contains(t, "stderr", u.try("turn", u.script("echo ready; exec cat"), "hello").stderr, "may not be done")
}

func TestTurnInAShellThatBeginsEachLineInCommandMode(t *testing.T) {
	u := shellUser(t, "zsh")
	u.write(".zshrc", "bindkey -v; zle-line-init() { zle vi-cmd-mode }; zle -N zle-line-init")
	equal(t, "output", u.turn(u.newShell(), "echo hello").Output, "hello")
}
