package drive

import (
	"context"
	"strings"
	"time"

	"localterm/host/drive/calls"
	"localterm/host/question"
	"localterm/host/session"
	"localterm/host/wire"
)

// signalKeys are Ctrl-C, Ctrl-Z and Ctrl-\, which are for a program that does not listen.
const signalKeys = "\x03\x1a\x1c"

// pressKeys is the one step of a turn that presses named keys in place of a text and Enter.
func (t *turn) pressKeys(ctx context.Context) error {
	d := t.driver
	first := d.encodeKeys(t.request.Keys)[0]
	interrupts := len(first) == 1 && strings.Contains(signalKeys, string(first))
	if interrupts { // it drops what waits, which is as good as typing
		if err := t.caller.BeforeTyping(); err != nil {
			return err
		}
		d.terminal.FlushOnInterrupt(first)
	}
	state, err := d.lockInput(ctx, t.mayPress(interrupts))
	if err != nil {
		return err
	}
	defer d.inputLock.Leave()
	if err := t.caller.BeforeTyping(); err != nil {
		return err
	}
	d.terminal.Locked(func() {
		t.beginStep(state)
		t.output.followStep(stepInput{state: state})
	})
	// The program has set its modes by now, and they decide how keys are encoded.
	keys := press{keys: d.encodeKeys(t.request.Keys), from: session.Caller, before: state, answers: state.Prompt.Kind == session.Question}
	return d.pressKeys(d.terminal.TypingContext(), keys)
}

// mayPress makes the test of whether keys can be pressed. Unlike a text, they are meant for whatever is asked.
func (t *turn) mayPress(interrupts bool) func(session.State) (bool, error) {
	began := time.Now()
	return func(s session.State) (bool, error) {
		switch {
		case t.caller.Gone():
			return false, calls.ErrGone
		case interrupts:
			return true, nil
		case s.Draft.HalfTyped():
			return false, t.refuseHalfTyped(s)
		}
		return s.Waits() || s.Agent.Works || t.driver.model.Asked(s).Question != "" || t.seemsToListen(s, began), nil
	}
}

// addQuestion says what is asked and what is selected. It runs under the lock.
func (t *turn) addQuestion(reply *wire.TurnReply, state session.State) {
	model := t.driver.model
	asked := model.Asked(state)
	if reply.Question == "" {
		reply.Question = asked.Question
	}
	reply.Choices = asked.Choices
	showsScreen := state.Reader.FullScreen || state.Prompt.Kind == session.Screen || asked.Choices != nil
	if showsScreen && !state.Exited {
		reply.Highlighted = question.ScreenOf(model.Screen).Highlighted()
	}
}
