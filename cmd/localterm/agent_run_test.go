package main_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"localterm/host/procs"
	"localterm/registry/testkit"
)

type agentRun struct {
	RunID, Status, Reason, Findings string
	ExitCode                        *int
	Unread                          bool
	ChangedFiles                    []string
	Log                             json.RawMessage
}

func (r agentRun) outcome() string { return fmt.Sprint(r.Status, " ", exitCode(r.ExitCode)) }

// byAgent is a runner. more is members of its JSON.
func byAgent(mode, prompt string, more ...string) string {
	return fmt.Sprintf(`{%s}`, strings.Join(append(more, `"kind":"agent"`, `"sessionMode":"`+mode+`"`, `"prompt":`+asJSON(prompt)), ","))
}

func customHarness(command string, more ...string) string {
	return fmt.Sprintf(`"harness":{%s}`, strings.Join(append(more, `"kind":"custom"`, `"command":`+asJSON(command)), ","))
}

func (a automated) agentRuns() []agentRun {
	a.Helper()
	return decode[struct{ Automation struct{ Runs []agentRun } }](a.user, a.api(200, "GET", a.path, "")).Automation.Runs
}

func (a automated) awaitAgent(id string) (run agentRun) {
	a.Helper()
	testkit.Eventually(a, "the run's end", func() bool {
		runs := a.agentRuns()
		run = runs[slices.IndexFunc(runs, func(r agentRun) bool { return r.RunID == id })]
		return run.Status != "running"
	})
	return run
}

func (a automated) runAgent() agentRun {
	a.Helper()
	return a.awaitAgent(a.begin())
}

func (a automated) threadFile() string {
	return filepath.Join(a.state, "agent-sessions", filepath.Base(a.path)+".jsonl")
}

// awaitPID reads the process id that a harness writes to a file in its directory.
func (a automated) awaitPID(file string) (pid int) {
	a.Helper()
	testkit.Eventually(a, file, func() bool {
		text, _ := os.ReadFile(filepath.Join(a.dir, file))
		return json.Unmarshal(text, &pid) == nil
	})
	return pid
}

// agentProcess is the detached process of a run of this user's.
func (u *user) agentProcess(runID string) int {
	u.Helper()
	for _, pid := range procs.Children(u.supervisor().PID) {
		if slices.Contains(procs.Args(pid), runID) {
			return pid
		}
	}
	u.Fatalf("run %s has no process", runID)
	return 0
}

func TestAgentRunByACustomHarness(t *testing.T) {
	u := newUser(t, "LOCALTERM=1")
	u.serve()
	const prompt = "it's \"$(quoted)\"\né"
	a := u.automate(onWebhook, byAgent("fresh", prompt, `"model":"a/b"`, customHarness(`
		printf '%s|' "$LOCALTERM_AGENT_PROMPT" "$LOCALTERM_AGENT_SESSION_MODE" "${LOCALTERM_AGENT_SESSION_FILE-unset}" "$LOCALTERM_AGENT_MODEL" \
			"${LOCALTERM_AGENT_THINKING-unset}" "${LOCALTERM-unset}" "$(cat)"
		echo warning >&2; echo more >> dirty; echo new > committed; git add committed; git commit -qm new`)))
	setUp := u.finish(u.command("/bin/sh", "-ec", `git config --global user.name a; git config --global user.email a@example.com
		cd "$0"; git init -q; touch dirty untouched; git add .; git commit -qm first; echo old > dirty; echo old > untouched`, a.dir))
	equal(t, setUp.String(), setUp.code, 0)
	run := a.runAgent()
	equal(t, "the outcome", run.outcome(), "completed 0")
	equal(t, "the findings", run.Findings, prompt+"|fresh||a/b||unset||")
	equal(t, "the log", decode[string](u, string(run.Log)), run.Findings+"\n--- stderr ---\nwarning\n")
	equal(t, "the changed files", fmt.Sprint(run.ChangedFiles), "[committed dirty]")
	equal(t, "unread", run.Unread, true)

	silent := u.automate(onWebhook, byAgent("fresh", "p", customHarness("true"))).runAgent()
	equal(t, "a silent run", fmt.Sprintf("%s %v %s %#v", silent.outcome(), silent.Unread, silent.Log, silent.ChangedFiles), "completed 0 false null []string{}")
	long := u.automate(onWebhook, byAgent("fresh", "p", customHarness("yes 😀 | head -n 200000"))).runAgent()
	log := decode[string](u, string(long.Log))
	equal(t, "the lengths", fmt.Sprint(utf8.RuneCountInString(long.Findings), utf8.RuneCountInString(log)), "8000 65536")
	equal(t, "the cuts are marked", strings.HasSuffix(long.Findings, "\n…[truncated]") && strings.HasSuffix(log, "\n…[log truncated]"), true)
}

