package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"localterm/automation/server/route"
	"localterm/host/bus"
	"localterm/host/ready"
	"localterm/host/wire"
)

const (
	// keepAlive keeps proxies from closing a silent stream.
	keepAlive = 25 * time.Second
	// writeTimeout is how long a client may leave a write unread before it is dropped.
	writeTimeout = time.Minute
)

type event struct {
	Type       string      `json:"type"`
	SessionID  string      `json:"sessionId"`
	At         int64       `json:"at"`
	Cwd        string      `json:"cwd,omitempty"`
	Title      string      `json:"title,omitempty"`
	Text       string      `json:"text,omitempty"`
	ExitCode   *int        `json:"exitCode,omitempty"`
	Reason     string      `json:"reason,omitempty"`
	Change     string      `json:"change,omitempty"`
	MessageID  string      `json:"messageId,omitempty"`
	Ready      ready.State `json:"ready,omitempty"`
	Foreground string      `json:"foreground,omitempty"`
	Password   bool        `json:"password,omitempty"`
	Agent      *wire.Agent `json:"agent,omitempty"`
}

func (a api) addEvents(t *route.Table) {
	route.AddRaw[route.None](t, "GET /api/events", route.Doc{
		Summary: "Follow all sessions' events", Also: "text/event-stream",
		Query: map[string]string{"lastEventId": "As the Last-Event-ID header: go on after this event."},
	}, a.streamEvents)
}

func (a api) streamEvents(w http.ResponseWriter, r *http.Request) error {
	events := a.events.Subscribe()
	greeting := "retry: 1000\nid: " + events.ID() + "\n\n" // so that even a client that gets no event can come back
	if last := cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("lastEventId")); last != "" {
		events = a.events.Resume(last)
		greeting = "retry: 1000\n\n"
	}
	w.Header().Set("Content-Type", "text/event-stream")
	control := http.NewResponseController(w)
	for text := greeting; r.Context().Err() == nil; text = nextMessage(r.Context(), events) {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // a closed connection fails the write too
		if _, err := fmt.Fprint(w, text); err != nil || control.Flush() != nil {
			break
		}
	}
	return nil //nolint:nilerr // a stream ends when its reader leaves, and nobody is there to be told
}

func nextMessage(ctx context.Context, events *bus.Subscription) string {
	ctx, cancel := context.WithTimeout(ctx, keepAlive)
	defer cancel()
	e, err := events.NextForClients(ctx)
	switch {
	case errors.Is(err, bus.ErrMissed):
		return fmt.Sprintf("id: %s\nevent: reset\ndata: {\"type\":\"reset\"}\n\n", events.ID())
	case err != nil:
		return ":\n\n"
	}
	data, _ := json.Marshal(event{ // it always encodes
		e.Type, e.Session, e.Time, e.Cwd, e.Title, e.Text, e.ExitCode, e.Reason, e.Change, e.MessageID, e.Ready, e.Foreground, e.Password, e.Agent,
	})
	return fmt.Sprintf("id: %s\nevent: %s\ndata: %s\n\n", e.ID, e.Type, data)
}
