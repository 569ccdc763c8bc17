package wire

import (
	"bytes"
	"encoding/json"
	"os"

	"localterm/host/ready"
	"localterm/registry"
)

// EventsFile holds a session's latest events, one a line.
const EventsFile = "events.jsonl"

// Types of Event. Readers skip those that they do not know.
const (
	EventCreated      = "created" // made by whoever finds the session, not by its host
	EventExited       = "exited"
	EventTitle        = "title"
	EventCwd          = "cwd"
	EventCommandStart = "command_start"
	EventCommandEnd   = "command_end"
	EventNotification = "notification"
	EventInbox        = "inbox"
	EventReady        = "ready" // the readiness, the foreground command or the password prompt has changed
	EventAgent        = "agent_state"
	EventDelivered    = "input_delivered" // of an inject, whose key is the MessageID
	EventRejected     = "input_rejected"
	EventUpdated      = "updated" // anything else in the record has
)

// Event is one thing that happened in a session.
type Event struct {
	Seq  int64  `json:"seq"`
	Time int64  `json:"time"`
	Type string `json:"type"`
	Cwd  string `json:"cwd,omitempty"` // the session's, at that time

	Title      string      `json:"title,omitempty"`
	Text       string      `json:"text,omitempty"`
	ExitCode   *int        `json:"exit_code,omitempty"`
	Reason     string      `json:"reason,omitempty"`
	Change     string      `json:"change,omitempty"` // to the inbox
	MessageID  string      `json:"message_id,omitempty"`
	Ready      ready.State `json:"ready,omitempty"`
	Foreground string      `json:"foreground,omitempty"`
	Password   bool        `json:"password,omitempty"`
	Agent      *Agent      `json:"agent,omitempty"`
	WorkedMS   int64       `json:"worked_ms,omitempty"` // from the last input until it wanted more
}

// EventsRequest is the body of POST /events, which answers with one Event a line until the session ends.
type EventsRequest struct {
	After int64 `json:"after"`
}

// InboxChange is the body of POST /inbox.
type InboxChange struct {
	Change string `json:"change,omitempty"`
	ID     string `json:"id,omitempty"`
}

// Changes to an inbox.
const (
	InboxMessage   = "message"
	InboxDelivered = "delivered"
	InboxReply     = "reply"
	InboxAsk       = "ask"
	InboxClosed    = "closed" // a question was seen, or its wait has ended
)

// StoredEvents reads a session's file of events. A missing file or a torn line costs only itself.
func StoredEvents(dir registry.Dir) (events []Event) {
	data, _ := os.ReadFile(dir.Path(EventsFile))
	for line := range bytes.Lines(data) {
		var event Event
		if json.Unmarshal(line, &event) == nil {
			events = append(events, event)
		}
	}
	return events
}
