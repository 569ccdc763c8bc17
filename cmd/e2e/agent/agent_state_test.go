package agent_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

const fakeQuestion = "Allow rm: é?"

// fakeAgentCommand runs testdata/fake_agent.py, which shows its state in this style.
func fakeAgentCommand(u *e2e.User, style string) []string {
	u.Helper()
	source, err := os.ReadFile("testdata/fake_agent.py")
	u.Must(err)
	return []string{e2e.Python(u, "python3"), u.Write("fake.py", string(source)), style}
}

func runFakeAgent(u *e2e.User, style string) string {
	u.Helper()
	id := u.Start(append([]string{"--"}, fakeAgentCommand(u, style)...)...)
	awaitState(u, id, "idle")
	return id
}

func awaitState(u *e2e.User, id, state string) (news e2e.AgentNews) {
	u.Helper()
	defer func() {
		if news.State != state {
			u.Logf("it is %+v, and shows:\n%s", news, u.Try("tail", id).Stdout)
		}
	}()
	testkit.Eventually(u, "the agent's state "+state, func() bool {
		news = e2e.Ask[e2e.AgentNews](u, "status", id)
		return news.State == state
	})
	return news
}

// awaitHeard waits for as many lines from the fake agent as these, and compares them.
func awaitHeard(u *e2e.User, lines ...string) {
	u.Helper()
	testkit.Eventually(u, "the agent to hear "+lines[len(lines)-1], func() bool { return strings.Count(u.HomeFile("heard"), "\n") >= len(lines) })
	e2e.Equal(u, "what the agent has heard", u.HomeFile("heard"), strings.Join(lines, "\n")+"\n")
}

func TestTheStateQueryIsAnsweredBeforeDeviceAttributes(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`stty raw -echo; printf '\033]7501;?\033\\\033[c'; head -c 13 >answer`)
	u.AwaitExit(id)
	e2e.Equal(t, "the answers", u.HomeFile("answer"), "\x1b]7501;?\x1b\\\x1b[?")
}

func TestABlockInAnyRecordHoldsUntilItIsCleared(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`say() { printf '\033]7501;%s\007' "$@"; read a; }
		say state=blocked:id=startup/trust:msg=VHJ1c3Q/ state=idle; say state=clear:id=startup/trust; say state=clear`)
	e2e.Equal(t, "the question", awaitState(u, id, "blocked").Question, "Trust?")
	u.OK("send", id, "\r")
	awaitState(u, id, "idle")
	u.OK("send", id, "\r")
	awaitState(u, id, "")
}

func TestTurnsFollowAnAgentByEachKindOfEvidence(t *testing.T) {
	for style, patterns := range map[string]string{
		"osc":    "",
		"hook":   "",
		"title":  `"title":{"blocked":["^blocked"],"working":["^working"],"idle":["^idle","^done"]}`,
		"screen": `"screen":{"blocked":["Allow .*"],"working":["Thinking"],"idle":[">"]}`,
	} {
		t.Run(style, func(t *testing.T) {
			u := e2e.NewUser(t)
			if patterns != "" {
				u.Write("state/agent-patterns.json", `{"mine":{"programs":["fake"],`+patterns+`}}`)
			}
			question := fakeQuestion
			if style == "title" {
				question = "blocked now"
			}
			id := runFakeAgent(u, style)

			turn := u.Background("turn", "--json", id, "work")
			awaitState(u, id, "working")
			u.Fails(1, "timeout", "wait-idle", id, "--quiet-ms", "1", "--timeout-ms", "300")
			idle := u.Background("wait-idle", "--json", id)
			u.Write("go", "")
			for _, waiter := range []*e2e.Background{turn, idle} {
				e2e.Equal(t, "why the wait ends", e2e.Decode[e2e.AgentNews](u, waiter.Line()).Reason, "prompt")
			}
			awaitState(u, id, "done")

			for _, args := range [][]string{{"turn", id, "ask"}, {"wait-idle", id}, {"turn", id, "not for the prompt"}} {
				news := e2e.Ask[e2e.AgentNews](u, args[0], args[1:]...)
				e2e.Equal(t, strings.Join(args, " "), news.Reason+": "+news.Question, "blocked: "+question)
			}
			u.OK("send", id, "n")
			awaitState(u, id, "done")
			awaitHeard(u, "started", "work", "ask", "refused")
		})
	}
}

func TestDamagedPatternsAreNamed(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("state/agent-patterns.json", `{"mine":{"screen":{"idle":["("]}}}`)
	e2e.Contains(t, "the warning", awaitState(u, runFakeAgent(u, "osc"), "idle").Warning, "agent-patterns.json is ignored: mine: error parsing regexp")
}

func TestAHookNeverFailsOrPrints(t *testing.T) {
	u := e2e.NewUser(t)
	for _, r := range []e2e.Result{u.Stdin("{").Try("hook"), u.With("LOCALTERM_SESSION_ID=gone").Try("hook", `{"type":"agent-turn-complete"}`)} {
		e2e.Equal(t, r.String(), r.Code == 0 && r.Stdout+r.Stderr == "", true)
	}
}

