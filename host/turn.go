package host

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"localterm/host/calls"
	"localterm/host/ready"
	"localterm/host/text"
	"localterm/host/typing"
	"localterm/host/vt"
	"localterm/host/wire"
)

const (
	// turnQuiet ends a turn where neither the probe nor the prompt can tell.
	turnQuiet = time.Second
	// promptQuiet is how long unknown text at the cursor must stand before it is taken for a prompt to type at.
	promptQuiet = 150 * time.Millisecond
	// echoQuiet is how long a program that may not echo at all is given to do so.
	echoQuiet      = 200 * time.Millisecond
	interruptGrace = 500 * time.Millisecond
	// maxTypedBytes is where a line is pasted instead, as some line editors redraw it for each key.
	maxTypedBytes = 256
	// maxCommandKeys is the longest text that may be a whole command without Enter, as q, y and ZZ are.
	maxCommandKeys = 2
)

const noPrompt = -1

var errAbandoned = &wire.Error{Code: wire.CodeBusy, Message: "the turn's caller hung up"}

// errBlocked keeps a turn's Enter from approving what an agent has asked.
var errBlocked = errors.New("the agent waits for an answer")

// A turn types a text and follows the program until it is the caller's turn again.
// A text of several lines may take several steps, each of them an input, Enter and a wait.
type turn struct {
	*Host
	request wire.TurnRequest
	caller  calls.Caller
	output  *text.Clip
	until   *text.Matcher // or nil
	// linesLeft counts the lines that still wait for their prompt.
	linesLeft int
	pasted    bool

	// Under mu.
	personInputs int64 // when the turn came
	typed        bool
	opening      string // the prompt that stood before typing
	echoLine     int64  // where the current step's input ends
	stepPrompt   int64  // where its shell's prompt begins, until a command does
	fromScreen   bool   // the step began on the alternate screen
	recorder     *text.Recorder
	unwatch      func()
}

func (h *Host) takeTurn(caller calls.Caller, request wire.TurnRequest) (wire.TurnReply, error) {
	if request.MaxBytes == 0 {
		request.MaxBytes = wire.DefaultTurnBytes
	}
	t := &turn{Host: h, caller: caller, request: request, output: text.NewClip(request.MaxBytes)}
	if request.Until != "" {
		pattern, err := regexp.Compile(request.Until)
		if err != nil {
			return wire.TurnReply{}, wire.Errorf(wire.CodeInvalid, "%v", err)
		}
		t.until = text.NewMatcher(pattern)
	}
	return t.run()
}

func (t *turn) run() (wire.TurnReply, error) {
	ctx, cancel := context.WithTimeout(context.Background(), t.request.Timeout())
	defer cancel()
	var reason string
	t.locked(func() { t.personInputs = t.person.inputs })
	err := t.enterTurns(ctx)
	if err == nil {
		defer t.turns.leave()
		if reason, err = t.play(ctx); errors.Is(err, context.DeadlineExceeded) && t.request.Interrupt && t.typed {
			t.interrupt()
		}
	}
	if errors.Is(err, errEnded) && t.typed {
		<-t.running.Done()
		reason, err = wire.ReasonExited, nil
	}
	if errors.Is(err, errBlocked) {
		reason, err = wire.ReasonBlocked, nil
	}
	if errors.Is(err, context.DeadlineExceeded) {
		reason, err = wire.ReasonTimeout, nil
	}
	return t.reply(reason), err
}

// enterTurns waits for the turns that came earlier.
func (h *Host) enterTurns(ctx context.Context) error {
	h.turnsWaiting.Add(1)
	defer h.turnsWaiting.Add(-1)
	return h.turns.enter(ctx)
}

func (t *turn) play(ctx context.Context) (reason string, err error) {
	if err := t.awaitListening(ctx); err != nil {
		return "", err
	}
	steps, mayLeaveBlockOpen := t.plan()
	for i, keys := range steps {
		if err := t.step(ctx, keys); err != nil {
			return "", err
		}
		if t.linesLeft = len(steps) - 1 - i; t.linesLeft == 0 && !mayLeaveBlockOpen {
			break
		}
		prompt, err := t.awaitNextPrompt(ctx)
		if err != nil {
			return "", err
		}
		if t.linesLeft == 0 && typing.IsPythonContinuation(prompt) {
			if err := t.step(ctx, ""); err != nil {
				return "", err
			}
		}
	}
	return t.awaitEnd(ctx)
}

// plan says what to type at each prompt.
func (t *turn) plan() (steps []string, mayLeaveBlockOpen bool) {
	var modes vt.Modes
	var toAgent bool
	t.locked(func() {
		if modes, toAgent = t.screen.Modes(), t.agentHasTerminal(); toAgent {
			t.notePrompt(string(t.request.Bytes()))
		}
	})
	steps = typing.Lines(string(t.request.Bytes()))
	whole := strings.Join(steps, "\n")
	if typing.IsPythonPrompt(t.opening) {
		steps, mayLeaveBlockOpen = typing.PythonLines(steps)
	}
	editor := t.prober.Line().Editor
	slowToType := editor && !modes.AltScreen && len(whole) > maxTypedBytes
	wantsPaste := slowToType || toAgent && whole != "" || strings.ContainsAny(whole, "\n\t")
	if wantsPaste && modes.BracketedPaste && !typing.TakesOneLine(t.prober.ForegroundProgram(), t.opening) {
		t.pasted = true
		return []string{typing.Paste(whole)}, mayLeaveBlockOpen
	}
	if editor {
		for i := range steps {
			steps[i] = typing.QuoteTabs(steps[i])
		}
	}
	return steps, mayLeaveBlockOpen
}

func (t *turn) interrupt() {
	keys := []byte{0x03}
	t.keyboard.makeWayFor(keys)
	ctx, cancel := context.WithTimeout(t.running, interruptGrace)
	defer cancel()
	if t.typeKeys(ctx, keys) == nil {
		_, _ = t.await(ctx, func(m moment) bool { return m.ready == ready.Prompt || t.promptIsBack(m) })
	}
}
