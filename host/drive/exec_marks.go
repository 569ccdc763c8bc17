package drive

import (
	"strconv"
	"strings"
	"syscall"
	"time"

	"localterm/host/session"
	"localterm/host/shell"
)

// How an execution learns that its command has begun and ended. All of this runs under the lock.

const missedScript = "the command was not run: the shell took the line that starts it for something else, " +
	"as a shell does that is not POSIX, or as a key binding or a function can make it"

// missQuiet is how long a prompt must have been back, with no start mark, for the script to count as missed.
const missQuiet = 300 * time.Millisecond

const interruptedCode = 128 + int(syscall.SIGINT)

func (e *execution) handleOSC(code int, payload []byte) {
	if code != shell.MarkCode || e.released {
		return
	}
	name, rest, _ := strings.Cut(string(payload), ";")
	nonce, status, _ := strings.Cut(rest, ";")
	if nonce != e.script.Nonce {
		return
	}
	switch {
	case name == "feed" && !isClosed(e.wantsFeed):
		close(e.wantsFeed)
	case name == "start" && !e.started && !e.finished:
		e.started = true
		close(e.shown)
		e.script.Remove()
		e.result.FromLine = e.driver.model.Screen.CursorLine() - int64(len(e.script.Shown()))
		e.driver.model.BeginExec(e.entry)
	case name == "end" && e.started:
		exitCode := e.exitCodeOf(status)
		e.release(&exitCode)
		e.driver.model.ReportCode(exitCode, e.script.Hooked)
	}
}

// exitCodeOf reads the status in an end mark.
func (e *execution) exitCodeOf(status string) int {
	switch {
	case status == shell.Aborted && e.driver.model.WasInterrupted():
		return interruptedCode
	case status == shell.Aborted:
		return 1
	}
	code, _ := strconv.Atoi(status) // the script prints a number
	return code
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// handleCommandEnd is called when a shell's command is over, while the end mark has not come.
func (e *execution) handleCommandEnd(code *int) {
	switch {
	case e.released:
	case e.innerShellIsGone():
		e.release(code)
	case e.script.Hooked && !e.started:
		e.failAsMissed()
	}
}

func (e *execution) handleExit(code int) {
	e.shellEnded = true
	e.release(&code)
}

func (e *execution) innerShellIsGone() bool {
	return e.jobGroup != e.driver.model.Config().Child && e.driver.processes.IsGone(e.jobGroup)
}

// checkWithoutMark releases a shell that has come back, or has ended, without printing the end mark.
func (e *execution) checkWithoutMark(s session.State) {
	isBack := s.AtPrompt() && s.Prompt.Kind == session.Command && s.Facts.Job.Group == e.jobGroup
	switch {
	case e.released:
	case isBack && !e.script.Hooked && e.driver.model.WasInterrupted():
		e.output.dropPrompt(s.Prompt.Text)
		e.release(new(interruptedCode))
	case isBack && !e.started && s.Quiet >= missQuiet:
		e.failAsMissed()
	case e.innerShellIsGone() && s.Reader.Phase != session.InCommand: // with hooks, the outer shell's mark brings the code
		e.output.dropPrompt(s.Prompt.Text)
		e.release(nil)
	}
}

func (e *execution) failAsMissed() {
	e.result.Error = missedScript
	e.release(nil)
}

// release frees the shell for the next command.
func (e *execution) release(code *int) {
	if e.released {
		return
	}
	e.released = true
	if !e.started {
		e.script.Remove()
	}
	e.finish(code)
	e.driver.model.EndExec(e.entry, code, e.output.prompt)
	e.stopWatching()
	e.driver.execution = nil
	close(e.done)
}

// finish fixes the result, once.
func (e *execution) finish(code *int) {
	if e.finished {
		return
	}
	e.finished = true
	screen := e.driver.model.Screen
	e.result.ExitCode = code
	e.result.EndedAt = time.Now().UnixMilli()
	e.result.ToLine = screen.CursorLine()
	if unfinished := len(screen.BeforeCursor()); unfinished > 0 && e.output.prompt == "" {
		e.result.LastLineBytes = unfinished
		e.result.ToLine++
	}
	e.output.close()
	if screen.Modes().AltScreen && (e.result.TimedOut || e.handedBack) {
		e.output.addScreen(screen.ScreenText())
	}
	if e.started {
		e.driver.markRead()
	}
	if e.onFinish != nil {
		e.onFinish()
	}
}

// execLineWait is how long a reader is kept from seeing the line that starts an exec's script.
const execLineWait = 250 * time.Millisecond

// AwaitExecShown waits until the script of an exec that is starting has replaced its typed line with the command.
// A follower would otherwise print that line. Unlike the rest of this file, it takes the lock.
func (d *Driver) AwaitExecShown() {
	var starting *execution
	d.terminal.Locked(func() { starting = d.execution })
	if starting == nil {
		return
	}
	timeout := time.NewTimer(execLineWait)
	defer timeout.Stop()
	select {
	case <-starting.shown:
	case <-starting.done:
	case <-timeout.C:
	}
}
