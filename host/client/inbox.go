package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"localterm/host/wire"
	"localterm/registry/inbox"
)

func (s Session) inbox() inbox.Box { return inbox.Box(s.Dir) }

// inboxChanged wakes the inbox's watchers. The change is on disk whether or not a host hears of it.
func (s Session) inboxChanged(ctx context.Context, change, id string) {
	_ = s.call(ctx, statusTimeout, "/inbox", wire.InboxChange{Change: change, ID: id}, &struct{}{})
}

// Message leaves a note for the session's agent.
func (s Session) Message(ctx context.Context, text, source string) (inbox.Message, error) {
	message, err := s.inbox().Add(text, source)
	if err == nil {
		s.inboxChanged(ctx, wire.InboxMessage, message.ID)
	}
	return message, err
}

// Reply answers a message.
func (s Session) Reply(ctx context.Context, id, text string) (inbox.Message, error) {
	message, err := s.inbox().Reply(id, text)
	if err == nil {
		s.inboxChanged(ctx, wire.InboxReply, id)
	}
	return message, err
}

// Messages is the whole conversation. It marks nothing.
func (s Session) Messages() ([]inbox.Message, error) { return s.inbox().All() }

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
	mark := wire.Mark{Inbox: -1}
	for {
		// The limit covers a writer that died between the file and its word to the host.
		err := s.call(ctx, time.Minute, "/changes", wire.ChangesRequest{Inbox: &mark.Inbox}, &mark)
		gone := errors.Is(err, errGone)
		if err != nil && !gone && wire.CodeOf(err) != wire.CodeUnresponsive {
			return err
		}
		err = s.ReadInbox(ctx, func(messages []inbox.Message) error {
			if len(messages) == 0 {
				return nil
			}
			return deliver(messages)
		})
		if err != nil || gone {
			return err
		}
	}
}
