package main_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/internal/programs"
)

type wholeTurn struct {
	Earlier, Output, Reason string
	CommandExitCode         *int `json:"command_exit_code"`
}

// given is a turn's earlier output and its own, with a bar between them.
func (u *user) given(args ...string) string {
	u.Helper()
	got := ask[wholeTurn](u, "turn", args...)
	return got.Earlier + "|" + got.Output
}

// gated makes a command that prints before, waits for open, prints after, and exits with 3.
func (u *user) gated(name, before, after string) (command string, open func()) {
	u.Helper()
	gate := filepath.Join(u.home, name+".go")
	script := fmt.Sprintf("printf '%s'; until [ -e %s ]; do sleep 0.02; done; printf '%s'; exit 3\n", before, gate, after)
	return "sh " + u.write(name, script), func() { u.write(name+".go", "") }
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
			d.given(d.id, run("true"))
			equal(d, "nothing", d.given(d.id, run("echo a")), "|a")

			job, open := d.gated("job", "", `CRASH\n`)
			d.given(d.id, run("sh -c '"+job+" &'"))
			open()
			d.awaitText(d.id, "CRASH")
			equal(d, "a background job", d.given(d.id, run("echo b")), "CRASH|b")

			slow, open := d.gated("slow", `one\ntwo...`, `done\nthree\n`)
			equal(d, "half a line", d.given(d.id, run(slow), "--until", "two..."), "|one\ntwo...")
			d.fails(1, "`localterm turn "+d.id+" --continue`", "turn", d.id, "--continue", "--timeout-ms", "50")
			open()
			equal(d, "the rest", d.given(d.id, "--continue"), "|done\nthree")
			equal(d, "no more", d.given(d.id, "--continue"), "|")

			for _, line := range []string{"", "", run("echo sent")} {
				d.ok("send", d.id, line, "--enter")
				d.ok("wait-idle", d.id)
			}
			command, rest, _ := strings.Cut(d.given(d.id, run("echo c")), "\n")
			contains(d, "what send has typed", command, run("echo sent"))
			equal(d, "what it has brought", rest, "sent|c")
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
			u := newUser(t)
			u.write(rc[0], "echo Welcome\n"+rc[1])
			id := u.startShell(shell)
			equal(t, "the first turn", u.given(id, "printf a"), "Welcome|a")
			for _, keys := range []string{"\r", "\x0c", "\r\r\r", "echo top\r", "printf b\r"} {
				u.ok("send", id, keys)
				u.ok("wait-idle", id, "--quiet-ms", "100")
				u.ok("wait-idle", id)
			}
			job, open := u.gated("job", "", `CRASH\n`)
			got := u.given(id, "sh -c '"+job+" &'")
			equal(t, "what send has run", strings.Replace(got, "b\n$|", "b|", 1), "$ echo top\ntop\n$ printf b\nb|")
			open()
			u.awaitText(id, "CRASH")
			equal(t, "a background job", u.given(id, "true"), "CRASH|")
		})
	}
}

func TestTurnReportsTheCommandsCode(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			u := newUser(t)
			u.write(".zshrc", "")
			id := u.startShell(shell)
			code := func(args ...string) int { return exitCode(ask[wholeTurn](u, "turn", args...).CommandExitCode) }
			equal(t, "success", code(id, "true"), 0)
			equal(t, "no note", u.try("turn", id, "true").stderr, "")
			equal(t, "the note", u.try("turn", id, "false").stderr, "note: the command exited with code 1\n")

			slow, open := u.gated("slow", `begun\n`, "")
			equal(t, "while it runs", code(id, slow, "--until", "begun"), -1)
			open()
			u.ok("wait-idle", id)
			equal(t, "after its end", code(id, "--continue"), 3)

			u.given(id, "sh -c 'echo $((6*7)); exec sleep 300'", "--until", "42")
			u.fails(1, "interrupted", "turn", id, "--continue", "--interrupt", "--timeout-ms", "50")
			equal(t, "after the interrupt", u.turn(id, "echo on").Output, "on")
		})
	}
}

func TestEarlierInEachDialect(t *testing.T) {
	u := newUser(t)
	u.stopAfterwards()
	u.ok("start")
	banner := func() string { return u.script("seq 2000; PS1='$ ' exec sh") }

	id := banner()
	plain := u.try("turn", id, "echo a")
	equal(t, "stdout", plain.stdout, "a\n$\n")
	contains(t, "stderr", plain.stderr, "--- earlier output, since the last turn or exec ---\n[... ")
	contains(t, "its end", plain.stderr, "\n1999\n2000\n")
	advice := strings.Fields(strings.Split(plain.stderr, "`")[1])
	equal(t, "what the note leads to", strings.HasPrefix(u.ok(advice[1:]...), "1\n2\n3\n"), true)
	cut := u.turn(id, "seq 5000", "--max-bytes", "400").Output
	advice = strings.Fields(strings.Split(cut, "`")[1])
	equal(t, "what a cut leads to", strings.HasPrefix(u.ok(advice[1:]...), "1\n2\n3\n"), true)
	u.fails(2, "leave out TEXT", "turn", id, "ls", "--continue")

	path := "/api/sessions/" + banner() + "/turn"
	contains(t, "HTTP", u.api(200, "POST", path, `{"text":"echo a"}`), `\n2000","output":"a"`)
	contains(t, "HTTP's continue", u.api(200, "POST", path, `{"continue":true}`), `"commandExitCode":null`)
	u.api(400, "POST", path, `{}`)
	u.api(400, "POST", path, `{"text":"ls","continue":true}`)

	p := u.openMCP()
	for arguments, want := range map[string]string{
		`"text":"echo a"`: `\n2000","output":"a"`, `"continue":true`: `\n2000","prompt":"$"`,
		`"until":"a"`: "text is missing", `"text":"ls","continue":true`: "leave out the text",
	} {
		p.say(toolCall("turn", fmt.Sprintf(`{"session":%q,%s}`, banner(), arguments)))
		contains(t, arguments, u.toolOutcome(p.line()), want)
	}
}
