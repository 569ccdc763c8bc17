package drive_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	shells "localterm/host/shell"
	"localterm/registry/testkit"
)

// inHookedShells runs test with each shell that takes hooks.
func inHookedShells(t *testing.T, test func(u *e2e.User, shell string)) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) { test(e2e.ShellUser(t, shell), shell) })
	}
}

func turnGives(u *e2e.User, id, text, output string) e2e.Turn {
	u.Helper()
	got := u.Turn(id, text)
	e2e.Equal(u, "the output of "+text, got.Output, output)
	return got
}

func TestThemesStayOutOfTheOutput(t *testing.T) {
	t.Parallel()
	const zshLast = `theme() { PROMPT=$'\ntop\n%? > ' }; last() { precmd_functions=(${precmd_functions:#theme} theme) }; preexec_functions+=(last); last` + "\n"
	for _, c := range []struct{ shell, name, rc string }{
		// Before 5.1, bash runs only the first element.
		{"bash", "set_last", `theme() { PS1="\ntop\n$? > "; }; PROMPT_COMMAND[__lt_version < 501 ? 0 : 500]=theme`},
		{"bash", "printed", `PROMPT_COMMAND='code=$?; echo top'; PS1='$code > '`},
		{"bash", "reads_pipestatus", `theme() { codes=${PIPESTATUS[*]}; echo top; }; PROMPT_COMMAND=theme; PS1='$codes > '`},
		{"bash", "own_marks", `PS1='\[\e]133;D;$?\a\e]133;A\a\]top\n$? > \[\e]133;B\a\]'; PS0='\e]133;C\a'`},
		{"zsh", "set_last", zshLast + "RPROMPT=right"},
		{"zsh", "transient", zshLast + "shrink() { PROMPT='> '; zle reset-prompt }; zle -N zle-line-finish shrink"},
		{"zsh", "transient_of_three_rows", strings.Replace(zshLast, "top", `top\nmore`, 1) + "shrink() { PROMPT='> '; zle reset-prompt }; zle -N zle-line-finish shrink"},
		{"zsh", "redrawn", zshLast + `grow() { PROMPT=$'one\ntwo\nthree\n%? > '; zle reset-prompt }; zle -N zle-line-init grow`},
		{"zsh", "printed", `precmd() { code=$?; print top }; setopt prompt_subst; PS1='$code > '`},
		{"zsh", "own_marks", `PS1=$'%{\e]133;A\a%}top\n%? > %{\e]133;B\a%}'; preexec() { print -n '\e]133;C\a' }`},
		{"zsh", "percent", `PS1='%? > %'`},
		{"fish", "modes", `fish_vi_key_bindings; function fish_prompt; printf 'top\n%s > ' $status; end`},
		{"fish", "printed", `function top --on-event fish_prompt; echo top; end; function fish_prompt; echo "$status > "; end`},
	} {
		t.Run(c.shell+"/"+c.name, func(t *testing.T) {
			u := e2e.ShellUser(t, c.shell)
			u.Write(rcFile(c.shell), c.rc+"\n")
			id := u.NewShell()
			turnGives(u, id, "seq 5", "1\n2\n3\n4\n5")
			if c.shell != "fish" || c.name != "printed" { // fish has no event between an empty line and the user's hooks
				turnGives(u, id, "", "")
				turnGives(u, id, " ", "")
			}
			turnGives(u, id, "seq 3", "1\n2\n3")
			prompt := turnGives(u, id, "sh -c 'exit 7'", "").Prompt
			if !strings.HasSuffix(prompt, "7 >") {
				u.Errorf("the prompt is %q", prompt)
			}
			turnGives(u, id, e2e.InDialect(c.shell, "echo $?", "echo $status"), "7")
			turnGives(u, id, "printf open", "open")
			u.Turn(id, "false | true")
			turnGives(u, id, map[string]string{"bash": "echo ${PIPESTATUS[*]}", "zsh": "echo $pipestatus", "fish": "echo $pipestatus"}[c.shell], "1 0")
		})
	}
}

func TestTurnsLoseNothingToWhatAnEarlierCommandSet(t *testing.T) {
	inHookedShells(t, func(u *e2e.User, shell string) {
		u.Write(rcFile(shell), "")
		id := u.NewShell()
		long := strings.Repeat("0", 300)
		for _, setting := range []string{`[?7l`, `[H`, `[3;6r`, `[3;6r\033[20H`, `[1;6r\033[20H`} {
			u.Turn(id, `printf '\033`+setting+`'`)
			turnGives(u, id, `printf '%0300d\n' 0; seq 120`, long+"\n"+e2e.Numbered("%d", 120))
		}
	})
}

