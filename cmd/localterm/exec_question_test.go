package main_test

import (
	"fmt"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

const askName = `sh -c 'echo before; printf "Your name? "; read name; echo hello $name; exit 3'`

func TestExecHandsAQuestionBack(t *testing.T) {
	inEachShell(t, func(u *user, _ string) {
		id := u.newShell()
		got := u.exec(id, askName)
		equal(u, "the result", fmt.Sprint(got.WaitingForInput, exitCode(got.ExitCode), got.SessionID == id, got.Output), "true -1 truebefore\nYour name? ")
		u.fails(1, "busy", "session", "exec", id, "true")
		equal(u, "the answer", u.turn(id, "Ada").Output, "hello Ada")
		u.execGives(id, "echo free", "free", 0)
	})
}

func TestAOneShotLastsUntilItsEditorIsClosed(t *testing.T) {
	t.Parallel()
	for _, probe := range []string{"on", "off"} {
		t.Run("probe "+probe, func(t *testing.T) {
			u := shellUser(t, "bash", "LOCALTERM_PROBE="+probe)
			u.write("notes", "first line\n")
			r := u.try("exec", testkit.Need(t, "vim")+" -u NONE -N -n -i NONE notes; echo closed$((1))")
			equal(t, "the status", r.code, 125)
			contains(t, "the screen", r.stdout, "first line")
			_, advice, _ := strings.Cut(r.stderr, "localterm turn ")
			id, _, _ := strings.Cut(advice, " ")
			contains(t, "the rest", u.turn(id, ":q").Output, "closed1")
			testkit.Eventually(t, "the end of the one-shot", func() bool { return u.sessionFolders() == 0 })

			equal(t, "it waits", u.exec("", askName, "--timeout", "5").WaitingForInput, true)
			testkit.Eventually(t, "its timeout", func() bool { return u.sessionFolders() == 0 })
		})
	}
}

func TestExecLeavesAQuestionToWhoeverWatches(t *testing.T) {
	u := shellUser(t, "bash")
	id := u.newShell()
	u.execGives(id, "echo $((6*7001))", "42006", 0)
	u.attach(120, 32, "42006", id)
	got := u.exec(id, askName, "--timeout", "3")
	equal(t, "the result", fmt.Sprint(got.WaitingForInput, got.TimedOut), "false true")
}

func TestAStartCommandThatAsksNeedsAPerson(t *testing.T) {
	u := shellUser(t, "bash")
	id := u.newShell("--cmd", askName)
	testkit.Eventually(t, "the need", func() bool { return ask[map[string]any](u, "status", id)["waiting_for_input"] == true })
	equal(t, "the answer", u.turn(id, "Ada").Output, "hello Ada")
	equal(t, "afterwards", ask[map[string]any](u, "status", id)["waiting_for_input"], any(false))
}

func TestATimeoutLetsAJobCleanUp(t *testing.T) {
	u := shellUser(t, "bash")
	id := u.newShell()
	got := u.exec(id, `sh -c 'trap "" INT; trap "sleep .2; touch cleaned; exit" TERM; while :; do sleep 1; done'`, "--timeout", "1")
	equal(t, "timed out", got.TimedOut, true)
	equal(t, "it has cleaned up", u.hasFile("cleaned"), true)
	u.exec(id, `sh -c 'trap "" INT TERM; while :; do sleep 1; done'`, "--timeout", "1")
	u.execGives(id, "echo free", "free", 0)
}
