package drive

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"localterm/host/ready"
	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/wire"
)

const (
	// busyWait is how long an exec waits for a command that somebody else has started.
	busyWait = time.Second
	// firstPromptWait is how long a new shell is left to mark its prompt. Probing meanwhile would only slow it down.
	firstPromptWait = 100 * time.Millisecond
	// unmarkedLook is how often a shell without hooks is looked at, since it may not print the end mark.
	unmarkedLook = 100 * time.Millisecond
)

// lockAtShell takes the input lock once a shell is at its prompt, and notes its dialect. It refuses if something else has the terminal.
func (e *execution) lockAtShell(ctx context.Context) (session.State, error) {
	d := e.driver
	d.awaitFirstPrompt(ctx)
	obstacle, since := "the shell is at work", time.Now()
	refusal := func(more string) error {
		return wire.Errorf(wire.CodeBusy, "nothing was run: the session is busy, not at a shell prompt: %s%s (look with `localterm tail %s`; "+
			"`turn` and `send` type into what runs there)", obstacle, more, d.config.ID)
	}
	state, err := d.lockInput(ctx, func(s session.State) (bool, error) {
		var passing bool
		obstacle, passing = e.findObstacle(s)
		if passing || s.Draft.HalfTyped() {
			since = time.Now()
		}
		switch {
		case isAbandoned(s.Draft):
			return false, d.errHalfTyped()
		case time.Since(since) > busyWait && obstacle != "":
			return false, refusal("")
		}
		return obstacle == "" && !s.Draft.HalfTyped(), nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return state, refusal(", and the timeout has come")
	}
	e.group = state.Facts.Job.Group
	e.script.Kind = state.Reader.Shell
	e.script.Hooked = state.Reader.OwnShell && d.model.Config().Hooked
	return state, err
}

func (d *Driver) awaitFirstPrompt(ctx context.Context) {
	ctx, cancel := context.WithDeadline(ctx, d.model.Started().Add(firstPromptWait))
	defer cancel()
	for ctx.Err() == nil {
		var changed <-chan struct{}
		d.terminal.Locked(func() {
			if d.model.Config().Hooked && d.model.Phase() < session.Prompted && d.exitCode == nil {
				changed = d.terminal.Changed()
			}
		})
		if changed == nil {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// findObstacle says what keeps a command from being typed, or "". passing is true of what ends by itself.
func (e *execution) findObstacle(s session.State) (what string, passing bool) {
	d := e.driver
	untouched := d.inputsAtExec == d.model.Inputs().All
	starting := s.Reader.Starting && (d.model.Config().Hooked || untouched) && !s.Waits()
	// Where a prompt has no look of its own, only somebody's typing could have started a `read`.
	hooked := s.Reader.OwnShell && d.model.Config().Hooked
	isPlainPrompt := s.Waits() && untouched && !hooked && !s.Reader.Password && !s.Prompt.YesOrNo
	switch {
	case d.execution != nil:
		return "it runs " + shell.Summary(d.execution.script.Command), false
	case s.Reader.Shell == shell.None || s.Facts.Inner != nil:
		return describeJob(s.Facts.Job), starting && s.Facts.State != ready.Listening
	case s.Prompt.Kind == session.Continuation:
		return "the shell waits for the rest of a command (Ctrl-C drops it)", false
	case s.Prompt.Kind == session.Command, isPlainPrompt:
		return "", false
	case s.Waits() && s.Reader.Phase == session.Prompting && s.Reader.LineEditor: // Ctrl-C has cut the prompt short
		return "", false
	}
	betweenCommands := s.Reader.Phase == session.Prompting || s.Reader.Phase == session.Prompted && !s.Waits()
	return e.describeShell(s), starting || betweenCommands && s.Reader.OwnShell
}

func describeJob(job ready.Job) string {
	if len(job.Args) == 0 {
		return "a command is running"
	}
	return "it runs " + shell.Summary(strings.Join(job.Args, " "))
}

// describeShell describes a shell that is not at its prompt.
func (e *execution) describeShell(s session.State) string {
	shown := shell.Summary(strings.TrimSpace(e.driver.model.Screen.BeforeCursor()))
	switch {
	case s.AtPrompt():
		return fmt.Sprintf("the shell is reading an answer to %q", shown)
	case shown != "":
		return fmt.Sprintf("the shell is at work, and shows %q", shown)
	}
	return "the shell is at work"
}

// awaitEnd waits for the command. At the timeout it presses Ctrl-C, and kills what will not stop for that.
func (e *execution) awaitEnd(ctx context.Context) {
	d := e.driver
	if e.endsBefore(ctx) {
		return
	}
	d.terminal.Locked(func() { e.finish(nil, true) })
	defer d.terminal.Locked(func() { e.release(nil) })
	for range 3 {
		isBack := d.interrupt(func(s session.State) bool {
			e.endsWithoutMark(s)
			return e.released
		})
		if isBack {
			return
		}
		job := d.observe().Facts.Job.Group
		if job > 1 && job != e.group && job != d.model.Config().Child {
			e.killJob(job)
		}
	}
}

// endsBefore waits for the command, and says whether it has ended before ctx.
func (e *execution) endsBefore(ctx context.Context) bool {
	for {
		var look <-chan time.Time
		if !e.script.Hooked {
			look = time.After(unmarkedLook)
		}
		select {
		case <-e.done:
			return true
		case <-ctx.Done():
			return false
		case <-look:
			e.driver.terminal.Observe(e.endsWithoutMark)
		}
	}
}

// killJob ends a job that Ctrl-C did not, and puts the terminal back as that job no longer can.
func (e *execution) killJob(job int) {
	d := e.driver
	var undo string
	d.terminal.Locked(func() {
		undo = "\x1b7" + string(d.model.Screen.Undo()) + "\x1b8" // with the cursor kept
		if d.model.Screen.Modes().AltScreen {
			undo = leaveAltScreen + undo
		}
	})
	d.processes.Print(undo)
	e.restoreModes()
	d.processes.KillJob(job, e.group)
}
