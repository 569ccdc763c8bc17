package gateway

import (
	"encoding/json"

	"localterm/host/bus"
)

// An event is one name with its fields, as clients get it. On the bus, it is a payload for all streams.
type event map[string]object

// line is the event as one line of a stream.
func (e event) line() []byte {
	data, _ := json.Marshal(struct { // its fields are plain values
		Type    string `json:"type"`
		Payload event  `json:"payload"`
	}{"Event", e})
	return append(data, '\n')
}

// The gateway's other payloads on the bus. Only its streams read them.
type (
	// terminalSpawned is an event that also makes terminal streams attach the session.
	terminalSpawned struct {
		event   event
		session string
	}
	// commandRefused is an event for the one stream that has sent the command.
	commandRefused struct {
		event      event
		stream     string
		endsStream bool
	}
	// eventsMissed says that the feed has fallen behind, so every stream must start again from a snapshot.
	eventsMissed struct{}
)

func workspaceRemoved(key string) event { return event{"WorkspaceRemoved": {"key": key}} }

func pollEnded(poll bus.RepoPolled) event {
	if poll.Err != nil {
		return event{"ProviderError": {"repo": poll.Repo, "message": poll.Err.Error()}}
	}
	return event{"PollCompleted": {"repo": poll.Repo}}
}
