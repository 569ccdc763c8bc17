package host

import (
	"context"
	"time"

	"localterm/host/ready"
	"localterm/host/text"
	"localterm/host/typing"
)

// step types keys, notes where their echo ends, and presses Enter.
func (t *turn) step(ctx context.Context, keys string) error {
	// Typing outlasts the turn's timeout, since half a line must not be left behind.
	typingCtx := t.keyboard.context()
	if err := t.keyboard.hands.enter(ctx); err != nil {
		return err
	}
	defer t.keyboard.hands.leave()

	if err := t.caller.BeforeTyping(); err != nil {
		return err
	}
	var changes *text.Recorder
	t.locked(func() {
		if t.typed {
			t.closeStep(true)
		}
		t.typed, t.fromScreen = true, t.screen.Modes().AltScreen
		changes = text.RecordChanges(t.screen, t.add)
	})
	line := t.prober.Line()
	seen, taken, err := t.typeText(ctx, typingCtx, keys, line)
	if err != nil {
		return err
	}
	echoed := (seen || line.Editor || line.Canonical && line.Echo) && !t.fromScreen && !taken
	t.locked(func() {
		t.echoLine, t.recorder = t.screen.CursorLine(), changes
		if echoed {
			t.recorder = text.RecordBelow(t.echoLine+1, t.add)
		}
		t.recorder.CatchUp(t.screen)
		w := &watcher{row: t.recorder.Row}
		if t.until != nil {
			w.look = t.search
		}
		if t.stepPrompt = noPrompt; echoed && t.shell.phase == atPrompt {
			w.commandBegins, t.stepPrompt = t.followShrunkPrompt, t.shell.promptLine
		}
		if t.pasted && t.shell.atFishPrompt() { // which may turn pastes off only after it has printed an error
			w.commandBegins, t.stepPrompt = t.skipRedraw, noPrompt
		} else if t.pasted && line.Editor {
			w.accepted = t.skipRedraw
		}
		if taken {
			t.opening = "" // it has gone with its reader
		}
		t.unwatch = t.watch(w)
	})
	if taken { // Enter would go to whatever reads next
		return nil
	}
	return t.typeKeys(typingCtx, t.enterKey())
}

// typeText types keys and waits until Enter may follow. seen is true if they have shown at the cursor,
// and taken if a program that reads key by key, such as a pager, has acted on them and moved on.
func (t *turn) typeText(ctx, typingCtx context.Context, keys string, line ready.Line) (seen, taken bool, err error) {
	if keys == "" {
		return false, false, nil
	}
	group, from := t.prober.ForegroundGroup(), int64(0)
	t.locked(func() { from = t.screen.CursorLine() })
	if err := t.typeWithin(ctx, typingCtx, keys); err != nil {
		return false, false, err
	}
	if err := t.pauseBeforeEnter(typingCtx); err != nil {
		return false, false, err
	}
	mayBeCommand := len(keys) <= maxCommandKeys && !line.Canonical && (!line.Editor || t.fromScreen)
	// A timeout here is met by the next wait, after Enter.
	m, _ := t.await(ctx, func(m moment) bool {
		seen = seen || m.ready != ready.Busy && typing.Echoed(t.screen.BeforeCursor(), keys)
		if mayBeCommand {
			asksAnew := m.ready == ready.Prompt && t.screen.CursorLine() > from && !t.agentHasTerminal()
			taken = asksAnew || t.fromScreen && !t.screen.Modes().AltScreen || t.prober.Line() != line || t.prober.ForegroundGroup() != group
			if taken || m.ready == ready.Busy && m.quiet < stallLimit && !m.agentWorks {
				return taken
			}
		}
		return m.ready == ready.Prompt || m.agentWorks || (seen || m.quiet > echoQuiet || line.Canonical) && !t.prober.InputPending()
	})
	if m.blocked {
		err = errBlocked
	}
	return seen, taken, err
}

// typeWithin types keys, and gives up at the turn's timeout only if the program has stopped reading.
func (t *turn) typeWithin(turnCtx, typingCtx context.Context, keys string) error {
	ctx, cancel := context.WithCancelCause(typingCtx)
	defer cancel(nil)
	defer context.AfterFunc(turnCtx, func() {
		time.Sleep(interruptGrace)
		cancel(context.DeadlineExceeded)
	})()
	return t.typeKeys(ctx, []byte(keys))
}
