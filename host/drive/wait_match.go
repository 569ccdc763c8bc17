package drive

import (
	"regexp"

	"localterm/host/session"
	"localterm/host/text"
	"localterm/host/wire"
)

// finderFor makes the search that a wait asks for. It runs under the lock.
func (d *Driver) finderFor(pattern *regexp.Regexp, request wire.WaitRequest) (*text.Finder, error) {
	screen := d.model.Screen
	switch {
	case request.New:
		return text.FindSince(pattern, text.CursorAt(screen), d.config.FirstLine), nil
	case request.Since == "":
		return text.FindOnScreen(pattern, screen, d.config.FirstLine), nil
	}
	since, err := text.ParseCursor(request.Since)
	if err != nil {
		return nil, err
	}
	finder := text.FindSince(pattern, since, d.config.FirstLine)
	if finder.From() < screen.FirstLine() && !request.SkipMissing {
		return nil, wire.Errorf(wire.CodeNotInMemory, "line %d is only in the log", finder.From())
	}
	screen.History(finder.From(), finder.Row)
	return finder, nil
}

// watchFor shows finder the screen, and from then on all text that passes through it. It runs under the lock, and so must stop.
func (d *Driver) watchFor(finder *text.Finder) (stop func()) {
	look := func() { finder.Look(d.model.Screen) }
	look()
	return d.model.Watch(&session.Watcher{Look: look, Row: finder.Row})
}
