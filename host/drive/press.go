package drive

import (
	"context"
	"time"

	"localterm/host/keys"
	"localterm/host/session"
)

const (
	// keyPause is how long a key gets to show before the next follows. It also keeps Escape and that one from being read as Alt.
	keyPause = 60 * time.Millisecond
	// drawPause is how long the screen must stand still once a key has shown.
	drawPause = 5 * time.Millisecond
)

// A press is keys to be pressed one by one, since many programs take a burst for a paste or for one unknown key.
type press struct {
	keys   [][]byte
	from   session.Typist
	before session.State
	// answers leaves out the final Enter if the key before it has been taken for the whole answer.
	answers bool
}

func (d *Driver) encodeKeys(names string) (encoded [][]byte) {
	d.terminal.Locked(func() { encoded = keys.Named(names, d.model.Screen.Modes()) })
	return encoded
}

// pressKeys needs the input lock.
func (d *Driver) pressKeys(ctx context.Context, p press) error {
	d.terminal.Locked(func() { p.answers = p.answers || d.model.AsksInPane(p.before.Prompt) })
	takesLines := p.before.Facts.Line.Canonical || p.before.Reader.TakesLines && !p.answers
	for i, key := range p.keys {
		watch := d.watchKeys(string(key), p.before)
		if err := d.terminal.Type(ctx, key, p.from); err != nil {
			return err
		}
		following := p.keys[i+1:]
		beforeEnter := len(following) > 0 && isEnter(following[0])
		if beforeEnter && key[0] >= ' ' && !takesLines {
			if err := d.pauseBeforeEnter(ctx); err != nil {
				return err
			}
			if p.answers && len(following) == 1 && d.hasMovedOn(watch) {
				return nil
			}
			continue
		}
		movesInMenu := len(following) > 0 && !isEnter(key) && p.before.Prompt.Kind == session.Screen
		if isEscape(key) || !takesLines && (beforeEnter || movesInMenu) {
			d.awaitHandled(ctx) // two keys that are read together may be taken for Alt, or for a paste
		}
		d.awaitKeyShown(ctx, key, watch.lastOutput)
	}
	return nil
}

func isEnter(key []byte) bool  { return string(key) == "\r" }
func isEscape(key []byte) bool { return string(key) == "\x1b" }

// awaitKeyShown waits until the program has drawn what a key does, if that is soon.
func (d *Driver) awaitKeyShown(ctx context.Context, key []byte, lastOutput time.Time) {
	ctx, cancel := context.WithTimeout(ctx, keyPause)
	defer cancel()
	_, _ = d.terminal.Await(ctx, func(s session.State) bool { // after the pause it goes on anyway
		hasDrawn := d.model.LastOutput().After(lastOutput) && time.Since(d.model.LastOutput()) >= drawPause
		return !isEscape(key) && (s.Facts.Line.Canonical || s.Evidence == session.Probe || hasDrawn && !s.CatchingUp)
	})
}

func (d *Driver) hasMovedOn(watch keyWatch) (moved bool) {
	d.terminal.Observe(func(s session.State) { moved = watch.hasMovedOn(s) })
	return moved
}
