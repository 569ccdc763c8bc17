package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"localterm/host/client"
	"localterm/registry/inbox"
)

func (t terminals) readInbox(ctx context.Context, s client.Session, _ sessionArgument) (any, error) {
	delivery, err := s.TakeInbox(inbox.Limit{Count: maxListed, Bytes: maxResultBytes})
	err = cmp.Or(err, ctx.Err())
	if err != nil {
		delivery.Close()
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
		notes = append(notes, fmt.Sprintf("`localterm inbox %s --all` has this message in full", s.ID()))
	}
	if delivery.Left > 0 {
		notes = append(notes, fmt.Sprintf("%d more are unread: call inbox again", delivery.Left))
	}
	if notes != nil {
		result["truncated"] = strings.Join(notes, "; ")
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
		delivery, err := s.TakeAnswer(waiting, question.ID)
		if err != nil && waiting.Err() != nil {
			return object{"timed_out": true, "next": "a later answer comes by inbox"}, nil //nolint:nilerr // the timeout is the result
		}
		if err != nil {
			return nil, err
		}
		answer := delivery.Messages[0]
		result := object{"answer": clip(answer.Text, maxResultBytes), "message_id": answer.ID}
		t.receipts.expect(result, func(written bool) {
			_ = s.SettleInbox(ctx, delivery, written) // at worst it comes again
		})
		return result, nil
	})
}
