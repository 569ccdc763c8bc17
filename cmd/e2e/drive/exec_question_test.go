package drive_test

import (
	"fmt"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

const askName = `sh -c 'echo before; printf "Your name? "; read name; echo hello $name; exit 3'`

func TestExecHandsAQuestionBack(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		id := u.NewShell()
		got := u.Exec(id, askName)
		e2e.Equal(u, "the result", fmt.Sprint(got.WaitingForInput, e2e.ExitCode(got.ExitCode), got.SessionID == id, got.Output), "true -1 truebefore\nYour name? ")
		u.Fails(1, "busy", "session", "exec", id, "true")
		e2e.Equal(u, "the answer", u.Turn(id, "Ada").Output, "hello Ada")
		u.ExecGives(id, "echo free", "free", 0)
	})
}

func TestAOneShotLastsUntilItsEditorIsClosed(t *testing.T) {
	t.Parallel()
	for _, probe := range []string{"on", "off"} {
		t.Run("probe "+probe, func(t *testing.T) {
			u := e2e.ShellUser(t, "bash", "LOCALTERM_PROBE="+probe)
			u.Write("notes", "first line\n")
			r := u.Try("exec", testkit.Need(t, "vim")+" -u NONE -N -n -i NONE notes; echo closed$((1))")
			e2e.Equal(t, "the status", r.Code, 125)
			e2e.Contains(t, "the screen", r.Stdout, "first line")
			_, advice, _ := strings.Cut(r.Stderr, "localterm turn ")
			id, _, _ := strings.Cut(advice, " ")
			e2e.Contains(t, "the rest", u.Turn(id, ":q").Output, "closed1")
			testkit.Eventually(t, "the end of the one-shot", func() bool { return u.SessionFolders() == 0 })

			e2e.Equal(t, "it waits", u.Exec("", askName, "--timeout", "5").WaitingForInput, true)
			testkit.Eventually(t, "its timeout", func() bool { return u.SessionFolders() == 0 })
		})
	}
}

func TestExecLeavesAQuestionToWhoeverWatches(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	id := u.NewShell()
	u.ExecGives(id, "echo $((6*7001))", "42006", 0)
	u.Attach(120, 32, "42006", id)
	got := u.Exec(id, askName, "--timeout", "3")
	e2e.Equal(t, "the result", fmt.Sprint(got.WaitingForInput, got.TimedOut), "false true")
}

// Without a question on the screen, nothing else tells such a session from a shell at its prompt.
func TestPlainListAndStatusShowACommandThatReadsSilently(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	u.NeedProbe()
	id := u.NewShell()
	e2e.Equal(t, "it waits", u.Exec(id, "read answer").WaitingForInput, true)
	e2e.Contains(t, "the list", u.OK("list"), "running (waits for input)")
	e2e.Contains(t, "the status", u.OK("status", id), "running (waits for input)")
}

func TestAStartCommandThatAsksNeedsAPerson(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	id := u.NewShell("--cmd", askName)
	testkit.Eventually(t, "the need", func() bool { return e2e.Ask[map[string]any](u, "status", id)["waiting_for_input"] == true })
	e2e.Equal(t, "the answer", u.Turn(id, "Ada").Output, "hello Ada")
	e2e.Equal(t, "afterwards", e2e.Ask[map[string]any](u, "status", id)["waiting_for_input"], any(false))
}

// A Ctrl-C that comes as the shell returns to its prompt can end bash 3.2.
func TestATimeoutInterruptsNoShellThatIsComingBack(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		id := u.NewShell()
		for _, endless := range []string{`sh -c 'trap "" INT; sleep 100'`, `sh -c 'trap "" INT; trap exit TERM; sleep 100'`} {
			u.ExecGives(id, "clear", "", 0)
			e2e.Equal(u, "timed out", u.Exec(id, endless, "--timeout", "1").TimedOut, true)
			u.ExecGives(id, "echo free", "free", 0)
			if screen := u.OK("session", "capture", id); strings.Count(screen, "^C") > 1 {
				u.Errorf("Ctrl-C was pressed again after the job's end:\n%s", screen)
			}
		}
	})
}

func TestATimeoutLetsAJobCleanUp(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	id := u.NewShell()
	got := u.Exec(id, `sh -c 'trap "" INT; trap "sleep .2; touch cleaned; exit" TERM; while :; do sleep 1; done'`, "--timeout", "1")
	e2e.Equal(t, "timed out", got.TimedOut, true)
	e2e.Equal(t, "it has cleaned up", hasFile(u, "cleaned"), true)
	u.Exec(id, `sh -c 'trap "" INT TERM; while :; do sleep 1; done'`, "--timeout", "1")
	u.ExecGives(id, "echo free", "free", 0)
}
