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

// How an execution finds a shell at its prompt.

const (
	// busyWait is how long an exec waits for a command that somebody else has started.
	busyWait = time.Second
	// firstPromptWait is how long a new shell is left to mark its prompt. Probing meanwhile would only slow it down.
	firstPromptWait = 100 * time.Millisecond
)

// lockAtShell takes the input lock once a shell is at its prompt, and fits the script to it. It refuses if something else has the terminal.
func (e *execution) lockAtShell(ctx context.Context) (session.State, error) {
	d := e.driver
	d.awaitFirstPrompt(ctx)
	obstacle, since := "the shell is at work", time.Now()
	refusal := func(more string) error {
		return wire.Errorf(wire.CodeBusy, "nothing was run: the session is busy, not at a shell prompt: %s%s (%s)", obstacle, more, e.whereToLook())
	}
	state, err := d.lockInput(ctx, func(s session.State) (bool, error) {
		var temporary bool
		e.script.Kind = e.findShell(s)
		obstacle, temporary = e.findObstacle(s)
		if temporary || s.Draft.HalfTyped() {
			since = time.Now()
		}
		switch {
		case isAbandoned(s.Draft):
			return false, d.errHalfTyped(s)
		case time.Since(since) > busyWait && obstacle != "":
			return false, refusal("")
		}
		return obstacle == "" && !s.Draft.HalfTyped(), nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		d.terminal.Locked(func() { err = refusal(", and the timeout has come") })
	}
	_, job := state.Facts.Reader()
	e.shellGroup = job.Group
	e.jobGroup = state.Facts.Job.Group
	e.script.Hooked = state.Reader.OwnShell && d.model.Config().Hooked
	e.script.Fed = !state.Reader.OwnShell && e.script.Kind.Dialect().IsPOSIX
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

// findShell is the dialect of the shell that has the keyboard, or None.
func (e *execution) findShell(s session.State) shell.Kind {
	// An agent or a REPL may keep a shell of its own, which the keys do not reach.
	mayBeRelay := !s.Facts.Line.Canonical && s.Facts.Inner == nil && !s.Agent.HasTerminal && s.Reader.Program.Name == ""
	switch {
	case s.Reader.Shell != shell.None:
		return s.Reader.Shell
	case e.nested && !s.Agent.HasTerminal && s.Reader.Program.Name == "":
		return shell.POSIX
	case mayBeRelay && s.Prompt.LooksLikeShell():
		return e.driver.processes.ShellBehind(s.Facts.Job.Group)
	}
	return shell.None
}

// findObstacle says what keeps a command from being typed, or "". temporary is true of what ends by itself.
func (e *execution) findObstacle(s session.State) (what string, temporary bool) {
	d := e.driver
	config := d.model.Config()
	_, job := s.Facts.Reader()
	untouched := d.inputsAtExec == d.model.Inputs().All
	starting := s.Reader.Starting && (config.Hooked || untouched) && !s.Waits()
	// Where a prompt has no look of its own, only somebody's typing could have started a `read`.
	hooked := s.Reader.OwnShell && config.Hooked
	isPlainPrompt := s.Waits() && untouched && !hooked && !s.Reader.Password && !s.Prompt.Asks() && s.Prompt.Kind != session.Screen
	expectsPrompt := (s.Reader.Starting || d.inputsAtExec > 0) && d.execution == nil
	switch {
	case d.execution != nil && !d.execution.handedBack:
		return "it runs " + shell.Summary(d.execution.script.Command), false
	case d.model.Screen.Modes().AltScreen && s.Reader.Shell == shell.None && s.Prompt.Kind == session.Command:
		return describeJob(job) + ", which redraws what its shell prints: use `turn` there", false
	case e.script.Kind == shell.None && s.Prompt.LooksLikeShell():
		return describeJob(job) + "; if that shows the prompt of a POSIX shell, say so with `session exec --nested`", false
	case e.script.Kind == shell.None:
		return describeJob(job), starting
	case s.Prompt.Kind == session.Continuation:
		return "the shell waits for the rest of a command (Ctrl-C drops it)", false
	case s.Prompt.Kind == session.Command, isPlainPrompt && expectsPrompt:
		return "", false
	case s.Waits() && s.Reader.Phase == session.Prompting && s.Reader.LineEditor: // Ctrl-C has cut the prompt short
		return "", false
	}
	betweenCommands := s.Reader.Phase == session.Prompting || s.Reader.Phase == session.Prompted
	connecting := e.nested && d.model.Inputs().All == 0
	promptIsComing := betweenCommands && s.Reader.OwnShell || connecting
	return e.describeShell(s), starting || promptIsComing && !s.Waits()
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
