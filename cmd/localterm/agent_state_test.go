package main_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

const fakeQuestion = "Allow rm: é?"

// agentNews is what status, turn and wait-idle say of an agent.
type agentNews struct {
	State                             string `json:"agent_state"`
	Reason, Question, Warning, Output string
}

// fakeAgentCommand runs testdata/fake_agent.py, which shows its state in this style.
func (u *user) fakeAgentCommand(style string) []string {
	u.Helper()
	source, err := os.ReadFile("testdata/fake_agent.py")
	u.must(err)
	return []string{python(u, "python3"), u.write("fake.py", string(source)), style}
}

func (u *user) runFakeAgent(style string) string {
	u.Helper()
	id := u.start(append([]string{"--"}, u.fakeAgentCommand(style)...)...)
	u.awaitState(id, "idle")
	return id
}

func (u *user) awaitState(id, state string) (news agentNews) {
	u.Helper()
	defer func() {
		if news.State != state {
			u.Logf("it is %+v, and shows:\n%s", news, u.try("tail", id).stdout)
		}
	}()
	testkit.Eventually(u, "the agent's state "+state, func() bool {
		news = ask[agentNews](u, "status", id)
		return news.State == state
	})
	return news
}

// awaitHeard waits for as many lines from the fake agent as these, and compares them.
func (u *user) awaitHeard(lines ...string) {
	u.Helper()
	testkit.Eventually(u, "the agent to hear "+lines[len(lines)-1], func() bool { return strings.Count(u.homeFile("heard"), "\n") >= len(lines) })
	equal(u, "what the agent has heard", u.homeFile("heard"), strings.Join(lines, "\n")+"\n")
}

func TestTheStateQueryIsAnsweredBeforeDeviceAttributes(t *testing.T) {
	u := newUser(t)
	id := u.script(`stty raw -echo; printf '\033]7501;?\033\\\033[c'; head -c 13 >answer`)
	u.awaitExit(id)
	equal(t, "the answers", u.homeFile("answer"), "\x1b]7501;?\x1b\\\x1b[?")
}

func TestABlockInAnyRecordHoldsUntilItIsCleared(t *testing.T) {
	u := newUser(t)
	id := u.script(`say() { printf '\033]7501;%s\007' "$@"; read a; }
		say state=blocked:id=startup/trust:msg=VHJ1c3Q/ state=idle; say state=clear:id=startup/trust; say state=clear`)
	equal(t, "the question", u.awaitState(id, "blocked").Question, "Trust?")
	u.ok("send", id, "\r")
	u.awaitState(id, "idle")
	u.ok("send", id, "\r")
	u.awaitState(id, "")
}

func TestTurnsFollowAnAgentByEachKindOfEvidence(t *testing.T) {
	for style, patterns := range map[string]string{
		"osc":    "",
		"hook":   "",
		"title":  `"title":{"blocked":["^blocked"],"working":["^working"],"idle":["^idle","^done"]}`,
		"screen": `"screen":{"blocked":["Allow .*"],"working":["Thinking"],"idle":[">"]}`,
	} {
		t.Run(style, func(t *testing.T) {
			u := newUser(t)
			if patterns != "" {
				u.write("state/agent-patterns.json", `{"mine":{"programs":["fake"],`+patterns+`}}`)
			}
			question := fakeQuestion
			if style == "title" {
				question = "blocked now"
			}
			id := u.runFakeAgent(style)

			turn := u.background("turn", "--json", id, "work")
			u.awaitState(id, "working")
			u.fails(1, "timeout", "wait-idle", id, "--quiet-ms", "1", "--timeout-ms", "300")
			idle := u.background("wait-idle", "--json", id)
			u.write("go", "")
			for _, waiter := range []*background{turn, idle} {
				equal(t, "why the wait ends", decode[agentNews](u, waiter.line()).Reason, "prompt")
			}
			u.awaitState(id, "done")

			for _, args := range [][]string{{"turn", id, "ask"}, {"wait-idle", id}, {"turn", id, "not for the prompt"}} {
				news := ask[agentNews](u, args[0], args[1:]...)
				equal(t, strings.Join(args, " "), news.Reason+": "+news.Question, "blocked: "+question)
			}
			u.ok("send", id, "n")
			u.awaitState(id, "done")
			u.awaitHeard("started", "work", "ask", "refused")
		})
	}
}

func TestDamagedPatternsAreNamed(t *testing.T) {
	u := newUser(t)
	u.write("state/agent-patterns.json", `{"mine":{"screen":{"idle":["("]}}}`)
	contains(t, "the warning", u.awaitState(u.runFakeAgent("osc"), "idle").Warning, "agent-patterns.json is ignored: mine: error parsing regexp")
}

func TestAHookNeverFailsOrPrints(t *testing.T) {
	u := newUser(t)
	for _, r := range []result{u.stdin("{").try("hook"), u.with("LOCALTERM_SESSION_ID=gone").try("hook", `{"type":"agent-turn-complete"}`)} {
		equal(t, r.String(), r.code == 0 && r.stdout+r.stderr == "", true)
	}
}

