package host

import (
	"context"
	"fmt"

	"localterm/host/drive/calls"
	"localterm/host/ready"
	"localterm/host/session"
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

// waitForQuestion returns once the program asks something or has ended, the inbox has changed, or the time is up.
func (h *Host) waitForQuestion(ctx context.Context, request wire.QuestionWait) (reply wire.QuestionWaitReply, err error) {
	if err := request.Check(); err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, request.Timeout())
	defer cancel()
	_, err = h.await(ctx, func(s session.State) bool {
		// A password prompt turns the echo off before it shows its words, so that alone does not count.
		asks := s.Agent.Blocked || h.driver.AsksForInput(s) || h.model.Asked(s).Question != ""
		reply.Inbox = h.progress.Inbox
		if !asks && !s.Exited && reply.Inbox == request.Inbox {
			return false
		}
		reply.Status = h.statusAt(s)
		return true
	})
	if err != nil {
		reply.Status = h.status()
	}
	return reply, nil
}

// An announcedQuestion is what tells one question from the next. Its id would not do, as that changes with each key.
type announcedQuestion struct {
	text          string
	entered, line int64
}

// announceQuestion tells of a new question, and of the end of one. The caller holds mu.
func (h *Host) announceQuestion(text string, state session.State) {
	last := &h.probeSchedule.question
	now := announcedQuestion{text, h.model.Entered(), h.screen.CursorLine()}
	// A menu shows no question for a moment after each key.
	mayBeRedrawing := !state.Waits() && state.Ready != ready.Busy && now.entered == last.entered && h.probeSchedule.pause < lastProbe
	if now == *last || text == "" && (last.text == "" || mayBeRedrawing) {
		return
	}
	*last = now
	h.announce(wire.Event{Type: wire.EventQuestion, Text: text, Password: state.Reader.Password})
}
