package drive

import (
	"context"
	"strings"
	"time"

	"localterm/host/ready"
	"localterm/host/session"
)

// maxCommandKeys is the longest text that may be a whole command without Enter, as q, y and ZZ are.
const maxCommandKeys = 2

// A keyWatch tells whether a program that reads key by key has acted on a text and moved on.
// Enter would then go to whatever reads next.
type keyWatch struct {
	model      *session.Model
	keys       string
	before     session.State
	line       int64
	altScreen  bool
	inPane     bool
	lastOutput time.Time
	// mayBeCommand is false of a text that surely needs its Enter.
	mayBeCommand bool
}

// watchKeys must be called before keys are typed.
func (d *Driver) watchKeys(keys string, before session.State) keyWatch {
	line, _ := before.Facts.Reader()
	w := keyWatch{model: d.model, keys: keys, before: before}
	w.mayBeCommand = len(keys) <= maxCommandKeys && !line.Canonical && !before.Prompt.Kind.TakesCommand() && !before.Agent.HasTerminal
	d.terminal.Locked(func() {
		w.line = d.model.Screen.CursorLine()
		w.inPane = d.model.AsksInPane(before.Prompt)
		w.lastOutput = d.model.LastOutput()
		w.altScreen = d.model.Screen.Modes().AltScreen
	})
	return w
}

// needsPause says whether Enter must wait, for the program's sake or to see what the keys do.
func (w keyWatch) needsPause() bool {
	return !w.before.Reader.TakesLines || w.mayBeCommand && w.before.Evidence != session.Probe
}

// hasMovedOn says whether the question that the keys were typed at is over. It runs under the lock.
func (w keyWatch) hasMovedOn(s session.State) bool {
	line, job := w.before.Facts.Reader()
	lineNow, jobNow := s.Facts.Reader()
	readerChanged := s.Exited || lineNow != line || jobNow.Group != job.Group
	leftLine := w.before.Prompt.Kind != session.Screen && w.model.Screen.CursorLine() > w.line
	leftPaneLine := w.inPane && w.model.HasLeft(w.before.Prompt, w.keys)
	onlyEchoes := strings.HasSuffix(s.Prompt.Text, w.keys) || w.before.Reader.Password
	asksOnSameLine := s.Prompt.Asks() && s.Prompt.Text != w.before.Prompt.Text && !onlyEchoes
	asksForPassword := s.Reader.Password && !w.before.Reader.Password
	return readerChanged || leftLine || leftPaneLine || asksOnSameLine || asksForPassword
}

// hasLeftScreen says whether a pager or an editor has made way for what came before it.
func (w keyWatch) hasLeftScreen(s session.State) bool {
	screen := w.model.Screen
	scrolledOn := screen.CursorLine() > w.line && s.Facts.State != ready.Busy
	backInPane := s.AtPrompt() && s.Prompt.Kind.TakesCommand()
	return scrolledOn || w.altScreen && (!screen.Modes().AltScreen || backInPane)
}

// check runs under the lock. mayStillAct is true while it is too early to say that the keys were not taken.
func (w keyWatch) check(s session.State) (taken, mayStillAct bool) {
	if !w.mayBeCommand {
		return false, false
	}
	return w.hasMovedOn(s) || w.hasLeftScreen(s), s.Facts.State == ready.Busy && s.Quiet < StallLimit
}

// wereTaken waits until that is clear. It is for a send that is under way.
func (d *Driver) wereTaken(ctx context.Context, w keyWatch) (taken bool) {
	if !w.mayBeCommand {
		return false
	}
	// The model sees no prompt during a send. The input lock still keeps others from typing.
	d.terminal.Locked(d.model.EndSend)
	defer d.terminal.Locked(d.model.BeginSend)
	ctx, cancel := context.WithTimeout(ctx, StallLimit)
	defer cancel()
	_, _ = d.terminal.Await(ctx, func(s session.State) bool { // in doubt, Enter follows
		var mayStillAct bool
		taken, mayStillAct = w.check(s)
		return taken || !mayStillAct
	})
	return taken
}
