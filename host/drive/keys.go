package drive

import (
	"context"
	"strings"
	"time"

	"localterm/host/keys/typing"
	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/wire"
)

// What all verbs that type have in common.

const (
	// enterPause keeps Enter apart from the text, for programs that take one burst for a paste.
	enterPause = 300 * time.Millisecond
	// catchUpWait is how long a slow interface, as a coding agent's on a busy machine, may take over a key or a text.
	catchUpWait = 10 * time.Second
	// personWait is how long after a person's last key a caller waits for them to finish the line.
	personWait = 3 * time.Second
	// dropWait is how long a line editor may take to show a fresh line after Ctrl-C.
	dropWait = 2 * time.Second
	// interruptTries is how often Ctrl-C is pressed in a shell that may miss it.
	interruptTries = 3
)

var (
	interruptKey = []byte{0x03}
	// insertModeKeys leaves vi's command mode. In any other, it types a letter and erases it.
	insertModeKeys = []byte("i\x7f")
)

func (d *Driver) errHalfTyped(state session.State) error {
	discard := `\x15`
	if state.Prompt.Kind.TakesCommand() { // Ctrl-C drops a whole block, but elsewhere it would end a job
		discard = `\x03`
	}
	return wire.Errorf(wire.CodeBusy, "nothing was typed: a person has left a line half typed "+
		"(try again later, or discard it with `localterm send %s $'%s'`)", d.config.ID, discard)
}

// isAbandoned says whether a person has left their line, and is not about to finish it.
func isAbandoned(draft session.Draft) bool { return draft.HalfTyped() && draft.Idle > personWait }

// lockInput takes the input lock at a moment when ready, which may refuse with an error, returns true.
// Others can type while it waits, and none has typed between that moment and its return.
func (d *Driver) lockInput(ctx context.Context, ready func(session.State) (bool, error)) (session.State, error) {
	for {
		var refusal error
		var inputs session.Inputs
		state, err := d.terminal.Await(ctx, func(s session.State) (done bool) {
			if !s.Exited {
				done, refusal = ready(s)
			}
			inputs = d.model.Inputs()
			return done || refusal != nil
		})
		switch {
		case state.Exited:
			return state, ErrEnded
		case refusal != nil:
			return state, refusal
		case err != nil:
			return state, err
		}
		if err := d.inputLock.Enter(ctx); err != nil {
			return state, err
		}
		untouched := false
		d.terminal.Locked(func() { untouched = d.model.Inputs() == inputs })
		if untouched {
			return state, nil
		}
		d.inputLock.Leave()
	}
}

// enterKey is Enter, after whatever keeps this program from taking it for more than that.
func enterKey(reader session.Reader) []byte { return []byte(reader.Program.BeforeEnter + "\r") }

// awaitHandled waits a while for the program to read what was typed, and to be done with it.
// An event loop has read a key long before that, and may lose one that comes in between.
func (d *Driver) awaitHandled(ctx context.Context) {
	began := time.Now()
	_, _ = d.terminal.Await(ctx, func(s session.State) bool { // after the wait it goes on anyway
		if s.CatchingUp {
			return time.Since(began) >= catchUpWait
		}
		return !s.Facts.Pending || time.Since(began) >= StallLimit/2 // it need not be reading
	})
}

// pauseBeforeEnter counts its pause from when the program has taken the text.
func (d *Driver) pauseBeforeEnter(ctx context.Context) error {
	drawing, cancelDrawing := context.WithTimeout(ctx, catchUpWait)
	defer cancelDrawing()
	_, _ = d.terminal.Await(drawing, func(session.State) bool { return !d.model.AgentOwesEcho() })
	d.awaitHandled(ctx)
	select {
	case <-time.After(enterPause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// asPaste brackets text if the program has asked for that.
func (d *Driver) asPaste(text string) []byte {
	d.terminal.Locked(func() {
		if d.model.Screen.Modes().BracketedPaste {
			text = typing.Paste(text)
		}
	})
	return []byte(text)
}

// dropLine leaves a line editor with an empty line that takes text, whatever mode it was in. It needs the input lock.
func (d *Driver) dropLine(ctx context.Context, state session.State) (session.State, error) {
	before := state
	var err error
	if before.Draft.Escaped { // first, since an editor that waits for the rest of a sequence puts Ctrl-C off
		state, err = d.typeAndAwait(ctx, insertModeKeys, isBackAtRest)
	}
	if err != nil || !before.Draft.Standing && !before.Draft.Refused {
		return state, err
	}
	if !before.Prompt.Marked || !before.Reader.Shell.Dialect().MayMissInterrupt {
		return d.typeAndAwait(ctx, interruptKey, session.State.Waits)
	}
	return d.interruptUntilDropped(ctx, state, before.Reader.Shell.Dialect())
}

// interruptUntilDropped presses Ctrl-C again while the line still stands at the prompt of before.
func (d *Driver) interruptUntilDropped(ctx context.Context, before session.State, dialect shell.Dialect) (state session.State, err error) {
	for range interruptTries {
		hasDropped := false
		state, err = d.typeAndAwait(ctx, interruptKey, func(s session.State) bool {
			hasNewPrompt := s.Prompt.Marked || s.Reader.Phase == session.Prompting
			hasDropped = hasNewPrompt || dialect.MayClearInPlace && d.showsEmptyLine(before.Prompt)
			return hasDropped && s.Waits() || !hasDropped && s.Quiet >= session.GuessQuiet
		})
		if err != nil || hasDropped || ctx.Err() != nil {
			break
		}
	}
	return state, err
}

// showsEmptyLine says whether the cursor stands right after prompt, with no text under it. It must be called under the lock.
func (d *Driver) showsEmptyLine(prompt session.Prompt) bool {
	const gapToRightPrompt = "  "
	screen := d.model.Screen
	rest, _ := screen.AfterCursor()
	return strings.TrimRight(screen.BeforeCursor(), " ") == prompt.Text && (rest == "" || strings.HasPrefix(rest, gapToRightPrompt))
}

// isBackAtRest says whether an editor has dealt with its keys. Without the probe, that it has read them is all that shows.
func isBackAtRest(s session.State) bool {
	return s.Waits() && (s.Facts.State != ready.Unknown || s.Quiet >= keyPause)
}

// typeAndAwait goes on after dropWait, since an editor need not show what it has done.
func (d *Driver) typeAndAwait(ctx context.Context, keys []byte, done func(session.State) bool) (session.State, error) {
	if err := d.terminal.Type(d.terminal.TypingContext(), keys, session.Caller); err != nil {
		return session.State{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, dropWait)
	defer cancel()
	state, _ := d.terminal.Await(ctx, done)
	return state, nil
}

// interrupt presses Ctrl-C, and says whether done soon came true.
func (d *Driver) interrupt(done func(session.State) bool) bool {
	ctx, cancel := context.WithTimeout(d.processes.Running(), interruptGrace)
	defer cancel()
	d.terminal.FlushOnInterrupt(interruptKey)
	_ = d.terminal.Type(ctx, interruptKey, session.Caller) // the wait tells whether it has worked
	state, err := d.terminal.Await(ctx, done)
	return err == nil || state.Exited
}