func TestAgentRunSaysWhyItsHarnessFailed(t *testing.T) {
	t.Parallel()
	const flood = "head -c 100000000 /dev/zero | tr '\\0' x"
	for name, c := range map[string]struct{ custom, pi, limit, outcome, reason string }{
		"a missing command":    {custom: "no-such-harness", outcome: "failed 127", reason: "not found"},
		"a status":             {custom: "echo broken >&2; exit 3", outcome: "failed 3", reason: "stderr: broken"},
		"a crash":              {custom: "kill -KILL $$", outcome: "failed -1", reason: "killed"},
		"no text":              {custom: `printf '\377\0\376\0'`, outcome: "failed 0", reason: "not text"},
		"a flood":              {custom: flood, outcome: "failed -1", reason: "more than 64 MiB"},
		"no pi":                {outcome: "failed 1", reason: "pi not found on PATH"},
		"pi crashes":           {pi: "echo out of memory >&2; kill -KILL $$", outcome: "failed 1", reason: "killed)\nstderr: out of memory"},
		"pi prints garbage":    {pi: "echo '{oops'; echo", outcome: "failed 1", reason: "not pi's protocol: {oops"},
		"pi floods":            {pi: flood + "; sleep 600", outcome: "failed 1", reason: "more than 64 MiB"},
		"pi floods its stderr": {pi: flood + " >&2; sleep 600", outcome: "failed 1", reason: "more than 64 MiB"},
		"pi does not settle":   {pi: `echo '{"type":"agent_end"}'`, outcome: "failed 1", reason: "ended before"},
		"pi hangs":             {pi: "cat >/dev/null", limit: "300", outcome: "failed 1", reason: "time limit of 300ms"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, "PATH=/usr/bin:/bin")
			// Only this login shell knows where pi is.
			u = u.with("SHELL=" + u.write("login", "#!/bin/sh\necho a greeting; PATH=$HOME/bin:$PATH; exec sh -c \"$4\""))
			runner := byAgent("fresh", "p")
			if c.custom != "" {
				runner = byAgent("fresh", "p", customHarness(c.custom))
			} else if c.pi != "" {
				u.write("bin/pi", "#!/bin/sh\n"+c.pi)
			}
			u.serve()
			run := u.automate(onWebhook, runner, `"timeoutMs":`+cmp.Or(c.limit, "null")).runAgent()
			equal(t, "the outcome", run.outcome(), c.outcome)
			contains(t, "the reason", run.Reason, c.reason)
			if c.custom == "" {
				equal(t, "the findings", run.Findings, run.Reason)
			}
		})
	}
}

func TestAgentRunIsEndedWithAllItsJobs(t *testing.T) {
	u := newUser(t)
	u.serve()
	limited := u.automate(onWebhook, byAgent("fresh", "p", customHarness("sleep 600")), `"timeoutMs":200`).runAgent()
	equal(t, "the outcome", limited.outcome()+": "+limited.Reason, "failed -1: it was stopped at its time limit of 200ms")

	// A signal ends it as the limit does, but at a moment that the test can choose.
	a := u.automate(onWebhook, byAgent("fresh", "p", customHarness("trap '' TERM HUP; echo so far; sleep 600 & echo $! > job; wait")))
	id := a.begin()
	job := a.awaitPID("job")
	u.must(syscall.Kill(u.agentProcess(id), syscall.SIGTERM))
	run := a.awaitAgent(id)
	equal(t, "the outcome", run.outcome()+" "+run.Findings, "failed -1 so far\n")
	equal(t, "the stubborn job", len(procs.Args(job)), 0)
}

func TestAgentRunOutlivesTheSupervisor(t *testing.T) {
	u := newUser(t)
	u.serve()
	runner := byAgent("fresh", "p", customHarness(untilGo+"; echo done"))
	during, after, lost := u.automate(onWebhook, runner), u.automate(onWebhook, runner), u.automate(onWebhook, runner)
	ids := []string{during.begin(), after.begin(), lost.begin()}
	lost.awaitStarts(1)
	u.must(syscall.Kill(u.agentProcess(ids[2]), syscall.SIGKILL))
	contains(t, "the reason", lost.awaitAgent(ids[2]).Reason, "without recording an outcome")
	first := u.agentProcess(ids[0])
	u.killSupervisor()
	lost.letGo()
	during.letGo()
	testkit.Eventually(t, "the first run's end", func() bool { return len(procs.Args(first)) == 0 })
	u.serve()
	equal(t, "the run that goes on", after.agentRuns()[0].Status, "running")
	after.letGo()
	for i, a := range []automated{during, after} {
		run := a.awaitAgent(ids[i])
		equal(t, "the outcome", fmt.Sprint(run.outcome(), " ", run.Findings, a.starts()), "completed 0 done\n1")
	}
}

