package e2e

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

func (u *User) ShowAutomation(name string) AutomationView {
	u.Helper()
	return Decode[AutomationView](u, u.OK("automation", "show", name, "--json"))
}

// AutomationQuiet outlasts the debounce, so that a run that should not come would have.
const AutomationQuiet = 900 * time.Millisecond

const OnWebhook = `{"kind":"webhook"}`

type AutomationRun struct {
	RunID, Trigger, Status, SessionID, Reason, Log string
	ScheduledFor, StartedAt, FinishedAt            int64
	ExitCode                                       *int
	CountsTowardLimit                              bool
}

func (r AutomationRun) Outcome() string { return fmt.Sprint(r.Status, " ", ExitCode(r.ExitCode)) }

type AutomationView struct {
	ID, Name, Cwd, Cron, Lifecycle, Problem, Overlap string
	Enabled                                          bool
	RunCount                                         int
	NextRunAt, UpdatedAt                             int64
	Trigger                                          struct {
		ID, Filter, Timezone string
		Ignore               []string
	}
	Runs    []AutomationRun
	LastRun struct {
		RunID string
		At    int64
	}
}

// An automated is one automation of a user's, with a folder of its own.
type Automated struct {
	*User
	Path, Dir, Token string
}

func AsJSON(value any) string {
	text, _ := json.Marshal(value) // tests give only what encodes
	return string(text)
}

func InShell(command string) string { return `{"kind":"shell","command":` + AsJSON(command) + `}` }

// UntilGo is a command that counts its starts, and runs until the test calls letGo.
const UntilGo = `echo >> ../starts; while [ ! -e ../go ]; do sleep 0.05; done`

func (a Automated) LetGo() { a.Must(os.WriteFile(filepath.Join(a.Dir, "../go"), nil, 0o600)) }

func (a Automated) Starts() int {
	lines, _ := os.ReadFile(filepath.Join(a.Dir, "../starts"))
	return len(lines)
}

func (a Automated) AwaitStarts(count int) {
	a.Helper()
	testkit.Eventually(a, fmt.Sprint("start ", count), func() bool { return a.Starts() >= count })
}

func (u *User) JobFolder() string {
	parent, err := os.MkdirTemp(u.Home, "job")
	u.Must(err)
	u.Must(os.Mkdir(filepath.Join(parent, "cwd"), 0o755))
	return filepath.Join(parent, "cwd")
}

func AutomationBody(dir, trigger, runner string, more ...string) string {
	return fmt.Sprintf(`{"name":"job","cwd":%s,"trigger":%s,"runner":%s}`, AsJSON(dir), trigger, strings.Join(append([]string{runner}, more...), ","))
}

// Automate makes an automation. more is members of its JSON.
func (u *User) Automate(trigger, runner string, more ...string) Automated {
	u.Helper()
	return u.AutomateIn(u.JobFolder(), trigger, runner, more...)
}

func (u *User) AutomateIn(dir, trigger, runner string, more ...string) Automated {
	u.Helper()
	view := u.AutomationReply(201, "POST", "/api/automations", AutomationBody(dir, trigger, runner, more...))
	return Automated{u, "/api/automations/" + view.ID, dir, view.Trigger.ID}
}

func (u *User) AutomationReply(status int, method, path, body string) AutomationView {
	u.Helper()
	return Decode[struct{ Automation AutomationView }](u, u.API(status, method, path, body)).Automation
}

func (a Automated) View() AutomationView {
	a.Helper()
	return a.AutomationReply(200, "GET", a.Path, "")
}

func (a Automated) CallWebhook(status int) string {
	a.Helper()
	return a.API(status, "POST", "/api/webhooks/"+a.Token, "")
}

func (a Automated) Touch(name string) {
	a.Helper()
	path := filepath.Join(a.Dir, name)
	a.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	a.Must(os.WriteFile(path, []byte("x"), 0o600))
}

// Begin runs it by hand.
func (a Automated) Begin() (runID string) {
	a.Helper()
	return Decode[AutomationRun](a.User, a.API(200, "POST", a.Path+"/run", "")).RunID
}

func (a Automated) AwaitRun(id string) (run AutomationRun) {
	a.Helper()
	testkit.Eventually(a, "the run's end", func() bool {
		runs := a.View().Runs
		run = runs[slices.IndexFunc(runs, func(r AutomationRun) bool { return r.RunID == id })]
		return run.Status != "running"
	})
	return run
}

// AwaitRuns waits until there are count runs, all ended, and returns the newest.
func (a Automated) AwaitRuns(count int) AutomationRun {
	a.Helper()
	var runs []AutomationRun
	testkit.Eventually(a, fmt.Sprint("the end of run ", count), func() bool {
		runs = a.View().Runs
		return len(runs) >= count && runs[0].Status != "running"
	})
	Equal(a, "runs", len(runs), count)
	return runs[0]
}

// StaysAt checks that no further run is about to start.
func (a Automated) StaysAt(count int, why string) {
	a.Helper()
	time.Sleep(AutomationQuiet)
	Equal(a, "runs "+why, len(a.View().Runs), count)
}

func (u *User) KillSupervisor() {
	u.Helper()
	u.Must(syscall.Kill(Decode[int](u, u.StateFile("server.pid")), syscall.SIGKILL))
	testkit.Eventually(u, "the supervisor's end", func() bool { return strings.Contains(u.Try("status").Stdout, "not running") })
}

const FileStore = "LOCALTERM_SECRET_STORE=file"

func (u *User) SetSecret(name, envVar, value string) {
	u.Helper()
	u.Stdin(value+"\n").OK("secret", "set", name, "-e", envVar, "-v", "-")
}
