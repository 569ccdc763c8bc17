package drive

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode"

	"localterm/host/agentstate"
	"localterm/host/drive/calls"
	"localterm/host/keys/typing"
	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/wire"
)

// maxTells bounds the deliveries that wait for one session.
const maxTells = 64

// tellQueue has texts arrive in the order they were accepted.
type tellQueue struct {
	mu      sync.Mutex
	waiting int
	// The last of each line is closed when all its deliveries are over.
	// Those that wait for an agent's turn to end may take long, and must not hold up the others.
	last, lastAfterTurn chan struct{}
}

// join takes a place in line. earlier is closed when it is this text's turn, and leave must be called.
func (q *tellQueue) join(afterTurn bool) (earlier <-chan struct{}, leave func(), err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting >= maxTells {
		return nil, nil, wire.Errorf(wire.CodeBusy, "%d texts wait for this agent already", maxTells)
	}
	last := &q.last
	if afterTurn {
		last = &q.lastAfterTurn
	}
	before, mine := *last, make(chan struct{})
	if before == nil {
		before = make(chan struct{})
		close(before)
	}
	*last = mine
	q.waiting++
	return before, func() {
		<-before
		q.mu.Lock()
		defer q.mu.Unlock()
		q.waiting--
		close(mine)
	}, nil
}

func (q *tellQueue) hasWaiting() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiting > 0
}

// A tell hands text to an agent, and never lets it answer one of the agent's prompts.
type tell struct {
	driver   *Driver
	caller   calls.Caller
	request  wire.InjectRequest
	text     string
	pasted   bool
	obstacle string // the last thing that was in its way
}

// QueueTell takes a place in line for a text. deliver must be called.
func (d *Driver) QueueTell(request wire.InjectRequest) (deliver func(calls.Caller) (wire.InjectReply, error), err error) {
	text := plainText(request.Text)
	if text == "" {
		return nil, wire.Errorf(wire.CodeInvalid, "the text is blank")
	}
	earlier, leave, err := d.tells.join(request.AfterTurn)
	if err != nil {
		return nil, err
	}
	return func(caller calls.Caller) (wire.InjectReply, error) {
		defer func() { go leave() }()
		t := &tell{driver: d, caller: caller, request: request, text: text, obstacle: "earlier texts were still waiting"}
		reply, err := t.deliverAfter(earlier)
		t.announce(reply, err)
		return reply, err
	}, nil
}

// plainText is text without what could close a paste or act as a key, and without blank lines at its ends.
func plainText(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, strings.Join(typing.Lines(text), "\n"))
	start := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
	if start < 0 {
		return ""
	}
	lineStart := strings.LastIndexByte(text[:start], '\n') + 1
	return strings.TrimRightFunc(text[lineStart:], unicode.IsSpace)
}

func (t *tell) deliverAfter(earlier <-chan struct{}) (reply wire.InjectReply, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), t.request.Hold())
	defer cancel()
	select {
	case <-earlier:
	case <-ctx.Done():
		err = ctx.Err()
	}
	for err == nil && !reply.Delivered {
		reply, err = t.pasteAndSubmit(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = wire.Errorf(wire.CodeBusy, "the text was dropped after %v: %s", t.request.Hold(), t.obstacle)
	}
	return reply, err
}

// announce tells by an event how the delivery has ended.
func (t *tell) announce(reply wire.InjectReply, err error) {
	event := wire.Event{Type: wire.EventDelivered, MessageID: t.request.Key, Agent: &wire.Agent{Turns: reply.Turns}}
	if err != nil {
		event = wire.Event{Type: wire.EventRejected, MessageID: t.request.Key, Text: err.Error()}
	}
	t.driver.terminal.Locked(func() {
		if t.driver.exitCode == nil { // the exit is the last event, and says as much
			t.driver.config.Announce(event)
		}
	})
}

// pasteAndSubmit pastes the text, and presses Enter only if no prompt has come up meanwhile. A prompt
// may have discarded an earlier paste, so after one it looks whether that is still there.
func (t *tell) pasteAndSubmit(ctx context.Context) (reply wire.InjectReply, err error) {
	d := t.driver
	var screen string
	state, err := d.lockInput(ctx, func(s session.State) (bool, error) {
		if obstacle := t.findObstacle(s); obstacle != "" {
			t.obstacle = obstacle
			return false, nil
		}
		screen = d.model.Screen.ScreenText()
		return true, nil
	})
	if err != nil {
		return reply, err
	}
	defer d.inputLock.Leave()
	if !t.pasted || !typing.ShowsPaste(screen, t.text) {
		if err := t.paste(state); err != nil {
			return reply, err
		}
	}
	d.terminal.Observe(func(s session.State) {
		reply = wire.InjectReply{Delivered: t.findEnterConflict(s) == "", Turns: d.model.Agent().Turns}
		if reply.Delivered && !t.request.NoSubmit {
			d.model.RecordAgentPrompt(t.text, time.Now())
		}
	})
	if !reply.Delivered || t.request.NoSubmit {
		return reply, nil
	}
	return reply, d.terminal.Type(d.terminal.TypingContext(), []byte{'\r'}, session.Caller)
}

func (t *tell) paste(state session.State) error {
	d := t.driver
	if err := t.caller.BeforeTyping(); err != nil {
		return err
	}
	t.pasted = true
	err := d.terminal.Type(d.terminal.TypingContext(), d.asPaste(t.text), session.Caller)
	if err != nil || state.Reader.TakesLines {
		return err
	}
	return d.pauseBeforeEnter(d.processes.Running())
}

// findEnterConflict is what would take Enter for something else than the end of a message, or "".
func (t *tell) findEnterConflict(s session.State) string {
	model := t.driver.model
	inShellSession := model.Config().Shell != shell.None && !s.Agent.HasTerminal
	line, _ := s.Facts.Reader()
	agent := model.Agent()
	switch {
	case inShellSession, s.Reader.Shell != shell.None, s.Prompt.Marked && !s.Agent.HasTerminal:
		return "a shell has the terminal, and would run the text as a command"
	case agent.State == agentstate.Blocked:
		return fmt.Sprintf("the agent waits for an answer to %q", agent.Question)
	case line.Password():
		return "the program asks for a password"
	}
	return ""
}

// findObstacle is "" when the text can go in.
func (t *tell) findObstacle(s session.State) string {
	model := t.driver.model
	agent := model.Agent().State
	awaitsTurn := t.request.AfterTurn && !t.pasted
	seemsReady := model.HasOutput() && s.Quiet >= session.GuessQuiet && (s.Waits() || s.Reader.Promptless)
	conflict := t.findEnterConflict(s)
	switch {
	case conflict != "":
		return conflict
	case s.Draft.HalfTyped():
		return "a person has left a line half typed"
	case agent == agentstate.Working && awaitsTurn, agent.BetweenTurns() && !s.Waits():
		return "the agent's turn has not ended"
	case agent != "":
		return ""
	case model.AgentShowsState():
		return "the agent has not shown its input box"
	case s.AtPrompt(), seemsReady:
		return ""
	}
	return "the program is not reading"
}
