package drive

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"time"
	"unicode"

	"localterm/host/drive/calls"
	"localterm/host/keys/typing"
	"localterm/host/program"
	"localterm/host/session"
	"localterm/host/text"
	"localterm/host/wire"
)

// maxTypedBytes is where a line is pasted instead, as some line editors redraw it for each key.
const maxTypedBytes = 256

// errBlocked keeps a turn from answering a question that its caller has not seen.
var errBlocked = errors.New("the program waits for an answer")

// A turn types a text and follows the program until it is the caller's turn again.
// A text of several lines may take several steps, each of them an input, Enter and a wait.
type turn struct {
	driver  *Driver
	caller  calls.Caller
	request wire.TurnRequest
	lines   []string

	steps  []program.Step // that are still to be typed
	pasted bool
	typed  bool
	// promptless is true of a program that has shown no prompt to wait for between lines.
	promptless bool

	// Under the terminal's lock.
	output              *turnOutput
	question            string
	personInputs        int64      // when the turn came
	commandCode         *int       // that the shell has reported since the last step
	hasTurn             bool       // no other turn is ahead of it
	earlier             *lastLines // fixed when typing begins
	firstMark, stepMark readMark   // before the first step, and before the one under way
	outputLine          *int64     // where the output begins, once that is known
	rest                *unread    // of a turn that continues
	unreadIsCut         bool
}

// collectsOutput says whether the turn has begun to take output.
func (t *turn) collectsOutput() bool { return t.typed || t.rest != nil }

// Turn waits until the program listens, types, presses Enter, and waits until it is the caller's turn again.
func (d *Driver) Turn(caller calls.Caller, request wire.TurnRequest) (wire.TurnReply, error) {
	var until *text.Matcher
	if request.Until != "" {
		pattern, err := regexp.Compile(request.Until)
		if err != nil {
			return wire.TurnReply{}, wire.Errorf(wire.CodeInvalid, "%v", err)
		}
		until = text.NewMatcher(pattern)
	}
	t := &turn{driver: d, caller: caller, request: request, lines: typing.Lines(string(request.Bytes()))}
	t.output = newTurnOutput(d.model, cmp.Or(request.MaxBytes, wire.DefaultTurnBytes), until)
	ctx, cancel := context.WithTimeout(context.Background(), request.Timeout())
	defer cancel()

	d.terminal.Locked(func() { t.personInputs = d.model.Inputs().ByPerson })
	d.turnsWaiting.Add(1)
	err := d.turns.Enter(ctx)
	d.turnsWaiting.Add(-1)
	if err != nil {
		return t.reply(wire.ReasonTimeout), nil //nolint:nilerr // the timeout is the result
	}
	defer d.turns.Leave()
	return t.run(ctx)
}

func (t *turn) run(ctx context.Context) (wire.TurnReply, error) {
	d := t.driver
	var stopWatching func()
	d.terminal.Locked(func() {
		t.hasTurn = true
		stopWatching = d.model.Watch(&session.Watcher{CommandEnd: func(code *int) { t.commandCode = code }})
	})
	defer d.terminal.Locked(func() {
		stopWatching()
		t.output.stop()
	})

	reply, err := t.typeAndWait(ctx)
	switch {
	case err == nil:
		return reply, nil
	case errors.Is(err, ErrEnded) && t.typed:
		<-d.processes.Running().Done()
		return t.reply(wire.ReasonExited), nil
	case errors.Is(err, errBlocked):
		return t.reply(wire.ReasonBlocked), nil
	case errors.Is(err, context.DeadlineExceeded):
		if t.request.Interrupt && t.collectsOutput() {
			d.interrupt(session.State.AtPrompt)
		}
		return t.reply(wire.ReasonTimeout), nil
	}
	return wire.TurnReply{}, err
}

func (t *turn) typeAndWait(ctx context.Context) (wire.TurnReply, error) {
	if t.request.Continue {
		return t.continueWaiting(ctx)
	}
	begin := t.typeFirstStep
	if t.request.Keys != "" {
		begin = t.pressKeys
	}
	if err := begin(ctx); err != nil {
		return wire.TurnReply{}, err
	}
	for {
		if t.linesLeft() == 0 {
			reply, err := t.awaitEnd(ctx)
			if err != nil || reply.Reason != "" {
				return reply, err
			}
		}
		if err := t.typeNextStep(ctx); err != nil {
			return wire.TurnReply{}, err
		}
	}
}

func (t *turn) typeFirstStep(ctx context.Context) error {
	d := t.driver
	state, err := d.lockInput(ctx, t.mayBegin())
	if err != nil {
		return err
	}
	defer d.inputLock.Leave()
	if err := t.caller.BeforeTyping(); err != nil {
		return err
	}
	if state.Draft.Escaped || state.Draft.Refused {
		d.terminal.Locked(func() { t.earlier = d.collectEarlier(state) }) // before our Ctrl-C shows
		state, err = d.dropLine(ctx, state)
		if err != nil {
			return err
		}
	}
	t.promptless = state.Evidence == session.Silence && state.Facts.Line.Canonical
	t.plan(state)
	return t.typeStep(ctx, state)
}

