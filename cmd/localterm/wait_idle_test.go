package main_test

import (
	"runtime"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

type idle struct {
	Type, Reason, Ready, Screen string
	Timeout                     bool
	IdleMS                      int  `json:"idle_ms"`
	ExitCode                    *int `json:"exit_code"`
}

func (u *user) needProbe() {
	if runtime.GOOS != "linux" {
		u.Skip("only Linux can tell whether a program reads")
	}
}

// waitIdle returns the reason and the readiness.
func (u *user) waitIdle(args ...string) string {
	u.Helper()
	reply := ask[idle](u, "wait-idle", args...)
	return reply.Reason + " " + reply.Ready
}

func TestWaitIdleReturnsAtThePrompt(t *testing.T) {
	u := newUser(t).unprivileged()
	u.needProbe()
	u.start("--name", "py", "--", python(t, "python3"))
	u.ok("send", "py", "import time; time.sleep(.3); rows = list(range(48291)); print('made', 'it')", "--enter")
	reply := ask[idle](u, "wait-idle", "py")
	reply.IdleMS = 0
	equal(t, "reply", reply, idle{Type: "idle", Reason: "prompt", Ready: "prompt"})
	contains(t, "tail", u.ok("tail", "py"), "made it\n>>>")
	equal(t, "turn", u.ok("turn", "py", "len(rows)"), "48291\n>>>")
	equal(t, "with --quiet-ms", u.waitIdle("py", "--quiet-ms", "50"), "quiet prompt")
}

func TestQuietCountsFromTheLastInput(t *testing.T) {
	u := newUser(t)
	id := u.script("stty -echo; echo ready; read line; sleep .1; echo answer; sleep 300")
	u.awaitText(id, "ready")
	u.ok("wait-idle", id, "--quiet-ms", "2000")
	u.ok("send", id, "", "--enter")
	if reply := ask[idle](u, "wait-idle", id, "--quiet-ms", "2000"); reply.IdleMS < 2000 {
		t.Errorf("returned early: %+v", reply)
	}
	equal(t, "tail", u.ok("tail", id), "ready\nanswer")
}

func TestSilentWorkIsNoPrompt(t *testing.T) {
	u := newUser(t)
	u.needProbe()
	id := u.start(testkit.Need(t, "bash"), "--norc")
	for _, command := range []string{"sleep 300; echo end", "bash -c 'sleep 300; :'"} {
		u.turn(id, "echo $((6*7)); "+command, "--until", "42")
		equal(t, command, u.waitIdle(id, "--quiet-ms", "100"), "quiet busy")
		u.fails(1, "timeout", "wait-idle", id, "--timeout-ms", "100")
		u.ok("send", id, "\x03")
		equal(t, "after Ctrl-C", u.waitIdle(id), "prompt prompt")
	}
}

func TestRedrawIsQuietAndASpinnerIsNot(t *testing.T) {
	u := newUser(t)
	still := u.script(`while :; do printf '\r> '; sleep .05; done`)
	equal(t, "reason", ask[idle](u, "wait-idle", still, "--quiet-ms", "300").Reason, "quiet")

	spinner := u.script(`while :; do printf '\rtick %d' $((n+=1)); sleep .05; done`)
	u.awaitText(spinner, "tick")
	reply := decode[idle](u, u.fails(1, "timeout", "wait-idle", spinner, "--timeout-ms", "300", "--json").stdout)
	equal(t, "timed out", reply.Timeout && reply.Reason == "timeout", true)
	contains(t, "screen", reply.Screen, "tick")
}

func TestWaitIdleEndsWithTheSession(t *testing.T) {
	u := newUser(t)
	id := u.script("sleep .2; exit 3")
	for range 2 {
		reply := ask[idle](u, "wait-idle", id)
		equal(t, "reason", reply.Reason, "exited")
		equal(t, "exit code", exitCode(reply.ExitCode), 3)
	}

	id = u.start("sleep", "300")
	waiter := u.background("wait-idle", id, "--quiet-ms", "600000", "--json")
	u.must(syscall.Kill(u.status(id).PID, syscall.SIGKILL))
	equal(t, "reason with the host lost", decode[idle](u, waiter.line()).Reason, "lost")
}

func TestWaitIdleWithoutTheProbeGoesByQuiet(t *testing.T) {
	u := newUser(t, "LOCALTERM_PROBE=off")
	equal(t, "reply", u.waitIdle(u.start("cat"), "--quiet-ms", "50"), "quiet unknown")
}
