package job

import (
	"errors"
	"path/filepath"
	"slices"

	"localterm/host/bus"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/watch"
)

// followSessions turns the events of sessions into signals. Sessions that have an owner, such as runs, give none.
func (e *Engine) followSessions(events *bus.Subscription) {
	foreground := map[string]string{} // by session
	for {
		event, err := events.Next(e.ctx)
		if errors.Is(err, bus.ErrMissed) {
			clear(foreground)
			continue
		}
		if err != nil {
			return
		}
		name := eventName(event, foreground)
		if name != "" && event.Owner == "" {
			e.signalSessionEvent(name, event.Cwd)
		}
	}
}

// signalSessionEvent signals the automations that wait for the named event in cwd.
func (e *Engine) signalSessionEvent(name, cwd string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, a := range e.state.Automations {
		t := e.armed[a.ID]
		if t == nil || !slices.Contains(a.Trigger.Events, name) || !isWithin(a.Cwd, cwd) {
			continue
		}
		if a.Runner.Kind != SessionRunner { // no other runner can cause events in people's sessions
			t.feedback.Doubt()
		}
		e.signal(a.ID, t, watch.Change{})
	}
}

// eventName is the name that triggers have for an event, or "". It keeps each session's foreground command in foreground.
func eventName(event bus.Event, foreground map[string]string) string {
	switch event.Type {
	case wire.EventNotification:
		return eventNotification
	case wire.EventCwd:
		return eventCwd
	case wire.EventCommandStart, wire.EventCommandEnd:
		return eventForeground
	case wire.EventReady: // which is all that a shell without hooks gives
		before, known := foreground[event.Session]
		foreground[event.Session] = event.Foreground
		if known && before != event.Foreground {
			return eventForeground
		}
	case wire.EventExited:
		delete(foreground, event.Session)
		if event.Reason == registry.ReasonExit || event.Reason == registry.ReasonSignal {
			return eventExit
		}
	}
	return ""
}

// isWithin says whether path is dir or lies below it, by whatever links either is reached.
func isWithin(dir, path string) bool {
	resolve := func(path string) string {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return real
		}
		return filepath.Clean(path)
	}
	return watch.Within(filepath.Clean(dir), path) || watch.Within(resolve(dir), resolve(path))
}

// hasSessionIn says whether somebody works in dir. Only then do the events of a repository that lies around it count.
func (e *Engine) hasSessionIn(dir string) bool {
	metas, _ := e.Home.Running()
	return slices.ContainsFunc(metas, func(m registry.Meta) bool {
		return m.Owner == "" && isWithin(dir, m.Cwd)
	})
}
