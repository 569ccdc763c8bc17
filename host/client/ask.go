package client

import (
	"context"
	"fmt"
	"time"

	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry/inbox"
)

// DefaultAskTimeout is how long an ask waits for its answer. People take longer than programs.
const DefaultAskTimeout = 10 * time.Minute

// Ask stores a question from the agent to the person.
func (s Session) Ask(ctx context.Context, text string, choices ...string) (inbox.Message, error) {
	return s.notifyHost(ctx, wire.InboxAsk)(s.inbox().Ask(text, choices...))
}

// OpenAsk is the agent's question that most needs the person.
func (s Session) OpenAsk() (question inbox.Message, found bool) { return s.inbox().OpenQuestion() }

// OpenQuestion is the start of OpenAsk's text, or "" if there is none.
func (s Session) OpenQuestion() string {
	question, _ := s.OpenAsk()
	return text.Shorten(question.Text, 500)
}

// Choose answers an ask with one of its choices, if it is still open. The sender picks the answer's id, and so may retry.
func (s Session) Choose(ctx context.Context, id, questionID string, choice int, source string) (inbox.Message, error) {
	return s.notifyHost(ctx, wire.InboxMessage)(s.inbox().Choose(id, questionID, choice, source))
}

// MarkSeen notes that the person has seen an ask.
func (s Session) MarkSeen(ctx context.Context, questionID string) error {
	err := s.inbox().MarkSeen(questionID)
	if err == nil {
		s.inboxChanged(ctx, wire.InboxClosed, questionID)
	}
	return err
}

// takeAnswer waits for the first message from a person after a question, and claims it.
func (s Session) takeAnswer(ctx context.Context, questionID string) (delivery *inbox.Delivery, err error) {
	stopWaiting, err := s.inbox().Await(questionID)
	if err != nil {
		return nil, err
	}
	err = s.followInbox(ctx, func() (done bool, err error) {
		delivery, err = s.inbox().TakeAnswer(questionID)
		return len(delivery.Messages) > 0, err
	})
	stopWaiting()
	switch {
	case err != nil:
		s.inboxChanged(context.WithoutCancel(ctx), wire.InboxClosed, questionID)
		return nil, err
	case len(delivery.Messages) == 0:
		return nil, s.refuseEnded(errGone)
	}
	return delivery, nil
}

// PeekAnswer waits for a question's answer, and leaves it undelivered. It is for a reader that hands it over later, with TakeMessage.
func (s Session) PeekAnswer(ctx context.Context, questionID string) (inbox.Message, error) {
	delivery, err := s.takeAnswer(ctx, questionID)
	if err != nil {
		return inbox.Message{}, err
	}
	defer delivery.Close()
	return delivery.Messages[0], nil
}

// AwaitAnswer waits for a question's answer, and hands it to deliver. If that fails, it stays undelivered.
func (s Session) AwaitAnswer(ctx context.Context, questionID string, deliver func(inbox.Message) error) error {
	delivery, err := s.takeAnswer(ctx, questionID)
	if err != nil {
		return err
	}
	defer delivery.Close()
	answer := delivery.Messages[0]
	if err := deliver(answer); err != nil {
		return fmt.Errorf("deliver the answer: %w", err)
	}
	return s.finishDelivery(ctx, delivery, true, answer.ID)
}
