package bus

import (
	"context"
	"time"

	"localterm/host/wire"
)

// The payloads of the events that the supervisor's own parts announce. Those of hosts are in package wire.
type (
	// AppearanceChanged follows a change of theme or font.
	AppearanceChanged struct{}
	// AutomationsChanged follows a change to an automation or its runs.
	AutomationsChanged struct{}
	// SecretsChanged follows a change to a secret, or to the programs that get one.
	SecretsChanged struct{}
	// SettingsChanged follows a change to config.json.
	SettingsChanged struct{}
	// TasksChanged follows a change to a task, an epic or a workspace.
	TasksChanged struct{}
	// RepoPolled follows each poll of a repository. Err is nil if the poll succeeded.
	RepoPolled struct {
		Repo string
		Err  error
	}
	// RequestReplied says that the session's agent has answered a request.
	RequestReplied struct{ RequestID string }
	// SnippetDelivered says that a snippet was handed to the session's agent.
	SnippetDelivered struct{ Key string }
)

// Announce publishes a payload that concerns no single session.
func (b *Bus) Announce(payload any) { b.AnnounceFor("", payload) }

// AnnounceFor publishes a payload about one session.
func (b *Bus) AnnounceFor(session string, payload any) {
	event := Event{Session: session, Payload: payload}
	event.Time = time.Now().UnixMilli()
	b.Publish(event)
}

// NextForClients is Next for the event streams of /api and of the desktop page, which send every event
// in the flat form of a wire.Event. It skips payloads that are private to another package.
func (s *Subscription) NextForClients(ctx context.Context) (Event, error) {
	for {
		event, err := s.Next(ctx)
		if err != nil || event.Payload == nil {
			return event, err
		}
		flat, public := flatten(event.Payload)
		if public {
			flat.Time = event.Time
			event.Event = flat
			return event, nil
		}
	}
}

// flatten gives a payload's released name and fields.
func flatten(payload any) (flat wire.Event, public bool) {
	switch p := payload.(type) {
	case AppearanceChanged:
		flat = wire.Event{Type: "appearance"}
	case AutomationsChanged:
		flat = wire.Event{Type: "automations"}
	case SecretsChanged:
		flat = wire.Event{Type: "secrets"}
	case SettingsChanged:
		flat = wire.Event{Type: "settings"}
	case TasksChanged:
		flat = wire.Event{Type: "epics"}
	case RepoPolled:
		flat = wire.Event{Type: "polled", Title: p.Repo}
		if p.Err != nil {
			flat.Text = p.Err.Error()
		}
	case RequestReplied:
		flat = wire.Event{Type: "request_replied", MessageID: p.RequestID}
	case SnippetDelivered:
		flat = wire.Event{Type: "snippet_delivered", Text: p.Key}
	default:
		return flat, false
	}
	return flat, true
}
