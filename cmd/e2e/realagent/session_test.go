package realagent_test

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"localterm/cmd/e2e"
	"localterm/host/wire"
)

// patience is above testkit's, since some of these programs take half a minute to start on a busy machine.
const patience = 2 * time.Minute

// A session is one real agent at work in the folder "project", with a model of its own.
type session struct {
	*e2e.User
	agent realAgent
	model *model
	id    string
}

// news is what status and turn say of it.
type news struct {
	e2e.AgentNews
	Choices []wire.Choice
}

func (s *session) status() news { return e2e.Ask[news](s.User, "status", s.id) }

func (s *session) screen() string { return s.Try("session", "capture", s.id).Stdout }

func (s *session) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited in vain for %s: it is %+v, and shows:\n%s", what, s.status(), s.screen())
		}
	}
}

func (s *session) awaitState(state string) {
	s.Helper()
	s.await("the state "+state, func() bool { return s.status().State == state })
}

// awaitHeard waits until the model has been sent these words.
func (s *session) awaitHeard(words string) (asked request) {
	s.Helper()
	s.await("the model to hear "+words, func() (found bool) {
		asked, found = s.model.heard(words)
		return found
	})
	return asked
}

// turn takes a turn that must end for this reason. args is a text, or flags.
func (s *session) turn(reason string, args ...string) news {
	s.Helper()
	result := s.tryTurn(args...)
	if result.Reason != reason {
		s.Fatalf("the turn %q ends with %+v, want the reason %s; it shows:\n%s", args, result, reason, s.screen())
	}
	return result
}

func (s *session) tryTurn(args ...string) news {
	s.Helper()
	return e2e.Decode[news](s.User, s.Try(append([]string{"turn", s.id, "--json", "--timeout-ms", "50000"}, args...)...).Stdout)
}

// keysOf is the keys of the choice whose label begins so.
func (s *session) keysOf(asked news, label string) string {
	s.Helper()
	for _, choice := range asked.Choices {
		if strings.HasPrefix(choice.Label, label) {
			return choice.Keys
		}
	}
	s.Fatalf("no choice %q in %+v; it shows:\n%s", label, asked, s.screen())
	return ""
}

// trustFolder answers the dialog that the agent starts with, if it has one.
func (s *session) trustFolder() {
	s.Helper()
	if s.agent.trustChoice == "" {
		return
	}
	s.awaitState("blocked")
	s.OK("wait-idle", s.id) // status may catch a dialog half drawn
	s.OK(append([]string{"session", "press", s.id}, strings.Fields(s.keysOf(s.status(), s.agent.trustChoice))...)...)
}

// callTool has the agent call a tool of an MCP server, approves that if it asks, and waits for the turn's end.
func (s *session) callTool(server, tool string, arguments object) {
	s.Helper()
	prompt := "please call " + tool + " of " + server
	s.model.answers(prompt, s.agent.calls(server, tool, arguments))
	if asked := s.tryTurn(prompt); asked.Reason == "blocked" {
		if len(asked.Choices) == 0 || asked.Question == "" {
			s.Fatalf("a tool's prompt reads as %+v:\n%s", asked, s.screen())
		}
		s.turn("prompt", "--keys", asked.Choices[0].Keys)
	}
}

func (s *session) hasFile(name string) bool {
	_, err := os.Stat(filepath.Join(s.Home, "project", name))
	return err == nil
}
