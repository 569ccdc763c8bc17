package drive

import (
	"cmp"
	"context"
	"syscall"
	"time"

	"localterm/host/session"
)

const (
	// handBackAfter is how long a command must have waited for the keyboard before its caller hears of it.
	handBackAfter = 2 * time.Second
	// A running command is looked at often after it has printed something, and later only if it may begin to read without printing.
	busyProbeInterval = 100 * time.Millisecond
	idleProbeInterval = 500 * time.Millisecond
	busyFor           = 3 * time.Second
	// terminateGrace is how long a job gets to clean up after SIGTERM.
	terminateGrace = 2 * time.Second
	// returnGrace is how long a shell then gets to come back to its prompt.
	returnGrace = 2 * time.Second

	noJob = 0
)

// An outcome is how a wait for a command has ended.
type outcome int

const (
	reached outcome = iota
	ended
	asksForInput
	timedOut
)

// awaitEnd waits for the command, and stops it at the timeout.
func (e *execution) awaitEnd(ctx context.Context) outcome {
	result := e.await(ctx, nil, e.options.IsWatched != nil)
	if result == timedOut {
		e.stop()
	}
	return result
}

// await waits for goal, which may be nil, or for the command's end. With mayHandBack, a question that nobody is there to answer ends it too.
func (e *execution) await(ctx context.Context, goal <-chan struct{}, mayHandBack bool) outcome {
	d := e.driver
	askingSince := time.Now()
	var changed <-chan struct{}
	look := time.NewTimer(busyProbeInterval)
	defer look.Stop()
	for {
		select {
		case <-goal:
			return reached
		case <-e.done:
			return ended
		case <-ctx.Done():
			return timedOut
		case <-look.C:
		case <-changed:
		}
		handedBack := false
		d.terminal.Observe(func(s session.State) {
			e.checkWithoutMark(s)
			if !mayHandBack || e.released || !e.asks(s) || e.options.IsWatched() {
				askingSince = time.Now()
			}
			if time.Since(askingSince) >= handBackAfter && isSettled(s) {
				handedBack = true
				e.handedBack = true
				e.finish(nil)
				d.showQuestion(s)
			}
			changed = nil
			switch {
			case s.Quiet < busyFor:
				look.Reset(busyProbeInterval)
			case mayHandBack:
				look.Reset(idleProbeInterval)
			default:
				changed = d.terminal.Changed()
			}
		})
		if handedBack {
			return asksForInput
		}
	}
}

// asks says whether the command certainly waits for the keyboard.
func (e *execution) asks(s session.State) bool { return e.started && s.SurelyWaits() }

// isSettled keeps a program that prints its progress, and looks for a key in between, from counting as a question.
func isSettled(s session.State) bool { return s.Quiet >= handBackAfter || s.Reader.FullScreen }

// AsksForInput says whether a command that an exec or the session's start has begun waits for an answer. It must be called under the lock.
func (d *Driver) AsksForInput(s session.State) bool {
	return d.execution != nil && d.execution.asks(s) && (d.execution.handedBack || isSettled(s))
}

// followHandedBack waits for a command whose question was returned to its caller. Only a one-shot's command still has a timeout.
func (e *execution) followHandedBack(deadline time.Time) {
	d := e.driver
	if e.options.EndSession == nil {
		e.await(d.processes.Running(), nil, false)
		return
	}
	ctx, cancel := context.WithDeadline(d.processes.Running(), deadline)
	defer cancel()
	if e.await(ctx, nil, false) == timedOut {
		e.stop()
	}
	// The turn that has answered it needs the session for its output.
	if d.turns.Enter(ctx) == nil {
		defer d.turns.Leave()
	}
	e.options.EndSession()
}

// stop ends a command at its timeout: by Ctrl-C, then by SIGTERM, and only then by SIGKILL.
func (e *execution) stop() {
	d := e.driver
	d.terminal.Locked(func() {
		e.result.TimedOut = !e.finished
		e.finish(nil)
	})
	defer d.terminal.Locked(func() { e.release(nil) })
	const jobsToEnd = 3 // a shell may go on to the next one
	for range jobsToEnd {
		interrupted := e.jobInFront(d.observe())
		if d.interrupt(e.isBack) {
			return
		}
		survivor := e.jobInFront(d.observe())
		if survivor != noJob {
			e.endJob(survivor)
		}
		gone := cmp.Or(survivor, interrupted)
		if gone != noJob && e.awaitReturnFrom(gone) {
			return
		}
	}
}

// isBack says whether the shell is through with the command. It must be called under the lock.
func (e *execution) isBack(s session.State) bool {
	e.checkWithoutMark(s)
	return e.released
}

// jobInFront is the process group that has the terminal, or noJob if that is a shell's own.
func (e *execution) jobInFront(s session.State) int {
	_, job := s.Facts.Reader()
	isShell := job.Group == e.shellGroup || job.Group == e.jobGroup || job.Group == e.driver.model.Config().Child
	if job.Group <= 1 || isShell {
		return noJob
	}
	return job.Group
}

// awaitReturnFrom says whether the shell has come back after the end of a job, and has not gone on with the command.
// Another Ctrl-C must not reach it on its way: that cuts the prompt's hooks short, and can make bash 3.2 exit.
func (e *execution) awaitReturnFrom(job int) (isBack bool) {
	d := e.driver
	ctx, cancel := context.WithTimeout(d.processes.Running(), returnGrace)
	defer cancel()
	state, _ := d.terminal.Await(ctx, func(s session.State) bool {
		isBack = e.isBack(s)
		next := e.jobInFront(s)
		return isBack || next != noJob && next != job
	})
	return isBack || state.Exited
}

// endJob ends a job that Ctrl-C did not.
func (e *execution) endJob(job int) {
	d := e.driver
	d.processes.Signal(e.shellGroup, syscall.SIGINT) // first, so that the shell drops the rest of the command
	d.processes.Signal(-job, syscall.SIGTERM)
	ctx, cancel := context.WithTimeout(d.processes.Running(), terminateGrace)
	defer cancel()
	_, stillRuns := d.terminal.Await(ctx, func(session.State) bool { return d.processes.IsGone(job) })

	// The job may have left the terminal's modes changed.
	var undo string
	d.terminal.Locked(func() {
		if d.model.Screen.Modes().AltScreen {
			undo = leaveAltScreen
		}
		if stillRuns != nil {
			undo += "\x1b7" + string(d.model.Screen.Undo()) + "\x1b8" // with the cursor kept
		}
	})
	d.processes.Print(undo)
	e.restoreModes()
	d.processes.Signal(-job, syscall.SIGKILL)
}
