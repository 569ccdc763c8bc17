package drive

import (
	"context"
	"time"

	"localterm/host/drive/calls"
	"localterm/host/session"
	"localterm/host/wire"
)

// redrawWait is how long an answer waits for a screen that is being drawn to show its question again.
const redrawWait = 500 * time.Millisecond

var errQuestionGone = &wire.Error{Code: wire.CodeQuestionGone, Message: "nothing was typed: that question is no longer asked"}

// Answer answers a question if it still stands. Nobody else can type between that check and the last key.
func (d *Driver) Answer(caller calls.Caller, request wire.AnswerRequest) error {
	ctx := d.terminal.TypingContext()
	waiting, cancel := context.WithTimeout(ctx, StallLimit)
	defer cancel()
	if d.inputLock.Enter(waiting) != nil {
		return errQuestionGone // those keys change it
	}
	defer d.inputLock.Leave()

	state, asked := d.awaitQuestion(ctx)
	if asked.QuestionID != request.QuestionID {
		return errQuestionGone
	}
	if request.Choice != nil && (*request.Choice < 0 || *request.Choice >= len(asked.Choices)) {
		return wire.Errorf(wire.CodeInvalid, "the question has no choice %d: it has %d, counted from 0", *request.Choice, len(asked.Choices))
	}
	from := session.Caller
	if request.Person {
		from = session.Person
	}
	if request.Choice == nil && state.Reader.Password {
		return d.typeSecret(ctx, caller, request.Bytes(), from)
	}
	if err := caller.BeforeTyping(); err != nil {
		return err
	}
	presses := press{from: from, before: state, answers: true}
	if request.Choice != nil {
		presses.keys = d.encodeKeys(asked.Choices[*request.Choice].Keys)
		return d.pressKeys(ctx, presses)
	}
	if state.Draft.Standing {
		presses.keys = d.encodeKeys("Ctrl-U")
	}
	if text := request.Bytes(); len(text) > 0 {
		presses.keys = append(presses.keys, text)
	}
	presses.keys = append(presses.keys, enterKey(state.Reader))
	return d.pressKeys(ctx, presses)
}

// awaitQuestion is what the program asks, or nothing if it is not soon clear that it does.
func (d *Driver) awaitQuestion(ctx context.Context) (state session.State, asked wire.Asked) {
	ctx, cancel := context.WithTimeout(ctx, redrawWait)
	defer cancel()
	state, _ = d.terminal.Await(ctx, func(s session.State) bool {
		asked = d.model.Asked(s)
		return asked.Question != "" || s.AtPrompt()
	})
	return state, asked
}
