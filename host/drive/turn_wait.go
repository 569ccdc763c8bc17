package drive

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"localterm/host/drive/calls"
	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/wire"
)

// mayBegin makes the test of whether it is safe to type the first line.
func (t *turn) mayBegin() func(session.State) (bool, error) {
	began := time.Now()
	return func(s session.State) (bool, error) {
		switch {
		case t.caller.Gone():
			return false, calls.ErrGone
		case s.Agent.Blocked:
			return false, errBlocked
		case s.Draft.HalfTyped():
			return false, t.refuseHalfTyped(s)
		case s.Waits() && t.wouldAnswerByMistake(s):
			t.question = s.Prompt.Text
			t.driver.showQuestion(s)
			return false, errBlocked
		case s.Waits():
			return true, nil
		}
		return t.seemsToListen(s, began), nil
	}
}

// seemsToListen is for a program that has shown no prompt in the time since began.
func (t *turn) seemsToListen(s session.State, began time.Time) bool {
	switch {
	case s.Ready == ready.Busy:
		return false
	case s.Reader.Promptless && time.Since(began) >= session.GuessQuiet: // a spinner never goes quiet
		return true
	case s.Reader.ShowsUnknownPrompt && s.Quiet >= session.GuessQuiet && !s.Reader.Starting:
		return true
	}
	return t.isQuietEnough(s)
}

// refuseHalfTyped is nil while the line may yet go: the person is typing, or a command may read their keys.
func (t *turn) refuseHalfTyped(s session.State) error {
	if isAbandoned(s.Draft) && (s.Waits() || s.Ready != ready.Busy) {
		return t.driver.errHalfTyped(s)
	}
	return nil
}

// wouldAnswerByMistake says whether the text was meant for a prompt that a question has come before, such as an rc file's.
func (t *turn) wouldAnswerByMistake(s session.State) bool {
	if s.Prompt.Kind != session.Question || s.Agent.HasTerminal {
		return false
	}
	isYesOrNo := len(t.lines) == 1 && slices.Contains([]string{"y", "n", "yes", "no"}, strings.ToLower(t.lines[0]))
	isOneKey := len(t.lines) == 1 && utf8.RuneCountInString(t.lines[0]) <= 1
	askedByRCFile := s.Reader.Starting && t.driver.model.Config().Hooked
	isAnswer := isYesOrNo && (s.Prompt.YesOrNo || strings.HasSuffix(s.Prompt.Text, "?"))
	switch {
	case isAnswer:
		return false
	case !t.driver.hasShownQuestion(s):
		return askedByRCFile || s.Prompt.ByPerson || s.Prompt.YesOrNo && !isOneKey
	}
	// The caller has seen it. A reader of single keys would still take the first one, and leave the rest to run.
	line, _ := s.Facts.Reader()
	takesOneKey := s.Prompt.YesOrNo || !line.Canonical && !s.Reader.LineEditor
	return askedByRCFile && takesOneKey && !isOneKey
}

// showQuestion notes that a caller is given the prompt of s. It runs under the lock.
func (d *Driver) showQuestion(s session.State) {
	d.shownQuestion = shownQuestion{s.Prompt.Text, d.model.Inputs().ByPerson}
}

// hasShownQuestion is false too if a person has typed since, as the same words may now be about something else.
func (d *Driver) hasShownQuestion(s session.State) bool {
	return d.shownQuestion == shownQuestion{s.Prompt.Text, d.model.Inputs().ByPerson}
}

type shownQuestion struct {
	text         string
	personInputs int64
}

// isQuietEnough is true once the quiet that the caller has asked for is over.
func (t *turn) isQuietEnough(s session.State) bool {
	return t.request.QuietMS != nil && s.Quiet >= t.request.Quiet(0)
}

// mayGoOn says whether the next line of the text can follow.
func (t *turn) mayGoOn(s session.State) (bool, error) {
	switch {
	case s.Agent.Blocked:
		return false, errBlocked
	case t.linesLeft() == 0 && t.endReason(s) != "": // only a block may be left to close
		return true, nil
	case s.Draft.HalfTyped():
		return false, nil
	case t.promptless && s.Ready != ready.Busy && !s.Facts.Pending && s.Facts.Line.Canonical:
		return true, nil
	}
	return s.Waits() || t.isQuietEnough(s), nil
}

// awaitEnd waits until it is the caller's turn again. The reply has no reason if a block has to be closed first.
func (t *turn) awaitEnd(ctx context.Context) (reply wire.TurnReply, err error) {
	_, err = t.driver.terminal.Await(ctx, func(s session.State) bool {
		if t.hasStepDue(s) {
			return true
		}
		reason := t.endReason(s)
		if reason != "" {
			reply = t.replyAt(s, reason)
		}
		return reason != ""
	})
	return reply, err
}

// hasStepDue says whether the prompt of s calls for one of the steps that are left.
func (t *turn) hasStepDue(s session.State) bool {
	if len(t.steps) == 0 || s.Exited {
		return false
	}
	if mayGoOn, _ := t.mayGoOn(s); !mayGoOn { // its error is a reason to end, which endReason gives
		return false
	}
	t.skipStepsNotFor(s.Prompt)
	return len(t.steps) > 0
}

// endReason is "" while the turn goes on.
func (t *turn) endReason(s session.State) string {
	awaitsText := t.request.Until != ""
	switch {
	case t.output.hasMatched():
		return wire.ReasonMatched
	case s.Exited:
		return wire.ReasonExited
	case t.driver.model.AgentOwesDialog(s):
		return ""
	case s.Agent.Blocked:
		return wire.ReasonBlocked
	case awaitsText && t.hasFailed(s):
		return wire.ReasonFailed
	case !awaitsText && s.AtPrompt():
		return wire.ReasonPrompt
	case !awaitsText && s.Waits() && t.request.QuietMS == nil, t.isQuietEnough(s):
		return wire.ReasonQuiet
	case !awaitsText && t.request.QuietMS == nil && t.driver.model.MenuStands(s):
		return wire.ReasonQuiet
	case t.driver.turnsWaiting.Load() > 0 && t.caller.Gone():
		return wire.ReasonTimeout
	}
	return ""
}

// hasFailed says whether the shell has reported a failure, with no job left that could still print something.
func (t *turn) hasFailed(s session.State) bool {
	if t.commandCode == nil || *t.commandCode == 0 || !s.AtPrompt() {
		return false
	}
	if s.Reader.OwnShell {
		return !t.driver.processes.HasJobs()
	}
	// Another shell's jobs cannot be seen, so the typed text must show that it started none.
	typed := strings.Join(t.lines, "\n")
	typed = strings.ReplaceAll(typed, "&&", "")
	return !strings.Contains(typed, "&")
}
