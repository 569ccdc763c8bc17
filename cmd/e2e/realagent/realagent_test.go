package realagent_test

import (
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

func TestCodex(t *testing.T)     { testAgent(t, codex) }
func TestGeminiCLI(t *testing.T) { testAgent(t, gemini) }
func TestOpenCode(t *testing.T)  { testAgent(t, openCode) }
func TestQwenCode(t *testing.T)  { testAgent(t, qwen) }

// testAgent goes through all the steps in one session, as each start takes seconds.
func testAgent(t *testing.T, agent realAgent) {
	s := agent.install(t)
	s.User = s.With("SSH_AUTH_SOCK=" + s.Write("made-up-ssh-agent", ""))
	s.OK("integrate", agent.id)
	s.Serve()
	s.OK("workspace", "add", "the-workspace", "--dir", filepath.Join(s.Home, "project"))

	s.worksAndIsDone()
	s.asksBeforeACommand()
	s.usesBothServers()
	s.resumes()
}

func (s *session) worksAndIsDone() {
	first := s.model.answersLater("the walnut", reply{text: "It is noted."})
	s.id = s.OK("spawn", "the-workspace", "--agent", s.agent.id, "--prompt", "remember\nthe walnut")
	s.trustFolder()
	s.awaitHeard(`remember\nthe walnut`)
	s.awaitState("working")
	close(first.release)
	e2e.Equal(s, "why the wait ends", e2e.Ask[news](s.User, "wait-idle", s.id).Reason, "prompt")
	e2e.Equal(s, "the state after the turn", s.status().State, "done")
	s.await("the answer", func() bool { return strings.Contains(s.screen(), "It is noted.") })
}

func (s *session) asksBeforeACommand() {
	s.model.answers("make the first file", s.agent.runs("touch refused"))
	asked := s.turn("blocked", "make the first file")
	e2e.Contains(s, "the question", asked.Question, s.agent.question)
	s.Fails(1, "waits for an answer", "tell", "the-workspace", "yes", "--wait", "--timeout-ms", "1000")
	s.OK("tell", "the-workspace", "this was held back")
	s.tryTurn("--keys", s.keysOf(asked, s.agent.refusal))
	s.awaitHeard("this was held back")
	s.awaitState("done")
	e2e.Equal(s, "the refused command has run", s.hasFile("refused"), false)

	s.model.answers("make the second file", s.agent.runs("touch approved"))
	s.turn("prompt", "--keys", s.keysOf(s.turn("blocked", "make the second file"), s.agent.approval))
	e2e.Equal(s, "the approved command has run", s.hasFile("approved"), true)
}

// usesBothServers tries the server that spawn adds, and the server and the skill that integrate adds.
func (s *session) usesBothServers() {
	s.callTool("localterm", "whoami", object{})
	s.awaitHeard("the-workspace")
	s.callTool("localterm-terminals", "exec", object{"command": `readlink -f "$SSH_AUTH_SOCK"`})
	asked := s.awaitHeard("made-up-ssh-agent")
	knowsSkill := strings.Contains(asked.whole, "localterm/SKILL.md") || strings.Contains(asked.whole, "Drive terminal programs by turns")
	e2e.Equal(s, "the model is told of the skill", knowsSkill, true)
}

func (s *session) resumes() {
	s.OK("kill", s.id)
	s.OK("revive", s.id)
	s.OK("tell", "the-workspace", "are you back?") // the last run's input box may still be on the screen
	e2e.Contains(s, "the resumed conversation", s.awaitHeard("are you back?").whole, "the walnut")
	s.awaitState("done")
}

// Qwen Code sends no reports, so without its patterns and hooks the host knows nothing of it.
func TestAnAgentWithoutADefinition(t *testing.T) {
	s := qwen.install(t)
	s.Write("state/agent-patterns.json", `{"qwen":{}}`)
	s.id = s.Start("--cwd", filepath.Join(s.Home, "project"), "--", "qwen")
	s.await("its input box", func() bool { return strings.Contains(s.screen(), "Type your message") })
	s.OK("wait-idle", s.id)
	s.model.answers("are you up?", reply{text: "I am up."}) // until it has loaded, it only queues a text
	s.tryTurn("are you up?")
	s.await("its first answer", func() bool { return strings.Contains(s.screen(), "I am up.") })
	s.OK("wait-idle", s.id)

	slow := s.model.answersLater("take your time", reply{text: "That took a while."})
	if early := e2e.Decode[news](s.User, s.Try("turn", s.id, "take your time", "--json", "--timeout-ms", "8000").Stdout); early.Reason != "timeout" {
		t.Fatalf("the turn ends before the model has answered: %+v", early)
	}
	close(slow.release)
	done := s.tryTurn("--continue")
	e2e.Contains(t, "the screen at the turn's end", s.screen(), "That took a while.")
	e2e.Equal(t, "the question after an answer", done.Question, "")

	s.model.answers("make a file", qwen.runs("touch approved"))
	asked := s.tryTurn("make a file")
	e2e.Contains(t, "the question", asked.Question, qwen.question)
	s.tryTurn("--keys", s.keysOf(asked, qwen.approval))
	e2e.Equal(t, "the command has run", s.hasFile("approved"), true)
	e2e.Equal(t, "the agent's state", s.status().State, "")
}
