package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

func rcFile(shell string) string {
	return map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish", "dash": ".profile"}[shell]
}

// awaitEvent waits until the session's last event of a type holds text.
func (u *user) awaitEvent(id, kind, text string) {
	u.Helper()
	testkit.Eventually(u, kind+" with "+text, func() bool {
		events, _ := os.ReadFile(u.file(id, "events.jsonl"))
		last := ""
		for line := range strings.Lines(string(events)) {
			if strings.Contains(line, `"`+kind+`"`) {
				last = line
			}
		}
		return strings.Contains(last, text)
	})
}

// hooksWork checks exec, and that a typed command reports its code and its directory.
func (u *user) hooksWork(id string) {
	u.Helper()
	u.execGives(id, "env printf out", "out", 0)
	u.ok("session", "send-keys", id, `cd /usr/share; sh -c 'exit 9' && true\n`)
	u.awaitEvent(id, "command_end", `"exit_code":9`)
	testkit.Eventually(u, "the new directory", func() bool { return u.status(id).Cwd == "/usr/share" })
	u.execGives(id, "cd; echo again", "again", 0)
}

func TestHooksSurviveTheUsersFiles(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ shell, name, rc, later string }{
		{"bash", "prompt_command", `PROMPT_COMMAND='PS1="[$?] $RANDOM> "; echo tick'`, `PROMPT_COMMAND='PS1="new> "'`},
		{"bash", "prompt_array", `PROMPT_COMMAND=(true 'echo tick')`, `PROMPT_COMMAND=(true)`},
		{"bash", "prompt_unset", `PS1='one\ntwo \w\n\$ '`, `unset PROMPT_COMMAND`},
		{"bash", "strict", "set -euo pipefail -o noclobber", ""},
		{"bash", "vi", "set -o vi; trap : DEBUG; IFS=:; alias printf=false unset=false", ""},
		{"bash", "slow", "sleep 1.5", ""},
		{"zsh", "precmd", `precmd() { PS1="$RANDOM"$'\n> '; echo tick }; RPS1=right`, "precmd() { PS1='new> ' }"},
		{"zsh", "precmd_list", "mine() { PS1='mine> ' }; precmd_functions=(mine); preexec_functions=()", "precmd_functions=(mine)"},
		{"zsh", "strict", "set -eu; setopt ksh_arrays sh_word_split no_clobber warn_create_global", ""},
		{"zsh", "vi", "bindkey -v; setopt correct_all prompt_subst; alias printf=false", ""},
		{"zsh", "slow", "sleep 1.5", ""},
		{"fish", "prompt", "function fish_prompt; echo (random); echo '> '; end; function fish_right_prompt; echo right; end", "function fish_prompt; echo 'new> '; end"},
		{"fish", "vi", "fish_vi_key_bindings; sleep 1.5", ""},
	} {
		for _, probe := range []string{"on", "off"} {
			t.Run(c.shell+"/"+c.name+"/probe_"+probe, func(t *testing.T) {
				u := shellUser(t, c.shell, "LOCALTERM_PROBE="+probe)
				u.write(rcFile(c.shell), "alias mine2='echo aliased'\n"+c.rc+"\n")
				id := u.newShell()
				u.execGives(id, "mine2", "aliased", 0)
				u.hooksWork(id)
				if c.later != "" {
					u.execGives(id, c.later, "", 0)
					u.execGives(id, "false", "", 1)
					u.hooksWork(id)
				}
			})
		}
	}
}

func TestExecUnderTracingAndErrexit(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		id := u.newShell()
		u.exec(id, inDialect(shell, "set -x", "set fish_trace 1"))
		got := u.exec(id, "echo traced").Output
		// Zsh and fish cannot be kept from tracing the end mark.
		if !strings.Contains(got, "echo traced\ntraced") || strings.HasSuffix(shell, "ash") && strings.Count(got, "\n") != 1 {
			u.Errorf("the trace is not the command's alone:\n%s", got)
		}
		u.exec(id, inDialect(shell, "set +x", "set -e fish_trace"))
		u.execGives(id, "echo plain", "plain", 0)
		if shell != "fish" {
			u.execGives(id, "set -e; echo a; false; echo b", "a", 1)
		}
	})
}

