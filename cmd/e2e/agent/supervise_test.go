package agent_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// An agent pays for these in every conversation.
func TestSkillAndToolListAreSmall(t *testing.T) {
	const limit = 6000
	u := e2e.NewUser(t)
	mcp := u.OpenMCP()
	mcp.Say(e2e.Rpc("tools/list", `{}`))
	tools := mcp.Line()
	e2e.Contains(t, "tools/list", tools, `"name":"turn"`)
	for name, text := range map[string]string{"the skill": u.OK("skill"), "tools/list": tools} {
		if len(text) >= limit {
			t.Errorf("%s has %d bytes, and must stay under %d", name, len(text), limit)
		}
	}
}

const sumTest = `const { test } = require('node:test')
test('sum adds', () => require('node:assert').equal(require('./sum.js')(2, 3), 5))
`

type choice struct{ Label, Keys string }

type askingSession struct {
	ID, Name, Note, Question string
	Choices                  []choice
}

// Nothing here sleeps or polls: each step is one call, as an agent would make it.
func TestAnAgentSupervisesJobsAndFindsWhatFailed(t *testing.T) {
	u := e2e.NewUser(t)
	u.NeedProbe()
	startAServer(u)
	breakAndFixATest(u)
	answerAJobsQuestion(u)
	chooseFromAMenu(u)

	u.Start("--name", "work", "--note", "release steps", "--", testkit.Need(t, "bash"))
	u.Write("migrate.sh", "echo 'reading schema'; echo 'fatal: column owner is missing' >&2; exit 3\n")
	u.OK("session", "exec", "work", "echo preparing")
	u.Turn("work", "sh migrate.sh")
	u.Turn("work", "clear")
	u.OK("kill", "work")
	findWhatFailed(u)

	u.OK("kill", "web", "tests")
	u.OK("rm", "--ended")
	e2e.Equal(t, "what is left", u.OK("list", "--json"), "[]")
}

func startAServer(u *e2e.User) {
	u.Start("--name", "web", "--note", "dev server", "--", testkit.Need(u, "node"), "-e",
		`require('http').createServer((_, reply) => reply.end('up')).listen(0, '127.0.0.1')`)
	fetch := func() string {
		port := u.Wait("web", "--listening").ListeningPorts[0]
		return u.Fetch(http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/", port), "").Body
	}
	e2e.Equal(u, "the server", fetch(), "up")
	u.OK("revive", "web", "--restart")
	e2e.Equal(u, "the server after a restart", fetch(), "up")
}

func breakAndFixATest(u *e2e.User) {
	const result = `fail \d+`
	u.Write("sum.test.js", sumTest)
	source := u.Write("sum.js", "module.exports = (a, b) => a + b\n")
	u.Start("--name", "tests", "--note", "watcher", "--", testkit.Need(u, "node"), "--test", "--watch", "sum.test.js")
	run := u.Wait("tests", "--regex", result)
	e2e.Contains(u, "the first run", run.Match, "fail 0")
	for _, edit := range [][2]string{{"a - b", "fail 1"}, {"b + a", "fail 0"}} {
		overwrite(u, source, "module.exports = (a, b) => "+edit[0]+"\n")
		run = u.Wait("tests", "--regex", result, "--since", run.Cursor)
		e2e.Contains(u, "the run with "+edit[0], run.Match, edit[1])
	}
}

// overwrite changes a file by one write. For a truncation and a write, a slow machine may run the tests twice.
func overwrite(u *e2e.User, path, text string) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	u.Must(err)
	_, err = file.WriteString(text)
	u.Must(errors.Join(err, file.Close()))
}

func keysOf(u *e2e.User, session, label string) string {
	u.Helper()
	choices := e2e.Ask[askingSession](u, "status", session).Choices
	i := slices.IndexFunc(choices, func(c choice) bool { return c.Label == label })
	if i < 0 {
		u.Fatalf("%s offers no %q, but %v", session, label, choices)
	}
	return choices[i].Keys
}

func answerAJobsQuestion(u *e2e.User) {
	u.Script(`printf 'Overwrite prod.db? [y/N] '; read -r answer; echo "answer: $answer"`, "--name", "deploy")
	asked := u.Wait("web", "tests", "deploy", "--any", "--needs-input")
	e2e.Equal(u, "who asks what", asked.Name+": "+asked.Question, "deploy: Overwrite prod.db? [y/N]")
	e2e.Contains(u, "the answer", u.OK("turn", "deploy", "--keys", keysOf(u, "deploy", "No")), "answer: n")
	u.OK("wait", "deploy")
}

func chooseFromAMenu(u *e2e.User) {
	u.Script(testkit.Need(u, "whiptail")+` --menu 'Which region?' 12 40 3 east A west B north C 2>region`, "--name", "setup")
	e2e.Contains(u, "the menu", u.Wait("setup", "--needs-input").Question, "Which region?")
	moved := e2e.Ask[struct{ Highlighted []struct{ Text string } }](u, "turn", "setup", "--keys", "Down Down")
	e2e.Contains(u, "what is selected", fmt.Sprint(moved.Highlighted), "north")
	u.OK("turn", "setup", "--keys", "Enter")
	u.OK("wait", "setup")
	e2e.Equal(u, "the choice", u.FileText("region"), "north")
}

// findWhatFailed knows of no session, and uses only list, history and grep.
func findWhatFailed(u *e2e.User) {
	type command struct {
		N        int
		Command  string
		ExitCode int `json:"exit_code"`
	}
	var failures []string
	for _, session := range e2e.Ask[[]askingSession](u, "list") {
		for _, c := range e2e.Ask[[]command](u, "history", session.ID) {
			if c.ExitCode != 0 {
				output := u.Try("history", session.ID, strconv.Itoa(c.N)).Stdout
				failures = append(failures, fmt.Sprintf("%s: %s gave %d: %s", session.Note, c.Command, c.ExitCode, output))
			}
		}
	}
	e2e.Equal(u, "by history", strings.Join(failures, ""), "release steps: sh migrate.sh gave 3: reading schema\nfatal: column owner is missing\n")
	found := e2e.Ask[[]struct{ Name, Text string }](u, "grep", "-i", "FATAL")
	e2e.Equal(u, "by grep", fmt.Sprint(found), "[{work fatal: column owner is missing}]")
}
