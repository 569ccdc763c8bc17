package automation_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestAutomationExitCodesInEachShell(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish", "dash"} {
		t.Run(shell, func(t *testing.T) {
			u := e2e.ShellUser(t, shell)
			for _, rc := range []string{".profile", ".zshrc", ".config/fish/config.fish"} {
				u.Write(rc, "cd /\n"+map[string]string{".zshrc": "chpwd() { echo moved; }"}[rc])
			}
			u.Serve()
			run := func(command string, more ...string) e2e.AutomationRun {
				a := u.Automate(e2e.OnWebhook, e2e.InShell(command), more...)
				return a.AwaitRun(a.Begin())
			}
			const coloured = `printf '\033[31mé!\033[0m\r\ntwo'`
			done := run(coloured)
			e2e.Equal(t, "success", done.Outcome()+" "+done.Log, "completed 0 + "+coloured+"\né!\ntwo")
			u.ExecGives(done.SessionID, "echo open", "open", 0)
			e2e.Equal(t, "away from where the rc file goes", run(`test "$PWD" != /`).Outcome(), "completed 0")
			u.ExecGives("", `test "$PWD" != /`, "", 0)
			stopped := u.Automate(e2e.OnWebhook, e2e.InShell(`sh -c 'echo >> ../starts; exec sleep 600'`))
			id := stopped.Begin()
			stopped.AwaitStarts(1)
			u.OK("session", "press", stopped.View().Runs[0].SessionID, "Ctrl-C")
			e2e.Equal(t, "Ctrl-C", stopped.AwaitRun(id).Outcome(), "failed 130")
			e2e.Equal(t, "failure", run("true && sh -c 'exit 3'").Outcome(), "failed 3")
			left := run("echo bye; exit 7")
			e2e.Equal(t, "exit", left.Outcome(), "failed 7")
			e2e.Contains(t, "its log", left.Log, "\nbye\n")
			e2e.Equal(t, "exit 0", run("exit 0").Outcome(), "completed 0")
			e2e.Equal(t, "exec", run("exec sh -c 'exit 5'").Outcome(), "failed 5")
			e2e.Equal(t, "a shell that is killed", run("kill -9 "+e2e.InDialect(shell, "$$", "$fish_pid")).Outcome(), "failed 137")
			late := run("sleep 600", `"timeoutMs":300`)
			e2e.Equal(t, "timeout", late.Status, "failed")
			e2e.Contains(t, "its reason", late.Reason, "time") // which on a loaded machine is up before the shell is

			for reason, end := range map[string]func(id string){
				"killed": func(id string) { u.OK("kill", id) },
				"lost":   func(id string) { u.Must(syscall.Kill(u.Status(id).PID, syscall.SIGKILL)) },
			} {
				a := u.Automate(e2e.OnWebhook, e2e.InShell(`sh -c 'echo begun; echo >> ../starts; exec cat'`))
				id := a.Begin()
				a.AwaitStarts(1)
				u.AwaitText(a.View().Runs[0].SessionID, "\nbegun")
				end(a.View().Runs[0].SessionID)
				ended := a.AwaitRun(id)
				e2e.Equal(t, reason, ended.Status == "failed" && e2e.ExitCode(ended.ExitCode) != 0, true)
				e2e.Contains(t, "the reason", ended.Reason, reason)
				e2e.Contains(t, "the log when "+reason, ended.Log, "\nbegun\n")
			}
		})
	}
}

func TestAutomationLogsAndSessionsAreBounded(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	long := u.Automate(e2e.OnWebhook, e2e.InShell("seq 30000"), `"closeOnFinish":true`)
	run := long.AwaitRun(long.Begin())
	whole := e2e.Numbered("%d", 30000) + "\n"
	e2e.Equal(t, "the log's end", run.Log, whole[len(whole)-65536:])
	e2e.Equal(t, "closeOnFinish", u.AwaitExit(run.SessionID).Status, "exited")
	e2e.Equal(t, "logs in the store", strings.Contains(u.StateFile("automations.json"), "29999"), false)
	e2e.Equal(t, "logs=false", strings.Contains(u.API(200, "GET", "/api/automations?logs=false", ""), "29999"), false)

	a := u.Automate(e2e.OnWebhook, e2e.InShell("true"))
	kept := []string{run.SessionID}
	for i := range 6 {
		id := a.AwaitRun(a.Begin()).SessionID
		if i >= 3 {
			kept = append(kept, id)
		}
	}
	testkit.Eventually(t, "the older sessions to go", func() bool { return u.SessionFolders() == len(kept) })
	for _, s := range e2e.Ask[[]e2e.Session](u, "list") {
		e2e.Equal(t, s.ID+" is among the latest", slices.Contains(kept, s.ID), true)
	}
	u.Must(os.Remove(a.Dir))
	e2e.Contains(t, "without its folder", a.AwaitRun(a.Begin()).Reason, a.Dir)
}

