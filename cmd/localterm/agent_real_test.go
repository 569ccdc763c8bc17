package main_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

func TestPiIsFollowedAndResumed(t *testing.T) {
	u := newUser(t)
	release := make(chan struct{})
	model := u.installPi(modelWaits(release, modelSays("first answer")), modelFails(401, "no key"), modelSays("third answer"))
	u.serve()
	id := u.ok("spawn", "--agent", "pi", "--prompt", "remember\nthe walnut")
	equal(t, "the prompt", model.asked(1)[0].last(), "remember\nthe walnut")
	u.awaitState(id, "working")
	close(release)
	equal(t, "why the wait ends", ask[agentNews](u, "wait-idle", id).Reason, "prompt")
	u.awaitState(id, "done")
	u.turn(id, "fail now")
	equal(t, "after an error", ask[agentNews](u, "status", id).State, "error")

	u.ok("kill", id)
	u.ok("revive", id)
	u.awaitState(id, "idle")
	contains(t, "the turn", u.turn(id, "and now?").Output, "third answer")
	contains(t, "the resumed conversation", model.asked(3)[2].text(), "the walnut")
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
func (u *user) withClaude() *user {
	u.Helper()
	server := httptest.NewServer(http.HandlerFunc(claudeAnswers))
	u.Cleanup(server.Close)
	u.write(".claude.json", `{"hasCompletedOnboarding":true,"theme":"dark"}`)
	u.write("bin/claude", "#!/bin/sh\nexec '"+testkit.CachedTool(u, "claude")+"' \"$@\"\n")
	return u.with("PATH="+u.home+"/bin:"+os.Getenv("PATH"), "ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_AUTH_TOKEN=made-up", "ENABLE_TOOL_SEARCH=false",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1")
}

func TestClaudeCodeIsFollowedAndItsPromptIsNotApproved(t *testing.T) {
	u := newUser(t).withClaude()
	u.serve()
	u.ok("workspace", "add", "the-workspace", "--dir", filepath.Dir(u.write("project/file", "")))
	id := u.ok("spawn", "the-workspace", "--agent", "claude", "--arg=--permission-mode=default", "--prompt", "introduce yourself, walnut")
	u.awaitState(id, "blocked") // Enter would choose "No, exit" in this dialog
	u.awaitText(id, "No, exit")
	u.ok("session", "wait", id, "--idle-ms", "1000") // the dialog starts afresh after keys that come on its heels
	u.ok("session", "press", id, "Down")
	u.awaitText(id, "❯ Yes")
	u.ok("session", "press", id, "Enter")
	u.awaitText(id, "I am in the-workspace")
	u.awaitState(id, "done")

	blocked := ask[agentNews](u, "turn", id, "make a file")
	equal(t, "why the turn ends", blocked.Reason, "blocked")
	contains(t, "the question", blocked.Question, "touch approved")
	u.fails(1, "waits for an answer", "tell", "the-workspace", "yes", "--wait", "--timeout-ms", "1000")
	u.ok("tell", "the-workspace", "held back")
	u.ok("session", "press", id, "Escape")
	u.awaitText(id, "walnut known")
	u.awaitState(id, "done")
	_, err := os.Stat(filepath.Join(u.home, "project/approved"))
	equal(t, "the command has not run", os.IsNotExist(err), true)

	u.ok("kill", id)
	u.ok("revive", id)
	u.awaitState(id, "idle")
	contains(t, "the command", strings.Join(u.status(id).Args, " "), "--resume")
	u.awaitText(id, "held back")
}
