package main_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"localterm/registry/testkit"
)

// automationQuiet outlasts the debounce, so that a run that should not come would have.
const automationQuiet = 900 * time.Millisecond

// automationGrace outlasts the time after a run in which signals may be its own.
const automationGrace = 1100 * time.Millisecond

const onWebhook = `{"kind":"webhook"}`

type automationRun struct {
	RunID, Trigger, Status, SessionID, Reason, Log string
	ScheduledFor, StartedAt, FinishedAt            int64
	ExitCode                                       *int
	CountsTowardLimit                              bool
}

func (r automationRun) outcome() string { return fmt.Sprint(r.Status, " ", exitCode(r.ExitCode)) }

type automationView struct {
	ID, Name, Cwd, Cron, Lifecycle, Problem, Overlap string
	Enabled                                          bool
	RunCount                                         int
	NextRunAt, UpdatedAt                             int64
	Trigger                                          struct {
		ID, Filter, Timezone string
		Ignore               []string
	}
	Runs    []automationRun
	LastRun struct {
		RunID string
		At    int64
	}
}

// An automated is one automation of a user's, with a folder of its own.
type automated struct {
	*user
	path, dir, token string
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // tests give only what encodes
	return string(text)
}

func inShell(command string) string { return `{"kind":"shell","command":` + asJSON(command) + `}` }

// untilGo is a command that counts its starts, and runs until the test calls letGo.
const untilGo = `echo >> ../starts; while [ ! -e ../go ]; do sleep 0.05; done`

func (a automated) letGo() { a.must(os.WriteFile(filepath.Join(a.dir, "../go"), nil, 0o600)) }

func (a automated) starts() int {
	lines, _ := os.ReadFile(filepath.Join(a.dir, "../starts"))
	return len(lines)
}

func (a automated) awaitStarts(count int) {
	a.Helper()
	testkit.Eventually(a, fmt.Sprint("start ", count), func() bool { return a.starts() >= count })
}

func (u *user) jobFolder() string {
	parent, err := os.MkdirTemp(u.home, "job")
	u.must(err)
	u.must(os.Mkdir(filepath.Join(parent, "cwd"), 0o755))
	return filepath.Join(parent, "cwd")
}

func automationBody(dir, trigger, runner string, more ...string) string {
	return fmt.Sprintf(`{"name":"job","cwd":%s,"trigger":%s,"runner":%s}`, asJSON(dir), trigger, strings.Join(append([]string{runner}, more...), ","))
}

// automate makes an automation. more is members of its JSON.
func (u *user) automate(trigger, runner string, more ...string) automated {
	u.Helper()
	return u.automateIn(u.jobFolder(), trigger, runner, more...)
}

func (u *user) automateIn(dir, trigger, runner string, more ...string) automated {
	u.Helper()
	view := u.automationReply(201, "POST", "/api/automations", automationBody(dir, trigger, runner, more...))
	return automated{u, "/api/automations/" + view.ID, dir, view.Trigger.ID}
}

func (u *user) automationReply(status int, method, path, body string) automationView {
	u.Helper()
	return decode[struct{ Automation automationView }](u, u.api(status, method, path, body)).Automation
}

func (a automated) view() automationView {
	a.Helper()
	return a.automationReply(200, "GET", a.path, "")
}

func (a automated) callWebhook(status int) string {
	a.Helper()
	return a.api(status, "POST", "/api/webhooks/"+a.token, "")
}

func (a automated) touch(name string) {
	a.Helper()
	path := filepath.Join(a.dir, name)
	a.must(os.MkdirAll(filepath.Dir(path), 0o755))
	a.must(os.WriteFile(path, []byte("x"), 0o600))
}

// begin runs it by hand.
func (a automated) begin() (runID string) {
	a.Helper()
	return decode[automationRun](a.user, a.api(200, "POST", a.path+"/run", "")).RunID
}

func (a automated) awaitRun(id string) (run automationRun) {
	a.Helper()
	testkit.Eventually(a, "the run's end", func() bool {
		runs := a.view().Runs
		run = runs[slices.IndexFunc(runs, func(r automationRun) bool { return r.RunID == id })]
		return run.Status != "running"
	})
	return run
}

// awaitRuns waits until there are count runs, all ended, and returns the newest.
func (a automated) awaitRuns(count int) automationRun {
	a.Helper()
	var runs []automationRun
	testkit.Eventually(a, fmt.Sprint("the end of run ", count), func() bool {
		runs = a.view().Runs
		return len(runs) >= count && runs[0].Status != "running"
	})
	equal(a, "runs", len(runs), count)
	return runs[0]
}

// staysAt checks that no further run is about to start.
func (a automated) staysAt(count int, why string) {
	a.Helper()
	time.Sleep(automationQuiet)
	equal(a, "runs "+why, len(a.view().Runs), count)
}

func (u *user) killSupervisor() {
	u.Helper()
	u.must(syscall.Kill(decode[int](u, u.stateFile("server.pid")), syscall.SIGKILL))
	testkit.Eventually(u, "the supervisor's end", func() bool { return strings.Contains(u.try("status").stdout, "not running") })
}
