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

// followSessions turns what happens in sessions into signals. Those that localterm started for its own ends give none.
func (e *Engine) followSessions(events *bus.Subscription) {
	foreground := map[string]string{} // by session
	for {
		event, err := events.Next(e.life)
		if errors.Is(err, bus.ErrMissed) {
			clear(foreground)
			continue
		} else if err != nil {
			return
		}
		if name := eventName(event, foreground); name != "" && event.Owner == "" {
			e.locked(func() {
				for _, a := range e.state.Automations {
					if t := e.armed[a.ID]; t != nil && slices.Contains(a.Trigger.Events, name) && isWithin(a.Cwd, event.Cwd) {
						if a.Runner.Kind != SessionRunner { // which alone works in other people's sessions
							t.feedback.Doubt()
						}
						e.signal(a.ID, t, watch.Change{})
					}
				}
			})
		}
	}
}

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
