package host

import (
	"context"
	"fmt"

	"localterm/host/drive/calls"
	"localterm/host/wire"
)

func (h *Host) answer(ctx context.Context, request wire.AnswerRequest) (reply empty, err error) {
	if err := request.Check(); err != nil {
		return reply, err
	}
	content := fmt.Appendf(nil, "%s %s", request.QuestionID, request.Bytes())
	if request.Choice != nil {
		content = fmt.Appendf(content, "\n%d", *request.Choice)
	}
	attempt, err := h.joinCall(ctx, request.Key, calls.Fingerprint("answer", content), request.Deadline)
	if err != nil {
		return reply, err
	}
	defer attempt.Leave()
	if attempt.First {
		run(attempt, func(caller calls.Caller) calls.Result {
			return calls.Result{Err: h.driver.Answer(caller, request)}
		})
	}
	return calls.Await[empty](ctx, attempt)
}
