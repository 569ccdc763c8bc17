package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type task struct {
	Task, Title, Body, State, Parent, Reason string
	BlockedBy                                []string `json:"blocked_by"`
	Found, Done                              bool
}

type taskStatus struct {
	Workspaces []struct {
		Key, Matched, Role string
		Tracker            task
		Agents             []struct{ State string }
	}
	Verdict struct {
		State    string
		Evidence []string
	}
}

// in runs a verb in a directory, where it must succeed.
func (u *user) in(dir string, args ...string) string {
	u.Helper()
	cmd := u.command(binary, args...)
	cmd.Dir = dir
	r := u.finish(cmd)
	if r.code != 0 {
		u.Fatal(r)
	}
	return strings.TrimSuffix(r.stdout, "\n")
}

// newRepository is a git repository with one commit.
func (u *user) newRepository(name string) string {
	u.Helper()
	repo := filepath.Dir(u.write(name+"/README", "first"))
	u.gitAt(repo, "init", "-q", "-b", "main")
	u.gitAt(repo, "add", ".")
	u.gitAt(repo, "commit", "-qm", "first")
	return repo
}

func (u *user) taskStatus(task string) taskStatus {
	u.Helper()
	return decode[taskStatus](u, u.ok("task", "status", task, "--json"))
}

func TestLocalTasks(t *testing.T) {
	u := newUser(t)
	app, twin := u.newRepository("my app"), u.newRepository("other/my app")
	equal(t, "the first", u.in(app, "task", "add", "Ship"), "local/my-app#1")
	below := filepath.Dir(u.write("my app/src/file", ""))
	second := decode[task](u, u.stdin("\ufeffline one\r\n\x1b[2Jline two\r\n").in(below, "task", "add", "Parse\x1b[2J", "--parent", "1", "--body", "-", "--json"))
	equal(t, "from a folder below", fmt.Sprint(second.Task, " ", second.Parent, " ", second.Body), "local/my-app#2 local/my-app#1 line one\n\x1b[2Jline two\n")
	equal(t, "in another repository of that name", u.in(twin, "task", "add", "Docs", "--blocked-by", "LOCAL/My-App#2", "--blocked-by", "local/my-app#2"), "local/my-app-2#1")
	equal(t, "its links", fmt.Sprint(decode[task](u, u.in(twin, "task", "show", "#1", "--json")).BlockedBy), "[local/my-app#2]")
	for _, printed := range []string{u.in(app, "task", "show", "2"), u.in(app, "task", "ls")} {
		contains(t, "the task", printed, "Parse")
		if strings.Contains(printed, "\x1b") {
			t.Errorf("a task's text acts on the terminal: %q", printed)
		}
	}

	u.in(app, "task", "close", "2")
	count := func(dir string, flags ...string) int {
		return len(decode[[]task](u, u.in(dir, append([]string{"task", "ls", "--json"}, flags...)...)))
	}
	equal(t, "open, all, and open in all projects", fmt.Sprint(count(app), count(app, "--state", "all"), count(u.home)), "1 2 2")
	equal(t, "reopened", decode[task](u, u.in(app, "task", "reopen", "2", "--json")).State, "open")
	edited := decode[task](u, u.ok("task", "edit", "local/my-app-2#1", "--unblock", "local/my-app#2", "--blocked-by", "local/my-app#1", "--title", "Manual", "--json"))
	equal(t, "edited", fmt.Sprint(edited.Title, edited.BlockedBy), "Manual[local/my-app#1]")

	u.fails(1, "needs a title", "task", "add", " ")
	u.fails(1, "limit of 256", "task", "add", strings.Repeat("x", 257))
	u.stdin(strings.Repeat("x", 3<<20)).fails(1, "limit of 65536", "task", "add", "long", "--body", "-")
	u.fails(1, "there is no task local/my-app#9", "task", "add", "x", "--blocked-by", "local/my-app#9")
	u.fails(1, "is not polled", "task", "add", "x", "--parent", "https://github.com/o/r/issues/4#issuecomment-1")
	u.fails(1, "names no repository", "task", "add", "x", "--repo", "local/../x")
	u.fails(2, "needs its repository", "task", "show", "1")
	u.fails(2, "names no task", "task", "close", "local/my-app#-1")
	u.fails(1, "which is a part of it", "task", "edit", "local/my-app#1", "--parent", "2")
	u.fails(1, "by itself", "task", "edit", "local/my-app#1", "--blocked-by", "1")
	equal(t, "after all that was refused", count(u.home), 3)
}

func TestRacingTasksGetANumberEach(t *testing.T) {
	u := newUser(t)
	var refs []string
	for _, r := range u.atOnce(12, func(i int) []string { return []string{"task", "add", fmt.Sprint(i)} }) {
		refs = append(refs, r.stdout)
	}
	slices.Sort(refs)
	equal(t, "the numbers", len(slices.Compact(refs)), 12)
	equal(t, "in one project", len(decode[[]task](u, u.ok("task", "ls", "--json"))), 12)
}