func TestTellHoldsAtAPromptAndKeepsTheOrder(t *testing.T) {
	u := e2e.NewUser(t)
	id := runFakeAgent(u, "osc")
	u.Turn(id, "ask")
	e2e.Contains(t, "the note", u.Try("tell", id, "\n \none\x1b[201~\r\ntwo\x03\n").Stderr, fakeQuestion)
	u.OK("tell", id, "second", "--key", "k")
	u.OK("tell", id, "second", "--key", "k")
	u.Fails(1, "dropped", "tell", id, "late", "--wait", "--timeout-ms", "200")
	u.Fails(1, "blank", "tell", id, "\x1b \n")
	u.OK("tell", id, "third", "--no-submit")
	u.OK("send", id, "n")
	u.OK("tell", id, "!", "--wait")
	awaitHeard(u, "started", "ask", "refused", `one[201~\ntwo`, "second", "third!")
	events, err := os.ReadFile(u.File(id, "events.jsonl"))
	u.Must(err)
	e2e.Equal(t, "drops on record", strings.Count(string(events), "the text was dropped"), 1)
	e2e.Equal(t, "the text on record", strings.Contains(string(events), "second"), false)
}

func TestAPromptBetweenPasteAndEnterIsNotApproved(t *testing.T) {
	u := e2e.NewUser(t)
	id := runFakeAgent(u, "osc")
	u.Turn(id, "arm")
	e2e.Equal(t, "the turn", u.Turn(id, "by turn").Reason, "blocked")
	u.OK("send", id, "n")
	awaitState(u, id, "done")

	u.Turn(id, "arm")
	u.Fails(1, fakeQuestion, "tell", id, "dropped", "--wait", "--timeout-ms", "1000")
	u.OK("send", id, "n")
	awaitState(u, id, "done")

	u.Turn(id, "arm")
	u.OK("tell", id, "pasted again")
	awaitState(u, id, "blocked")
	u.OK("send", id, "n")
	awaitHeard(u, "started", "arm", "refused", "arm", "refused", "arm", "refused", "pasted again")
}

// Claude Code does this after its trust dialog, whose last lines look like its input box.
func TestNothingIsTypedInAGapBetweenReports(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start(u.Write("claude", "#!/bin/sh\n"+`printf '\033[?2004h\033]7501;state=blocked\007\033]7501;state=clear\007❯ Yes\n'; read a`))
	u.AwaitText(id, "Yes")
	u.Fails(1, "has not shown its input box", "tell", id, "early", "--wait", "--timeout-ms", "500")
	u.Fails(1, "nothing was typed", "turn", id, "early", "--timeout-ms", "500")
}

func TestTellNeverTypesIntoAShell(t *testing.T) {
	u := e2e.NewUser(t)
	refused := func(id string) {
		t.Helper()
		u.Fails(1, "a shell has the terminal", "tell", id, "touch ran", "--wait", "--timeout-ms", "500")
	}
	command := strings.Join(fakeAgentCommand(u, "osc"), " ") + "; stty sane"
	id := u.Start("--", testkit.Need(t, "bash"), "--norc")
	refused(id)
	u.OK("send", id, command+"\r")
	awaitState(u, id, "idle")
	u.OK("tell", id, "quit", "--wait")
	awaitState(u, id, "")
	refused(id)

	wrapped := u.Script(command + "; echo ended; exec sh")
	u.OK("tell", wrapped, "quit", "--wait")
	u.AwaitText(wrapped, "ended")
	refused(wrapped)
	awaitHeard(u, "started", "quit", "started", "quit")
	_, err := os.Stat(filepath.Join(u.Home, "ran"))
	e2e.Equal(t, "the text has not run", os.IsNotExist(err), true)
}

func TestAnAgentsBlockAndEndAreShownAndNotified(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	r := u.Receive()
	u.OK("notify", "setup", "--webhook", r.URL, "--work-seconds", "1")
	id := runFakeAgent(u, "osc")
	shown := func() string {
		view := e2e.Decode[map[string]any](u, u.API(200, "GET", "/api/desktop/sessions/"+id, ""))
		text, _ := json.Marshal([]any{view["kind"], view["words"], view["question"]})
		return string(text)
	}
	u.Turn(id, "ask")
	e2e.Equal(t, "the question without --screen", strings.Contains(r.Expect(id, "blocked", "waits for an answer").Body, "Allow"), false)
	e2e.Equal(t, "on the desktop", shown(), `["question","Needs an answer","`+fakeQuestion+`"]`)
	e2e.Contains(t, "on the phone", u.Fetch("GET", u.Base()+"/sessions.json", "").Body, `"last_line":"`+fakeQuestion)
	u.OK("send", id, "n")
	r.Expect(id, "done", "done")
	e2e.Equal(t, "on the desktop", shown(), `["waiting","Done",null]`)

	u.OK("tell", id, "work")
	u.AwaitText(id, "Thinking long") // enough to count as waiting
	u.Write("go", "")
	r.Expect(id, "done", "done")
	u.OK("notify", "setup", "--webhook", r.URL, "--work-seconds", "1", "--screen")
	u.Turn(id, "ask")
	r.Expect(id, "blocked", "The agent asks: "+fakeQuestion)
}
