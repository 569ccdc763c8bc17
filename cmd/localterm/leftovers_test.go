package main_test

import (
	"fmt"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

// These tests are of keys and lines that could be left for the next reader.

func TestExecAfterKeysThatWereLeftAtThePrompt(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		id := u.newShell()
		leave := func(keys ...string) {
			u.ok(append([]string{"session", "press", id}, keys...)...)
			u.execGives(id, "echo clean", "clean", 0)
		}
		u.turn(id, "echo earlier")
		leave("Up", "Left", "Left")
		if shell != "dash" {
			u.execGives(id, inDialect(shell, "set -o vi", "fish_vi_key_bindings"), "", 0)
			u.ok("wait-idle", id)
			leave("a", "b", "Escape", "h")
		}
	})
}

func TestExecGetsPastAnAliasAndNamesAFunction(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			u := shellUser(t, shell)
			u.write(".zshrc", "")
			id := u.newShell()
			u.execGives(id, `alias .="cd .."`, "", 0)
			u.execGives(id, "unalias .; function . { :; }", "", 0)
			u.fails(1, "the command was not run", "session", "exec", id, "true")
		})
	}
}

func TestALineThatFishRefusesIsNotJoinedToTheNext(t *testing.T) {
	u := shellUser(t, "fish")
	id := u.newShell()
	for _, refused := range []string{"echo $?", "cat <<END\none\nEND", "echo one\necho )"} {
		contains(t, refused, u.turn(id, refused).Output, "fish: ")
		equal(t, "the next turn", u.turn(id, "echo ok").Output, "ok")
		u.turn(id, refused)
		u.execGives(id, "echo ok", "ok", 0)
	}
}

func TestExecCompletesNoUnfinishedCommand(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			u := shellUser(t, shell)
			u.write(".zshrc", "")
			id := u.newShell()
			u.turn(id, "")
			u.execGives(id, "echo free", "free", 0)
			u.turn(id, `touch unfinished \`)
			u.fails(1, "the rest of a command", "session", "exec", id, "echo mine")
			u.ok("session", "press", id, "Ctrl-C")
			u.execGives(id, "test -e unfinished", "", 1)
		})
	}
}

func TestExecAfterAPromptThatWasInterrupted(t *testing.T) {
	t.Parallel()
	for _, probe := range []string{"on", "off"} {
		t.Run("probe "+probe, func(t *testing.T) {
			u := shellUser(t, "fish", "LOCALTERM_PROBE="+probe)
			u.write(".config/fish/config.fish", `function fish_prompt; if test -e ~/slow; rm ~/slow; sh -c 'echo $$ >~/drawing; exec sleep 600'; end; echo '> '; end`)
			id := u.newShell()
			u.execGives(id, "touch ~/slow", "", 0)
			u.awaitPID("drawing")
			u.ok("session", "press", id, "Ctrl-C")
			u.execGives(id, "echo fine", "fine", 0)
		})
	}
}

func TestAnInterruptedExecHasNoPromptInItsOutput(t *testing.T) {
	u := shellUser(t, "dash")
	id := u.newShell()
	running := u.background("session", "exec", id, "--json", `sh -c 'echo $((6*7001)); exec sleep 600'`)
	u.awaitText(id, "42006")
	u.ok("session", "press", id, "Ctrl-C")
	result := decode[execResult](u, running.line())
	equal(t, "result", fmt.Sprint(exitCode(result.ExitCode), " ", result.Output), "130 42006\n^C")
}

func TestAKeyThatEndsItsReaderGetsNoEnter(t *testing.T) {
	u := newUser(t)
	id := u.start("--env", "PS1=ready: ", testkit.Need(t, "bash"), "--norc")
	less := testkit.Need(t, "less")
	for _, c := range []struct{ reader, shows, key string }{
		{"seq 100 | " + less, "30", "q"}, {"seq 100 | " + less + " -X", "30", "q"}, {`read -n1 -p "sure$((1))? "; echo`, "sure1", "y"},
	} {
		u.turn(id, c.reader+"; read -r -p 'next: ' word; echo got=$word", "--until", c.shows)
		u.turn(id, c.key)
		equal(t, "the answer after "+c.reader, u.turn(id, "mine").Output, "got=mine")
	}
	u.turn(id, `read -n1 -p "first$((1))? " a; echo; read -n1 -p 'second? ' b; echo; echo got=$a$b`, "--until", "first1")
	u.turn(id, "y")
	contains(t, "two questions", u.turn(id, "n").Output, "got=yn")
	equal(t, "empty answers", strings.Count(u.ok("tail", id), "got=\n"), 0)
}
