package main_test

import (
	"fmt"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

func (u *user) startBash() string {
	u.Helper()
	return u.start("--env", "PS1=$ ", testkit.Need(u, "bash"), "--norc")
}

// startShell starts a shell that reads the user's files.
func (u *user) startShell(name string) string {
	u.Helper()
	u.write(".local/share/fish/generated_completions/made", "") // or fish starts a long job that makes them
	return u.start(testkit.Need(u, name))
}

func TestTurnReportsEverything(t *testing.T) {
	u := newUser(t)
	id := u.startBash()
	hasKeys(t, ask[map[string]any](u, "turn", id, "true"), "output prompt reason ready exit_code cursor duration_ms pending_messages truncated")
	equal(t, "plain", u.stdin("echo hi\n").ok("turn", id, "--stdin"), "hi\n$")
	u.ok("message", id, "note")
	got := u.turn(id, "false")
	equal(t, "pending messages", got.PendingMessages, 1)
	equal(t, "exit code", exitCode(got.ExitCode), -1)

	last := u.turn(id, "echo bye; exit 3")
	equal(t, "end", fmt.Sprint(last.Reason, exitCode(last.ExitCode)), "exited3")
	equal(t, "output", last.Output, "bye\nexit")
	equal(t, "since the cursor", u.ok("tail", id, "--since", got.Cursor), "$ echo bye; exit 3\nbye\nexit")
}

func TestTurnWaitsThroughSilentWork(t *testing.T) {
	u := newUser(t)
	u.needProbe()
	id := u.script("sleep 1.2; PS1='$ ' exec sh")
	equal(t, "output", u.turn(id, "sleep 1.3; echo end").Output, "end")
	got := u.turn(id, "sleep 300", "--quiet-ms", "200")
	equal(t, "with --quiet-ms", got.Reason+" "+got.Ready, "quiet busy")
	u.fails(1, "nothing was typed", "turn", id, "echo late", "--timeout-ms", "100")
	u.ok("send", id, "\x03")
	equal(t, "afterwards", u.turn(id, "echo next").Output, "next")
}

func TestTurnFallsBackOnQuiet(t *testing.T) {
	u := newUser(t, "LOCALTERM_PROBE=off")
	got := u.turn(u.start("cat"), "one\ntwo")
	equal(t, "reason", got.Reason+" "+got.Ready, "quiet unknown")
	contains(t, "output", got.Output, "two")
}

func TestTurnFollowsChangingPrompts(t *testing.T) {
	u := newUser(t)
	u.needProbe()
	id := u.startBash()
	for _, step := range [][3]string{
		{"read -rp 'Name? ' name; read -rsp 'Password: ' word; echo; echo $name ${#word}", "", "Name?"},
		{"me", "", "Password:"},
		{"secret", "me 6", "$"},
		{python(t, "python3") + " -q", "", ">>>"},
		{"if True:", "", "..."},
		{"    print(1)", "", "..."},
		{"", "1", ">>>"},
		{"exit()", "", "$"},
		{"PS1='(env) $ '", "", "(env) $"},
	} {
		got := u.turn(id, step[0])
		equal(t, "turn", [3]string{step[0], got.Output, got.Prompt}, step)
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
			u := newUser(t)
			u.write(rc[0], rc[1])
			id := u.startShell(shell)
			for _, e := range []exchange{{"echo a", "a"}, {"printf b", "b"}, {"true", ""}, {"echo top; echo top", "top\ntop"}} {
				got := u.turn(id, e.text)
				equal(t, e.text, got.Output+"|"+got.Prompt, e.output+"|$")
			}
		})
	}
}

func TestUntilNeverMatchesTheEcho(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "dash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			u := newUser(t)
			u.write(".zshrc", "")
			id := u.startShell(shell)
			got := u.turn(id, "true done\nsleep .2; echo 'all done'; sleep 300", "--until", "done")
			equal(t, "reply", got.Reason+": "+got.Output, "matched: all done")
		})
	}
}

