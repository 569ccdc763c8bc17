package drive

import (
	"context"
	"strings"
	"time"
	"unicode"

	"localterm/host/keys/typing"
	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/shell"
)

const (
	// echoQuiet is how long a program that may not echo at all is given to do so.
	echoQuiet = 200 * time.Millisecond
	// slowEchoQuiet is for a line editor, which will echo, be it over a slow link.
	slowEchoQuiet = 2 * time.Second
)

// typeStep types the next step at the prompt of state, and presses Enter. It needs the input lock.
func (t *turn) typeStep(ctx context.Context, state session.State) error {
	d := t.driver
	keys := t.steps[0].Text
	t.steps = t.steps[1:]
	// Typing outlasts the turn's timeout, since half a line must not be left behind.
	typingCtx := d.terminal.TypingContext()

	t.resetScreen(state)
	step := stepInput{keys: keys, pasted: t.pasted, state: state}
	atOnce := false
	d.terminal.Locked(func() {
		t.beginStep(state)
		atOnce = t.staysOnOneRow(typing.Unbracketed(keys), state)
		if atOnce {
			step.echoed = true
			t.output.followStep(step)
		}
	})
	// Waiting for the echo would cost a round trip.
	if atOnce {
		return d.terminal.Type(typingCtx, append([]byte(keys), enterKey(state.Reader)...), session.Caller)
	}

	seen, taken, err := t.typeText(ctx, typingCtx, keys, state)
	if err != nil {
		return err
	}
	line, _ := state.Facts.Reader()
	step.echoed = (seen || state.Reader.LineEditor || line.Canonical && line.Echo) && !taken
	d.terminal.Locked(func() { t.output.followStep(step) })
	if taken { // Enter would go to whatever reads next
		return nil
	}
	return d.terminal.Type(typingCtx, enterKey(state.Reader), session.Caller)
}

// resetScreen undoes, at a shell's prompt, what an earlier command has set that would cost this one its output.
func (t *turn) resetScreen(state session.State) {
	// The margins go while the cursor stays, lines wrap, and what stands below the cursor is erased.
	const reset = "\x1b7\x1b[?69l\x1b[r\x1b8\x1b[?7h\x1b[J"
	isShell := state.Prompt.Marked || state.Reader.Shell != shell.None || state.Prompt.LooksLikeShell()
	if !isShell || state.Prompt.Kind != session.Command || state.Agent.HasTerminal {
		return
	}
	d, screen := t.driver, t.driver.model.Screen
	losesText := false
	d.terminal.Locked(func() {
		_, below := screen.AfterCursor()
		overwrites := strings.TrimSpace(strings.Join(below, "")) != "" // as after `tput home`, or dialog
		losesText = (screen.LosesText() || overwrites) && !screen.Modes().AltScreen
	})
	if losesText {
		d.processes.Print(reset)
	}
}

// staysOnOneRow says whether keys will be echoed in the cursor's row, by a reader that takes Enter right after them.
func (t *turn) staysOnOneRow(keys string, state session.State) bool {
	screen := t.driver.model.Screen
	cols, _ := screen.Size()
	col, _ := screen.Cursor()
	line, _ := state.Facts.Reader()
	echoes := state.Prompt.Kind.TakesCommand() && (!line.Canonical || line.Echo)
	return echoes && state.Reader.TakesLines && col+len(keys) < cols-1 && !strings.ContainsFunc(keys, unicode.IsControl)
}

// typeText types keys and waits until Enter may follow. seen is true if they have shown at the cursor,
// and taken if a program that reads key by key, such as a pager, has acted on them and moved on.
func (t *turn) typeText(ctx, typingCtx context.Context, keys string, before session.State) (seen, taken bool, err error) {
	if keys == "" {
		return false, false, nil
	}
	d, screen := t.driver, t.driver.model.Screen
	watch := d.watchKeys(keys, before)
	if err := t.typeWithin(ctx, typingCtx, keys); err != nil {
		return false, false, err
	}
	if watch.needsPause() {
		if err := d.pauseBeforeEnter(typingCtx); err != nil {
			return false, false, err
		}
	}
	echoWait := echoQuiet
	if before.Prompt.Kind.TakesCommand() && before.Reader.TakesLines {
		echoWait = slowEchoQuiet
	}
	// A timeout here is met by the next wait, after Enter.
	state, _ := d.terminal.Await(ctx, func(s session.State) bool {
		isBusy := s.Facts.State == ready.Busy
		seen = seen || !isBusy && typing.Echoed(screen.BeforeCursor(), keys)
		var mayStillAct bool
		taken, mayStillAct = watch.check(s)
		if taken || mayStillAct {
			return taken
		}
		hasRead := !s.Facts.Pending && (seen || s.Quiet > echoWait || s.Facts.Line.Canonical)
		return s.Evidence == session.Probe || s.Agent.Works || hasRead
	})
	if state.Agent.Blocked {
		return seen, taken, errBlocked
	}
	return seen, taken, nil
}

// typeWithin types keys, and gives up at the turn's timeout only if the program has stopped reading.
func (t *turn) typeWithin(turnCtx, typingCtx context.Context, keys string) error {
	ctx, cancel := context.WithCancelCause(typingCtx)
	defer cancel(nil)
	stop := context.AfterFunc(turnCtx, func() {
		time.Sleep(interruptGrace)
		cancel(context.DeadlineExceeded)
	})
	defer stop()
	return t.driver.terminal.Type(ctx, []byte(keys), session.Caller)
}
