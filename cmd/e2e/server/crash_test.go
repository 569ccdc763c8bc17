package server_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/testkit"
)

// rewindRuns makes the stored runs under way look as they do before their sessions are noted. replacements are pairs of old and new.
func rewindRuns(u *e2e.User, replacements ...string) {
	stored := regexp.MustCompile(`,\s*"sessionId": "[^"]*"`).ReplaceAllString(u.StateFile("automations.json"), "")
	u.Must(os.WriteFile(filepath.Join(u.State, "automations.json"), []byte(strings.NewReplacer(replacements...).Replace(stored)), 0o600))
}

func TestARunThatWasStoredAsTheSupervisorDiedRunsOnce(t *testing.T) {
	t.Parallel()
	for name, runner := range map[string]string{"shell": e2e.InShell(e2e.UntilGo), "agent": e2e.ByAgent("fresh", "work", e2e.CustomHarness(e2e.UntilGo))} {
		t.Run(name, func(t *testing.T) {
			u := e2e.NewUser(t)
			u.Serve()
			begun, unbegun := u.Automate(e2e.OnWebhook, runner), u.Automate(e2e.OnWebhook, runner)
			begunID, modelID, unbegunID := begun.Begin(), unbegun.Begin(), registry.NewUUID()
			begun.AwaitStarts(1)
			unbegun.AwaitStarts(1)
			u.KillSupervisor()
			rewindRuns(u, modelID, unbegunID) // nothing has been done under the new id
			u.Serve()
			begun.LetGo()
			unbegun.LetGo()
			e2e.Equal(t, "one that had begun", fmt.Sprint(begun.AwaitAgent(begunID).Outcome(), " ", begun.Starts()), "completed 0 1")
			e2e.Equal(t, "one that had not", fmt.Sprint(unbegun.AwaitAgent(unbegunID).Outcome(), " ", unbegun.Starts()-1), "completed 0 1")
		})
	}
}

func TestAMessageThatWasStoredAsTheSupervisorDiedComesOnce(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	id := u.Start("--name", "agent", "cat")
	a := u.Automate(e2e.OnWebhook, `{"kind":"session","session":"agent","text":"read me","deliver":"inbox"}`)
	deliveredID := a.AwaitRun(a.Begin()).RunID
	for i, runID := range []string{deliveredID, registry.NewUUID()} {
		u.KillSupervisor()
		stored := e2e.Decode[struct{ Automations []map[string]any }](u, u.StateFile("automations.json")).Automations[0]
		task := e2e.AsJSON(map[string]any{"automationId": stored["id"], "runId": runID, "trigger": "manual", "spec": stored})
		rewindRuns(u, deliveredID, runID, `"completed"`, `"running"`, `"tasks": []`, `"tasks": [`+task+`]`)
		u.Serve()
		e2e.Equal(t, "outcome", a.AwaitRun(runID).Outcome(), "completed 0")
		e2e.Equal(t, "messages", strings.Count(u.OK("inbox", id, "--all"), "read me"), i+1)
	}
}

// orphanedHost starts a host of cat whose launcher is gone by the time that it answers.
func orphanedHost(u *e2e.User, id, name string, options wire.Options) *exec.Cmd {
	dir := filepath.Join(u.State, "sessions", id)
	u.Must(os.MkdirAll(dir, 0o700))
	host := u.Stdin(e2e.AsJSON(wire.Launch{
		Dir: []byte(dir), Name: name, Path: []byte(testkit.Need(u, "cat")), Argv: [][]byte{[]byte("cat")}, Cwd: []byte(u.Home),
		Size: wire.Size{Cols: 80, Rows: 24}, Options: options,
	})).Command(e2e.Binary, wire.HostArg, id)
	launcher, answer, err := os.Pipe()
	u.Must(err)
	launcher.Close()
	defer answer.Close()
	host.Stdout = answer
	u.Must(host.Start())
	return host
}