func TestUntil(t *testing.T) {
	u := newUser(t)
	id := u.startBash()
	for _, args := range [][]string{
		{"(sleep .2; echo 'a+b (late)') &", "--until", "a+b (late)"},
		{"seq 20000", "--until-regex", `^1234\n1235$`},
		{`printf 'step %d\r' 1 2 3; echo`, "--until", "step 2"},
	} {
		equal(t, args[0], u.turn(id, args[0], args[1:]...).Reason, "matched")
	}
	u.fails(1, "timeout", "turn", id, "echo other # step 2", "--until", "step 2", "--timeout-ms", "300")
	u.fails(1, "regex", "turn", id, "true", "--until-regex", "(")
	equal(t, "at the exit", u.turn(id, "exit", "--until", "never").Reason, "exited")
}

func TestTurnTimeout(t *testing.T) {
	u := newUser(t)
	id := u.startBash()
	u.turn(id, "")
	timeOut := func(flags ...string) turn {
		args := append([]string{"turn", id, "echo begun; sleep 300", "--timeout-ms", "1000", "--json"}, flags...)
		return decode[turn](u, u.fails(1, "timeout", args...).stdout)
	}
	contains(t, "output", timeOut("--interrupt").Output, "begun")
	equal(t, "status of the interrupted command", u.turn(id, "echo $?").Output, "130")
	got := timeOut()
	equal(t, "reply", got.Reason+": "+got.Output, "timeout: begun")
}

func TestTurnSaysWhatItDidNotType(t *testing.T) {
	u := newUser(t)
	r := u.try("turn", u.start("sh"), "exec sleep .1\necho a\necho b")
	equal(t, "exit code", r.code, 0)
	contains(t, "stderr", r.stderr, "2 of its lines not typed")
}

func TestTurnsQueue(t *testing.T) {
	t.Parallel()
	for _, probe := range []string{"on", "off"} {
		t.Run("probe "+probe, func(t *testing.T) {
			u := newUser(t, "LOCALTERM_PROBE="+probe)
			id := u.startBash()
			for i, r := range u.atOnce(12, func(i int) []string { return []string{"turn", id, fmt.Sprintf("sleep .02; echo $((%d*3))", i)} }) {
				equal(t, r.String(), r.stdout, fmt.Sprintf("%d\n$\n", i*3))
			}
		})
	}
}

func TestAbandonedTurnHoldsNobodyUp(t *testing.T) {
	u := newUser(t)
	id := u.startBash()
	first := u.background("turn", id, "echo $((6*7))", "--until", "never")
	u.awaitText(id, "42")
	first.stop()
	equal(t, "output", u.turn(id, "echo next").Output, "next")
}

func TestLongOutputKeepsItsStartAndEnd(t *testing.T) {
	u := newUser(t)
	id := u.startBash()
	whole := u.turn(id, "seq 30000")
	equal(t, "output past the history in memory", whole.Output, numbered("%d", 30000))
	equal(t, "truncated", whole.Truncated, false)
	cut := u.turn(id, "seq 30000", "--max-bytes", "1000")
	if !cut.Truncated || len(cut.Output) > 1000 || !strings.HasPrefix(cut.Output, "1\n2\n") || !strings.HasSuffix(cut.Output, "\n30000") {
		t.Errorf("cut badly: %+v", cut)
	}
}

func TestAPromptThatShrinksAtEnterCostsNoOutput(t *testing.T) {
	u := shellUser(t, "zsh")
	u.write(".zshrc", `precmd() { PROMPT=$'one\ntwo\n> ' }; zle-line-finish() { PROMPT='> '; zle reset-prompt }; zle -N zle-line-finish`)
	id := u.newShell("--rows", "10")
	for _, e := range []exchange{{"echo hi", "hi"}, {"seq 3", "1\n2\n3"}, {"seq 30", numbered("%d", 30)}, {"echo a\necho b", "a\nb"}, {"true", ""}, {"echo )", "zsh: parse error near `)'"}} {
		equal(t, e.text, u.turn(id, e.text).Output, e.output)
	}
	equal(t, "reason", u.turn(id, "echo ready; cat", "--until", "ready").Reason, "matched")
}
