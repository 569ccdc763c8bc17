package agent_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestPiIsFollowedAndResumed(t *testing.T) {
	u := e2e.NewUser(t)
	release := make(chan struct{})
	model := u.InstallPi(e2e.ModelWaits(release, e2e.ModelSays("first answer")), e2e.ModelFails(401, "no key"), e2e.ModelSays("third answer"))
	u.Serve()
	id := u.OK("spawn", "--agent", "pi", "--prompt", "remember\nthe walnut")
	e2e.Equal(t, "the prompt", model.Asked(1)[0].Last(), "remember\nthe walnut")
	awaitState(u, id, "working")
	close(release)
	e2e.Equal(t, "why the wait ends", e2e.Ask[e2e.AgentNews](u, "wait-idle", id).Reason, "prompt")
	awaitState(u, id, "done")
	u.Turn(id, "fail now")
	e2e.Equal(t, "after an error", e2e.Ask[e2e.AgentNews](u, "status", id).State, "error")

	u.OK("kill", id)
	u.OK("revive", id)
	awaitState(u, id, "idle")
	e2e.Contains(t, "the turn", u.Turn(id, "and now?").Output, "third answer")
	e2e.Contains(t, "the resumed conversation", model.Asked(3)[2].Text(), "the walnut")
}

// claudeAnswers speaks the Messages API. Two prompts make it call a tool.
func claudeAnswers(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
		Tools []any
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil || r.URL.Path != "/v1/messages" {
		http.NotFound(w, r)
		return
	}
	var all, newest string
	for _, m := range asked.Messages {
		all = all + string(m.Content)
		newest = newest + string(m.Content)
		if m.Role == "assistant" {
			newest = ""
		}
	}
	type fields = map[string]any
	block, delta, stop := fields{"type": "text", "text": ""}, fields{"type": "text_delta", "text": fmt.Sprint("walnut known: ", strings.Contains(all, "walnut"))}, "end_turn"
	call := func(tool, input string) {
		block, stop = fields{"type": "tool_use", "id": fmt.Sprint("toolu_", len(all)), "name": tool, "input": fields{}}, "tool_use"
		delta = fields{"type": "input_json_delta", "partial_json": input}
	}
	switch {
	case len(asked.Tools) == 0: // it wants a title
	case strings.Contains(newest, "introduce yourself"):
		call("mcp__localterm__whoami", "{}")
	case strings.Contains(newest, "make a file"):
		call("Bash", `{"command":"touch approved"}`)
	case strings.Contains(newest, "tool_result") && strings.Contains(newest, "the-workspace"):
		delta["text"] = "I am in the-workspace"
	}
	w.Header().Set("Content-Type", "text/event-stream")
	usage := fields{"input_tokens": 1, "output_tokens": 1}
	for _, event := range []fields{
		{"type": "message_start", "message": fields{"id": fmt.Sprint("msg_", len(all)), "type": "message", "role": "assistant", "model": "fake", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": fields{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	} {
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], data)
	}
}

// withClaude is the user with the real Claude Code, past its first-run questions, and with claudeAnswers for a model.
func withClaude(u *e2e.User) *e2e.User {
	u.Helper()
	server := httptest.NewServer(http.HandlerFunc(claudeAnswers))
	u.Cleanup(server.Close)
	u.Write(".claude.json", `{"hasCompletedOnboarding":true,"theme":"dark"}`)
	u.Write("bin/claude", "#!/bin/sh\nexec '"+testkit.CachedTool(u, "claude")+"' \"$@\"\n")
	return u.With("PATH="+u.Home+"/bin:"+os.Getenv("PATH"), "ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_AUTH_TOKEN=made-up", "ENABLE_TOOL_SEARCH=false",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1")
}

func TestClaudeCodeIsFollowedAndItsPromptIsNotApproved(t *testing.T) {
	u := withClaude(e2e.NewUser(t))
	u.Serve()
	u.OK("workspace", "add", "the-workspace", "--dir", filepath.Dir(u.Write("project/file", "")))
	id := u.OK("spawn", "the-workspace", "--agent", "claude", "--arg=--permission-mode=default", "--prompt", "introduce yourself, walnut")
	awaitState(u, id, "blocked") // Enter would choose "No, exit" in this dialog
	u.AwaitText(id, "No, exit")
	u.OK("session", "wait", id, "--idle-ms", "1000") // the dialog starts afresh after keys that come on its heels
	u.OK("session", "press", id, "Down")
	u.AwaitText(id, "❯ Yes")
	u.OK("session", "press", id, "Enter")
	u.AwaitText(id, "I am in the-workspace")
	awaitState(u, id, "done")

	blocked := e2e.Ask[e2e.AgentNews](u, "turn", id, "make a file")
	e2e.Equal(t, "why the turn ends", blocked.Reason, "blocked")
	e2e.Contains(t, "the question", blocked.Question, "touch approved")
	u.Fails(1, "waits for an answer", "tell", "the-workspace", "yes", "--wait", "--timeout-ms", "1000")
	u.OK("tell", "the-workspace", "held back")
	u.OK("session", "press", id, "Escape")
	u.AwaitText(id, "walnut known")
	awaitState(u, id, "done")
	_, err := os.Stat(filepath.Join(u.Home, "project/approved"))
	e2e.Equal(t, "the command has not run", os.IsNotExist(err), true)

	u.OK("kill", id)
	u.OK("revive", id)
	awaitState(u, id, "idle")
	e2e.Contains(t, "the command", strings.Join(u.Status(id).Args, " "), "--resume")
	u.AwaitText(id, "held back")
}
