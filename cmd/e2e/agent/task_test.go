package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

func TestLocalTasks(t *testing.T) {
	u := e2e.NewUser(t)
	app, twin := u.NewRepository("my app"), u.NewRepository("other/my app")
	e2e.Equal(t, "the first", u.In(app, "task", "add", "Ship"), "local/my-app#1")
	below := filepath.Dir(u.Write("my app/src/file", ""))
	second := e2e.Decode[e2e.Task](u, u.Stdin("\ufeffline one\r\n\x1b[2Jline two\r\n").In(below, "task", "add", "Parse\x1b[2J", "--parent", "1", "--body", "-", "--json"))
	e2e.Equal(t, "from a folder below", fmt.Sprint(second.Task, " ", second.Parent, " ", second.Body), "local/my-app#2 local/my-app#1 line one\n\x1b[2Jline two\n")
	e2e.Equal(t, "in another repository of that name", u.In(twin, "task", "add", "Docs", "--blocked-by", "LOCAL/My-App#2", "--blocked-by", "local/my-app#2"), "local/my-app-2#1")
	e2e.Equal(t, "its links", fmt.Sprint(e2e.Decode[e2e.Task](u, u.In(twin, "task", "show", "#1", "--json")).BlockedBy), "[local/my-app#2]")
	for _, printed := range []string{u.In(app, "task", "show", "2"), u.In(app, "task", "ls")} {
		e2e.Contains(t, "the task", printed, "Parse")
		if strings.Contains(printed, "\x1b") {
			t.Errorf("a task's text acts on the terminal: %q", printed)
		}
	}

	u.In(app, "task", "close", "2")
	count := func(dir string, flags ...string) int {
		return len(e2e.Decode[[]e2e.Task](u, u.In(dir, append([]string{"task", "ls", "--json"}, flags...)...)))
	}
	e2e.Equal(t, "open, all, and open in all projects", fmt.Sprint(count(app), count(app, "--state", "all"), count(u.Home)), "1 2 2")
	e2e.Equal(t, "reopened", e2e.Decode[e2e.Task](u, u.In(app, "task", "reopen", "2", "--json")).State, "open")
	edited := e2e.Decode[e2e.Task](u, u.OK("task", "edit", "local/my-app-2#1", "--unblock", "local/my-app#2", "--blocked-by", "local/my-app#1", "--title", "Manual", "--json"))
	e2e.Equal(t, "edited", fmt.Sprint(edited.Title, edited.BlockedBy), "Manual[local/my-app#1]")

	u.Fails(1, "needs a title", "task", "add", " ")
	u.Fails(1, "limit of 256", "task", "add", strings.Repeat("x", 257))
	u.Stdin(strings.Repeat("x", 3<<20)).Fails(1, "limit of 65536", "task", "add", "long", "--body", "-")
	u.Fails(1, "there is no task local/my-app#9", "task", "add", "x", "--blocked-by", "local/my-app#9")
	u.Fails(1, "is not polled", "task", "add", "x", "--parent", "https://github.com/o/r/issues/4#issuecomment-1")
	u.Fails(1, "names no repository", "task", "add", "x", "--repo", "local/../x")
	u.Fails(2, "needs its repository", "task", "show", "1")
	u.Fails(2, "names no task", "task", "close", "local/my-app#-1")
	u.Fails(1, "which is a part of it", "task", "edit", "local/my-app#1", "--parent", "2")
	u.Fails(1, "by itself", "task", "edit", "local/my-app#1", "--blocked-by", "1")
	e2e.Equal(t, "after all that was refused", count(u.Home), 3)
}

func TestRacingTasksGetANumberEach(t *testing.T) {
	u := e2e.NewUser(t)
	var refs []string
	for _, r := range u.AtOnce(12, func(i int) []string { return []string{"task", "add", fmt.Sprint(i)} }) {
		refs = append(refs, r.Stdout)
	}
	slices.Sort(refs)
	e2e.Equal(t, "the numbers", len(slices.Compact(refs)), 12)
	e2e.Equal(t, "in one project", len(e2e.Decode[[]e2e.Task](u, u.OK("task", "ls", "--json"))), 12)
}

