package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/testkit"
)

// rewindRuns makes the stored runs under way look as they do before their sessions are noted. replacements are pairs of old and new.
func (u *user) rewindRuns(replacements ...string) {
	stored := regexp.MustCompile(`,\s*"sessionId": "[^"]*"`).ReplaceAllString(u.stateFile("automations.json"), "")
	u.must(os.WriteFile(filepath.Join(u.state, "automations.json"), []byte(strings.NewReplacer(replacements...).Replace(stored)), 0o600))
}

func TestARunThatWasStoredAsTheSupervisorDiedRunsOnce(t *testing.T) {
	t.Parallel()
	for name, runner := range map[string]string{"shell": inShell(untilGo), "agent": byAgent("fresh", "work", customHarness(untilGo))} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.serve()
			begun, unbegun := u.automate(onWebhook, runner), u.automate(onWebhook, runner)
			begunID, modelID, unbegunID := begun.begin(), unbegun.begin(), registry.NewUUID()
			begun.awaitStarts(1)
			unbegun.awaitStarts(1)
			u.killSupervisor()
			u.rewindRuns(modelID, unbegunID) // nothing has been done under the new id
			u.serve()
			begun.letGo()
			unbegun.letGo()
			equal(t, "one that had begun", fmt.Sprint(begun.awaitAgent(begunID).outcome(), " ", begun.starts()), "completed 0 1")
			equal(t, "one that had not", fmt.Sprint(unbegun.awaitAgent(unbegunID).outcome(), " ", unbegun.starts()-1), "completed 0 1")
		})
	}
}

func TestAMessageThatWasStoredAsTheSupervisorDiedComesOnce(t *testing.T) {
	u := newUser(t)
	u.serve()
	id := u.start("--name", "agent", "cat")
	a := u.automate(onWebhook, `{"kind":"session","session":"agent","text":"read me","deliver":"inbox"}`)
	deliveredID := a.awaitRun(a.begin()).RunID
	for i, runID := range []string{deliveredID, registry.NewUUID()} {
		u.killSupervisor()
		stored := decode[struct{ Automations []map[string]any }](u, u.stateFile("automations.json")).Automations[0]
		task := asJSON(map[string]any{"automationId": stored["id"], "runId": runID, "trigger": "manual", "spec": stored})
		u.rewindRuns(deliveredID, runID, `"completed"`, `"running"`, `"tasks": []`, `"tasks": [`+task+`]`)
		u.serve()
		equal(t, "outcome", a.awaitRun(runID).outcome(), "completed 0")
		equal(t, "messages", strings.Count(u.ok("inbox", id, "--all"), "read me"), i+1)
	}
}

// orphanedHost starts a host of cat whose launcher is gone by the time that it answers.
func (u *user) orphanedHost(id, name string, options wire.Options) *exec.Cmd {
	dir := filepath.Join(u.state, "sessions", id)
	u.must(os.MkdirAll(dir, 0o700))
	host := u.stdin(asJSON(wire.Launch{
		Dir: []byte(dir), Name: name, Path: []byte(testkit.Need(u, "cat")), Argv: [][]byte{[]byte("cat")}, Cwd: []byte(u.home),
		Size: wire.Size{Cols: 80, Rows: 24}, Options: options,
	})).command(binary, wire.HostArg, id)
	launcher, answer, err := os.Pipe()
	u.must(err)
	launcher.Close()
	defer answer.Close()
	host.Stdout = answer
	u.must(host.Start())
	return host
}

func TestAHostThatOutlivesItsLauncherTakesNothingTwice(t *testing.T) {
	u := newUser(t)
	ticket := wire.Options{Ticket: []byte(filepath.Join(u.home, "ticket"))}
	first := u.orphanedHost("first", "taken", ticket)
	testkit.Eventually(t, "the ticket", func() bool { id, _ := os.Readlink(string(ticket.Ticket)); return id == "first" })
	equal(t, "the first", u.turn("taken", "hello").Output, "hello")

	equal(t, "a second with that ticket", fmt.Sprint(u.orphanedHost("second", "", ticket).Wait()), "exit status 1")
	equal(t, "folders", u.sessionFolders(), 1)
	u.must(u.orphanedHost("third", "taken", wire.Options{}).Wait())
	equal(t, "the name's session", u.status("taken").ID, "first")
	u.ok("kill", "first")
	u.must(first.Wait())
}

func TestADeletedAutomationLeavesNoShell(t *testing.T) {
	u := newUser(t)
	u.serve()
	finished, busy, crashed, kept := u.automate(onWebhook, inShell("true")), u.automate(onWebhook, inShell(untilGo)),
		u.automate(onWebhook, inShell("true")), u.automate(onWebhook, inShell("true"))
	for _, a := range []automated{finished, finished, crashed} {
		a.awaitRun(a.begin())
	}
	keptSession := kept.awaitRun(kept.begin()).SessionID
	busy.begin()
	busy.awaitStarts(1)
	busySession := busy.view().Runs[0].SessionID
	u.api(200, "DELETE", finished.path, "")
	u.api(200, "DELETE", busy.path, "")
	equal(t, "the run under way", u.status(busySession).Status, "running")
	equal(t, "sessions", u.sessionFolders(), 3)
	busy.letGo()
	testkit.Eventually(t, "its shell to go", func() bool { return u.sessionFolders() == 2 })

	u.killSupervisor()
	u.rewindRuns(filepath.Base(crashed.path), registry.NewUUID()) // as if it had been killed right after storing the deletion
	u.serve()
	testkit.Eventually(t, "that one's shell to go", func() bool { return u.sessionFolders() == 1 })
	equal(t, "another automation's", u.status(keptSession).Status, "running")
}

func TestAKilledRunHasNoExitCode0(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(onWebhook, inShell(`trap 'exit 0' HUP TERM; echo >> ../starts; while :; do read line; done`))
	id := a.begin()
	a.awaitStarts(1)
	session := a.view().Runs[0].SessionID
	u.ok("kill", session)
	equal(t, "the shell's code", exitCode(u.status(session).ExitCode), 0)
	equal(t, "the run", a.awaitRun(id).outcome(), "failed -1")
}

func TestARunThatEndsOnAFullDiskIsRecordedLater(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(onWebhook, inShell(untilGo))
	id := a.begin()
	a.awaitStarts(1)
	session := a.view().Runs[0].SessionID
	u.limitFiles(u.status(session).PID, "1")
	a.letGo()
	u.turn(session, "true") // which waits for the run's end
	u.limitFiles(u.status(session).PID, "unlimited")
	equal(t, "outcome", a.awaitRun(id).outcome(), "completed 0")
}

func TestAnAgentThatEndsOnAFullDiskIsRecordedLater(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(onWebhook, byAgent("fresh", "work", customHarness("echo $PPID > ~/pid; "+untilGo+"; echo found")))
	id, pid := a.begin(), u.awaitPID("pid")
	u.limitFiles(pid, "1")
	a.letGo()
	// Its report of a failed write is the one sign that it has tried.
	testkit.Eventually(t, "a try", func() bool { return u.stateFile("runs/"+id+"/run.log") != "" })
	u.limitFiles(pid, "unlimited")
	run := a.awaitAgent(id)
	equal(t, "outcome", run.outcome()+" "+strings.TrimSpace(run.Findings), "completed 0 found")
}
