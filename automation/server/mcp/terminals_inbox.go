package mcp

import (
	"context"
	"fmt"
	"strings"
	"time"

	"localterm/host/client"
	"localterm/registry/inbox"
)

func (t terminals) readInbox(ctx context.Context, s client.Session, _ sessionArgument) (any, error) {
	delivery, err := s.TakeInbox(inbox.Limit{Count: maxListed, Bytes: maxResultBytes})
	if err != nil {
		return nil, err
	}
	result := object{"messages": delivery.Messages}
	if len(delivery.Messages) == 0 {
		return result, nil
	}
	var notes []string
	first := &delivery.Messages[0]
	if len(first.Text) > maxResultBytes { // then it is the only one
		first.Text = clip(first.Text, maxResultBytes)
		notes = append(notes, whereInFull(s))
	}
	if delivery.Left > 0 {
		notes = append(notes, fmt.Sprintf("%d more are unread: call inbox again", delivery.Left))
	}
	if notes != nil {
		result["truncated"] = strings.Join(notes, "; ")
	}
	return t.handOver(ctx, s, delivery, result)
}

func whereInFull(s client.Session) string {
	return fmt.Sprintf("`localterm inbox %s --all` has this message in full", s.ID())
}

// handOver returns result, and has the messages in it marked as delivered once it is written out.
func (t terminals) handOver(ctx context.Context, s client.Session, delivery *inbox.Delivery, result object) (any, error) {
	if err := ctx.Err(); err != nil { // a client ignores the result of a call that it has cancelled
		delivery.Close()
		return nil, err
	}
	t.receipts.expect(result, func(written bool) {
		_ = s.SettleInbox(ctx, delivery, written) // at worst they come again
	})
	return result, nil
}

type inboxReplyArguments struct {
	sessionArgument
	MessageID string `json:"message_id" is:"required"`
	Text      string `json:"text" is:"required"`
}

func replyToMessage(ctx context.Context, s client.Session, a inboxReplyArguments) (any, error) {
	return s.Reply(ctx, a.MessageID, a.Text)
}

type askPersonArguments struct {
	sessionArgument
	Text    string   `json:"text" is:"required"`
	Choices []string `json:"choices" doc:"Answers that take one tap."`
	timeoutArgument
}

func (t terminals) ask(ctx context.Context, s client.Session, a askPersonArguments) (any, error) {
	question, err := s.Ask(ctx, a.Text, a.Choices...)
	if err != nil {
		return nil, err
	}
	return t.slow.start(ctx, func(ctx context.Context) (any, error) {
		waiting, cancel := context.WithTimeout(ctx, time.Duration(a.ms())*time.Millisecond)
		defer cancel()
		answer, err := s.PeekAnswer(waiting, question.ID)
		if err != nil && waiting.Err() != nil {
			return object{"timed_out": true, "next": "a later answer comes by inbox"}, nil //nolint:nilerr // the timeout is the result
		}
		if err != nil {
			return nil, err
		}
		return onFetch(func(ctx context.Context) (any, error) { return t.giveAnswer(ctx, s, answer) }), nil
	})
}

// giveAnswer claims the answer only now, so that inbox gives it if the ask's handle is never waited on.
func (t terminals) giveAnswer(ctx context.Context, s client.Session, answer inbox.Message) (any, error) {
	delivery, err := s.TakeMessage(answer.ID)
	if err != nil {
		return nil, err
	}
	result := object{"answer": clip(answer.Text, maxResultBytes), "message_id": answer.ID}
	if len(answer.Text) > maxResultBytes {
		result["truncated"] = whereInFull(s)
	}
	return t.handOver(ctx, s, delivery, result)
}