func TestBashHooksSeeTheCodesOfAPipeline(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	u.Write(".bashrc", `theme() { PS1="$? ${PIPESTATUS[*]} > "; echo top; }; PROMPT_COMMAND=theme`+"\n")
	id := u.NewShell()
	for _, c := range []struct{ text, prompt string }{
		{"false | true", "0 1 0 >"},
		{"true | (exit 3) | (exit 4)", "4 0 3 4 >"},
		{"false", "1 1 >"},
		{"set -o pipefail; false | true", "1 1 0 >"},
		{"alias | grep __lt", "1 0 1 >"},
		{"shopt -u expand_aliases; true | false", "1 1 >"},
	} {
		e2e.Equal(t, "the prompt after "+c.text, turnGives(u, id, c.text, "").Prompt, c.prompt)
	}
}

// Like bash-preexec, this takes the first command after its last hook for the user's, unless that is a line of PROMPT_COMMAND.
const preexecByTrap = `__bp_preexec_interactive_mode=
arm() { __bp_preexec_interactive_mode=on; }
preexec() {
	[[ -n $__bp_preexec_interactive_mode ]] || return 0
	__bp_preexec_interactive_mode=
	printf '%s\n' "${PROMPT_COMMAND[@]}" | grep -qxF "$BASH_COMMAND" || echo "$BASH_COMMAND" >>~/commands
}
if ((__lt_version < 501)); then PROMPT_COMMAND=$'true\narm'; else PROMPT_COMMAND=(true arm); fi
trap preexec DEBUG
`

func TestBashPreexecSeesOnlyTheUsersCommands(t *testing.T) {
	t.Parallel()
	check := func(u *e2e.User) {
		id := u.NewShell()
		turnGives(u, id, "echo one", "one")
		turnGives(u, id, "", "")
		turnGives(u, id, "cat commands", "echo one\ncat commands")
	}
	t.Run("new", func(t *testing.T) {
		u := e2e.ShellUser(t, "bash")
		u.Write(".bashrc", preexecByTrap)
		check(u)
	})
	t.Run("old", func(t *testing.T) { check(oldBashUser(t, preexecByTrap)) })
}

func TestPromptHooksChangeThePathBehindTheShims(t *testing.T) {
	inHookedShells(t, func(u *e2e.User, shell string) {
		const hook = `hook() { [ -n "$DIRENV_DIFF" ] || [ ! -e go ] || { echo loading; DIRENV_DIFF=1; PATH=/from/hook:$PATH; }; }; `
		u.Write(rcFile(shell), map[string]string{
			"bash": hook + "PROMPT_COMMAND=hook",
			"zsh":  hook + "precmd_functions+=(hook)",
			"fish": `function hook --on-event fish_prompt; set -q DIRENV_DIFF; or test ! -e go; and return; echo loading; set -g DIRENV_DIFF 1; set -p PATH /from/hook; end`,
		}[shell]+"\n")
		u.Must(os.MkdirAll(filepath.Join(u.State, "shims"), 0o700))
		caller := u.With("PATH=/from/caller:/bin:/usr/bin")
		turnGives(u, caller.NewShell(), "touch go", "loading")
		want := u.State + "/shims:/from/hook:/from/caller:/bin:/usr/bin"
		if got := caller.Exec("", "printenv PATH").Output; !strings.HasPrefix(got, want) {
			u.Errorf("PATH is %s, and should begin with %s", got, want)
		}
	})
}

func TestLettersSurviveAnyLocale(t *testing.T) {
	inHookedShells(t, func(u *e2e.User, shell string) {
		u.Write(rcFile(shell), "")
		for _, locale := range []string{"LANG=", "LANG=C", "LC_ALL=POSIX", "LANG=xx_XX.UTF-8", "LC_ALL=xx_XX.UTF-8"} {
			u.Write("é.txt", "")
			u.Write("ab.txt", "")
			id := u.With(locale).NewShell()
			turnGives(u, id, "rm é.txt", "")
			left, _ := filepath.Glob(filepath.Join(u.Home, "*.txt"))
			e2e.Equal(u, "the files left under "+locale, strings.Join(left, " "), filepath.Join(u.Home, "ab.txt"))
			if name, value, _ := strings.Cut(locale, "="); value != "" {
				turnGives(u, id, "printenv "+name, value)
			}
		}
	})
}

func TestHistoryFilesAreKept(t *testing.T) {
	inHookedShells(t, func(u *e2e.User, shell string) {
		file := map[string]string{"bash": ".bash_history", "zsh": ".zsh_history", "fish": ".local/share/fish/fish_history"}[shell]
		var lines strings.Builder
		for i := range 3000 {
			fmt.Fprintf(&lines, e2e.InDialect(shell, "echo %d\n", "- cmd: echo %d\n  when: 1700000000\n"), i)
		}
		u.Write(file, lines.String())
		u.Write(".bash_profile", "HISTSIZE=100 HISTFILESIZE=100\n") // and .bashrc does not load
		u.Write(".bashrc", "HISTSIZE=-1 HISTFILESIZE=-1\n")
		u.Write(".zshrc", "HISTFILE=~/.zsh_history HISTSIZE=100 SAVEHIST=100; setopt inc_append_history\n")
		u.ExecGives("", "true", "", 0)
		for _, id := range []string{u.NewShell(), u.Start("--", shell, "-l")} {
			u.ExecGives(id, e2e.InDialect(shell, "HISTIGNORE= zshaddhistory_functions=()", "true"), "", 0)
			u.ExecGives(id, "true", "", 0)
			u.OK("session", "press", id, "Ctrl-D")
			u.AwaitExit(id)
		}
		kept, err := os.ReadFile(filepath.Join(u.Home, file))
		u.Must(err)
		e2e.Equal(u, "the size of the history", len(kept), lines.Len())
	})
}

