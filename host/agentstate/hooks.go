package agentstate

import (
	"cmp"
	"encoding/json"
	"strings"
)

// Hook is what one of an agent's hooks has said.
type Hook struct {
	Status              // its State is "" for a hook that says nothing of that
	Conversation string `json:"conversation,omitempty"` // the id that resumes it
	Prompt       string `json:"prompt,omitempty"`
	Answer       string `json:"answer,omitempty"` // the last message of a turn
}

// ParseHook reads the JSON that Claude Code, Codex and Gemini CLI hand to a hook, or Codex to its notify program.
func ParseHook(data []byte) (Hook, error) {
	var fields map[string]any
	err := json.Unmarshal(data, &fields)
	text := func(keys ...string) (first string) {
		for _, key := range keys {
			value, _ := fields[key].(string)
			first = cmp.Or(first, value)
		}
		return first
	}
	hook := Hook{Conversation: text("session_id", "thread-id"), Prompt: text("prompt"), Answer: text("last_assistant_message", "last-assistant-message", "prompt_response")}
	event := text("hook_event_name", "type")
	if (event == "SessionStart" || event == "SessionEnd") && text("source") != "resume" {
		hook.Conversation = "" // before its first prompt, there is nothing to resume
	}
	switch event {
	case "SessionStart", "Interrupt":
		if text("source") != "compact" { // which comes in the middle of a turn
			hook.State = Idle
		}
	case "UserPromptSubmit", "PreToolUse", "PostToolUse", "BeforeAgent", "BeforeTool", "AfterTool":
		hook.State = Working
	case "PermissionRequest", "Notification":
		if event == "PermissionRequest" || strings.Contains(strings.ToLower(text("notification_type")), "permission") {
			input, _ := fields["tool_input"].(map[string]any)
			command, _ := input["command"].(string)
			hook.Status = Status{State: Blocked, Kind: "permission", Question: OneLine(cmp.Or(command, text("message", "tool_name")))}
		}
	case "Stop", "AfterAgent", "agent-turn-complete":
		hook.State = Done
	case "StopFailure":
		hook.State = Failed
	}
	return hook, err
}
