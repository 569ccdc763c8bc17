package drive

import (
	"strings"

	"localterm/host/keys/typing"
	"localterm/host/session"
	"localterm/host/text"
	"localterm/host/vt"
)

// maxPromptBytes is where an unfinished line stops being a likely prompt.
const maxPromptBytes = 512

// turnOutput collects what a turn's steps bring, without their echo and their prompts. It is used under the lock.
type turnOutput struct {
	model    *session.Model
	screen   *vt.Terminal
	maxBytes int
	clip     *text.Clip
	until    *text.Matcher // or nil

	// Of the step under way.
	step         stepInput
	recorder     *text.Recorder
	rewrites     text.Rewrites
	inputLine    int64  // where its input begins
	echoLine     int64  // where its input ends
	fromScreen   bool   // it began on the alternate screen
	decoration   string // what stood after the cursor at its prompt
	stopWatching func()
}

// stepInput is what a step has typed.
type stepInput struct {
	keys   string
	pasted bool
	echoed bool
	state  session.State // at its prompt
}

func newTurnOutput(model *session.Model, maxBytes int, until *text.Matcher) *turnOutput {
	return &turnOutput{model: model, screen: model.Screen, maxBytes: maxBytes, clip: text.NewClip(maxBytes), until: until}
}

// add takes output that is final.
func (o *turnOutput) add(output []byte) {
	o.clip.Add(output)
	if o.until != nil {
		o.until.Add(output)
	}
}

func (o *turnOutput) hasMatched() bool { return o.until != nil && o.until.Found() }

// beginStep notes the screen before anything is typed.
func (o *turnOutput) beginStep() {
	o.recorder = text.RecordChanges(o.screen, o.add)
	o.rewrites = text.Rewrites{}
	o.fromScreen = o.screen.Modes().AltScreen
	o.inputLine = o.screen.CursorLine()
	o.echoLine = o.inputLine
	o.decoration = o.afterCursor()
}

// followStep starts to record, as Enter is about to be pressed.
func (o *turnOutput) followStep(step stepInput) {
	o.step = step
	o.echoLine = o.screen.CursorLine()
	w := &session.Watcher{}
	if step.echoed && !o.fromScreen && step.state.Prompt.Kind != session.Screen {
		o.recorder = text.RecordBelow(o.echoLine+1, o.add)
		o.watchHandover(w)
		if step.state.Prompt.Marked { // only marks tell earlier text from a prompt's upper lines, which may be redrawn
			o.rewrites = text.WatchRewrites(o.screen, step.state.Prompt.FirstLine, o.add)
		}
	}
	o.recorder.CatchUp(o.screen)
	w.Row = o.screen.WithTabs(o.recorder.Row)
	if o.until != nil {
		w.Look = o.search
	}
	stopRewrites := o.model.Watch(o.rewritesWatcher())
	stopRecording := o.model.Watch(w)
	o.stopWatching = func() {
		stopRewrites()
		stopRecording()
	}
}

func (o *turnOutput) rewritesWatcher() *session.Watcher {
	return &session.Watcher{
		Row: func(number int64, row []byte, last bool) { o.rewrites.Row(number, row, last) },
		Phase: func(phase session.Phase) {
			if phase == session.Prompting { // a theme may draw anywhere, such as a clock in the top row
				o.rewrites.ForgetUnchanged(o.screen)
			}
		},
	}
}

// watchHandover finds where the input really ends, as a line editor may draw it anew at Enter: higher if its
// prompt gives up rows then, as transient ones do, and lower if a paste did not fit the screen.
func (o *turnOutput) watchHandover(w *session.Watcher) {
	before := o.step.state
	if !before.Prompt.Kind.TakesCommand() {
		return
	}
	w.LineFeed = o.findRaisedEcho
	if before.Prompt.Marked {
		w.Phase = func(phase session.Phase) {
			if phase == session.InCommand {
				w.LineFeed = nil
				w.PasteMode = nil
				w.Phase = nil
				o.moveEcho(o.lastInputLine())
			}
		}
	}
	if o.step.pasted && !before.Reader.Shell.Dialect().ErrorsBeforeHandover {
		modes, _ := before.Facts.Reader()
		w.PasteMode = func(bool) {
			w.PasteMode = func(on bool) {
				w.PasteMode = nil
				if on {
					o.findErasedPaste()
				}
			}
			line := o.lastInputLine()
			if modes.Editor || typing.Echoed(o.lineText(line), o.step.keys) {
				o.moveEcho(line)
			}
		}
	}
}

// findErasedPaste notices a line editor that begins anew where the paste began. A wrapper such as rlwrap
// does so, and its program's output then takes the place of the paste's later lines.
func (o *turnOutput) findErasedPaste() {
	if o.screen.CursorLine() == o.inputLine && o.inputLine < o.echoLine {
		o.moveEcho(o.inputLine)
	}
}

// findRaisedEcho looks at a line that is being finished, and says whether the echo is still to come.
func (o *turnOutput) findRaisedEcho() (more bool) {
	line := o.screen.CursorLine()
	if line >= o.echoLine || o.screen.Modes().AltScreen {
		return false
	}
	if !typing.ShowsLastLine(o.lineText(line), o.step.keys) {
		return true
	}
	o.moveEcho(line)
	return false
}

// moveEcho starts the output afresh below line. Only a paste is ever drawn lower than it was.
func (o *turnOutput) moveEcho(line int64) {
	canMove := line < o.echoLine || o.step.pasted
	if o.screen.Modes().AltScreen || !canMove {
		return
	}
	o.echoLine = line
	if o.rewrites.Covers(line) { // the prompt began higher than its mark
		o.rewrites = text.Rewrites{}
	}
	*o.recorder = *text.RecordBelow(line+1, o.add)
	if o.step.pasted {
		o.restart()
	}
}