func TestAutomationTimeoutStopsAStubbornCommand(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.InShell(`sh -c 'trap "" INT TERM; echo $$ > ~/pid; while :; do sleep 1; done'`), `"timeoutMs":3000`)
	id := a.Begin()
	pid := u.AwaitPID("pid")
	run := a.AwaitRun(id)
	e2e.Equal(t, "outcome", run.Outcome()+" "+run.Reason, "failed -1 it was interrupted at its time limit of 3000 ms")
	testkit.Eventually(t, "the command's end", func() bool { return !u.Alive(pid) })
}

func TestAutomationOverlap(t *testing.T) {
	t.Parallel()
	for overlap, runs := range map[string]int{"skip": 1, "queue": 2, "auto": 2} {
		t.Run(overlap, func(t *testing.T) {
			u := e2e.NewUser(t)
			u.Serve()
			a := u.Automate(e2e.OnWebhook, e2e.InShell(e2e.UntilGo), `"overlap":"`+overlap+`"`)
			a.CallWebhook(202)
			a.AwaitStarts(1)
			u.API(200, "POST", a.Path+"/clear-history", "") // which must not hide the run
			for range 3 {
				a.CallWebhook(202)
			}
			a.StaysAt(3-runs, "during the first") // itself, and the record of a skip
			u.KillSupervisor()
			a.LetGo()
			u.Serve()
			a.AwaitStarts(runs)
			a.StaysAt(2, "after it")
			e2e.Equal(t, "starts and count", fmt.Sprint(a.Starts(), a.View().RunCount), fmt.Sprint(runs, runs))
		})
	}
}

func TestAutomationRunOutlivesTheSupervisor(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	var jobs [3]e2e.Automated
	var ids [3]string
	for i := range jobs {
		jobs[i] = u.Automate(e2e.OnWebhook, e2e.InShell(e2e.UntilGo+"; echo late; (exit 9)"), fmt.Sprint(`"closeOnFinish":`, i == 0))
		ids[i] = jobs[i].Begin()
		jobs[i].AwaitStarts(1)
	}
	closing := jobs[0].View().Runs[0].SessionID
	owed := u.Automate(e2e.OnWebhook, e2e.InShell("true"))
	owed.CallWebhook(202)
	u.KillSupervisor()
	jobs[0].LetGo()
	jobs[1].LetGo()
	u.AwaitExit(closing)
	u.Serve()
	e2e.Equal(t, "the one that goes on", jobs[2].View().Runs[0].Status, "running")
	jobs[2].LetGo()
	for i, a := range jobs {
		run := a.AwaitRun(ids[i])
		e2e.Equal(t, "outcome and starts", fmt.Sprint(run.Outcome(), " ", a.Starts()), "failed 9 1")
		e2e.Contains(t, "log", run.Log, "\nlate\n")
	}
	e2e.Equal(t, "the accepted webhook", owed.AwaitRuns(1).Trigger, "webhook")
	owed.StaysAt(1, "for one call")
}

func TestAutomationWakesALiveSession(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	to := func(text, deliver string) e2e.Automated {
		return u.Automate(e2e.OnWebhook, fmt.Sprintf(`{"kind":"session","session":"agent","text":%s,"deliver":%q}`, e2e.AsJSON(text), deliver))
	}
	typing, mailing := to("next step", "turn"), to("read me", "inbox")
	absent := typing.AwaitRun(typing.Begin())
	e2e.Equal(t, "without the session", absent.Status, "failed")
	e2e.Contains(t, "the reason", absent.Reason, "agent")

	id := u.Script(`while printf '> '; read line; do echo >> heard; while [ ! -e go ]; do sleep 0.05; done; echo "did $line"; done`, "--name", "agent")
	typing.CallWebhook(202)
	testkit.Eventually(t, "the text", func() bool { return u.HomeFile("heard") != "" })
	u.KillSupervisor()
	u.Serve()
	u.Write("go", "")
	run := typing.AwaitRuns(2)
	e2e.Equal(t, "the turn", run.Outcome()+" "+run.SessionID+" "+run.Log, "completed 0 "+id+" did next step")
	e2e.Equal(t, "typed once", u.HomeFile("heard"), "\n")

	e2e.Equal(t, "by inbox", mailing.AwaitRun(mailing.Begin()).Outcome(), "completed 0")
	e2e.Contains(t, "the inbox", u.OK("inbox", id), "read me")
}

func TestAutomationNotifies(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	r := u.Receive()
	u.OK("notify", "setup", "--webhook", r.URL)
	for _, c := range [][3]string{
		{"never", "exit 1"}, {"failure", "true"}, {"failure", "echo private; exit 3", "exit code 3"}, {"always", "true", "completed"},
	} {
		a := u.Automate(e2e.OnWebhook, e2e.InShell(c[1]), `"notify":"`+c[0]+`"`)
		run := a.AwaitRun(a.Begin())
		if c[2] != "" {
			n := r.Next()
			e2e.Contains(t, "text", n.Text, c[2])
			e2e.Equal(t, "title and session", n.Title+" "+n.Session, "job "+run.SessionID)
			e2e.Equal(t, "output in it", strings.Contains(n.Body, "private"), false)
		}
	}
}
