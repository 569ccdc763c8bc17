package runner

import (
	"context"
	"fmt"
	"time"

	"localterm/automation/job"
	"localterm/host/client"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
)

// defaultTimeout limits the runs that are not a shell's.
const defaultTimeout = 10 * time.Minute

func timeoutOf(task job.Task) time.Duration {
	if task.Spec.TimeoutMS == nil {
		return defaultTimeout
	}
	return time.Duration(*task.Spec.TimeoutMS) * time.Millisecond
}

// Session hands a text to a session that is running already.
type Session struct{ Home registry.Home }

// Start finds the session, and delivers to its inbox if that is asked for. The message's id comes from the run's, so a retry stores no second one.
func (s Session) Start(task job.Task) (sessionID string, err error) {
	runner := task.Spec.Runner
	session, err := client.Open(s.Home, runner.Session)
	if err == nil {
		_, err = session.LiveStatus(context.Background())
	}
	if err == nil && runner.Deliver == "inbox" {
		_, err = session.MessageOnce(context.Background(), fmt.Sprintf("%.8s", task.RunID), runner.Text, "automation")
	}
	if err != nil {
		return "", err
	}
	return session.ID(), nil
}

// Await takes the turn. The run's id is its key, so after a restart it is joined, not typed again.
func (s Session) Await(ctx context.Context, task job.Task) job.Outcome {
	if task.Spec.Runner.Deliver == "inbox" {
		return job.Outcome{Completed: true, ExitCode: new(0)}
	}
	redact := redactor(s.Home, task.Spec.RequestedSecrets)
	turn, err := client.Session{Dir: s.Home.Dir(task.SessionID)}.Turn(ctx, wire.TurnRequest{
		Input:       wire.Input{Data: []byte(task.Spec.Runner.Text), Key: task.RunID},
		WaitOptions: wire.WaitOptions{TimeoutMS: timeoutOf(task).Milliseconds()}, MaxBytes: wire.DefaultTurnBytes,
	})
	var outcome job.Outcome
	if turn.Output != "" {
		outcome.Log = clipLog(redact(turn.Output), turn.Truncated)
	}
	switch {
	case err != nil:
		outcome.Reason = err.Error()
	case turn.Reason == wire.ReasonBlocked && !turn.Typed:
		outcome.Reason = "nothing was typed, as the agent waits for an answer: " + redact(turn.Question)
	case !turn.Typed:
		outcome.Reason = fmt.Sprintf("nothing was typed, as the program was not free to listen within %v", timeoutOf(task))
	case turn.Reason == wire.ReasonLost:
		outcome.Reason = "the session's host was lost, and the text may have run"
	case turn.Reason == wire.ReasonTimeout:
		outcome.Reason = fmt.Sprintf("the text was typed, but the turn was not over after %v", timeoutOf(task))
	case turn.ExitCode != nil:
		outcome.Completed = *turn.ExitCode == 0
		outcome.ExitCode = turn.ExitCode
	default:
		outcome.Completed = true
		outcome.ExitCode = new(0)
	}
	return outcome
}

// clipLog shortens a redacted text. If the host has cut it before, perhaps through a secret, that place is always left out.
func clipLog(log string, cutBefore bool) string {
	clip := text.NewClip(maxLogRunes)
	if cutBefore {
		clip = text.NewClip(min(maxLogRunes, len(log)/2))
		clip.Hint = "the turn gave more still"
	}
	clip.Add([]byte(log))
	log, _ = clip.Text()
	return log
}

// Tidy has nothing to do: the session is not the run's own.
func (Session) Tidy(job.Task, func(string) bool) {}
