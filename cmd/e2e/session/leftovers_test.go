package session_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestExecAfterKeysThatWereLeftAtThePrompt(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		id := u.NewShell()
		leave := func(keys ...string) {
			u.OK(append([]string{"session", "press", id}, keys...)...)
			u.ExecGives(id, "echo clean", "clean", 0)
		}
		u.Turn(id, "echo earlier")
		leave("Up", "Left", "Left")
		if shell != "dash" {
			u.ExecGives(id, e2e.InDialect(shell, "set -o vi", "fish_vi_key_bindings"), "", 0)
			u.OK("wait-idle", id)
			leave("a", "b", "Escape", "h")
		}
	})
}

func TestExecAfterKeysInAShellThatGetsLittleOfTheProcessor(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "fish"} {
		t.Run(shell, func(t *testing.T) {
			u := e2e.ShellUser(t, shell, "LOCALTERM_PROBE=off")
			id := u.NewShell()
			u.ExecGives(id, e2e.InDialect(shell, "set -o vi; echo $$ >pid", "fish_vi_key_bindings; echo $fish_pid >pid"), "", 0)
			defer starve(u.AwaitPID("pid"))()
			for range 3 {
				u.OK("wait-idle", id)
				u.OK("session", "press", id, "a", "b", "Escape", "h")
				u.ExecGives(id, "echo clean", "clean", 0)
			}
		})
	}
}

// starve lets a process run only in short bursts, as on a crowded machine.
func starve(pid int) (stop func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		for !stopped.Load() {
			_ = syscall.Kill(pid, syscall.SIGSTOP) // if it has ended, the test fails anyway
			time.Sleep(40 * time.Millisecond)
			_ = syscall.Kill(pid, syscall.SIGCONT)
			time.Sleep(time.Millisecond)
		}
	})
	return func() {
		stopped.Store(true)
		running.Wait()
	}
}

func TestExecGetsPastAnAliasAndNamesAFunction(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			u := e2e.ShellUser(t, shell)
			u.Write(".zshrc", "")
			id := u.NewShell()
			u.ExecGives(id, `alias .="cd .."`, "", 0)
			u.ExecGives(id, "unalias .; function . { :; }", "", 0)
			u.Fails(1, "the command was not run", "session", "exec", id, "true")
		})
	}
}

func TestALineThatFishRefusesIsNotJoinedToTheNext(t *testing.T) {
	u := e2e.ShellUser(t, "fish")
	id := u.NewShell()
	for _, refused := range []string{"echo $?", "cat <<END\none\nEND", "echo one\necho )"} {
		e2e.Contains(t, refused, u.Turn(id, refused).Output, "fish: ")
		e2e.Equal(t, "the next turn", u.Turn(id, "echo ok").Output, "ok")
		u.Turn(id, refused)
		u.ExecGives(id, "echo ok", "ok", 0)
	}
}

func TestExecCompletesNoUnfinishedCommand(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			u := e2e.ShellUser(t, shell)
			u.Write(".zshrc", "")
			id := u.NewShell()
			u.Turn(id, "")
			u.ExecGives(id, "echo free", "free", 0)
			u.Turn(id, `touch unfinished \`)
			u.Fails(1, "the rest of a command", "session", "exec", id, "echo mine")
			u.OK("session", "press", id, "Ctrl-C")
			u.ExecGives(id, "test -e unfinished", "", 1)
		})
	}
}

func TestExecAfterAPromptThatWasInterrupted(t *testing.T) {
	t.Parallel()
	for _, probe := range []string{"on", "off"} {
		t.Run("probe "+probe, func(t *testing.T) {
			u := e2e.ShellUser(t, "fish", "LOCALTERM_PROBE="+probe)
			u.Write(".config/fish/config.fish", `function fish_prompt; if test -e ~/slow; rm ~/slow; sh -c 'echo $$ >~/drawing; exec sleep 600'; end; echo '> '; end`)
			id := u.NewShell()
			u.ExecGives(id, "touch ~/slow", "", 0)
			u.AwaitPID("drawing")
			u.OK("session", "press", id, "Ctrl-C")
			u.ExecGives(id, "echo fine", "fine", 0)
		})
	}
}

func TestAnInterruptedExecHasNoPromptInItsOutput(t *testing.T) {
	u := e2e.ShellUser(t, "dash")
	id := u.NewShell()
	running := u.Background("session", "exec", id, "--json", `sh -c 'echo $((6*7001)); exec sleep 600'`)
	u.AwaitText(id, "42006")
	u.OK("session", "press", id, "Ctrl-C")
	result := e2e.Decode[e2e.ExecResult](u, running.Line())
	e2e.Equal(t, "result", fmt.Sprint(e2e.ExitCode(result.ExitCode), " ", result.Output), "130 42006\n^C")
}

func TestAKeyThatEndsItsReaderGetsNoEnter(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("--env", "PS1=ready: ", testkit.Need(t, "bash"), "--norc")
	less := testkit.Need(t, "less")
	for _, c := range []struct{ reader, shows, key string }{
		{"seq 100 | " + less, "30", "q"}, {"seq 100 | " + less + " -X", "30", "q"}, {`read -n1 -p "sure$((1))? "; echo`, "sure1", "y"},
	} {
		u.Turn(id, c.reader+"; read -r -p 'next: ' word; echo got=$word", "--until", c.shows)
		u.Turn(id, c.key)
		e2e.Equal(t, "the answer after "+c.reader, u.Turn(id, "mine").Output, "got=mine")
	}
	u.Turn(id, `read -n1 -p "first$((1))? " a; echo; read -n1 -p 'second? ' b; echo; echo got=$a$b`, "--until", "first1")
	u.Turn(id, "y")
	e2e.Contains(t, "two questions", u.Turn(id, "n").Output, "got=yn")
	e2e.Equal(t, "empty answers", strings.Count(u.OK("tail", id), "got=\n"), 0)
}
