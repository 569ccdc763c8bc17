package automation_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"localterm/cmd/e2e"
	"localterm/host/procs"
	"localterm/registry/testkit"
)

func TestAgentRunByACustomHarness(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM=1")
	u.Serve()
	const prompt = "it's \"$(quoted)\"\né"
	a := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", prompt, `"model":"a/b"`, e2e.CustomHarness(`
		printf '%s|' "$LOCALTERM_AGENT_PROMPT" "$LOCALTERM_AGENT_SESSION_MODE" "${LOCALTERM_AGENT_SESSION_FILE-unset}" "$LOCALTERM_AGENT_MODEL" \
			"${LOCALTERM_AGENT_THINKING-unset}" "${LOCALTERM-unset}" "$(cat)"
		echo warning >&2; echo more >> dirty; echo new > committed; git add committed; git commit -qm new`)))
	setUp := u.Finish(u.Command("/bin/sh", "-ec", `git config --global user.name a; git config --global user.email a@example.com
		cd "$0"; git init -q; touch dirty untouched; git add .; git commit -qm first; echo old > dirty; echo old > untouched`, a.Dir))
	e2e.Equal(t, setUp.String(), setUp.Code, 0)
	run := a.RunAgent()
	e2e.Equal(t, "the outcome", run.Outcome(), "completed 0")
	e2e.Equal(t, "the findings", run.Findings, prompt+"|fresh||a/b||unset||")
	e2e.Equal(t, "the log", e2e.Decode[string](u, string(run.Log)), run.Findings+"\n--- stderr ---\nwarning\n")
	e2e.Equal(t, "the changed files", fmt.Sprint(run.ChangedFiles), "[committed dirty]")
	e2e.Equal(t, "unread", run.Unread, true)

	silent := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "p", e2e.CustomHarness("true"))).RunAgent()
	e2e.Equal(t, "a silent run", fmt.Sprintf("%s %v %s %#v", silent.Outcome(), silent.Unread, silent.Log, silent.ChangedFiles), "completed 0 false null []string{}")
	long := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "p", e2e.CustomHarness("yes 😀 | head -n 200000"))).RunAgent()
	log := e2e.Decode[string](u, string(long.Log))
	e2e.Equal(t, "the lengths", fmt.Sprint(utf8.RuneCountInString(long.Findings), utf8.RuneCountInString(log)), "8000 65536")
	e2e.Equal(t, "the cuts are marked", strings.HasSuffix(long.Findings, "\n…[truncated]") && strings.HasSuffix(log, "\n…[log truncated]"), true)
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
			u := e2e.NewUser(t, "PATH=/usr/bin:/bin")
			// Only this login shell knows where pi is.
			u = u.With("SHELL=" + u.Write("login", "#!/bin/sh\necho a greeting; PATH=$HOME/bin:$PATH; exec sh -c \"$4\""))
			runner := e2e.ByAgent("fresh", "p")
			if c.custom != "" {
				runner = e2e.ByAgent("fresh", "p", e2e.CustomHarness(c.custom))
			} else if c.pi != "" {
				u.Write("bin/pi", "#!/bin/sh\n"+c.pi)
			}
			u.Serve()
			run := u.Automate(e2e.OnWebhook, runner, `"timeoutMs":`+cmp.Or(c.limit, "null")).RunAgent()
			e2e.Equal(t, "the outcome", run.Outcome(), c.outcome)
			e2e.Contains(t, "the reason", run.Reason, c.reason)
			if c.custom == "" {
				e2e.Equal(t, "the findings", run.Findings, run.Reason)
			}
		})
	}
}

func TestAgentRunIsEndedWithAllItsJobs(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	limited := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "p", e2e.CustomHarness("sleep 600")), `"timeoutMs":200`).RunAgent()
	e2e.Equal(t, "the outcome", limited.Outcome()+": "+limited.Reason, "failed -1: it was stopped at its time limit of 200ms")

	// A signal ends it as the limit does, but at a moment that the test can choose.
	a := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "p", e2e.CustomHarness("trap '' TERM HUP; echo so far; sleep 600 & echo $! > job; wait")))
	id := a.Begin()
	job := a.AwaitPID("job")
	u.Must(syscall.Kill(u.AgentProcess(id), syscall.SIGTERM))
	run := a.AwaitAgent(id)
	e2e.Equal(t, "the outcome", run.Outcome()+" "+run.Findings, "failed -1 so far\n")
	e2e.Equal(t, "the stubborn job", len(procs.Args(job)), 0)
}

func TestAgentRunOutlivesTheSupervisor(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	runner := e2e.ByAgent("fresh", "p", e2e.CustomHarness(e2e.UntilGo+"; echo done"))
	during, after, lost := u.Automate(e2e.OnWebhook, runner), u.Automate(e2e.OnWebhook, runner), u.Automate(e2e.OnWebhook, runner)
	ids := []string{during.Begin(), after.Begin(), lost.Begin()}
	lost.AwaitStarts(1)
	u.Must(syscall.Kill(u.AgentProcess(ids[2]), syscall.SIGKILL))
	e2e.Contains(t, "the reason", lost.AwaitAgent(ids[2]).Reason, "without recording an outcome")
	first := u.AgentProcess(ids[0])
	u.KillSupervisor()
	lost.LetGo()
	during.LetGo()
	testkit.Eventually(t, "the first run's end", func() bool { return len(procs.Args(first)) == 0 })
	u.Serve()
	e2e.Equal(t, "the run that goes on", after.AgentRuns()[0].Status, "running")
	after.LetGo()
	for i, a := range []e2e.Automated{during, after} {
		run := a.AwaitAgent(ids[i])
		e2e.Equal(t, "the outcome", fmt.Sprint(run.Outcome(), " ", run.Findings, a.Starts()), "completed 0 done\n1")
	}
}

func TestAgentThreadHasOneUserAtATime(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	const file = `"$LOCALTERM_AGENT_SESSION_FILE"`
	a := u.Automate(e2e.OnWebhook, e2e.ByAgent("thread", "p", e2e.CustomHarness(`echo in >>`+file+"; "+e2e.UntilGo+`; echo out >>`+file+"; cat "+file,
		`"compactCommand":`+e2e.AsJSON(`test -s `+file+` || { echo empty >&2; exit 4; }; echo short >`+file))))
	first := a.Begin()
	a.AwaitStarts(1)
	second := a.Begin()
	e2e.Contains(t, "compact", u.API(400, "POST", a.Path+"/compact", ""), "is using the thread")
	e2e.Contains(t, "clear", u.API(400, "POST", a.Path+"/clear-thread", ""), `"clear_thread_failed"`)
	u.API(409, "GET", a.Path+"/agent-session-url", "")
	a.LetGo()
	a.AwaitAgent(first)
	e2e.Equal(t, "the thread", a.AwaitAgent(second).Findings, "in\nout\nin\nout\n")
	u.API(200, "POST", a.Path+"/compact", "")
	e2e.Equal(t, "the thread", a.RunAgent().Findings, "short\nin\nout\n")
	u.API(200, "POST", a.Path+"/clear-thread", "")
	e2e.Contains(t, "compact", u.API(400, "POST", a.Path+"/compact", ""), `exit status 4\nstderr: empty`)

	u.Must(os.Remove(filepath.Join(a.Dir, "../go")))
	process := u.AgentProcess(a.Begin())
	a.AwaitStarts(4)
	u.API(200, "DELETE", a.Path, "")
	a.LetGo()
	testkit.Eventually(t, "the run's end", func() bool { return len(procs.Args(process)) == 0 })
	left, _ := os.ReadDir(filepath.Dir(a.ThreadFile()))
	e2e.Equal(t, "what is left of a deleted automation's thread", fmt.Sprint(left), "[]")

	fresh := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "p"))
	e2e.Contains(t, "compact", u.API(409, "POST", fresh.Path+"/compact", ""), `"not_compactable"`)
	e2e.Contains(t, "clear", u.API(409, "POST", fresh.Path+"/clear-thread", ""), `"not_thread"`)
	e2e.Contains(t, "the link", u.API(409, "GET", fresh.Path+"/agent-session-url", ""), `"not_thread"`)
	e2e.Equal(t, "the transcript", u.API(200, "GET", fresh.Path+"/session", ""), `{"entries":[]}`)
	u.API(404, "GET", a.Path+"/session", "")
}

func TestAgentRunThatWaitsForItsThreadEndsAtASignal(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.ByAgent("thread", "p", e2e.CustomHarness(e2e.UntilGo+"; echo done")))
	first := a.Begin()
	a.AwaitStarts(1)
	second := a.Begin()
	u.Must(syscall.Kill(u.AgentProcess(second), syscall.SIGTERM))
	e2e.Contains(t, "the second", a.AwaitAgent(second).Outcome(), "failed")
	a.LetGo()
	e2e.Equal(t, "the first", a.AwaitAgent(first).Findings, "done\n")
}

func TestAgentRunsAreTriaged(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "p", e2e.CustomHarness(`printf 'two \033[31mbugs\nin all\n'`)))
	runs := []e2e.AgentRun{a.RunAgent(), a.RunAgent(), a.RunAgent()}
	unread := func() int { return len(e2e.Ask[[]e2e.AgentRun](u, "triage")) }
	e2e.Contains(t, "the list", u.OK("triage"), runs[2].RunID[:8]+"  job")
	shown := u.OK("triage", runs[0].RunID[:8], "--keep-unread")
	if !strings.HasSuffix(shown, "bugs\nin all") || strings.Contains(shown, "\x1b") {
		t.Errorf("the findings show as %q", shown)
	}
	e2e.Equal(t, "unread", unread(), 3)
	u.OK("triage", runs[0].RunID[:8])
	e2e.Equal(t, "unread", unread(), 2)
	u.API(200, "POST", a.Path+"/runs/"+runs[0].RunID+"/read", "")
	u.API(404, "POST", a.Path+"/runs/other/read", "")
	u.Fails(1, "0 runs", "triage", "other")
	u.OK("triage", "--mark-all-read")
	e2e.Equal(t, "unread", unread(), 0)
	e2e.Equal(t, "all", len(e2e.Ask[[]e2e.AgentRun](u, "triage", "--all")), 3)
	u.API(200, "POST", "/api/triage/mark-all-read", "")
	u.API(200, "POST", "/api/triage/clear-history", "")
	e2e.Equal(t, "the runs", len(a.AgentRuns()), 0)
}

func TestAgentSkillsAreListed(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	for path, frontMatter := range map[string]string{
		".pi/agent/skills/loose.md":              "name: loose\ndescription: \"a: \\\"b\\\"\" # why",
		".agents/skills/loose.md":                "description: not in this root",
		".agents/skills/deep/er/SKILL.md":        "description: >-\n  folded\n  lines\nmetadata:\n  name: inner\ndisable-model-invocation: true",
		".agents/skills/deep/er/sub/SKILL.md":    "description: inside a skill",
		".agents/skills/node_modules/x/SKILL.md": "description: skipped",
		"project/.pi/skills/bare/SKILL.md":       "name: bare",
		"project/.agents/skills/own/SKILL.md":    "description: 'it''s ours'",
	} {
		u.Write(path, "---\n"+frontMatter+"\n---\nThe body.\n")
	}
	u.Must(os.Symlink("../..", filepath.Join(u.Home, "project/.agents/skills/loop")))
	u.Must(os.Symlink(filepath.Join(u.Home, ".agents/skills/deep"), filepath.Join(u.Home, "project/.pi/skills/again")))
	e2e.Equal(t, "the skills", u.API(200, "GET", "/api/agent-skills?cwd="+u.Home+"/project", ""), `{"skills":[`+
		`{"name":"loose","description":"a: \"b\"","disabled":false,"source":"global-pi"},`+
		`{"name":"er","description":"folded lines","disabled":true,"source":"global-agents"},`+
		`{"name":"own","description":"it's ours","disabled":false,"source":"project-agents"}]}`)
}
