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

// notifyHost tells the host of a message that was stored, unless that has failed.
func (s Session) notifyHost(ctx context.Context, change string) func(inbox.Message, error) (inbox.Message, error) {
	return func(message inbox.Message, err error) (inbox.Message, error) {
		if err == nil {
			s.inboxChanged(ctx, change, message.ID)
		}
		return message, err
	}
}

// Message leaves a note for the session's agent.
func (s Session) Message(ctx context.Context, text, source string) (inbox.Message, error) {
	return s.notifyHost(ctx, wire.InboxMessage)(s.inbox().Add(text, source))
}

// MessageOnce is Message for a sender who picks the id, and so may retry.
func (s Session) MessageOnce(ctx context.Context, id, text, source string) (inbox.Message, error) {
	return s.notifyHost(ctx, wire.InboxMessage)(s.inbox().AddOnce(id, text, source))
}

// Reply answers a message.
func (s Session) Reply(ctx context.Context, id, text string) (inbox.Message, error) {
	stored, err := s.inbox().Reply(id, text)
	if stored.ID != id { // it answers the agent
		return s.notifyHost(ctx, wire.InboxMessage)(stored, err)
	}
	return s.notifyHost(ctx, wire.InboxReply)(stored, err)
}

// Messages is the whole conversation. It marks nothing.
func (s Session) Messages() ([]inbox.Message, error) { return s.inbox().All() }

// TakeInbox claims undelivered messages for a reader, who must then call SettleInbox.
func (s Session) TakeInbox(limit inbox.Limit) (*inbox.Delivery, error) { return s.inbox().Take(limit) }

// TakeMessage is TakeInbox for one message, unless that has been delivered.
func (s Session) TakeMessage(id string) (*inbox.Delivery, error) { return s.inbox().TakeOne(id) }

// SettleInbox marks the messages of a delivery if they have been written out, and else leaves them to the next reader.
func (s Session) SettleInbox(ctx context.Context, delivery *inbox.Delivery, written bool) error {
	return s.finishDelivery(ctx, delivery, written, "")
}

func (s Session) finishDelivery(ctx context.Context, delivery *inbox.Delivery, written bool, id string) error {
	defer delivery.Close()
	if !written || len(delivery.Messages) == 0 {
		return nil
	}
	if err := delivery.Done(); err != nil {
		return err
	}
	s.inboxChanged(context.WithoutCancel(ctx), wire.InboxDelivered, id) // a reader that has its messages may hang up
	return nil
}

// ReadInbox hands the undelivered messages, perhaps none, to deliver. They are delivered once that has succeeded.
func (s Session) ReadInbox(ctx context.Context, deliver func([]inbox.Message) error) error {
	delivery, err := s.TakeInbox(inbox.Limit{})
	if err != nil {
		return err
	}
	defer delivery.Close()
	if err := deliver(delivery.Messages); err != nil {
		return fmt.Errorf("deliver the messages: %w", err)
	}
	return s.SettleInbox(ctx, delivery, true)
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

// followInbox calls look now and after each change, until it is done or the session ends.
func (s Session) followInbox(ctx context.Context, look func() (done bool, err error)) error {
	mark := wire.Mark{Inbox: -1}
	for ctx.Err() == nil {
		// The timeout covers a writer that died before it told the host, and a reader that died with messages claimed.
		err := s.call(ctx, time.Minute, "/changes", wire.ChangesRequest{Inbox: &mark.Inbox}, &mark)
		gone := errors.Is(err, errGone)
		if err != nil && !gone && wire.CodeOf(err) != wire.CodeUnresponsive {
			return err
		}
		done, err := look()
		if err != nil || done || gone {
			return err
		}
	}
	return ctx.Err()
}
