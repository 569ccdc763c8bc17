package automation_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestAutomationWatchHeedsItsFilter(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(`{"kind":"watch","filter":"*.mov","ignore":["out"]}`, e2e.InShell("true"))
	for _, name := range []string{"a.txt", ".b.mov", "out/c.mov", "node_modules/d.mov", ".git/e.mov"} {
		a.Touch(name)
	}
	a.StaysAt(0, "for other files")
	a.Touch("new/deep/f.mov")
	e2e.Equal(t, "trigger", a.AwaitRuns(1).Trigger, "watch")
}

func TestAutomationWatchThatFeedsItselfSettles(t *testing.T) {
	t.Parallel()
	for overlap, runs := range map[string]int{"skip": 1, "auto": 3} {
		t.Run(overlap, func(t *testing.T) {
			u := e2e.NewUser(t)
			u.Serve()
			// The watch is on the home folder, so localterm's own files are in it too.
			a := u.AutomateIn(u.Home, `{"kind":"watch"}`, e2e.InShell("echo >> made; sleep 0.5"), `"overlap":"`+overlap+`"`)
			a.Touch("source")
			a.AwaitRuns(runs + 1) // with the record of what was skipped
			time.Sleep(automationGrace)
			u.API(200, "PATCH", a.Path, `{"name":"stored"}`)
			a.StaysAt(runs+1, "after its own changes")
			a.Touch("source")
			a.AwaitRuns(runs + 3)
		})
	}
}

func TestAutomationWatchBuildsASaveMadeDuringABuild(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(`{"kind":"watch","filter":"*.txt, *.md"}`, e2e.InShell(e2e.UntilGo))
	a.Touch("a.txt")
	a.AwaitStarts(1)
	a.Touch("b.md")
	testkit.Eventually(t, "the owed run", func() bool { return strings.Contains(u.StateFile("automations.json"), `"pending"`) })
	u.KillSupervisor()
	u.Serve()
	a.LetGo()
	a.AwaitRuns(2)
}

func TestAutomationWatchSeesWhatChangedWhileTheSupervisorWasDown(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(`{"kind":"watch","filter":"*.txt","ignore":["out"]}`, e2e.InShell("true"))
	u.KillSupervisor()
	a.Touch("deep/a.txt")
	u.Serve()
	a.AwaitRuns(1)
	u.API(200, "POST", a.Path+"/clear-history", "")
	u.KillSupervisor()
	a.Touch("b.md")
	a.Touch("out/c.txt")
	u.Serve()
	a.StaysAt(0, "for what it has seen or does not heed")
}

func TestAutomationWatchSaysItsProblemAndRecovers(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(`{"kind":"watch"}`, e2e.InShell("true"))
	awaitProblem := func(present bool) {
		testkit.Eventually(t, fmt.Sprint("problem: ", present), func() bool { return strings.Contains(a.View().Problem, "is gone") == present })
	}
	u.Must(os.Remove(a.Dir))
	awaitProblem(true)
	u.OK("restart")
	awaitProblem(true)
	e2e.Contains(t, "ls", u.Try("automation", "ls").Stderr, "is gone")
	u.Must(os.Mkdir(a.Dir, 0o755))
	awaitProblem(false)
	a.Touch("back")
	e2e.Equal(t, "the run", a.AwaitRuns(1).Outcome(), "completed 0")
}

func TestAutomationHearsSessionEvents(t *testing.T) {
	t.Parallel()
	for event, text := range map[string]string{
		"notification": `printf '\033]9;hello\007'`, "cwd": "mkdir -p sub; cd sub", "foreground": "sleep 0.2", "exit": "exit",
	} {
		t.Run(event, func(t *testing.T) {
			u := e2e.ShellUser(t, "bash")
			u.Serve()
			// The run does the same, which must trigger neither this automation nor its neighbour.
			on := `{"kind":"event","events":["` + event + `"]}`
			a := u.Automate(on, e2e.InShell(text))
			neighbour := u.AutomateIn(a.Dir, on, e2e.InShell("true"))
			inside, outside, killed := u.NewShell("--cwd", a.Dir), u.NewShell("--cwd", u.JobFolder()), u.Script("read a", "--cwd", a.Dir)
			u.Turn(outside, text)
			u.OK("kill", killed)
			a.AwaitRun(a.Begin())
			time.Sleep(automationGrace)
			neighbour.StaysAt(0, "for what is not its business")
			u.Turn(inside, text)
			e2e.Equal(t, "trigger", a.AwaitRuns(2).Trigger, "event")
			neighbour.AwaitRuns(1)
			u.OK("restart")
			a.StaysAt(2, "after a restart")
		})
	}
}