func (t *turn) typeNextStep(ctx context.Context) error {
	state, err := t.driver.lockInput(ctx, t.mayGoOn)
	if err != nil {
		return err
	}
	defer t.driver.inputLock.Leave()
	t.skipStepsNotFor(state.Prompt)
	if len(t.steps) == 0 {
		return nil
	}
	return t.typeStep(ctx, state)
}

func (t *turn) skipStepsNotFor(prompt session.Prompt) {
	inBlock := prompt.Kind == session.Continuation
	for len(t.steps) > 0 && !t.steps[0].Applies(inBlock) {
		t.steps = t.steps[1:]
	}
}

// plan says what to type at each prompt.
func (t *turn) plan(state session.State) {
	var takesPastes, altScreen bool
	whole := strings.Join(t.lines, "\n")
	t.driver.terminal.Locked(func() {
		modes := t.driver.model.Screen.Modes()
		takesPastes = modes.BracketedPaste
		altScreen = modes.AltScreen
		if state.Agent.HasTerminal {
			t.driver.model.RecordAgentPrompt(whole, time.Now())
		}
	})
	repl := state.Reader.Program
	if state.Prompt.Kind == session.Continuation {
		repl.Steps = nil // the caller is writing a block line by line
	}
	t.steps = repl.Plan(t.lines)

	slowToType := state.Reader.LineEditor && !altScreen && len(whole) > maxTypedBytes
	prefersPaste := state.Agent.HasTerminal || state.Reader.Shell.Dialect().PrefersPaste && state.Prompt.Kind.TakesCommand()
	hasKeys := strings.ContainsFunc(whole, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
	wantsPaste := slowToType || prefersPaste && whole != "" && !hasKeys || strings.ContainsAny(whole, "\n\t")
	if wantsPaste && takesPastes && !repl.OneLineAtATime {
		t.pasted = true
		t.steps = pasteOf(t.steps, whole)
		return
	}
	if state.Reader.LineEditor {
		for i := range t.steps {
			t.steps[i].Text = typing.QuoteTabs(t.steps[i].Text)
		}
	}
}

// pasteOf is one step with the whole text, and the Enter that closes a block if steps ends in that.
func pasteOf(steps []program.Step, whole string) []program.Step {
	pasted := []program.Step{{Text: typing.Paste(whole)}}
	if last := steps[len(steps)-1]; last.When == program.OnlyInBlock {
		return append(pasted, last)
	}
	return pasted
}

// linesLeft counts the lines of the text that still wait for their prompt.
func (t *turn) linesLeft() (count int) {
	for _, step := range t.steps {
		if step.When == program.Always {
			count++
		}
	}
	return count
}

func (t *turn) reply(reason string) (reply wire.TurnReply) {
	t.driver.terminal.Observe(func(s session.State) { reply = t.replyAt(s, reason) })
	return reply
}

// replyAt runs under the lock, so that the output goes with the state.
func (t *turn) replyAt(state session.State, reason string) wire.TurnReply {
	d := t.driver
	reply := wire.TurnReply{
		Reason: reason, Ready: state.Ready, ExitCode: d.exitCode, Typed: t.typed,
		Cursor: d.model.Screen.CursorLine(), HumanInput: d.model.Inputs().ByPerson != t.personInputs,
	}
	reply.TailCursor = text.CursorAt(d.model.Screen).String()
	if reason == wire.ReasonBlocked {
		reply.Question = cmp.Or(t.question, d.model.Agent().Question)
	}
	t.addQuestion(&reply, state)
	reply.Earlier = new("")
	if !t.hasTurn { // the turn ahead gives what has come
		return reply
	}
	if t.collectsOutput() {
		t.addOutput(&reply, state)
	}
	switch {
	case t.typed:
		reply.Earlier = new(t.earlier.text())
	case t.rest == nil || d.model.Screen.Modes().AltScreen: // a full screen stands for the output
		reply.Earlier = new(d.earlier(state))
	}
	t.markReplied()
	return reply
}

func (t *turn) addOutput(reply *wire.TurnReply, state session.State) {
	reply.LinesLeft = t.linesLeft()
	reply.CommandExitCode = t.commandCode
	if t.typed {
		reply.Prompt = t.endStep(state)
	} else {
		reply.Prompt = t.endUnread(state)
	}
	t.output.clip.Hint = t.driver.tailHint(*t.outputLine)
	scrolledOff := t.driver.hasScrolledOff()
	reply.Output, reply.Truncated = t.output.text(scrolledOff)
	reply.Truncated = reply.Truncated || t.unreadIsCut || scrolledOff
	t.driver.showQuestion(state)
}
