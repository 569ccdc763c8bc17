package host

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"localterm/host/agentstate"
	"localterm/host/calls"
	"localterm/host/ready"
	"localterm/host/shell"
	"localterm/host/typing"
	"localterm/host/wire"
)

// maxInjects bounds the deliveries that wait for one session.
const maxInjects = 64

// queueInject takes a place in line for a text. deliver must be called.
func (h *Host) queueInject(request wire.InjectRequest) (deliver func(calls.Caller) (wire.InjectReply, error), err error) {
	text := injectable(request.Text)
	switch {
	case text == "":
		return nil, wire.Errorf(wire.CodeInvalid, "the text is blank")
	case h.injectsWaiting.Load() >= maxInjects:
		return nil, wire.Errorf(wire.CodeBusy, "%d texts wait for this agent already", maxInjects)
	}
	// Each waits for the one before it, so that they arrive in the order they were accepted.
	mine := make(chan struct{})
	var before chan struct{}
	last := &h.lastInject
	if request.AfterTurn { // these may wait for long, and must not hold up the others
		last = &h.lastPatientInject
	}
	h.locked(func() { before, *last = *last, mine })
	h.injectsWaiting.Add(1)
	leave := func() {
		if before != nil {
			<-before
		}
		h.injectsWaiting.Add(-1)
		close(mine)
	}
	return func(caller calls.Caller) (wire.InjectReply, error) {
		defer func() { go leave() }()
		return h.deliverAfter(caller, before, request, text)
	}, nil
}

// injectable is text without what could close a paste or act as a key, and without blank lines at its ends.
func injectable(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, strings.Join(typing.Lines(text), "\n"))
	if start := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsSpace(r) }); start >= 0 {
		return strings.TrimRightFunc(text[strings.LastIndexByte(text[:start], '\n')+1:], unicode.IsSpace)
	}
	return ""
}

// deliverAfter tells by an event how the delivery has ended.
func (h *Host) deliverAfter(caller calls.Caller, earlier <-chan struct{}, request wire.InjectRequest, text string) (reply wire.InjectReply, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), request.Hold())
	defer cancel()
	if earlier != nil {
		select {
		case <-earlier:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	obstacle, pasted := "earlier texts were still waiting", false
	for err == nil && !reply.Delivered {
		if err = h.awaitAgent(ctx, request.AfterTurn && !pasted, &obstacle); err == nil {
			reply, err = h.offer(ctx, caller, text, !request.NoSubmit, &pasted)
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = wire.Errorf(wire.CodeBusy, "the text was dropped after %v: %s", request.Hold(), obstacle)
	}
	event := wire.Event{Type: wire.EventDelivered, MessageID: request.Key, Agent: &wire.Agent{Turns: reply.Turns}}
	if err != nil {
		event = wire.Event{Type: wire.EventRejected, MessageID: request.Key, Text: err.Error()}
	}
	h.locked(func() {
		if !h.exited() { // the exit is the last event, and says as much
			h.announce(event)
		}
	})
	return reply, err
}

// awaitAgent waits until the agent can be typed to. obstacle says what is in the way meanwhile.
func (h *Host) awaitAgent(ctx context.Context, afterTurn bool, obstacle *string) error {
	m, err := h.await(ctx, func(m moment) bool {
		what := h.injectObstacle(m, afterTurn)
		if what != "" {
			*obstacle = what
		}
		return what == ""
	})
	if m.exited {
		return errEnded
	}
	return err
}

// injectDanger is what would take Enter for something else than the end of a message, or "". The caller holds mu.
func (h *Host) injectDanger() string {
	switch {
	case h.shell.kind != shell.None && !h.agentHasTerminal(), h.shellHasTerminal():
		return "a shell has the terminal, and would run the text as a command"
	case h.agent.State == agentstate.Blocked:
		return fmt.Sprintf("the agent waits for an answer to %q", h.agent.Question)
	case h.prober.Line().Password():
		return "the program asks for a password"
	}
	return ""
}

// injectObstacle is "" when text can go in. The caller holds mu.
func (h *Host) injectObstacle(m moment, afterTurn bool) string {
	a := &h.agent
	switch danger := h.injectDanger(); {
	case danger != "":
		return danger
	case h.halfTyped():
		return "a person has left a line half typed"
	case a.State == agentstate.Working && afterTurn, a.State.Resting() && m.ready == ready.Busy:
		return "the agent's turn has not ended"
	case a.State != "":
		return ""
	case a.patterns[a.id].Readable() || a.asked || a.reports:
		return "the agent has not shown its input box"
	case m.ready == ready.Prompt || m.ready != ready.Busy && m.quiet > turnQuiet && h.output > 0:
		return ""
	}
	return "the program is not reading"
}

// offer pastes the text, and presses Enter only if no prompt has come up meanwhile. A prompt
// may have discarded an earlier paste, so after one it looks whether that is still there.
func (h *Host) offer(ctx context.Context, caller calls.Caller, text string, submit bool, pasted *bool) (reply wire.InjectReply, err error) {
	if err := h.keyboard.hands.enter(ctx); err != nil {
		return reply, err
	}
	defer h.keyboard.hands.leave()
	isClear := func() (free bool, screen string) {
		h.observe()
		defer h.mu.Unlock()
		reply.Turns = h.agent.Turns
		return h.injectDanger() == "", h.screen.ScreenText()
	}
	free, screen := isClear()
	if free && (!*pasted || !typing.ShowsPaste(screen, text)) {
		if err := caller.BeforeTyping(); err != nil {
			return reply, err
		}
		*pasted = true
		keys := h.asPaste(text)
		if err := h.typeKeys(h.keyboard.context(), keys); err != nil {
			return reply, err
		}
		if err := h.pauseBeforeEnter(h.running); err != nil {
			return reply, err
		}
		free, _ = isClear()
	}
	if reply.Delivered = free; free && submit {
		h.locked(func() { h.notePrompt(text) })
		err = h.typeKeys(h.keyboard.context(), []byte{'\r'})
	}
	return reply, err
}