func TestTaskStatusFollowsItsAgent(t *testing.T) {
	u := e2e.NewUser(t)
	asker := u.SpawnPeers("asker")[0]
	app := u.NewRepository("app")
	ref := u.In(app, "task", "add", "Fix it")
	verdict := func(want string) {
		t.Helper()
		e2e.Equal(t, "the verdict", u.TaskStatus(ref).Verdict.State, want)
	}
	verdict("NoWorkspace")
	worker := u.PeerAt("local-app-1", u.In(app, "spawn", "--task", "1", "--agent", "fake"))
	e2e.Equal(t, "a task added in its worktree", u.In(filepath.Join(u.Home, worker.Key), "task", "add", "More"), "local/app#2")
	e2e.Equal(t, "its own task", e2e.Decode[e2e.Task](u, worker.Call("task", `{}`)).Title, "Fix it")
	for _, step := range [][3]string{{"working", "Working", "Working"}, {"error", "Stalled", "Stalled"}, {"blocked", "InputNeeded", "AwaitingInput"}, {"done", "Done", "TurnEnded"}} {
		worker.Becomes(step[0], step[1])
		verdict(step[2])
	}
	worker.Call("report_blocker", `{"reason":"which colour?"}`)
	byTool := e2e.Decode[e2e.TaskStatus](u, asker.Call("task_status", `{"task":"#1","repo":"local/APP"}`))
	e2e.Equal(t, "the tool's report", fmt.Sprint(byTool), fmt.Sprint(u.TaskStatus(ref)))
	e2e.Contains(t, "the evidence", fmt.Sprint(byTool.Verdict), "which colour?")
	e2e.Contains(t, "the gateway's row", u.Fetch("GET", u.Base()+"/v1/agents", "").Body, `"task":{"ci":null,"id":"local/app#1"`)

	u.OK("kill", worker.ID)
	verdict("AgentExited")
	u.OK("rm", worker.ID)
	verdict("NotStarted")
	u.GitAt(filepath.Join(u.Home, worker.Key), "clean", "-fq")
	u.OK("workspace", "rm", ref)
	verdict("Archived")

	long := strings.Repeat("\"<é>\"\n", 5000)
	u.In(app, "task", "edit", "2", "--body", long)
	e2e.Equal(t, "a long result", e2e.Decode[e2e.Task](u, asker.Call("get_issue", `{"repo":"local/app","number":2}`)).Body, long)
	e2e.Equal(t, "an issue", e2e.Decode[e2e.Task](u, asker.Call("get_issue", `{"repo":"local/app","number":2}`)).Title, "More")
	e2e.Contains(t, "the list", asker.Call("list_issues", `{"repo":"local/app","limit":1}`), `"total":2`)
	for call, why := range map[[2]string]string{
		{"task", `{}`}: "not made for a task",
		{"get_pr", `{"repo":"local/app","number":1}`}:    "is an issue",
		{"get_issue", `{"repo":"local/app","number":7}`}: "there is no task",
		{"list_issues", `{"repo":"o/r"}`}:                "is not polled",
	} {
		miss := e2e.Decode[e2e.Task](u, asker.Call(call[0], call[1]))
		e2e.Equal(t, call[0]+" has found it", miss.Found, false)
		e2e.Contains(t, "why", miss.Reason, why)
	}
	asker.Refused("names no task", "task_status", `{"task":"soon"}`)
}

func TestUnreadableStateIsNeverNobody(t *testing.T) {
	u := e2e.NewUser(t)
	ref := u.OK("task", "add", "Fix it")
	u.OK("epic", "add", "e", "--task", ref)
	records, _ := filepath.Glob(filepath.Join(u.State, "tracker", "*.records.json"))
	for _, damage := range [][2]string{
		{strings.TrimPrefix(records[0], u.Home), `{"version":1,"data":`},
		{"state/tracker/repos.json", `{"version":99}`},
		{"state/workspaces.json", `{"version":1,"workspaces":[{"key":7}]}`},
		{"state/sessions/odd-one-0000/meta.json", `{`},
	} {
		path := filepath.Join(u.Home, damage[0])
		sound, missing := os.ReadFile(path)
		u.Write(damage[0], damage[1])
		u.Fails(1, filepath.Base(path), "task", "status", ref)
		e2e.Contains(t, "the epic's report", u.Try("epic", "status").Stderr, filepath.Base(path))
		u.Try("task", "close", ref)
		e2e.Equal(t, "the damaged file", u.HomeFile(damage[0]), damage[1])
		u.Write(damage[0], string(sound))
		if missing != nil {
			u.Must(os.Remove(path))
		}
	}
	e2e.Equal(t, "once all is mended", u.TaskStatus(ref).Verdict.State, "NoWorkspace")
}
