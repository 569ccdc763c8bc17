package harness

import (
	"cmp"
	"encoding/json"
	"strings"
)

const maxInput = 200

// Entry is one step of a run's log, or of a thread's transcript.
type Entry struct {
	Type         string  `json:"type" is:"oneof=user|assistant|tool|compaction"`
	Name         string  `json:"name,omitempty" doc:"The tool's."`
	Input        string  `json:"input,omitempty" doc:"What the tool was given, in short."`
	Text         *string `json:"text,omitempty" doc:"Every entry has it but a compaction."`
	Thinking     string  `json:"thinking,omitempty"`
	Summary      *string `json:"summary,omitempty"`
	TokensBefore *int64  `json:"tokensBefore,omitempty"`
}

func (e Entry) size() int {
	return len(*cmp.Or(e.Text, e.Summary)) + len(e.Thinking) + len(e.Input)
}

type message struct {
	Role, StopReason, ErrorMessage, ToolCallID, ToolName string
	Content                                              content
}

type block struct {
	Type, Text, Thinking, ID, Name string
	Arguments, Input               map[string]any
	ToolUseID                      string `json:"tool_use_id"`
	Content                        content
}

// content is blocks. A bare string stands for one of text.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if data[0] == '"' && json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
	} else {
		_ = json.Unmarshal(data, (*[]block)(c)) // what is of another shape is left out
	}
	return nil
}

func (c content) joined() (text, thinking string) {
	var texts, thoughts strings.Builder
	for _, b := range c {
		switch b.Type {
		case "text":
			texts.WriteString(b.Text)
		case "thinking":
			thoughts.WriteString(b.Thinking)
		}
	}
	return texts.String(), thoughts.String()
}

// An entryLog turns messages into redacted entries, and keeps the newest.
type entryLog struct {
	redactor            Redactor
	maxEntries, maxText int
	clipTool            func(string) string

	entries []Entry
	size    int
	calls   map[string]block // of the latest assistant message, by id
}

func (j *entryLog) add(entry Entry) {
	j.entries = append(j.entries, entry)
	j.size += entry.size()
	for j.isOverLimit() {
		j.size -= j.entries[0].size()
		j.entries[0] = Entry{} // so that its text can be freed
		j.entries = j.entries[1:]
	}
}

// isOverLimit lets a single entry be of any size.
func (j *entryLog) isOverLimit() bool {
	return len(j.entries) > j.maxEntries || (j.size > j.maxText && len(j.entries) > 1)
}

func (j *entryLog) clean(text string) string {
	return clip(j.redactor.Text(text), j.maxText, "…[truncated]")
}

func (j *entryLog) addText(kind, text string) { j.add(Entry{Type: kind, Text: new(j.clean(text))}) }

// assistant makes a message's entry, and notes its calls for the results that follow.
func (j *entryLog) assistant(c content) Entry {
	j.calls = map[string]block{}
	for _, b := range c {
		if b.Type == "toolCall" || b.Type == "tool_use" {
			j.calls[b.ID] = b
		}
	}
	text, thinking := c.joined()
	return Entry{Type: "assistant", Text: new(j.clean(text)), Thinking: j.clean(thinking)}
}

func (j *entryLog) addTool(id, name string, result content) {
	call := j.calls[id]
	text, _ := result.joined()
	short := func(text string) string { return clip(j.redactor.Text(text), maxInput, "…") }
	j.add(Entry{
		Type:  "tool",
		Name:  short(cmp.Or(name, call.Name, "tool")),
		Input: short(call.input()),
		Text:  new(j.clipTool(j.redactor.Text(text))),
	})
}

// input is the most telling of a call's arguments.
func (b block) input() string {
	arguments := b.Arguments
	if arguments == nil {
		arguments = b.Input
	}
	if len(arguments) == 0 {
		return ""
	}
	field := func(name string) string {
		text, _ := arguments[name].(string)
		return text
	}
	search := field("pattern")
	if search != "" && field("path") != "" {
		search += " · " + field("path")
	}
	return cmp.Or(field("command"), search, field("file_path"), field("path"), asJSON(arguments))
}
