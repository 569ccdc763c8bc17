package drive_test

import (
	"fmt"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// startShell starts a shell that reads the user's files.
func startShell(u *e2e.User, name string) string {
	u.Helper()
	u.Write(".local/share/fish/generated_completions/made", "") // or fish starts a long job that makes them
	return u.Start(testkit.Need(u, name))
}

func TestTurnReportsEverything(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.StartBash()
	e2e.HasKeys(t, e2e.Ask[map[string]any](u, "turn", id, "true"), "output prompt reason ready exit_code cursor duration_ms pending_messages truncated")
	e2e.Equal(t, "plain", u.Stdin("echo hi\n").OK("turn", id, "--stdin"), "hi\n$")
	u.OK("message", id, "note")
	got := u.Turn(id, "false")
	e2e.Equal(t, "pending messages", got.PendingMessages, 1)
	e2e.Equal(t, "exit code", e2e.ExitCode(got.ExitCode), -1)

	last := u.Turn(id, "echo bye; exit 3")
	e2e.Equal(t, "end", fmt.Sprint(last.Reason, e2e.ExitCode(last.ExitCode)), "exited3")
	e2e.Equal(t, "output", last.Output, "bye\nexit")
	e2e.Equal(t, "since the cursor", u.OK("tail", id, "--since", got.Cursor), "$ echo bye; exit 3\nbye\nexit")
}

func TestTurnWaitsThroughSilentWork(t *testing.T) {
	u := e2e.NewUser(t)
	u.NeedProbe()
	id := u.Script("sleep 1.2; PS1='$ ' exec sh")
	e2e.Equal(t, "output", u.Turn(id, "sleep 1.3; echo end").Output, "end")
	got := u.Turn(id, "sleep 300", "--quiet-ms", "200")
	e2e.Equal(t, "with --quiet-ms", got.Reason+" "+got.Ready, "quiet busy")
	u.Fails(1, "nothing was typed", "turn", id, "echo late", "--timeout-ms", "100")
	u.OK("send", id, "\x03")
	e2e.Equal(t, "afterwards", u.Turn(id, "echo next").Output, "next")
}

func TestTurnFallsBackOnQuiet(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_PROBE=off")
	got := u.Turn(u.Start("cat"), "one\ntwo")
	e2e.Equal(t, "reason", got.Reason+" "+got.Ready, "quiet unknown")
	e2e.Contains(t, "output", got.Output, "two")
}

func TestTurnFollowsChangingPrompts(t *testing.T) {
	u := e2e.NewUser(t)
	u.NeedProbe()
	id := u.StartBash()
	for _, step := range [][3]string{
		{"read -rp 'Name? ' name; read -rsp 'Password: ' word; echo; echo $name ${#word}", "", "Name?"},
		{"me", "", "Password:"},
		{"secret", "me 6", "$"},
		{e2e.Python(t, "python3") + " -q", "", ">>>"},
		{"if True:", "", "..."},
		{"    print(1)", "", "..."},
		{"", "1", ">>>"},
		{"exit()", "", "$"},
		{"PS1='(env) $ '", "", "(env) $"},
	} {
		got := u.Turn(id, step[0])
		e2e.Equal(t, "turn", [3]string{step[0], got.Output, got.Prompt}, step)
	}
}

func TestPromptOfSeveralLinesIsNoOutput(t *testing.T) {
	t.Parallel()
	for shell, rc := range map[string][2]string{
		"bash": {".bashrc", `PS1='\ntop\n$ '`},
		"zsh":  {".zshrc", `PS1=$'\ntop\n$ ' RPS1=right`},
		"fish": {".config/fish/config.fish", `function fish_prompt; printf 'top\n$ '; end`},
	} {
		t.Run(shell, func(t *testing.T) {
			u := e2e.NewUser(t)
			u.Write(rc[0], rc[1])
			id := startShell(u, shell)
			for _, e := range []exchange{{"echo a", "a"}, {"printf b", "b"}, {"true", ""}, {"echo top; echo top", "top\ntop"}} {
				got := u.Turn(id, e.text)
				e2e.Equal(t, e.text, got.Output+"|"+got.Prompt, e.output+"|$")
			}
		})
	}
}

func TestUntilNeverMatchesTheEcho(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "dash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			u := e2e.NewUser(t)
			u.Write(".zshrc", "")
			id := startShell(u, shell)
			got := u.Turn(id, "true done\nsleep .2; echo 'all done'; sleep 300", "--until", "done")
			e2e.Equal(t, "reply", got.Reason+": "+got.Output, "matched: all done")
		})
	}
}

