package main_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"localterm/registry/testkit"
)

func TestAutomationWatchHeedsItsFilter(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(`{"kind":"watch","filter":"*.mov","ignore":["out"]}`, inShell("true"))
	for _, name := range []string{"a.txt", ".b.mov", "out/c.mov", "node_modules/d.mov", ".git/e.mov"} {
		a.touch(name)
	}
	a.staysAt(0, "for other files")
	a.touch("new/deep/f.mov")
	equal(t, "trigger", a.awaitRuns(1).Trigger, "watch")
}

func TestAutomationWatchThatFeedsItselfSettles(t *testing.T) {
	t.Parallel()
	for overlap, runs := range map[string]int{"skip": 1, "auto": 3} {
		t.Run(overlap, func(t *testing.T) {
			u := newUser(t)
			u.serve()
			// The watch is on the home folder, so localterm's own files are in it too.
			a := u.automateIn(u.home, `{"kind":"watch"}`, inShell("echo >> made; sleep 0.5"), `"overlap":"`+overlap+`"`)
			a.touch("source")
			a.awaitRuns(runs + 1) // with the record of what was skipped
			time.Sleep(automationGrace)
			u.api(200, "PATCH", a.path, `{"name":"stored"}`)
			a.staysAt(runs+1, "after its own changes")
			a.touch("source")
			a.awaitRuns(runs + 3)
		})
	}
}

func TestAutomationWatchBuildsASaveMadeDuringABuild(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(`{"kind":"watch","filter":"*.txt, *.md"}`, inShell(untilGo))
	a.touch("a.txt")
	a.awaitStarts(1)
	a.touch("b.md")
	testkit.Eventually(t, "the owed run", func() bool { return strings.Contains(u.stateFile("automations.json"), `"pending"`) })
	u.killSupervisor()
	u.serve()
	a.letGo()
	a.awaitRuns(2)
}

func TestAutomationWatchSeesWhatChangedWhileTheSupervisorWasDown(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(`{"kind":"watch","filter":"*.txt","ignore":["out"]}`, inShell("true"))
	u.killSupervisor()
	a.touch("deep/a.txt")
	u.serve()
	a.awaitRuns(1)
	u.api(200, "POST", a.path+"/clear-history", "")
	u.killSupervisor()
	a.touch("b.md")
	a.touch("out/c.txt")
	u.serve()
	a.staysAt(0, "for what it has seen or does not heed")
}

func TestAutomationWatchSaysItsProblemAndRecovers(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(`{"kind":"watch"}`, inShell("true"))
	awaitProblem := func(present bool) {
		testkit.Eventually(t, fmt.Sprint("problem: ", present), func() bool { return strings.Contains(a.view().Problem, "is gone") == present })
	}
	u.must(os.Remove(a.dir))
	awaitProblem(true)
	u.ok("restart")
	awaitProblem(true)
	contains(t, "ls", u.try("automation", "ls").stderr, "is gone")
	u.must(os.Mkdir(a.dir, 0o755))
	awaitProblem(false)
	a.touch("back")
	equal(t, "the run", a.awaitRuns(1).outcome(), "completed 0")
}

func TestAutomationHearsSessionEvents(t *testing.T) {
	t.Parallel()
	for event, text := range map[string]string{
		"notification": `printf '\033]9;hello\007'`, "cwd": "mkdir -p sub; cd sub", "foreground": "sleep 0.2", "exit": "exit",
	} {
		t.Run(event, func(t *testing.T) {
			u := shellUser(t, "bash")
			u.serve()
			// The run does the same, which must trigger neither this automation nor its neighbour.
			on := `{"kind":"event","events":["` + event + `"]}`
			a := u.automate(on, inShell(text))
			neighbour := u.automateIn(a.dir, on, inShell("true"))
			inside, outside, killed := u.newShell("--cwd", a.dir), u.newShell("--cwd", u.jobFolder()), u.script("read a", "--cwd", a.dir)
			u.turn(outside, text)
			u.ok("kill", killed)
			a.awaitRun(a.begin())
			time.Sleep(automationGrace)
			neighbour.staysAt(0, "for what is not its business")
			u.turn(inside, text)
			equal(t, "trigger", a.awaitRuns(2).Trigger, "event")
			neighbour.awaitRuns(1)
			u.ok("restart")
			a.staysAt(2, "after a restart")
		})
	}
}

