package agentstate

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Hook is what one of an agent's hooks has said.
type Hook struct {
	Status              // its State is "" for a hook that says nothing of that
	Conversation string `json:"conversation,omitempty"` // the id that resumes it
	Prompt       string `json:"prompt,omitempty"`
	Answer       string `json:"answer,omitempty"` // the last message of a turn
}

// A HookFormat is what one agent's hooks send, beyond what all agents have in common: the events SessionStart,
// SessionEnd and Notification, and the keys hook_event_name, session_id, prompt and last_assistant_message.
type HookFormat struct {
	// The names of the events that stand for each state. Those of Blocked ask for a permission.
	Idle, Working, Blocked, Done, Failed []string
	// The keys that it uses in place of the common ones, if any.
	EventKey, ConversationKey, AnswerKey string
}

func (f HookFormat) stateOf(event string) State {
	switch {
	case slices.Contains(f.Idle, event):
		return Idle
	case slices.Contains(f.Working, event):
		return Working
	case slices.Contains(f.Blocked, event):
		return Blocked
	case slices.Contains(f.Done, event):
		return Done
	case slices.Contains(f.Failed, event):
		return Failed
	}
	return ""
}

// hookFields is the JSON that an agent hands to a hook.
type hookFields map[string]any

// text is "" for a value that is missing or is no string.
func (f hookFields) text(key string) string {
	value, _ := f[key].(string)
	return value
}

func (f hookFields) question() string {
	input, _ := f["tool_input"].(map[string]any)
	return OneLine(cmp.Or(hookFields(input).text("command"), f.text("message"), f.text("tool_name")))
}

// ParseHook reads the JSON that an agent hands to a hook, in any of these formats.
func ParseHook(data []byte, formats []HookFormat) (Hook, error) {
	var fields hookFields
	err := json.Unmarshal(data, &fields)
	event := fields.text("hook_event_name")
	hook := Hook{
		Conversation: fields.text("session_id"),
		Prompt:       fields.text("prompt"),
		Answer:       fields.text("last_assistant_message"),
	}
	for _, format := range formats {
		event = cmp.Or(event, fields.text(format.EventKey))
		hook.Conversation = cmp.Or(hook.Conversation, fields.text(format.ConversationKey))
		hook.Answer = cmp.Or(hook.Answer, fields.text(format.AnswerKey))
	}
	for _, format := range formats {
		hook.State = cmp.Or(hook.State, format.stateOf(event))
	}

	source := fields.text("source")
	isStartOrEnd := event == "SessionStart" || event == "SessionEnd"
	if isStartOrEnd && source != "resume" {
		hook.Conversation = "" // before its first prompt, there is nothing to resume
	}
	notificationType := strings.ToLower(fields.text("notification_type"))
	switch {
	case event == "SessionStart" && source != "compact": // a compaction comes in the middle of a turn
		hook.State = Idle
	case event == "Notification" && strings.Contains(notificationType, "permission"):
		hook.State = Blocked
	}
	if hook.State == Blocked {
		hook.Kind = "permission"
		hook.Question = fields.question()
	}
	return hook, err
}
