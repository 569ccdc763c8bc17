package drive_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func rcFile(shell string) string {
	return map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish", "dash": ".profile"}[shell]
}

// awaitEvent waits until the session's last event of a type holds text.
func awaitEvent(u *e2e.User, id, kind, text string) {
	u.Helper()
	testkit.Eventually(u, kind+" with "+text, func() bool {
		events, _ := os.ReadFile(u.File(id, "events.jsonl"))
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
func hooksWork(u *e2e.User, id string) {
	u.Helper()
	u.ExecGives(id, "env printf out", "out", 0)
	u.OK("session", "send-keys", id, `cd /usr/share; sh -c 'exit 9' && true\n`)
	awaitEvent(u, id, "command_end", `"exit_code":9`)
	testkit.Eventually(u, "the new directory", func() bool { return u.Status(id).Cwd == "/usr/share" })
	u.ExecGives(id, "cd; echo again", "again", 0)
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
				u := e2e.ShellUser(t, c.shell, "LOCALTERM_PROBE="+probe)
				u.Write(rcFile(c.shell), "alias mine2='echo aliased'\n"+c.rc+"\n")
				id := u.NewShell()
				u.ExecGives(id, "mine2", "aliased", 0)
				hooksWork(u, id)
				if c.later != "" {
					u.ExecGives(id, c.later, "", 0)
					u.ExecGives(id, "false", "", 1)
					hooksWork(u, id)
				}
			})
		}
	}
}

func TestExecUnderTracingAndErrexit(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		id := u.NewShell()
		u.Exec(id, e2e.InDialect(shell, "set -x", "set fish_trace 1"))
		got := u.Exec(id, "echo traced").Output
		// Zsh and fish cannot be kept from tracing the end mark.
		if !strings.Contains(got, "echo traced\ntraced") || strings.HasSuffix(shell, "ash") && strings.Count(got, "\n") != 1 {
			u.Errorf("the trace is not the command's alone:\n%s", got)
		}
		u.Exec(id, e2e.InDialect(shell, "set +x", "set -e fish_trace"))
		u.ExecGives(id, "echo plain", "plain", 0)
		if shell != "fish" {
			u.ExecGives(id, "set -e; echo a; false; echo b", "a", 1)
		}
	})
}

func TestPathOrderAndVirtualEnvironments(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		u.Write(rcFile(shell), "export PATH=\"/from/rc:$PATH\"\n")
		if shell == "dash" {
			return
		}
		id := u.With("PATH=/from/caller:/usr/bin").NewShell()
		path := u.Exec(id, "printenv PATH").Output
		if !strings.HasPrefix(path, "/from/rc:/from/caller:/usr/bin") {
			u.Errorf("PATH is %s", path)
		}
		u.Must(u.Command(e2e.Python(u, "python3"), "-m", "venv", "--without-pip", "env").Run())
		u.ExecGives(id, e2e.InDialect(shell, ". env/bin/activate", "source env/bin/activate.fish"), "", 0)
		hooksWork(u, id)
		u.ExecGives(id, "printenv PATH", u.Home+"/env/bin:"+path, 0)
		u.AwaitScreen(id, "(env)")
		u.ExecGives(id, "deactivate", "", 0)
		hooksWork(u, id)
	})
}

func TestCustomZdotdir(t *testing.T) {
	u := e2e.ShellUser(t, "zsh")
	u.Write(".zshenv", "ZDOTDIR=~/moved\n")
	for _, dir := range []string{"moved", "given"} {
		u.Write(dir+"/.zprofile", "order=profile\n")
		u.Write(dir+"/.zshrc", "order+=,"+dir+"\n")
	}
	u.ExecGives("", "echo $order $ZDOTDIR", "profile,moved "+u.Home+"/moved", 0)
	id := u.With("ZDOTDIR=" + u.Home + "/given").NewShell()
	u.ExecGives(id, "echo $order; printenv ZDOTDIR", "profile,given\n"+u.Home+"/given", 0)
	hooksWork(u, id)
}