func TestAutomationHearsGitAndSettlesAfterItsOwnCommits(t *testing.T) {
	u := newUser(t, "GIT_CONFIG_NOSYSTEM=1")
	program, dir := testkit.Need(t, "git"), u.jobFolder()
	git := func(args ...string) {
		if r := u.finish(u.command(program, append([]string{"-C", dir}, args...)...)); r.code != 0 {
			t.Fatal(r)
		}
	}
	u.write(".gitconfig", "[user]\nname = T\nemail = t@example.com\n")
	u.serve()
	git("init")
	u.must(os.Mkdir(filepath.Join(dir, "sub"), 0o755))
	const onCommit = `{"kind":"event","events":["git-commit"]}`
	a := u.automateIn(dir, onCommit, inShell("git commit --allow-empty -m again"))
	tags := u.automateIn(dir, `{"kind":"event","events":["git-tag"]}`, inShell("true"))
	within := u.automateIn(filepath.Join(dir, "sub"), onCommit, inShell("true"))
	git("commit", "--allow-empty", "-m", "first")
	equal(t, "the run", a.awaitRuns(4).outcome(), "completed 0") // three, and the record of the skip
	a.staysAt(4, "after its own commits")
	equal(t, "runs of the others", len(tags.view().Runs)+len(within.view().Runs), 0)

	u.api(200, "DELETE", a.path, "")
	u.newShell("--cwd", within.dir)
	git("commit", "--allow-empty", "-m", "second")
	git("tag", "v1")
	within.awaitRuns(1)
	tags.awaitRuns(1)
}

func TestAutomationCoalescesABurstOfWebhooks(t *testing.T) {
	u := newUser(t)
	base := u.serve()
	a := u.automate(onWebhook, inShell(untilGo)) // which lasts, in case a loaded machine leaves a gap in the burst
	caller := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 10}}
	defer caller.CloseIdleConnections()
	var callers sync.WaitGroup
	for range 10 {
		callers.Go(func() {
			for range 100 {
				reply, err := caller.Post(base+"/api/webhooks/"+a.token, "text/plain", strings.NewReader("ignored {"))
				if err != nil {
					t.Error(err)
					return
				}
				reply.Body.Close()
				equal(t, "status", reply.StatusCode, 202)
			}
		})
	}
	callers.Wait()
	a.awaitStarts(1)
	a.letGo()
	testkit.Eventually(t, "the last run's end", func() bool { return a.view().Runs[0].Status != "running" })
	time.Sleep(automationQuiet)
	if runs := len(a.view().Runs); runs > 2 {
		t.Errorf("%d runs after the burst", runs)
	}
}

func TestAutomationWebhookKeepsAShareListenerOpen(t *testing.T) {
	u := sharingUser(t)
	u.serve()
	a := u.automate(`{"kind":"webhook","share":"lan"}`, inShell("true"))
	var listener sessionLinks
	testkit.Eventually(t, "the listener", func() bool {
		text, _ := os.ReadFile(filepath.Join(u.state, "server.addresses"))
		_, port, _ := strings.Cut(string(text), `"lan_port":`)
		_, err := fmt.Sscanf(port, "%d", &listener.Port)
		return err == nil
	})
	equal(t, "a call as CI makes it", u.fetch("POST", listener.at("/api/webhooks/"+a.token), "{}", "Host", "ci.example", "X-Forwarded-For", "192.0.2.1").status, 202)
	equal(t, "the run", a.awaitRuns(1).outcome(), "completed 0")
	equal(t, "a wrong token", u.fetch("POST", listener.at("/api/webhooks/"+a.token[1:]), "").status, 404)
	u.answers(404, listener.at("/api/automations"))
	u.api(200, "PATCH", a.path, `{"enabled":false}`)
	u.awaitClosedPort(listener.Port)
}
