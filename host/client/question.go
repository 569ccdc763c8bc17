package client

import (
	"context"
	"time"

	"localterm/host/wire"
)

// answerLimit covers the keys of a long menu.
const answerLimit = 30 * time.Second

// Answer presses a choice's keys, or types a text and Enter, if the question with the request's id still stands.
// Otherwise it types nothing, and the error has wire.CodeQuestionGone.
func (s Session) Answer(ctx context.Context, request wire.AnswerRequest) error {
	if err := request.Check(); err != nil {
		return err
	}
	request.Key = keyOrGenerated(request.Key)
	request.Deadline = wire.DeadlineIn(answerLimit)
	return s.withRetryHint(s.callLong(ctx, answerLimit, "/answer", request, &struct{}{}))
}
