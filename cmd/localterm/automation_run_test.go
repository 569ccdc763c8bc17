package main_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

func TestAutomationExitCodesInEachShell(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish", "dash"} {
		t.Run(shell, func(t *testing.T) {
			u := shellUser(t, shell)
			for _, rc := range []string{".profile", ".zshrc", ".config/fish/config.fish"} {
				u.write(rc, "cd /\n"+map[string]string{".zshrc": "chpwd() { echo moved; }"}[rc])
			}
			u.serve()
			run := func(command string, more ...string) automationRun {
				a := u.automate(onWebhook, inShell(command), more...)
				return a.awaitRun(a.begin())
			}
			const coloured = `printf '\033[31mé!\033[0m\r\ntwo'`
			done := run(coloured)
			equal(t, "success", done.outcome()+" "+done.Log, "completed 0 + "+coloured+"\né!\ntwo")
			u.execGives(done.SessionID, "echo open", "open", 0)
			equal(t, "away from where the rc file goes", run(`test "$PWD" != /`).outcome(), "completed 0")
			u.execGives("", `test "$PWD" != /`, "", 0)
			stopped := u.automate(onWebhook, inShell(`sh -c 'echo >> ../starts; exec sleep 600'`))
			id := stopped.begin()
			stopped.awaitStarts(1)
			u.ok("session", "press", stopped.view().Runs[0].SessionID, "Ctrl-C")
			equal(t, "Ctrl-C", stopped.awaitRun(id).outcome(), "failed 130")
			equal(t, "failure", run("true && sh -c 'exit 3'").outcome(), "failed 3")
			left := run("echo bye; exit 7")
			equal(t, "exit", left.outcome(), "failed 7")
			contains(t, "its log", left.Log, "\nbye\n")
			equal(t, "exit 0", run("exit 0").outcome(), "completed 0")
			equal(t, "exec", run("exec sh -c 'exit 5'").outcome(), "failed 5")
			equal(t, "a shell that is killed", run("kill -9 "+inDialect(shell, "$$", "$fish_pid")).outcome(), "failed 137")
			late := run("sleep 600", `"timeoutMs":300`)
			equal(t, "timeout", late.Status, "failed")
			contains(t, "its reason", late.Reason, "time") // which on a loaded machine is up before the shell is

			for reason, end := range map[string]func(id string){
				"killed": func(id string) { u.ok("kill", id) },
				"lost":   func(id string) { u.must(syscall.Kill(u.status(id).PID, syscall.SIGKILL)) },
			} {
				a := u.automate(onWebhook, inShell(`sh -c 'echo begun; echo >> ../starts; exec cat'`))
				id := a.begin()
				a.awaitStarts(1)
				u.awaitText(a.view().Runs[0].SessionID, "\nbegun")
				end(a.view().Runs[0].SessionID)
				ended := a.awaitRun(id)
				equal(t, reason, ended.Status == "failed" && exitCode(ended.ExitCode) != 0, true)
				contains(t, "the reason", ended.Reason, reason)
				contains(t, "the log when "+reason, ended.Log, "\nbegun\n")
			}
		})
	}
}

func TestAutomationLogsAndSessionsAreBounded(t *testing.T) {
	u := newUser(t)
	u.serve()
	long := u.automate(onWebhook, inShell("seq 30000"), `"closeOnFinish":true`)
	run := long.awaitRun(long.begin())
	whole := numbered("%d", 30000) + "\n"
	equal(t, "the log's end", run.Log, whole[len(whole)-65536:])
	equal(t, "closeOnFinish", u.awaitExit(run.SessionID).Status, "exited")
	equal(t, "logs in the store", strings.Contains(u.stateFile("automations.json"), "29999"), false)
	equal(t, "logs=false", strings.Contains(u.api(200, "GET", "/api/automations?logs=false", ""), "29999"), false)

	a := u.automate(onWebhook, inShell("true"))
	kept := []string{run.SessionID}
	for i := range 6 {
		if id := a.awaitRun(a.begin()).SessionID; i >= 3 {
			kept = append(kept, id)
		}
	}
	testkit.Eventually(t, "the older sessions to go", func() bool { return u.sessionFolders() == len(kept) })
	for _, s := range ask[[]session](u, "list") {
		equal(t, s.ID+" is among the latest", slices.Contains(kept, s.ID), true)
	}
	u.must(os.Remove(a.dir))
	contains(t, "without its folder", a.awaitRun(a.begin()).Reason, a.dir)
}

