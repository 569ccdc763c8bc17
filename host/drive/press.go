package drive

import (
	"context"
	"strings"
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
	var inPane bool
	d.terminal.Locked(func() { inPane = d.model.AsksInPane(p.before.Prompt) })
	p.answers = p.answers || inPane
	for i, key := range p.keys {
		var line int64
		var pressedAt time.Time
		d.terminal.Locked(func() {
			line = d.model.Screen.CursorLine()
			pressedAt = d.model.LastOutput()
		})
		if err := d.terminal.Type(ctx, key, p.from); err != nil {
			return err
		}
		beforeEnter := i+1 < len(p.keys) && string(p.keys[i+1]) == "\r"
		textBeforeEnter := key[0] >= ' ' && beforeEnter
		takesLines := p.before.Facts.Line.Canonical || p.before.Reader.TakesLines && !p.answers
		if !textBeforeEnter || takesLines {
			if beforeEnter && !takesLines { // read together with the arrows, it may be taken for part of a paste
				d.awaitRead(ctx)
			}
			d.awaitKeyShown(ctx, key, pressedAt)
			continue
		}
		if err := d.pauseBeforeEnter(ctx); err != nil {
			return err
		}
		if p.answers && i == len(p.keys)-2 && d.hasMovedOn(p.before, line, key, inPane) {
			return nil
		}
	}
	return nil
}

// awaitKeyShown waits until the program has read a key, and has drawn what it does if that is soon.
func (d *Driver) awaitKeyShown(ctx context.Context, key []byte, lastOutput time.Time) {
	isEscape := string(key) == "\x1b"
	if isEscape { // a program that is behind would read it together with the next key
		d.awaitRead(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, keyPause)
	defer cancel()
	_, _ = d.terminal.Await(ctx, func(s session.State) bool { // after the pause it goes on anyway
		hasDrawn := d.model.LastOutput().After(lastOutput) && time.Since(d.model.LastOutput()) >= drawPause
		return s.Exited || !isEscape && (s.Facts.Line.Canonical || s.Evidence == session.Probe || hasDrawn)
	})
}

// hasMovedOn says whether a program has acted on a text without Enter, which would go to whatever reads next.
func (d *Driver) hasMovedOn(before session.State, line int64, text []byte, inPane bool) (moved bool) {
	d.terminal.Observe(func(s session.State) {
		modesBefore, jobBefore := before.Facts.Reader()
		modes, job := s.Facts.Reader()
		leftLine := before.Prompt.Kind != session.Screen && d.model.Screen.CursorLine() > line
		asksAgain := s.Prompt.Asks() && s.Prompt.Text != before.Prompt.Text && !strings.HasSuffix(s.Prompt.Text, string(text))
		leftPaneLine := inPane && d.model.HasLeft(before.Prompt, string(text))
		moved = s.Exited || leftLine || leftPaneLine || asksAgain || modes != modesBefore || job.Group != jobBefore.Group
	})
	return moved
}
