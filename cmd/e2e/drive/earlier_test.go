package drive_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/cmd/internal/programs"
)

type wholeTurn struct {
	Earlier, Output, Reason string
	CommandExitCode         *int `json:"command_exit_code"`
}

// given is a turn's earlier output and its own, with a bar between them.
func given(u *e2e.User, args ...string) string {
	u.Helper()
	got := e2e.Ask[wholeTurn](u, "turn", args...)
	return got.Earlier + "|" + got.Output
}

// gated makes a command that prints before, waits for open, prints after, and exits with 3.
func gated(u *e2e.User, name, before, after string) (command string, open func()) {
	u.Helper()
	gate := filepath.Join(u.Home, name+".go")
	script := fmt.Sprintf("printf '%s'; until [ -e %s ]; do sleep 0.02; done; printf '%s'; exit 3\n", before, gate, after)
	return "sh " + u.Write(name, script), func() { u.Write(name+".go", "") }
}

func TestTurnsGiveEveryLineOnce(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "zsh", "fish", "dash", "python3", "ssh-bash"} {
		withProbeOnAndOff(t, name, programs.Named(name), func(d driven) {
			run := func(command string) string {
				if name == "python3" {
					return fmt.Sprintf("_ = __import__('os').system(%q)", command)
				}
				return command
			}
			given(d.User, d.id, run("true"))
			e2e.Equal(d, "nothing", given(d.User, d.id, run("echo a")), "|a")

			job, open := gated(d.User, "job", "", `CRASH\n`)
			given(d.User, d.id, run("sh -c '"+job+" &'"))
			open()
			d.AwaitText(d.id, "CRASH")
			e2e.Equal(d, "a background job", given(d.User, d.id, run("echo b")), "CRASH|b")

			slow, open := gated(d.User, "slow", `one\ntwo...`, `done\nthree\n`)
			e2e.Equal(d, "half a line", given(d.User, d.id, run(slow), "--until", "two..."), "|one\ntwo...")
			d.Fails(1, "`localterm turn "+d.id+" --continue`", "turn", d.id, "--continue", "--timeout-ms", "50")
			open()
			e2e.Equal(d, "the rest", given(d.User, d.id, "--continue"), "|done\nthree")
			e2e.Equal(d, "no more", given(d.User, d.id, "--continue"), "|")

			for _, line := range []string{"", "", run("echo sent")} {
				d.OK("send", d.id, line, "--enter")
				d.OK("wait-idle", d.id)
			}
			command, rest, _ := strings.Cut(given(d.User, d.id, run("echo c")), "\n")
			e2e.Contains(d, "what send has typed", command, run("echo sent"))
			e2e.Equal(d, "what it has brought", rest, "sent|c")
		})
	}
}

func TestEarlierLeavesOutThemedPrompts(t *testing.T) {
	t.Parallel()
	for shell, rc := range map[string][2]string{
		"bash": {".bashrc", `PS1='\ntop\n$ '`},
		"zsh":  {".zshrc", `PS1=$'\ntop\n$ ' RPS1='right %*'`},
		"fish": {".config/fish/config.fish", `set fish_greeting; function fish_prompt; printf 'top\n$ '; end; function fish_right_prompt; date +%N; end`},
	} {
		t.Run(shell, func(t *testing.T) {
			u := e2e.NewUser(t)
			u.Write(rc[0], "echo Welcome\n"+rc[1])
			id := startShell(u, shell)
			e2e.Equal(t, "the first turn", given(u, id, "printf a"), "Welcome|a")
			for _, keys := range []string{"\r", "\x0c", "\r\r\r", "echo top\r", "printf b\r"} {
				u.OK("send", id, keys)
				u.OK("wait-idle", id, "--quiet-ms", "100")
				u.OK("wait-idle", id)
			}
			job, open := gated(u, "job", "", `CRASH\n`)
			got := given(u, id, "sh -c '"+job+" &'")
			e2e.Equal(t, "what send has run", strings.Replace(got, "b\n$|", "b|", 1), "$ echo top\ntop\n$ printf b\nb|")
			open()
			u.AwaitText(id, "CRASH")
			e2e.Equal(t, "a background job", given(u, id, "true"), "CRASH|")
		})
	}
}

func TestTurnReportsTheCommandsCode(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			u := e2e.NewUser(t)
			u.Write(".zshrc", "")
			id := startShell(u, shell)
			code := func(args ...string) int { return e2e.ExitCode(e2e.Ask[wholeTurn](u, "turn", args...).CommandExitCode) }
			e2e.Equal(t, "success", code(id, "true"), 0)
			e2e.Equal(t, "no note", u.Try("turn", id, "true").Stderr, "")
			e2e.Equal(t, "the note", u.Try("turn", id, "false").Stderr, "note: the command exited with code 1\n")

			slow, open := gated(u, "slow", `begun\n`, "")
			e2e.Equal(t, "while it runs", code(id, slow, "--until", "begun"), -1)
			open()
			u.OK("wait-idle", id)
			e2e.Equal(t, "after its end", code(id, "--continue"), 3)

			given(u, id, "sh -c 'echo $((6*7)); exec sleep 300'", "--until", "42")
			u.Fails(1, "interrupted", "turn", id, "--continue", "--interrupt", "--timeout-ms", "1")
			e2e.Equal(t, "after the interrupt", u.Turn(id, "echo on").Output, "on")
		})
	}
}

func TestEarlierInEachDialect(t *testing.T) {
	u := e2e.NewUser(t)
	u.StopAfterwards()
	u.OK("start")
	banner := func() string { return u.Script("seq 2000; PS1='$ ' exec sh") }

	id := banner()
	plain := u.Try("turn", id, "echo a")
	e2e.Equal(t, "stdout", plain.Stdout, "a\n$\n")
	e2e.Contains(t, "stderr", plain.Stderr, "--- earlier output, since the last turn or exec ---\n[... ")
	e2e.Contains(t, "its end", plain.Stderr, "\n1999\n2000\n")
	advice := strings.Fields(strings.Split(plain.Stderr, "`")[1])
	e2e.Equal(t, "what the note leads to", strings.HasPrefix(u.OK(advice[1:]...), "1\n2\n3\n"), true)
	cut := u.Turn(id, "seq 5000", "--max-bytes", "400").Output
	advice = strings.Fields(strings.Split(cut, "`")[1])
	e2e.Equal(t, "what a cut leads to", strings.HasPrefix(u.OK(advice[1:]...), "1\n2\n3\n"), true)
	u.Fails(2, "leave out TEXT", "turn", id, "ls", "--continue")

	path := "/api/sessions/" + banner() + "/turn"
	e2e.Contains(t, "HTTP", u.API(200, "POST", path, `{"text":"echo a"}`), `\n2000","output":"a"`)
	e2e.Contains(t, "HTTP's continue", u.API(200, "POST", path, `{"continue":true}`), `"commandExitCode":null`)
	u.API(400, "POST", path, `{}`)
	u.API(400, "POST", path, `{"text":"ls","continue":true}`)

	p := u.OpenMCP()
	for arguments, want := range map[string]string{
		`"text":"echo a"`: `\n2000","output":"a"`, `"continue":true`: `\n2000","prompt":"$"`,
		`"until":"a"`: "text is missing", `"text":"ls","continue":true`: "leave out the text",
	} {
		p.Say(e2e.ToolCall("turn", fmt.Sprintf(`{"session":%q,%s}`, banner(), arguments)))
		e2e.Contains(t, arguments, u.ToolOutcome(p.Line()), want)
	}
}