func TestTaskStatusFollowsItsAgent(t *testing.T) {
	u := newUser(t)
	asker := u.spawnPeers("asker")[0]
	app := u.newRepository("app")
	ref := u.in(app, "task", "add", "Fix it")
	verdict := func(want string) {
		t.Helper()
		equal(t, "the verdict", u.taskStatus(ref).Verdict.State, want)
	}
	verdict("NoWorkspace")
	worker := u.peerAt("local-app-1", u.in(app, "spawn", "--task", "1", "--agent", "fake"))
	equal(t, "a task added in its worktree", u.in(filepath.Join(u.home, worker.key), "task", "add", "More"), "local/app#2")
	equal(t, "its own task", decode[task](u, worker.call("task", `{}`)).Title, "Fix it")
	for _, step := range [][3]string{{"working", "Working", "Working"}, {"error", "Stalled", "Stalled"}, {"blocked", "InputNeeded", "AwaitingInput"}, {"done", "Done", "TurnEnded"}} {
		worker.becomes(step[0], step[1])
		verdict(step[2])
	}
	worker.call("report_blocker", `{"reason":"which colour?"}`)
	byTool := decode[taskStatus](u, asker.call("task_status", `{"task":"#1","repo":"local/APP"}`))
	equal(t, "the tool's report", fmt.Sprint(byTool), fmt.Sprint(u.taskStatus(ref)))
	contains(t, "the evidence", fmt.Sprint(byTool.Verdict), "which colour?")
	contains(t, "the gateway's row", u.fetch("GET", u.base()+"/v1/agents", "").body, `"task":{"ci":null,"id":"local/app#1"`)

	u.ok("kill", worker.id)
	verdict("AgentExited")
	u.ok("rm", worker.id)
	verdict("NotStarted")
	u.gitAt(filepath.Join(u.home, worker.key), "clean", "-fq")
	u.ok("workspace", "rm", ref)
	verdict("Archived")

	long := strings.Repeat("\"<é>\"\n", 5000)
	u.in(app, "task", "edit", "2", "--body", long)
	equal(t, "a long result", decode[task](u, asker.call("get_issue", `{"repo":"local/app","number":2}`)).Body, long)
	equal(t, "an issue", decode[task](u, asker.call("get_issue", `{"repo":"local/app","number":2}`)).Title, "More")
	contains(t, "the list", asker.call("list_issues", `{"repo":"local/app","limit":1}`), `"total":2`)
	for call, why := range map[[2]string]string{
		{"task", `{}`}: "not made for a task",
		{"get_pr", `{"repo":"local/app","number":1}`}:    "is an issue",
		{"get_issue", `{"repo":"local/app","number":7}`}: "there is no task",
		{"list_issues", `{"repo":"o/r"}`}:                "is not polled",
	} {
		miss := decode[task](u, asker.call(call[0], call[1]))
		equal(t, call[0]+" has found it", miss.Found, false)
		contains(t, "why", miss.Reason, why)
	}
	asker.refused("names no task", "task_status", `{"task":"soon"}`)
}

// peerAt is the puppet that runs in a task's worktree.
func (u *user) peerAt(key, id string) *peer {
	u.Helper()
	u.must(os.Symlink(filepath.Join(u.state, "worktrees", key), filepath.Join(u.home, key)))
	p := &peer{user: u, key: key, id: id}
	p.awaitBearer()
	return p
}

func TestUnreadableStateIsNeverNobody(t *testing.T) {
	u := newUser(t)
	ref := u.ok("task", "add", "Fix it")
	u.ok("epic", "add", "e", "--task", ref)
	records, _ := filepath.Glob(filepath.Join(u.state, "tracker", "*.records.json"))
	for _, damage := range [][2]string{
		{strings.TrimPrefix(records[0], u.home), `{"version":1,"data":`},
		{"state/tracker/repos.json", `{"version":99}`},
		{"state/workspaces.json", `{"version":1,"workspaces":[{"key":7}]}`},
		{"state/sessions/odd-one-0000/meta.json", `{`},
	} {
		path := filepath.Join(u.home, damage[0])
		sound, missing := os.ReadFile(path)
		u.write(damage[0], damage[1])
		u.fails(1, filepath.Base(path), "task", "status", ref)
		contains(t, "the epic's report", u.try("epic", "status").stderr, filepath.Base(path))
		u.try("task", "close", ref)
		equal(t, "the damaged file", u.homeFile(damage[0]), damage[1])
		u.write(damage[0], string(sound))
		if missing != nil {
			u.must(os.Remove(path))
		}
	}
	equal(t, "once all is mended", u.taskStatus(ref).Verdict.State, "NoWorkspace")
}
