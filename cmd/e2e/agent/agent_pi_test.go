package agent_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/host/procs"
)

// entriesOf puts a log or a transcript in short.
func entriesOf(u *e2e.User, entries string) string {
	var lines []string
	for _, e := range e2e.Decode[[]struct{ Type, Name, Input, Text, Summary string }](u, entries) {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(e.Type, e.Name, e.Input, e.Text, e.Summary)), " "))
	}
	return strings.Join(lines, "\n")
}

func transcript(a e2e.Automated, query string) string {
	a.Helper()
	return entriesOf(a.User, strings.TrimSuffix(strings.TrimPrefix(a.API(200, "GET", a.Path+"/session"+query, ""), `{"entries":`), "}"))
}

func TestPiRunEditsAFileThroughADialogAndARetry(t *testing.T) {
	u := e2e.NewUser(t)
	model := u.InstallPi(e2e.ModelFails(500, "overloaded"), e2e.ModelCalls("write", map[string]any{"path": "notes.txt", "content": "hello"}), e2e.ModelSays("I wrote\u2028it."))
	u.Write(".pi/agent/extensions/ask.ts", `export default (pi) => pi.on("before_agent_start", async (_, ctx) => {
		console.error("confirmed:", await ctx.ui.confirm("Sure?", "Really?"));
	});`)
	u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "take notes", `"model":"fake/m1","thinking":"high"`))
	u.Finish(u.Command("git", "init", "-q", a.Dir))
	run := a.RunAgent()
	e2e.Equal(t, "the outcome", run.Outcome()+run.Reason, "completed 0")
	e2e.Equal(t, "the findings", run.Findings, "I wrote\u2028it.")
	e2e.Equal(t, "the changed files", fmt.Sprint(run.ChangedFiles), "[notes.txt]")
	log := entriesOf(u, string(run.Log))
	for _, part := range []string{"user take notes\nassistant 500", "overloaded", "\ntool write notes.txt Successfully", "\nassistant I wrote it.\ntool stderr confirmed: false"} {
		e2e.Contains(t, "the log", log, part)
	}
	e2e.Equal(t, "the level", model.Asked(3)[2].ReasoningEffort, "high")
	e2e.Contains(t, "the models", u.API(200, "GET", "/api/agent-models", ""), `{"id":"m2","name":"Second","provider":"fake"`)
}

func TestPiRunFails(t *testing.T) {
	u := e2e.NewUser(t)
	u.InstallPi(e2e.ModelFails(401, "the key has expired"), e2e.ModelRuns("sleep 600 & echo $! > job; wait"))
	u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "p"))
	refused := a.RunAgent()
	e2e.Equal(t, "the outcome", refused.Outcome(), "failed 1")
	e2e.Contains(t, "the findings", refused.Findings, "the key has expired")
	e2e.Equal(t, "the log", entriesOf(u, string(refused.Log)), "user p\nassistant "+strings.Join(strings.Fields(refused.Findings), " "))

	id := a.Begin()
	job := a.AwaitPID("job")
	u.Must(syscall.Kill(u.AgentProcess(id), syscall.SIGTERM))
	e2e.Contains(t, "the reason", a.AwaitAgent(id).Reason, "terminated")
	e2e.Equal(t, "the tool's job", len(procs.Args(job)), 0)

	unknown := u.Automate(e2e.OnWebhook, e2e.ByAgent("fresh", "p", `"model":"fake/m3"`)).RunAgent()
	e2e.Contains(t, "the findings", unknown.Findings, "Failed to select model fake/m3: ")
}

func TestPiThreadRemembersAndIsCompacted(t *testing.T) {
	u := e2e.NewUser(t)
	model := u.InstallPi(e2e.ModelRuns("echo 42"), e2e.ModelSays("first answer"), e2e.ModelSays("second answer"))
	u.Serve()
	a := u.Automate(e2e.OnWebhook, e2e.ByAgent("thread", "go on", `"model":"fake/m2"`))
	first := a.RunAgent()
	e2e.Equal(t, "the findings", a.RunAgent().Findings, "second answer")
	e2e.Contains(t, "the second prompt", model.Asked(3)[2].Text(), "assistant: first answer")
	e2e.Equal(t, "the model", model.Asked(3)[2].Model, "m2")
	const firstRun = "user go on\ntool bash echo 42 42\nassistant first answer"
	e2e.Equal(t, "the first run", transcript(a, "?runId="+first.RunID), firstRun)

	model.Then(e2e.ModelSays("in short"), e2e.ModelSays("in short")) // pi sums up a turn that it splits by itself
	u.API(200, "POST", a.Path+"/compact", "")
	e2e.Contains(t, "the thread", transcript(a, ""), firstRun+"\nuser go on\nassistant second answer\ncompaction in short")
	link, err := url.Parse(e2e.Decode[struct{ URL string }](u, u.API(200, "GET", a.Path+"/agent-session-url", "")).URL)
	u.Must(err)
	e2e.Equal(t, "the link", link.Path+" "+link.Query().Get("cwd")+" "+link.Query().Get("cmd"), "/ "+a.Dir+" pi --session '"+a.ThreadFile()+"' && exit")

	model.Then(e2e.ModelSays("anew"))
	u.API(200, "PATCH", a.Path, `{"cwd":`+e2e.AsJSON(u.JobFolder())+`}`)
	e2e.Equal(t, "the thread in another directory", transcript(a, "?runId="+a.RunAgent().RunID), "user go on\nassistant anew")
	u.API(200, "DELETE", a.Path, "")
	left, _ := os.ReadDir(filepath.Dir(a.ThreadFile()))
	e2e.Equal(t, "what is left", fmt.Sprint(left), "[]")
}