func TestLoginShells(t *testing.T) {
	inHookedShells(t, func(u *e2e.User, shell string) {
		u.Write(rcFile(shell), "")
		id := u.Start("--", shell, "-l")
		checks := map[string]string{"bash": "shopt -q login_shell && ! shopt -qo posix", "zsh": "[[ -o login ]]", "fish": "status is-login"}
		if shells.IsApplesBash(testkit.Need(u, shell)) { // as a login shell it would take no hooks
			checks["bash"] = "! shopt -qo posix"
		}
		u.ExecGives(id, checks[shell], "", 0)
		u.ExecGives(id, "printenv ENV ZDOTDIR", "", 1)
		hooksWork(u, id)
		if shell == "zsh" {
			for _, name := range []string{"zshenv", "zprofile", "zshrc", "zlogin"} {
				u.Write("."+name, "order+=("+name+")\n")
			}
			u.ExecGives("", "echo $order", "zshenv zprofile zshrc zlogin", 0)
			u.ExecGives(u.Start("--", "zsh", "-l"), "echo $order", "zshenv zprofile zshrc zlogin", 0)
			u.ExecGives(u.Start("--", "zsh"), "echo $order", "zshenv zshrc", 0)
		}
	})
}

func TestCommandsStayOutOfMultiplexers(t *testing.T) {
	inHookedShells(t, func(u *e2e.User, shell string) {
		for _, name := range []string{"TMUX", "STY", "ZELLIJ"} {
			u.Write(rcFile(shell), `test -n "$`+name+`" || exec sh -c 'echo multiplexer; cat'`+"\n")
			u.ExecGives("", "echo ran; printenv TMUX TMUX_PANE STY ZELLIJ", "ran", 1)
		}
		u.AwaitScreen(u.NewShell(), "multiplexer")
	})
}

func TestGrantedSecretsWinOverRcFiles(t *testing.T) {
	inHookedShells(t, func(u *e2e.User, shell string) {
		u.Write(rcFile(shell), "export KEY=from-rc OTHER=from-rc\n")
		u.SetSecret("key", "KEY", "the granted value")
		u.Serve()
		a := u.Automate(e2e.OnWebhook, e2e.InShell(`echo $OTHER; printenv KEY | tr a-z A-Z; env | grep -c -e _KEY= -e TMUX=`), `"requestedSecrets":["key"]`)
		e2e.Contains(u, "the log", a.AwaitRun(a.Begin()).Log, "from-rc\nTHE GRANTED VALUE\n0")
	})
}

func TestGrantedSecretsWinInAShellThatAnRcFileStarts(t *testing.T) {
	t.Parallel()
	for shell, rc := range map[string]string{"zsh": ".zshrc", "fish": rcFile("fish"), "dash": ".profile", "tcsh": ".tcshrc"} {
		t.Run(shell, func(t *testing.T) {
			u := e2e.ShellUser(t, "bash")
			u.Write(".local/share/fish/generated_completions/none", "")
			u.Write(".bash_profile", "exec "+testkit.Need(t, shell)+" -l\n")
			u.Write(rc, "export KEY=from-rc\n")
			u.Write(".tcshrc", "setenv KEY from-rc\n")
			u.SetSecret("key", "KEY", `the "granted"  $value *!`)
			u.Serve()
			a := u.Automate(e2e.OnWebhook, e2e.InShell(`printenv KEY | tr a-z A-Z; env | grep -c -e _KEY -e TMUX`), `"requestedSecrets":["key"]`)
			e2e.Contains(u, "the log", a.AwaitRun(a.Begin()).Log, "THE \"GRANTED\"  $VALUE *!\n0")
		})
	}
}

func TestEditingModes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ shell, name, rc string }{
		{"bash", "none", "set +o emacs"},
		{"bash", "vi_without_paste", "set -o vi; bind 'set enable-bracketed-paste off' 'set show-mode-in-prompt on'"},
		{"zsh", "none", "unsetopt zle"},
		{"zsh", "command_mode", "bindkey -v; zle-line-init() { zle vi-cmd-mode }; zle -N zle-line-init"},
		{"fish", "command_mode", "fish_vi_key_bindings default"},
	} {
		t.Run(c.shell+"/"+c.name, func(t *testing.T) {
			u := e2e.ShellUser(t, c.shell)
			u.Write(rcFile(c.shell), c.rc+"\n")
			id := u.NewShell()
			turnGives(u, id, "echo one", "one")
			u.ExecGives(id, "echo two", "two", 0)
			turnGives(u, id, "echo three\necho four", "three\nfour")
		})
	}
}
