package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"localterm/host/procs"
	"localterm/registry/testkit"
)

type AgentRun struct {
	RunID, Status, Reason, Findings string
	ExitCode                        *int
	Unread                          bool
	ChangedFiles                    []string
	Log                             json.RawMessage
}

func (r AgentRun) Outcome() string { return fmt.Sprint(r.Status, " ", ExitCode(r.ExitCode)) }

// ByAgent is a runner. more is members of its JSON.
func ByAgent(mode, prompt string, more ...string) string {
	return fmt.Sprintf(`{%s}`, strings.Join(append(more, `"kind":"agent"`, `"sessionMode":"`+mode+`"`, `"prompt":`+AsJSON(prompt)), ","))
}

func CustomHarness(command string, more ...string) string {
	return fmt.Sprintf(`"harness":{%s}`, strings.Join(append(more, `"kind":"custom"`, `"command":`+AsJSON(command)), ","))
}

func (a Automated) AgentRuns() []AgentRun {
	a.Helper()
	return Decode[struct{ Automation struct{ Runs []AgentRun } }](a.User, a.API(200, "GET", a.Path, "")).Automation.Runs
}

func (a Automated) AwaitAgent(id string) (run AgentRun) {
	a.Helper()
	testkit.Eventually(a, "the run's end", func() bool {
		runs := a.AgentRuns()
		run = runs[slices.IndexFunc(runs, func(r AgentRun) bool { return r.RunID == id })]
		return run.Status != "running"
	})
	return run
}

func (a Automated) RunAgent() AgentRun {
	a.Helper()
	return a.AwaitAgent(a.Begin())
}

func (a Automated) ThreadFile() string {
	return filepath.Join(a.State, "agent-sessions", filepath.Base(a.Path)+".jsonl")
}

// AwaitPID reads the process id that a harness writes to a file in its directory.
func (a Automated) AwaitPID(file string) (pid int) {
	a.Helper()
	testkit.Eventually(a, file, func() bool {
		text, _ := os.ReadFile(filepath.Join(a.Dir, file))
		return json.Unmarshal(text, &pid) == nil
	})
	return pid
}

// AgentProcess is the detached process of a run of this user's.
func (u *User) AgentProcess(runID string) int {
	u.Helper()
	for _, pid := range procs.Children(u.Supervisor().PID) {
		if slices.Contains(procs.Args(pid), runID) {
			return pid
		}
	}
	u.Fatalf("run %s has no process", runID)
	return 0
}