func TestAHostThatOutlivesItsLauncherTakesNothingTwice(t *testing.T) {
	u := e2e.NewUser(t)
	ticket := wire.Options{Ticket: []byte(filepath.Join(u.Home, "ticket"))}
	first := orphanedHost(u, "first", "taken", ticket)
	testkit.Eventually(t, "the ticket", func() bool { id, _ := os.Readlink(string(ticket.Ticket)); return id == "first" })
	e2e.Equal(t, "the first", u.Turn("taken", "hello").Output, "hello")

	e2e.Equal(t, "a second with that ticket", fmt.Sprint(orphanedHost(u, "second", "", ticket).Wait()), "exit status 1")
	e2e.Equal(t, "folders", u.SessionFolders(), 1)
	u.Must(orphanedHost(u, "third", "taken", wire.Options{}).Wait())
	e2e.Equal(t, "the name's session", u.Status("taken").ID, "first")
	u.OK("kill", "first")
	u.Must(first.Wait())
}

func TestADeletedAutomationLeavesNoShell(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	finished, busy, crashed, kept := u.Automate(e2e.OnWebhook, e2e.InShell("true")), u.Automate(e2e.OnWebhook, e2e.InShell(e2e.UntilGo)),
		u.Automate(e2e.OnWebhook, e2e.InShell("true")), u.Automate(e2e.OnWebhook, e2e.InShell("true"))
	for _, a := range []e2e.Automated{finished, finished, crashed} {
		a.AwaitRun(a.Begin())
	}
	keptSession := kept.AwaitRun(kept.Begin()).SessionID
	busy.Begin()
	busy.AwaitStarts(1)
	busySession := busy.View().Runs[0].SessionID
	u.API(200, "DELETE", finished.Path, "")
	u.API(200, "DELETE", busy.Path, "")
	e2e.Equal(t, "the run under way", u.Status(busySession).Status, "running")
	e2e.Equal(t, "sessions", u.SessionFolders(), 3)
	busy.LetGo()
	testkit.Eventually(t, "its shell to go", func() bool { return u.SessionFolders() == 2 })

	u.KillSupervisor()
	rewindRuns(u, filepath.Base(crashed.Path), registry.NewUUID()) // as if it had been killed right after storing the deletion
	u.Serve()
	testkit.Eventually(t, "that one's shell to go", func() bool { return u.SessionFolders() == 1 })
	e2e.Equal(t, "another automation's", u.Status(keptSession).Status, "running")
}

func TestAKilledRunHasNoExitCode0(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.InShell(`trap 'exit 0' HUP TERM; echo >> ../starts; while :; do read line; done`))
	id := a.Begin()
	a.AwaitStarts(1)
	session := a.View().Runs[0].SessionID
	u.OK("kill", session)
	e2e.Equal(t, "the shell's code", e2e.ExitCode(u.Status(session).ExitCode), 0)
	e2e.Equal(t, "the run", a.AwaitRun(id).Outcome(), "failed -1")
}

func TestARunThatEndsOnAFullDiskIsRecordedLater(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.InShell(e2e.UntilGo))
	id := a.Begin()
	a.AwaitStarts(1)
	session := a.View().Runs[0].SessionID
	u.LimitFiles(u.Status(session).PID, "1")
	a.LetGo()
	u.Turn(session, "true") // which waits for the run's end
	u.LimitFiles(u.Status(session).PID, "unlimited")
	e2e.Equal(t, "outcome", a.AwaitRun(id).Outcome(), "completed 0")
}

func TestAnAgentThatEndsOnAFullDiskIsRecordedLater(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "work", e2e.CustomHarness("echo $PPID > ~/pid; "+e2e.UntilGo+"; echo found")))
	id, pid := a.Begin(), u.AwaitPID("pid")
	u.LimitFiles(pid, "1")
	a.LetGo()
	// Its report of a failed write is the one sign that it has tried.
	testkit.Eventually(t, "a try", func() bool { return u.StateFile("runs/"+id+"/run.log") != "" })
	u.LimitFiles(pid, "unlimited")
	run := a.AwaitAgent(id)
	e2e.Equal(t, "outcome", run.Outcome()+" "+strings.TrimSpace(run.Findings), "completed 0 found")
}