func TestAutomationTimeoutStopsAStubbornCommand(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(onWebhook, inShell(`sh -c 'trap "" INT TERM; echo $$ > ~/pid; while :; do sleep 1; done'`), `"timeoutMs":3000`)
	id := a.begin()
	pid := u.awaitPID("pid")
	run := a.awaitRun(id)
	equal(t, "outcome", run.outcome()+" "+run.Reason, "failed -1 it was interrupted at its time limit of 3000 ms")
	testkit.Eventually(t, "the command's end", func() bool { return !u.alive(pid) })
}

func TestAutomationOverlap(t *testing.T) {
	t.Parallel()
	for overlap, runs := range map[string]int{"skip": 1, "queue": 2, "auto": 2} {
		t.Run(overlap, func(t *testing.T) {
			u := newUser(t)
			u.serve()
			a := u.automate(onWebhook, inShell(untilGo), `"overlap":"`+overlap+`"`)
			a.callWebhook(202)
			a.awaitStarts(1)
			u.api(200, "POST", a.path+"/clear-history", "") // which must not hide the run
			for range 3 {
				a.callWebhook(202)
			}
			a.staysAt(3-runs, "during the first") // itself, and the record of a skip
			u.killSupervisor()
			a.letGo()
			u.serve()
			a.awaitStarts(runs)
			a.staysAt(2, "after it")
			equal(t, "starts and count", fmt.Sprint(a.starts(), a.view().RunCount), fmt.Sprint(runs, runs))
		})
	}
}

func TestAutomationRunOutlivesTheSupervisor(t *testing.T) {
	u := newUser(t)
	u.serve()
	var jobs [3]automated
	var ids [3]string
	for i := range jobs {
		jobs[i] = u.automate(onWebhook, inShell(untilGo+"; echo late; (exit 9)"), fmt.Sprint(`"closeOnFinish":`, i == 0))
		ids[i] = jobs[i].begin()
		jobs[i].awaitStarts(1)
	}
	closing := jobs[0].view().Runs[0].SessionID
	owed := u.automate(onWebhook, inShell("true"))
	owed.callWebhook(202)
	u.killSupervisor()
	jobs[0].letGo()
	jobs[1].letGo()
	u.awaitExit(closing)
	u.serve()
	equal(t, "the one that goes on", jobs[2].view().Runs[0].Status, "running")
	jobs[2].letGo()
	for i, a := range jobs {
		run := a.awaitRun(ids[i])
		equal(t, "outcome and starts", fmt.Sprint(run.outcome(), " ", a.starts()), "failed 9 1")
		contains(t, "log", run.Log, "\nlate\n")
	}
	equal(t, "the accepted webhook", owed.awaitRuns(1).Trigger, "webhook")
	owed.staysAt(1, "for one call")
}

func TestAutomationWakesALiveSession(t *testing.T) {
	u := newUser(t)
	u.serve()
	to := func(text, deliver string) automated {
		return u.automate(onWebhook, fmt.Sprintf(`{"kind":"session","session":"agent","text":%s,"deliver":%q}`, asJSON(text), deliver))
	}
	typing, mailing := to("next step", "turn"), to("read me", "inbox")
	absent := typing.awaitRun(typing.begin())
	equal(t, "without the session", absent.Status, "failed")
	contains(t, "the reason", absent.Reason, "agent")

	id := u.script(`while printf '> '; read line; do echo >> heard; while [ ! -e go ]; do sleep 0.05; done; echo "did $line"; done`, "--name", "agent")
	typing.callWebhook(202)
	testkit.Eventually(t, "the text", func() bool { return u.homeFile("heard") != "" })
	u.killSupervisor()
	u.serve()
	u.write("go", "")
	run := typing.awaitRuns(2)
	equal(t, "the turn", run.outcome()+" "+run.SessionID+" "+run.Log, "completed 0 "+id+" did next step")
	equal(t, "typed once", u.homeFile("heard"), "\n")

	equal(t, "by inbox", mailing.awaitRun(mailing.begin()).outcome(), "completed 0")
	contains(t, "the inbox", u.ok("inbox", id), "read me")
}

func TestAutomationNotifies(t *testing.T) {
	u := newUser(t)
	u.serve()
	r := u.receive()
	u.ok("notify", "setup", "--webhook", r.url)
	for _, c := range [][3]string{
		{"never", "exit 1"}, {"failure", "true"}, {"failure", "echo private; exit 3", "exit code 3"}, {"always", "true", "completed"},
	} {
		a := u.automate(onWebhook, inShell(c[1]), `"notify":"`+c[0]+`"`)
		if run := a.awaitRun(a.begin()); c[2] != "" {
			n := r.next()
			contains(t, "text", n.Text, c[2])
			equal(t, "title and session", n.Title+" "+n.Session, "job "+run.SessionID)
			equal(t, "output in it", strings.Contains(n.body, "private"), false)
		}
	}
}