func TestAutomationHearsGitAndSettlesAfterItsOwnCommits(t *testing.T) {
	u := e2e.NewUser(t, "GIT_CONFIG_NOSYSTEM=1")
	program, dir := testkit.Need(t, "git"), u.JobFolder()
	git := func(args ...string) {
		if r := u.Finish(u.Command(program, append([]string{"-C", dir}, args...)...)); r.Code != 0 {
			t.Fatal(r)
		}
	}
	u.Write(".gitconfig", "[user]\nname = T\nemail = t@example.com\n")
	u.Serve()
	git("init")
	u.Must(os.Mkdir(filepath.Join(dir, "sub"), 0o755))
	const onCommit = `{"kind":"event","events":["git-commit"]}`
	a := u.AutomateIn(dir, onCommit, e2e.InShell("git commit --allow-empty -m again"))
	tags := u.AutomateIn(dir, `{"kind":"event","events":["git-tag"]}`, e2e.InShell("true"))
	within := u.AutomateIn(filepath.Join(dir, "sub"), onCommit, e2e.InShell("true"))
	git("commit", "--allow-empty", "-m", "first")
	e2e.Equal(t, "the run", a.AwaitRuns(4).Outcome(), "completed 0") // three, and the record of the skip
	a.StaysAt(4, "after its own commits")
	e2e.Equal(t, "runs of the others", len(tags.View().Runs)+len(within.View().Runs), 0)

	u.API(200, "DELETE", a.Path, "")
	u.NewShell("--cwd", within.Dir)
	git("commit", "--allow-empty", "-m", "second")
	git("tag", "v1")
	within.AwaitRuns(1)
	tags.AwaitRuns(1)
}

func TestAutomationCoalescesABurstOfWebhooks(t *testing.T) {
	u := e2e.NewUser(t)
	base := u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.InShell(e2e.UntilGo)) // which lasts, in case a loaded machine leaves a gap in the burst
	caller := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 10}}
	defer caller.CloseIdleConnections()
	var callers sync.WaitGroup
	for range 10 {
		callers.Go(func() {
			for range 100 {
				reply, err := caller.Post(base+"/api/webhooks/"+a.Token, "text/plain", strings.NewReader("ignored {"))
				if err != nil {
					t.Error(err)
					return
				}
				reply.Body.Close()
				e2e.Equal(t, "status", reply.StatusCode, 202)
			}
		})
	}
	callers.Wait()
	a.AwaitStarts(1)
	a.LetGo()
	testkit.Eventually(t, "the last run's end", func() bool { return a.View().Runs[0].Status != "running" })
	time.Sleep(e2e.AutomationQuiet)
	if runs := len(a.View().Runs); runs > 2 {
		t.Errorf("%d runs after the burst", runs)
	}
}

func TestAutomationWebhookKeepsAShareListenerOpen(t *testing.T) {
	u := e2e.SharingUser(t)
	u.Serve()
	a := u.Automate(`{"kind":"webhook","share":"lan"}`, e2e.InShell("true"))
	var listener e2e.SessionLinks
	testkit.Eventually(t, "the listener", func() bool {
		text, _ := os.ReadFile(filepath.Join(u.State, "server.addresses"))
		_, port, _ := strings.Cut(string(text), `"lan_port":`)
		_, err := fmt.Sscanf(port, "%d", &listener.Port)
		return err == nil
	})
	e2e.Equal(t, "a call as CI makes it", u.Fetch("POST", listener.At("/api/webhooks/"+a.Token), "{}", "Host", "ci.example", "X-Forwarded-For", "192.0.2.1").Status, 202)
	e2e.Equal(t, "the run", a.AwaitRuns(1).Outcome(), "completed 0")
	e2e.Equal(t, "a wrong token", u.Fetch("POST", listener.At("/api/webhooks/"+a.Token[1:]), "").Status, 404)
	u.Answers(404, listener.At("/api/automations"))
	u.API(200, "PATCH", a.Path, `{"enabled":false}`)
	u.AwaitClosedPort(listener.Port)
}