func TestTellHoldsAtAPromptAndKeepsTheOrder(t *testing.T) {
	u := newUser(t)
	id := u.runFakeAgent("osc")
	u.turn(id, "ask")
	contains(t, "the note", u.try("tell", id, "\n \none\x1b[201~\r\ntwo\x03\n").stderr, fakeQuestion)
	u.ok("tell", id, "second", "--key", "k")
	u.ok("tell", id, "second", "--key", "k")
	u.fails(1, "dropped", "tell", id, "late", "--wait", "--timeout-ms", "200")
	u.fails(1, "blank", "tell", id, "\x1b \n")
	u.ok("tell", id, "third", "--no-submit")
	u.ok("send", id, "n")
	u.ok("tell", id, "!", "--wait")
	u.awaitHeard("started", "ask", "refused", `one[201~\ntwo`, "second", "third!")
	events, err := os.ReadFile(u.file(id, "events.jsonl"))
	u.must(err)
	equal(t, "drops on record", strings.Count(string(events), "the text was dropped"), 1)
	equal(t, "the text on record", strings.Contains(string(events), "second"), false)
}

func TestAPromptBetweenPasteAndEnterIsNotApproved(t *testing.T) {
	u := newUser(t)
	id := u.runFakeAgent("osc")
	u.turn(id, "arm")
	equal(t, "the turn", u.turn(id, "by turn").Reason, "blocked")
	u.ok("send", id, "n")
	u.awaitState(id, "done")

	u.turn(id, "arm")
	u.fails(1, fakeQuestion, "tell", id, "dropped", "--wait", "--timeout-ms", "1000")
	u.ok("send", id, "n")
	u.awaitState(id, "done")

	u.turn(id, "arm")
	u.ok("tell", id, "pasted again")
	u.awaitState(id, "blocked")
	u.ok("send", id, "n")
	u.awaitHeard("started", "arm", "refused", "arm", "refused", "arm", "refused", "pasted again")
}

// Claude Code does this after its trust dialog, whose last lines look like its input box.
func TestNothingIsTypedInAGapBetweenReports(t *testing.T) {
	u := newUser(t)
	id := u.start(u.write("claude", "#!/bin/sh\n"+`printf '\033[?2004h\033]7501;state=blocked\007\033]7501;state=clear\007❯ Yes\n'; read a`))
	u.awaitText(id, "Yes")
	u.fails(1, "has not shown its input box", "tell", id, "early", "--wait", "--timeout-ms", "500")
	u.fails(1, "nothing was typed", "turn", id, "early", "--timeout-ms", "500")
}

func TestTellNeverTypesIntoAShell(t *testing.T) {
	u := newUser(t)
	refused := func(id string) {
		t.Helper()
		u.fails(1, "a shell has the terminal", "tell", id, "touch ran", "--wait", "--timeout-ms", "500")
	}
	command := strings.Join(u.fakeAgentCommand("osc"), " ") + "; stty sane"
	id := u.start("--", testkit.Need(t, "bash"), "--norc")
	refused(id)
	u.ok("send", id, command+"\r")
	u.awaitState(id, "idle")
	u.ok("tell", id, "quit", "--wait")
	u.awaitState(id, "")
	refused(id)

	wrapped := u.script(command + "; echo ended; exec sh")
	u.ok("tell", wrapped, "quit", "--wait")
	u.awaitText(wrapped, "ended")
	refused(wrapped)
	u.awaitHeard("started", "quit", "started", "quit")
	_, err := os.Stat(filepath.Join(u.home, "ran"))
	equal(t, "the text has not run", os.IsNotExist(err), true)
}

func TestAnAgentsBlockAndEndAreShownAndNotified(t *testing.T) {
	u := newUser(t)
	u.serve()
	r := u.receive()
	u.ok("notify", "setup", "--webhook", r.url, "--work-seconds", "1")
	id := u.runFakeAgent("osc")
	shown := func() string {
		view := decode[map[string]any](u, u.api(200, "GET", "/api/desktop/sessions/"+id, ""))
		text, _ := json.Marshal([]any{view["kind"], view["words"], view["question"]})
		return string(text)
	}
	u.turn(id, "ask")
	equal(t, "the question without --screen", strings.Contains(r.expect(id, "blocked", "waits for an answer").body, "Allow"), false)
	equal(t, "on the desktop", shown(), `["question","Needs an answer","`+fakeQuestion+`"]`)
	contains(t, "on the phone", u.fetch("GET", u.base()+"/sessions.json", "").body, `"last_line":"`+fakeQuestion)
	u.ok("send", id, "n")
	r.expect(id, "done", "done")
	equal(t, "on the desktop", shown(), `["waiting","Done",null]`)

	u.ok("tell", id, "work")
	u.awaitText(id, "Thinking long") // enough to count as waiting
	u.write("go", "")
	r.expect(id, "done", "done")
	u.ok("notify", "setup", "--webhook", r.url, "--work-seconds", "1", "--screen")
	u.turn(id, "ask")
	r.expect(id, "blocked", "The agent asks: "+fakeQuestion)
}
