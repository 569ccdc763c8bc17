package desktop

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"localterm/host/bus"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/viewer/socket"
)

// heartbeat is how often a silent socket shows that it lives. The page gives up after a few missed ones.
const heartbeat = 15 * time.Second

type notice struct {
	wire.Event
	Session string `json:"session,omitempty"`
}

func writeJSON(ctx context.Context, conn *socket.Conn, message any) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return conn.WriteText(ctx, data)
}

// RelayEvents sends a page the events of the bus until it leaves. It is a websocket because
// browsers allow only six event streams to one server, and each tab needs one.
func RelayEvents(ctx context.Context, conn *socket.Conn, home registry.Home, events *bus.Bus) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		_, _, _ = conn.Read(ctx) // the page says nothing, so this is its leaving
	}()
	subscription, since := events.Subscribe(), time.Now()
	for next := (bus.Event{Event: wire.Event{Type: "reset"}}); writeJSON(ctx, conn, notice{next.Event, next.Session}) == nil; {
		next = nextEvent(ctx, subscription)
		if meta, ok := shellRun(home, next, since); ok {
			next.Type, next.Title = "run", meta.Label
		}
	}
}

func nextEvent(ctx context.Context, subscription *bus.Subscription) bus.Event {
	ctx, cancel := context.WithTimeout(ctx, heartbeat)
	defer cancel()
	event, err := subscription.NextForClients(ctx)
	if errors.Is(err, bus.ErrMissed) {
		event.Type = "reset"
	} else if err != nil {
		event.Type = "heartbeat"
	}
	return event
}
