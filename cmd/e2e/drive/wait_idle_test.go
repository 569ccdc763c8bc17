package drive_test

import (
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

type idle struct {
	Type, Reason, Ready, Screen string
	Timeout                     bool
	IdleMS                      int  `json:"idle_ms"`
	ExitCode                    *int `json:"exit_code"`
}

// waitIdle returns the reason and the readiness.
func waitIdle(u *e2e.User, args ...string) string {
	u.Helper()
	reply := e2e.Ask[idle](u, "wait-idle", args...)
	return reply.Reason + " " + reply.Ready
}

func TestWaitIdleReturnsAtThePrompt(t *testing.T) {
	u := e2e.NewUser(t).Unprivileged()
	u.NeedProbe()
	u.Start("--name", "py", "--", e2e.Python(t, "python3"))
	u.OK("send", "py", "import time; time.sleep(.3); rows = list(range(48291)); print('made', 'it')", "--enter")
	reply := e2e.Ask[idle](u, "wait-idle", "py")
	reply.IdleMS = 0
	e2e.Equal(t, "reply", reply, idle{Type: "idle", Reason: "prompt", Ready: "prompt"})
	e2e.Contains(t, "tail", u.OK("tail", "py"), "made it\n>>>")
	e2e.Equal(t, "turn", u.OK("turn", "py", "len(rows)"), "48291\n>>>")
	e2e.Equal(t, "with --quiet-ms", waitIdle(u, "py", "--quiet-ms", "50"), "quiet prompt")
}

func TestQuietCountsFromTheLastInput(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("stty -echo; echo ready; read line; sleep .1; echo answer; sleep 300")
	u.AwaitText(id, "ready")
	u.OK("wait-idle", id, "--quiet-ms", "2000")
	u.OK("send", id, "", "--enter")
	if reply := e2e.Ask[idle](u, "wait-idle", id, "--quiet-ms", "2000"); reply.IdleMS < 2000 {
		t.Errorf("returned early: %+v", reply)
	}
	e2e.Equal(t, "tail", u.OK("tail", id), "ready\nanswer")
}

func TestSilentWorkIsNoPrompt(t *testing.T) {
	u := e2e.NewUser(t)
	u.NeedProbe()
	id := u.Start(testkit.Need(t, "bash"), "--norc")
	for _, command := range []string{"sleep 300; echo end", "bash -c 'sleep 300; :'"} {
		u.Turn(id, "echo $((6*7)); "+command, "--until", "42")
		e2e.Equal(t, command, waitIdle(u, id, "--quiet-ms", "100"), "quiet busy")
		u.Fails(1, "timeout", "wait-idle", id, "--timeout-ms", "100")
		u.OK("send", id, "\x03")
		e2e.Equal(t, "after Ctrl-C", waitIdle(u, id), "prompt prompt")
	}
}

func TestRedrawIsQuietAndASpinnerIsNot(t *testing.T) {
	u := e2e.NewUser(t)
	still := u.Script(`while :; do printf '\r> '; sleep .05; done`)
	e2e.Equal(t, "reason", e2e.Ask[idle](u, "wait-idle", still, "--quiet-ms", "300").Reason, "quiet")

	spinner := u.Script(`while :; do printf '\rtick %d' $((n+=1)); sleep .05; done`)
	u.AwaitText(spinner, "tick")
	reply := e2e.Decode[idle](u, u.Fails(1, "timeout", "wait-idle", spinner, "--timeout-ms", "300", "--json").Stdout)
	e2e.Equal(t, "timed out", reply.Timeout && reply.Reason == "timeout", true)
	e2e.Contains(t, "screen", reply.Screen, "tick")
}

func TestWaitIdleEndsWithTheSession(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("sleep .2; exit 3")
	for range 2 {
		reply := e2e.Ask[idle](u, "wait-idle", id)
		e2e.Equal(t, "reason", reply.Reason, "exited")
		e2e.Equal(t, "exit code", e2e.ExitCode(reply.ExitCode), 3)
	}

	id = u.Start("sleep", "300")
	waiter := u.Background("wait-idle", id, "--quiet-ms", "600000", "--json")
	u.Must(syscall.Kill(u.Status(id).PID, syscall.SIGKILL))
	e2e.Equal(t, "reason with the host lost", e2e.Decode[idle](u, waiter.Line()).Reason, "lost")
}

func TestWaitIdleWithoutTheProbeGoesByQuiet(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_PROBE=off")
	e2e.Equal(t, "reply", waitIdle(u, u.Start("cat"), "--quiet-ms", "50"), "quiet unknown")
}

func TestComputingIsBusyWithWhatMacOSTells(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_PROBE=cpu")
	python := e2e.Python(t, "python3")
	id := u.Start(python, "-c", "import os\nprint('started')\nwhile not os.path.exists('stop'): pass\nprint('computed')\ninput()")
	u.AwaitText(id, "started")
	testkit.Eventually(t, "busy", func() bool { return u.Status(id).Ready == "busy" })
	e2e.Contains(t, "silent computing", u.Try("wait-idle", id, "--json", "--timeout-ms", "1500").Stdout, `"timeout"`)
	u.Write("stop", "")
	u.AwaitText(id, "computed")
	testkit.Eventually(t, "unknown", func() bool { return u.Status(id).Ready == "unknown" })

	// A prompt counts for more than the work of another thread.
	id = u.Start(python, "-c", "import threading\nthreading.Thread(target=exec, args=['while True: pass'], daemon=True).start()\nprint(input('Name? '))\ninput('More? ')")
	e2e.Equal(t, "the answer", u.Turn(id, "mine").Output, "mine")
}