func TestPathOrderAndVirtualEnvironments(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		u.write(rcFile(shell), "export PATH=\"/from/rc:$PATH\"\n")
		if shell == "dash" {
			return
		}
		id := u.with("PATH=/from/caller:/usr/bin").newShell()
		path := u.exec(id, "printenv PATH").Output
		if !strings.HasPrefix(path, "/from/rc:/from/caller:/usr/bin") {
			u.Errorf("PATH is %s", path)
		}
		u.must(u.command(python(u, "python3"), "-m", "venv", "--without-pip", "env").Run())
		u.execGives(id, inDialect(shell, ". env/bin/activate", "source env/bin/activate.fish"), "", 0)
		u.hooksWork(id)
		u.execGives(id, "printenv PATH", u.home+"/env/bin:"+path, 0)
		u.awaitScreen(id, "(env)")
		u.execGives(id, "deactivate", "", 0)
		u.hooksWork(id)
	})
}

func TestCustomZdotdir(t *testing.T) {
	u := shellUser(t, "zsh")
	u.write(".zshenv", "ZDOTDIR=~/moved\n")
	for _, dir := range []string{"moved", "given"} {
		u.write(dir+"/.zprofile", "order=profile\n")
		u.write(dir+"/.zshrc", "order+=,"+dir+"\n")
	}
	u.execGives("", "echo $order $ZDOTDIR", "profile,moved "+u.home+"/moved", 0)
	id := u.with("ZDOTDIR=" + u.home + "/given").newShell()
	u.execGives(id, "echo $order; printenv ZDOTDIR", "profile,given\n"+u.home+"/given", 0)
	u.hooksWork(id)
}

func TestFlagsChooseTheFilesOfBash(t *testing.T) {
	u := shellUser(t, "bash")
	u.write(".bashrc", "loaded+=rc\n")
	u.write(".bash_profile", "loaded+=profile\n")
	for flag, want := range map[string]string{"-i": "rc", "-l": "profile", "--norc": ""} {
		id := u.start("--", "bash", flag)
		u.execGives(id, "echo $loaded", want, 0)
		if flag != "--norc" {
			u.hooksWork(id)
		}
	}
	u.execGives("", "echo $loaded", "profile", 0)
	_, err := os.Stat(filepath.Join(u.home, ".bash_history"))
	equal(t, "a one-shot leaves no history", os.IsNotExist(err), true)
}

func TestFilesThatAskOrStartAnotherShell(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		if shell == "dash" {
			return
		}
		u.write(rcFile(shell), inDialect(shell, "printf 'Update? '; read answer\n", "read -g -P 'Update? ' answer\n"))
		id := u.newShell()
		u.awaitScreen(id, "Update?")
		u.fails(1, "Update?", "session", "exec", id, "--timeout", "3", "echo typed")
		u.ok("session", "send-keys", id, `no\n`)
		u.execGives(id, "echo $answer", "no", 0)

		u.write(rcFile(shell), "exec dash\n")
		u.execGives("", "echo $0; false", "dash", 1)
	})
}

func TestExecInNestedShells(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		id := u.newShell()
		inner := map[string]string{"bash": "zsh", "zsh": "dash", "fish": "bash", "dash": "fish"}[shell]
		u.write(".zshrc", "")
		u.write(".local/share/fish/generated_completions/none", "")
		u.execGives(id, "true", "", 0)
		u.ok("session", "send-keys", id, "env DEPTH=inner "+testkit.Need(u, inner)+`\n`)
		testkit.Eventually(u, "the inner shell", func() bool {
			return u.try("session", "exec", id, "echo $DEPTH").stdout == "inner\n"
		})
		if got := u.exec(id, "exit 6"); got.TimedOut || shell != "dash" && exitCode(got.ExitCode) != 6 { // dash has no hook to tell the code
			u.Errorf("the inner shell's exit gave %d and %+v", exitCode(got.ExitCode), got)
		}
		u.execGives(id, "echo x$DEPTH", inDialect(shell, "x", ""), 0)
	})
}

func TestTitlesAndOddDirectories(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		const odd = `a b%20'é世#?;\"$x`
		u.write(odd+"/file", "")
		id := u.newShell("--name", "my work")
		shown := func(want item) {
			u.Helper()
			testkit.Eventually(u, fmt.Sprintf("%+v", want), func() bool {
				got := decode[[]item](u, u.ok("session", "ls", "--json"))[0]
				return got.Cwd == want.Cwd && (got.Title == want.Title || shell == "fish") // which sets titles of its own
			})
		}
		u.execGives(id, "true", "", 0)
		shown(item{Cwd: u.home, Title: "my work"})
		u.execGives(id, "cd a*", "", 0)
		shown(item{Cwd: filepath.Join(u.home, odd), Title: odd})
		u.ok("session", "send-keys", id, `cd; printf '\\033]2;busy\\007'; cat\n`)
		u.awaitEvent(id, "title", "busy")
		u.ok("session", "press", id, "Ctrl-D")
		shown(item{Cwd: u.home, Title: "~"})
	})
}
