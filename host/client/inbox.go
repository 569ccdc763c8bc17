package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry/inbox"
)

func (s Session) inbox() inbox.Box { return inbox.Box(s.Dir) }

// inboxChanged wakes the inbox's watchers. The change is on disk whether or not a host hears of it.
func (s Session) inboxChanged(ctx context.Context, change, id string) {
	_ = s.call(ctx, statusTimeout, "/inbox", wire.InboxChange{Change: change, ID: id}, &struct{}{})
}

// announcing tells the host of a message that was stored, unless that has failed.
func (s Session) announcing(ctx context.Context, change string) func(inbox.Message, error) (inbox.Message, error) {
	return func(message inbox.Message, err error) (inbox.Message, error) {
		if err == nil {
			s.inboxChanged(ctx, change, message.ID)
		}
		return message, err
	}
}

// Message leaves a note for the session's agent.
func (s Session) Message(ctx context.Context, text, source string) (inbox.Message, error) {
	return s.announcing(ctx, wire.InboxMessage)(s.inbox().Add(text, source))
}

// MessageOnce is Message for a sender who picks the id, and so may retry.
func (s Session) MessageOnce(ctx context.Context, id, text, source string) (inbox.Message, error) {
	return s.announcing(ctx, wire.InboxMessage)(s.inbox().AddOnce(id, text, source))
}

// Ask leaves words of the agent for the person.
func (s Session) Ask(ctx context.Context, text string) (inbox.Message, error) {
	return s.announcing(ctx, wire.InboxAsk)(s.inbox().Ask(text))
}

// Reply answers a message.
func (s Session) Reply(ctx context.Context, id, text string) (inbox.Message, error) {
	stored, err := s.inbox().Reply(id, text)
	if stored.ID != id { // it answers the agent
		return s.announcing(ctx, wire.InboxMessage)(stored, err)
	}
	return s.announcing(ctx, wire.InboxReply)(stored, err)
}

// Messages is the whole conversation. It marks nothing.
func (s Session) Messages() ([]inbox.Message, error) { return s.inbox().All() }

// OpenQuestion is the start of what the agent has asked the person, or "" once that has an answer.
func (s Session) OpenQuestion() string { return text.Shorten(s.inbox().OpenQuestion(), 500) }

// ReadInbox hands the undelivered messages, perhaps none, to deliver. If that fails, they stay undelivered.
func (s Session) ReadInbox(ctx context.Context, deliver func([]inbox.Message) error) error {
	messages, err := s.inbox().Take()
	if err != nil {
		return err
	}
	if err := deliver(messages); err != nil {
		return errors.Join(fmt.Errorf("deliver the messages: %w", err), s.inbox().PutBack(messages))
	}
	if len(messages) > 0 {
		s.inboxChanged(ctx, wire.InboxDelivered, "")
	}
	return nil
}

// WatchInbox hands messages to deliver as they come, until the session ends.
func (s Session) WatchInbox(ctx context.Context, deliver func([]inbox.Message) error) error {
	return s.followInbox(ctx, func() (bool, error) {
		return false, s.ReadInbox(ctx, func(messages []inbox.Message) error {
			if len(messages) == 0 {
				return nil
			}
			return deliver(messages)
		})
	})
}

// AwaitAnswer waits for the first message from a person after a question, and hands it to deliver. If that fails, it stays undelivered.
func (s Session) AwaitAnswer(ctx context.Context, questionID string, deliver func(inbox.Message) error) error {
	var answer *inbox.Message
	err := s.followInbox(ctx, func() (done bool, err error) {
		answer, err = s.inbox().TakeAnswer(questionID)
		return answer != nil, err
	})
	if err != nil {
		return err
	}
	if answer == nil {
		return s.refuseEnded(errGone)
	}
	if err := deliver(*answer); err != nil {
		return errors.Join(fmt.Errorf("deliver the answer: %w", err), s.inbox().PutBack([]inbox.Message{*answer}))
	}
	s.inboxChanged(ctx, wire.InboxDelivered, answer.ID)
	return nil
}

// followInbox calls look now and after each change, until it is done or the session ends.
func (s Session) followInbox(ctx context.Context, look func() (done bool, err error)) error {
	mark := wire.Mark{Inbox: -1}
	for ctx.Err() == nil {
		// The limit covers a writer that died between the file and its word to the host.
		err := s.call(ctx, time.Minute, "/changes", wire.ChangesRequest{Inbox: &mark.Inbox}, &mark)
		gone := errors.Is(err, errGone)
		if err != nil && !gone && wire.CodeOf(err) != wire.CodeUnresponsive {
			return err
		}
		if done, err := look(); err != nil || done || gone {
			return err
		}
	}
	return ctx.Err()
}