func TestFlagsChooseTheFilesOfBash(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	u.Write(".bashrc", "loaded+=rc\n")
	u.Write(".bash_profile", "loaded+=profile\n")
	for flag, want := range map[string]string{"-i": "rc", "-l": "profile", "--norc": ""} {
		id := u.Start("--", "bash", flag)
		u.ExecGives(id, "echo $loaded", want, 0)
		if flag != "--norc" {
			hooksWork(u, id)
		}
	}
	u.ExecGives("", "echo $loaded", "profile", 0)
	_, err := os.Stat(filepath.Join(u.Home, ".bash_history"))
	e2e.Equal(t, "a one-shot leaves no history", os.IsNotExist(err), true)
}

func TestFilesThatAskOrStartAnotherShell(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		if shell == "dash" {
			return
		}
		u.Write(rcFile(shell), e2e.InDialect(shell, "printf 'Update? '; read answer\n", "read -g -P 'Update? ' answer\n"))
		id := u.NewShell()
		u.AwaitScreen(id, "Update?")
		u.Fails(1, "Update?", "session", "exec", id, "--timeout", "3", "echo typed")
		u.OK("session", "send-keys", id, `no\n`)
		u.ExecGives(id, "echo $answer", "no", 0)

		u.Write(rcFile(shell), "exec dash\n")
		u.ExecGives("", "echo $0; false", "dash", 1)
	})
}

func TestExecInNestedShells(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		id := u.NewShell()
		inner := map[string]string{"bash": "zsh", "zsh": "dash", "fish": "bash", "dash": "fish"}[shell]
		u.Write(".zshrc", "")
		u.Write(".local/share/fish/generated_completions/none", "")
		u.ExecGives(id, "true", "", 0)
		u.OK("session", "send-keys", id, "env DEPTH=inner "+testkit.Need(u, inner)+`\n`)
		testkit.Eventually(u, "the inner shell", func() bool {
			return u.Try("session", "exec", id, "echo $DEPTH").Stdout == "inner\n"
		})
		if got := u.Exec(id, "exit 6"); got.TimedOut || shell != "dash" && e2e.ExitCode(got.ExitCode) != 6 { // dash has no hook to tell the code
			u.Errorf("the inner shell's exit gave %d and %+v", e2e.ExitCode(got.ExitCode), got)
		}
		u.ExecGives(id, "echo x$DEPTH", e2e.InDialect(shell, "x", ""), 0)
	})
}

func TestTitlesAndOddDirectories(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		const odd = `a b%20'é世#?;\"$x`
		u.Write(odd+"/file", "")
		id := u.NewShell("--name", "my work")
		shown := func(want e2e.Item) {
			u.Helper()
			testkit.Eventually(u, fmt.Sprintf("%+v", want), func() bool {
				got := e2e.Decode[[]e2e.Item](u, u.OK("session", "ls", "--json"))[0]
				return got.Cwd == want.Cwd && (got.Title == want.Title || shell == "fish") // which sets titles of its own
			})
		}
		u.ExecGives(id, "true", "", 0)
		shown(e2e.Item{Cwd: u.Home, Title: "my work"})
		u.ExecGives(id, "cd a*", "", 0)
		shown(e2e.Item{Cwd: filepath.Join(u.Home, odd), Title: odd})
		u.OK("session", "send-keys", id, `cd; printf '\\033]2;busy\\007'; cat\n`)
		awaitEvent(u, id, "title", "busy")
		if shell == "dash" { // it has no hook to tell of the cd, or of the command's end
			shown(e2e.Item{Cwd: u.Home, Title: "busy"})
			return
		}
		u.OK("session", "press", id, "Ctrl-D")
		shown(e2e.Item{Cwd: u.Home, Title: "~"})
	})
}
