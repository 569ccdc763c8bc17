package notify

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"localterm/host/agentstate"
	"localterm/host/bus"
	"localterm/host/client"
	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry"
)

// retryAfter is the pause before the second and last attempt at a receiver that could not be reached.
const retryAfter = 5 * time.Second

// Run tells of the sessions' events until ctx ends.
func (n *Notifier) Run(ctx context.Context) {
	var sending sync.WaitGroup // the limits bound how many there are
	defer sending.Wait()
	states := map[string]wire.Event{} // each session's last change of readiness
	agents := map[string]agentstate.Status{}
	asking := map[string]bool{}
	for {
		event, err := n.events.Next(ctx)
		if errors.Is(err, bus.ErrMissed) {
			continue
		} else if err != nil {
			return
		}
		kind := cmp.Or(kindOf(&event, states), agentKindOf(event, agents), questionKindOf(event, agents, asking))
		if kind == "" || kind == onWaiting && agents[event.Session].State != "" { // an agent is notified by its own state
			continue
		}
		config, _ := n.home.Config() // a damaged file sets nothing up
		if config.Notify == nil || !wants(*config.Notify, kind, event) {
			continue
		}
		if kind == onWaiting && asking[event.Session] && wants(*config.Notify, onQuestion, event) { // that has been told
			continue
		}
		if m, ok := n.composeIfAllowed(ctx, *config.Notify, kind, Notice{Text: n.describe(kind, event, config.Notify.Screen), SessionID: event.Session}); ok {
			sending.Go(func() {
				if err := n.deliverAndCount(ctx, *config.Notify, m, deliverTwice); err != nil {
					slog.Warn("a notification is lost", "event", m.Event, "session", m.Session, "err", err)
				}
			})
		}
	}
}

// kindOf is the kind of notification that an event causes, or "". It updates states, and corrects the event's WorkedMS by them.
func kindOf(event *bus.Event, states map[string]wire.Event) string {
	switch event.Type {
	case wire.EventNotification:
		return onProgram
	case wire.EventInbox:
		if event.Change == wire.InboxReply || event.Change == wire.InboxAsk {
			return onReply
		}
	case wire.EventExited:
		delete(states, event.Session)
		if event.Owner == "" && event.Reason != registry.ReasonKilled {
			return onExit
		}
	case wire.EventReady:
		before, known := states[event.Session]
		if event.Ready != ready.Busy || before.Ready != ready.Busy || event.Password != before.Password {
			states[event.Session] = event.Event
		}
		if known { // a server that logs a line an hour after its last input has not worked for an hour
			event.WorkedMS = min(event.WorkedMS, event.Time-before.Time)
		}
		switch {
		case event.Password && !before.Password:
			return onPassword
		case !event.Password && event.Ready != ready.Busy && (!known || before.Ready == ready.Busy):
			return onWaiting
		}
	}
	return ""
}

// agentKindOf is the kind of notification that a coding agent's event causes, or "". It updates agents.
func agentKindOf(event bus.Event, agents map[string]agentstate.Status) string {
	if event.Type == wire.EventExited {
		delete(agents, event.Session)
	}
	if event.Type != wire.EventAgent || event.Agent == nil {
		return ""
	}
	before, now := agents[event.Session], event.Agent.Status
	agents[event.Session] = now
	switch now.State {
	case before.State:
	case agentstate.Blocked:
		return onBlocked
	case agentstate.Done, agentstate.Failed:
		return onDone
	}
	return ""
}

// questionKindOf is onQuestion for a question that has no kind of its own, or "". It updates asking.
func questionKindOf(event bus.Event, agents map[string]agentstate.Status, asking map[string]bool) string {
	isQuestion := event.Type == wire.EventQuestion
	if event.Type == wire.EventExited || isQuestion && event.Text == "" {
		delete(asking, event.Session)
		return ""
	}
	if !isQuestion || event.Password || agents[event.Session].State == agentstate.Blocked {
		return ""
	}
	asking[event.Session] = true
	return onQuestion
}

func wants(settings registry.Notify, kind string, event bus.Event) bool {
	if kind == onWaiting && event.WorkedMS < 1000*int64(cmp.Or(settings.WorkSeconds, DefaultWorkSeconds)) {
		return false
	}
	return len(settings.Events) == 0 || slices.Contains(settings.Events, kind)
}

func (n *Notifier) describe(kind string, event bus.Event, mayShowScreen bool) string {
	switch kind {
	case onBlocked:
		if mayShowScreen && event.Agent.Question != "" {
			return "The agent asks: " + event.Agent.Question
		}
		return "The agent waits for an answer."
	case onQuestion:
		if mayShowScreen {
			return "Asks: " + event.Text
		}
		return "Asks a question."
	case onDone:
		if event.Agent.State == agentstate.Failed {
			return "The agent's turn has failed."
		}
		return "The agent is done."
	case onProgram:
		return strings.TrimPrefix(event.Title+": "+event.Text, ": ")
	case onExit:
		return "Ended (" + client.Outcome(registry.Meta{Status: registry.Exited, ExitCode: event.ExitCode, Reason: event.Reason}) + ")."
	case onPassword:
		return "Asks for a password."
	case onWaiting:
		return "Waits for input, after " + (time.Duration(event.WorkedMS) * time.Millisecond).Round(time.Second).String() + " of work."
	}
	messages, _ := client.Session{Dir: n.home.Dir(event.Session)}.Messages() // without them, the general text is sent
	for _, message := range messages {
		if message.ID == event.MessageID {
			return cmp.Or(message.Reply, message.Text)
		}
	}
	return "The agent has written to you."
}

func deliverTwice(ctx context.Context, settings registry.Notify, m message) error {
	err := deliver(ctx, settings, m)
	if errors.Is(err, errUnreachable) {
		select {
		case <-ctx.Done():
		case <-time.After(retryAfter):
			err = deliver(ctx, settings, m)
		}
	}
	return err
}