// lastInputLine is where the input ends as a line editor hands it over, which is before or after its newline.
func (o *turnOutput) lastInputLine() int64 {
	if o.screen.BeforeCursor() == "" {
		return o.screen.CursorLine() - 1
	}
	return o.screen.CursorLine()
}

func (o *turnOutput) lineText(line int64) (shown string) {
	o.screen.Primary(text.Join(func(number int64, content string) {
		if number == line {
			shown = content
		}
	}))
	return shown
}

// restart forgets the output so far.
func (o *turnOutput) restart() {
	o.clip = text.NewClip(o.maxBytes)
	if o.until != nil {
		o.until.Reset()
	}
}

// search looks for the awaited text in what is new.
func (o *turnOutput) search() {
	if !o.screen.Modes().AltScreen {
		above, rest := o.recorder.Screen(o.screen, o.screen.CursorLine())
		if o.model.Phase() != session.Prompted { // until then, a change above may be the echo
			above = o.rewrites.Screen(o.screen, o.screen.CursorLine()+1) + above
		}
		o.until.Search(above + rest)
		return
	}
	// A full screen has no line below the echo, so the echo is taken out by its text.
	screen := o.screen.ScreenText()
	if o.fromScreen {
		screen = typing.WithoutEcho(screen, o.screen.BeforeCursor(), o.step.keys)
	}
	o.until.Search(screen)
}

func (o *turnOutput) stop() {
	if o.stopWatching != nil {
		o.stopWatching()
		o.stopWatching = nil
	}
}

// endStep adds what the step has left on the screen, but for the prompt, which it returns.
func (o *turnOutput) endStep(state session.State) (promptText string) {
	if o.stopWatching == nil {
		return ""
	}
	o.stop()
	prompt, found := o.closingPrompt(state)
	split := o.screen.CursorLine()
	if found {
		split = prompt.FirstLine
	}
	o.addRewrites(prompt, found)
	above, rest := o.recorder.Screen(o.screen, split)
	if found {
		above = text.TrimNewlineMark(above, o.screen)
		// After an empty line, no echo tells that a transient prompt has given up rows.
		isOnlyPrompt := strings.TrimSpace(typing.Unbracketed(o.step.keys)) == "" && prompt.Marked && prompt.Output == ""
		if split > o.echoLine || isOnlyPrompt {
			rest = text.StartAsWritten(rest, prompt.Output)
		} else { // the line began before this step
			rest, _ = text.CutShownSuffix(rest, prompt.Text)
		}
		rest = strings.TrimRight(rest, " ")
		promptText = prompt.Text
	}
	o.add([]byte(above))
	if rest != "" {
		o.add([]byte(rest + "\n"))
	}
	return promptText
}

// addRewrites adds the changed lines above the command that are still on the screen, but for a prompt among them.
func (o *turnOutput) addRewrites(prompt session.Prompt, hasPrompt bool) {
	if !hasPrompt {
		o.add([]byte(o.rewrites.Screen(o.screen, o.screen.CursorLine()+1)))
		return
	}
	o.add([]byte(o.rewrites.Screen(o.screen, prompt.FirstLine)))
	if o.rewrites.Covers(prompt.FirstLine) && prompt.Output != "" {
		o.add([]byte(prompt.Output + "\n"))
	}
}

// closingPrompt is the prompt to keep out of the output. Text at the cursor that is only part of a drawing is none.
func (o *turnOutput) closingPrompt(state session.State) (prompt session.Prompt, found bool) {
	prompt = state.Prompt
	found = state.Waits()
	if !found && !state.Exited {
		prompt, found = o.model.Unfinished()
	}
	switch {
	case !found || prompt.Displaced || o.screen.Modes().AltScreen:
		return prompt, false
	case prompt.Marked:
		return prompt, true
	case prompt.Text == "" || len(prompt.Text) > maxPromptBytes || o.startsAboveScreen():
		return prompt, false
	}
	return prompt, !o.drewPastCursor(prompt, state)
}

// drewPastCursor says whether text right of the cursor or below it is output, and not a part of the prompt such as a toolbar.
func (o *turnOutput) drewPastCursor(prompt session.Prompt, state session.State) bool {
	drawn := o.afterCursor()
	_, below := o.screen.AfterCursor()
	isRightPrompt := prompt.Kind.TakesCommand() && state.Reader.LineEditor && strings.Join(below, "") == ""
	isAsBefore := prompt.Kind.TakesCommand() && drawn == o.decoration
	isInputBox := state.Agent.HasTerminal && !state.Agent.Blocked
	return drawn != "" && !isRightPrompt && !isAsBefore && !isInputBox
}

func (o *turnOutput) afterCursor() string {
	rest, below := o.screen.AfterCursor()
	return strings.TrimSpace(rest + "\n" + strings.Join(below, "\n"))
}

func (o *turnOutput) startsAboveScreen() (above bool) {
	o.screen.History(o.screen.CursorLine(), func(int64, []byte, bool) { above = true })
	return above
}

// text is the whole output. A full screen stands for all of it.
func (o *turnOutput) text(scrolledOff bool) (output string, truncated bool) {
	if o.screen.Modes().AltScreen {
		o.clip = text.NewClip(o.maxBytes)
		if scrolledOff {
			o.clip.Add([]byte(scrolledOffNote + "\n"))
		}
		o.clip.Add([]byte(o.screen.ScreenText()))
	}
	return o.clip.Text()
}