func TestUntil(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.StartBash()
	for _, args := range [][]string{
		{"(sleep .2; echo 'a+b (late)') &", "--until", "a+b (late)"},
		{"seq 20000", "--until-regex", `^1234\n1235$`},
		{`printf 'step %d\r' 1 2 3; echo`, "--until", "step 2"},
	} {
		e2e.Equal(t, args[0], u.Turn(id, args[0], args[1:]...).Reason, "matched")
	}
	u.Fails(1, "timeout", "turn", id, "echo other # step 2", "--until", "step 2", "--timeout-ms", "300")
	u.Fails(1, "regex", "turn", id, "true", "--until-regex", "(")
	e2e.Equal(t, "at the exit", u.Turn(id, "exit", "--until", "never").Reason, "exited")
}

func TestTurnTimeout(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.StartBash()
	u.Turn(id, "")
	timeOut := func(flags ...string) e2e.Turn {
		args := append([]string{"turn", id, "echo begun; sleep 300", "--timeout-ms", "1000", "--json"}, flags...)
		return e2e.Decode[e2e.Turn](u, u.Fails(1, "timeout", args...).Stdout)
	}
	e2e.Contains(t, "output", timeOut("--interrupt").Output, "begun")
	e2e.Equal(t, "status of the interrupted command", u.Turn(id, "echo $?").Output, "130")
	got := timeOut()
	e2e.Equal(t, "reply", got.Reason+": "+got.Output, "timeout: begun")
}

func TestTurnSaysWhatItDidNotType(t *testing.T) {
	u := e2e.NewUser(t)
	r := u.Try("turn", u.Start("sh"), "exec sleep .1\necho a\necho b")
	e2e.Equal(t, "exit code", r.Code, 0)
	e2e.Contains(t, "stderr", r.Stderr, "2 of its lines not typed")
}

func TestTurnsQueue(t *testing.T) {
	t.Parallel()
	for _, probe := range []string{"on", "off"} {
		t.Run("probe "+probe, func(t *testing.T) {
			u := e2e.NewUser(t, "LOCALTERM_PROBE="+probe)
			id := u.StartBash()
			for i, r := range u.AtOnce(12, func(i int) []string { return []string{"turn", id, fmt.Sprintf("sleep .02; echo $((%d*3))", i)} }) {
				e2e.Equal(t, r.String(), r.Stdout, fmt.Sprintf("%d\n$\n", i*3))
			}
		})
	}
}

func TestAbandonedTurnHoldsNobodyUp(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.StartBash()
	first := u.Background("turn", id, "echo $((6*7))", "--until", "never")
	u.AwaitText(id, "42")
	first.Stop()
	e2e.Equal(t, "output", u.Turn(id, "echo next").Output, "next")
}

func TestLongOutputKeepsItsStartAndEnd(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.StartBash()
	whole := u.Turn(id, "seq 30000")
	e2e.Equal(t, "output past the history in memory", whole.Output, e2e.Numbered("%d", 30000))
	e2e.Equal(t, "truncated", whole.Truncated, false)
	cut := u.Turn(id, "seq 30000", "--max-bytes", "1000")
	if !cut.Truncated || len(cut.Output) > 1000 || !strings.HasPrefix(cut.Output, "1\n2\n") || !strings.HasSuffix(cut.Output, "\n30000") {
		t.Errorf("cut badly: %+v", cut)
	}
}

func TestAPromptThatShrinksAtEnterCostsNoOutput(t *testing.T) {
	u := e2e.ShellUser(t, "zsh")
	u.Write(".zshrc", `precmd() { PROMPT=$'one\ntwo\n> ' }; zle-line-finish() { PROMPT='> '; zle reset-prompt }; zle -N zle-line-finish`)
	id := u.NewShell("--rows", "10")
	for _, e := range []exchange{{"echo hi", "hi"}, {"seq 3", "1\n2\n3"}, {"seq 30", e2e.Numbered("%d", 30)}, {"echo a\necho b", "a\nb"}, {"true", ""}, {"echo )", "zsh: parse error near `)'"}} {
		e2e.Equal(t, e.text, u.Turn(id, e.text).Output, e.output)
	}
	e2e.Equal(t, "reason", u.Turn(id, "echo ready; cat", "--until", "ready").Reason, "matched")
}
