package main_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"localterm/host/procs"
)

// entriesOf puts a log or a transcript in short.
func entriesOf(u *user, entries string) string {
	var lines []string
	for _, e := range decode[[]struct{ Type, Name, Input, Text, Summary string }](u, entries) {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(e.Type, e.Name, e.Input, e.Text, e.Summary)), " "))
	}
	return strings.Join(lines, "\n")
}

func (a automated) transcript(query string) string {
	a.Helper()
	return entriesOf(a.user, strings.TrimSuffix(strings.TrimPrefix(a.api(200, "GET", a.path+"/session"+query, ""), `{"entries":`), "}"))
}

func TestPiRunEditsAFileThroughADialogAndARetry(t *testing.T) {
	u := newUser(t)
	model := u.installPi(modelFails(500, "overloaded"), modelCalls("write", map[string]any{"path": "notes.txt", "content": "hello"}), modelSays("I wrote\u2028it."))
	u.write(".pi/agent/extensions/ask.ts", `export default (pi) => pi.on("before_agent_start", async (_, ctx) => {
		console.error("confirmed:", await ctx.ui.confirm("Sure?", "Really?"));
	});`)
	u.serve()
	a := u.automate(onWebhook, byAgent("fresh", "take notes", `"model":"fake/m1","thinking":"high"`))
	u.finish(u.command("git", "init", "-q", a.dir))
	run := a.runAgent()
	equal(t, "the outcome", run.outcome()+run.Reason, "completed 0")
	equal(t, "the findings", run.Findings, "I wrote\u2028it.")
	equal(t, "the changed files", fmt.Sprint(run.ChangedFiles), "[notes.txt]")
	log := entriesOf(u, string(run.Log))
	for _, part := range []string{"user take notes\nassistant 500", "overloaded", "\ntool write notes.txt Successfully", "\nassistant I wrote it.\ntool stderr confirmed: false"} {
		contains(t, "the log", log, part)
	}
	equal(t, "the level", model.asked(3)[2].ReasoningEffort, "high")
	contains(t, "the models", u.api(200, "GET", "/api/agent-models", ""), `{"id":"m2","name":"Second","provider":"fake"`)
}

func TestPiRunFails(t *testing.T) {
	u := newUser(t)
	u.installPi(modelFails(401, "the key has expired"), modelRuns("sleep 600 & echo $! > job; wait"))
	u.serve()
	a := u.automate(onWebhook, byAgent("fresh", "p"))
	refused := a.runAgent()
	equal(t, "the outcome", refused.outcome(), "failed 1")
	contains(t, "the findings", refused.Findings, "the key has expired")
	equal(t, "the log", entriesOf(u, string(refused.Log)), "user p\nassistant "+strings.Join(strings.Fields(refused.Findings), " "))

	id := a.begin()
	job := a.awaitPID("job")
	u.must(syscall.Kill(u.agentProcess(id), syscall.SIGTERM))
	contains(t, "the reason", a.awaitAgent(id).Reason, "terminated")
	equal(t, "the tool's job", len(procs.Args(job)), 0)

	unknown := u.automate(onWebhook, byAgent("fresh", "p", `"model":"fake/m3"`)).runAgent()
	contains(t, "the findings", unknown.Findings, "Failed to select model fake/m3: ")
}

func TestPiThreadRemembersAndIsCompacted(t *testing.T) {
	u := newUser(t)
	model := u.installPi(modelRuns("echo 42"), modelSays("first answer"), modelSays("second answer"))
	u.serve()
	a := u.automate(onWebhook, byAgent("thread", "go on", `"model":"fake/m2"`))
	first := a.runAgent()
	equal(t, "the findings", a.runAgent().Findings, "second answer")
	contains(t, "the second prompt", model.asked(3)[2].text(), "assistant: first answer")
	equal(t, "the model", model.asked(3)[2].Model, "m2")
	const firstRun = "user go on\ntool bash echo 42 42\nassistant first answer"
	equal(t, "the first run", a.transcript("?runId="+first.RunID), firstRun)

	model.then(modelSays("in short"), modelSays("in short")) // pi sums up a turn that it splits by itself
	u.api(200, "POST", a.path+"/compact", "")
	contains(t, "the thread", a.transcript(""), firstRun+"\nuser go on\nassistant second answer\ncompaction in short")
	link, err := url.Parse(decode[struct{ URL string }](u, u.api(200, "GET", a.path+"/agent-session-url", "")).URL)
	u.must(err)
	equal(t, "the link", link.Path+" "+link.Query().Get("cwd")+" "+link.Query().Get("cmd"), "/ "+a.dir+" pi --session '"+a.threadFile()+"' && exit")

	model.then(modelSays("anew"))
	u.api(200, "PATCH", a.path, `{"cwd":`+asJSON(u.jobFolder())+`}`)
	equal(t, "the thread in another directory", a.transcript("?runId="+a.runAgent().RunID), "user go on\nassistant anew")
	u.api(200, "DELETE", a.path, "")
	left, _ := os.ReadDir(filepath.Dir(a.threadFile()))
	equal(t, "what is left", fmt.Sprint(left), "[]")
}