func TestAgentThreadHasOneUserAtATime(t *testing.T) {
	u := newUser(t)
	u.serve()
	const file = `"$LOCALTERM_AGENT_SESSION_FILE"`
	a := u.automate(onWebhook, byAgent("thread", "p", customHarness(`echo in >>`+file+"; "+untilGo+`; echo out >>`+file+"; cat "+file,
		`"compactCommand":`+asJSON(`test -s `+file+` || { echo empty >&2; exit 4; }; echo short >`+file))))
	first := a.begin()
	a.awaitStarts(1)
	second := a.begin()
	contains(t, "compact", u.api(400, "POST", a.path+"/compact", ""), "is using the thread")
	contains(t, "clear", u.api(400, "POST", a.path+"/clear-thread", ""), `"clear_thread_failed"`)
	u.api(409, "GET", a.path+"/agent-session-url", "")
	a.letGo()
	a.awaitAgent(first)
	equal(t, "the thread", a.awaitAgent(second).Findings, "in\nout\nin\nout\n")
	u.api(200, "POST", a.path+"/compact", "")
	equal(t, "the thread", a.runAgent().Findings, "short\nin\nout\n")
	u.api(200, "POST", a.path+"/clear-thread", "")
	contains(t, "compact", u.api(400, "POST", a.path+"/compact", ""), `exit status 4\nstderr: empty`)

	u.must(os.Remove(filepath.Join(a.dir, "../go")))
	process := u.agentProcess(a.begin())
	a.awaitStarts(4)
	u.api(200, "DELETE", a.path, "")
	a.letGo()
	testkit.Eventually(t, "the run's end", func() bool { return len(procs.Args(process)) == 0 })
	left, _ := os.ReadDir(filepath.Dir(a.threadFile()))
	equal(t, "what is left of a deleted automation's thread", fmt.Sprint(left), "[]")

	fresh := u.automate(onWebhook, byAgent("fresh", "p"))
	contains(t, "compact", u.api(409, "POST", fresh.path+"/compact", ""), `"not_compactable"`)
	contains(t, "clear", u.api(409, "POST", fresh.path+"/clear-thread", ""), `"not_thread"`)
	contains(t, "the link", u.api(409, "GET", fresh.path+"/agent-session-url", ""), `"not_thread"`)
	equal(t, "the transcript", u.api(200, "GET", fresh.path+"/session", ""), `{"entries":[]}`)
	u.api(404, "GET", a.path+"/session", "")
}

func TestAgentRunsAreTriaged(t *testing.T) {
	u := newUser(t)
	u.serve()
	a := u.automate(onWebhook, byAgent("fresh", "p", customHarness(`printf 'two \033[31mbugs\nin all\n'`)))
	runs := []agentRun{a.runAgent(), a.runAgent(), a.runAgent()}
	unread := func() int { return len(ask[[]agentRun](u, "triage")) }
	contains(t, "the list", u.ok("triage"), runs[2].RunID[:8]+"  job")
	shown := u.ok("triage", runs[0].RunID[:8], "--keep-unread")
	if !strings.HasSuffix(shown, "bugs\nin all") || strings.Contains(shown, "\x1b") {
		t.Errorf("the findings show as %q", shown)
	}
	equal(t, "unread", unread(), 3)
	u.ok("triage", runs[0].RunID[:8])
	equal(t, "unread", unread(), 2)
	u.api(200, "POST", a.path+"/runs/"+runs[0].RunID+"/read", "")
	u.api(404, "POST", a.path+"/runs/other/read", "")
	u.fails(1, "0 runs", "triage", "other")
	u.ok("triage", "--mark-all-read")
	equal(t, "unread", unread(), 0)
	equal(t, "all", len(ask[[]agentRun](u, "triage", "--all")), 3)
	u.api(200, "POST", "/api/triage/mark-all-read", "")
	u.api(200, "POST", "/api/triage/clear-history", "")
	equal(t, "the runs", len(a.agentRuns()), 0)
}

func TestAgentSkillsAreListed(t *testing.T) {
	u := newUser(t)
	u.serve()
	for path, frontMatter := range map[string]string{
		".pi/agent/skills/loose.md":              "name: loose\ndescription: \"a: \\\"b\\\"\" # why",
		".agents/skills/loose.md":                "description: not in this root",
		".agents/skills/deep/er/SKILL.md":        "description: >-\n  folded\n  lines\nmetadata:\n  name: inner\ndisable-model-invocation: true",
		".agents/skills/deep/er/sub/SKILL.md":    "description: inside a skill",
		".agents/skills/node_modules/x/SKILL.md": "description: skipped",
		"project/.pi/skills/bare/SKILL.md":       "name: bare",
		"project/.agents/skills/own/SKILL.md":    "description: 'it''s ours'",
	} {
		u.write(path, "---\n"+frontMatter+"\n---\nThe body.\n")
	}
	u.must(os.Symlink("../..", filepath.Join(u.home, "project/.agents/skills/loop")))
	u.must(os.Symlink(filepath.Join(u.home, ".agents/skills/deep"), filepath.Join(u.home, "project/.pi/skills/again")))
	equal(t, "the skills", u.api(200, "GET", "/api/agent-skills?cwd="+u.home+"/project", ""), `{"skills":[`+
		`{"name":"loose","description":"a: \"b\"","disabled":false,"source":"global-pi"},`+
		`{"name":"er","description":"folded lines","disabled":true,"source":"global-agents"},`+
		`{"name":"own","description":"it's ours","disabled":false,"source":"project-agents"}]}`)
}
