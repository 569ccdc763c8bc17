package drive

import (
	"context"

	"localterm/host/session"
	"localterm/host/wire"
)

// A turn that continues types nothing. Its output begins where the last turn or exec has stopped.

func (t *turn) continueWaiting(ctx context.Context) (wire.TurnReply, error) {
	// Its reply takes output that nobody else will get, so it is kept for a retry as if it had typed.
	if err := t.caller.BeforeTyping(); err != nil {
		return wire.TurnReply{}, err
	}
	var stopWatching func()
	t.driver.terminal.Locked(func() { stopWatching = t.followUnread() })
	defer t.driver.terminal.Locked(stopWatching)
	return t.awaitEnd(ctx)
}

// The rest runs under the lock.

// followUnread takes the unread lines that have left the screen, and those that will.
func (t *turn) followUnread() (stop func()) {
	d := t.driver
	t.commandCode = d.unreadCode()
	t.rest = &unread{driver: d, mark: d.read, out: toText(t.output.add)}
	first, count := t.rest.forgotten()
	t.outputLine = &first
	if count > 0 {
		t.output.clip.Add([]byte(d.leftOutNote(count, first) + "\n"))
		t.unreadIsCut = true
	}
	d.model.Screen.History(d.read.from, t.rest.row)
	watcher := &session.Watcher{Row: t.rest.row}
	if t.output.until != nil {
		watcher.Look = t.searchUnread
		t.searchUnread()
	}
	return d.model.Watch(watcher)
}

func (t *turn) searchUnread() {
	screen := t.driver.model.Screen
	if screen.Modes().AltScreen {
		t.output.until.Search(screen.ScreenText())
		return
	}
	var shown []byte
	peek := *t.rest
	peek.out = toText(func(text []byte) { shown = append(shown, text...) })
	peek.screen(noEdge)
	t.output.until.Search(string(shown))
}

// endUnread adds what is on the screen, but for the prompt, which it returns.
func (t *turn) endUnread(state session.State) (promptText string) {
	prompt, found := t.output.closingPrompt(state)
	if !found {
		t.rest.screen(noEdge)
		return ""
	}
	end := edge{prompt.FirstLine, prompt.Output}
	if prompt.Marked && !state.Draft.Standing {
		end = t.driver.inputBegins(state) // a background job may have written into it
	}
	t.rest.screen(end)
	return prompt.Text
}

// toText passes lines on as text.
func toText(add func([]byte)) func(int64, string, bool) {
	return func(_ int64, piece string, last bool) {
		if last {
			piece += "\n"
		}
		add([]byte(piece))
	}
}

// A commandEnd is the code that a shell has reported last, until a turn has given it.
type commandEnd struct {
	code   *int
	inputs int64 // the model's count at the time
}

func (d *Driver) noteCommandEnd(code *int) { d.lastEnd = commandEnd{code, d.model.Inputs().All} }

// unreadCode is nil if another command may have begun since.
func (d *Driver) unreadCode() *int {
	phase := d.model.Phase()
	typedWithoutMarks := phase == session.Unmarked && d.model.Inputs().All != d.lastEnd.inputs
	if phase == session.InCommand || typedWithoutMarks {
		return nil
	}
	return d.lastEnd.code
}
