package drive

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"localterm/host/calls"
	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
)

const missedScript = "the command was not run: the shell took the line that starts it for something else, as a key binding or a function can make it"

const leaveAltScreen = "\x1b[?1049l"

// ExecOptions is how a session runs the commands that are its reason to exist.
type ExecOptions struct {
	// Cwd, if set, is where the command runs, wherever the rc files have left the shell.
	Cwd string
	// Forget keeps the shell from saving its history.
	Forget bool
}

// An execution is one command that the session's shell runs between two marks.
type execution struct {
	driver       *Driver
	script       shell.Script
	group        int // the shell's process group
	restoreModes func()
	done         chan struct{} // closed at the end mark, or when the shell ends

	// Under the terminal's lock.
	output       text.Head
	recorder     *text.Recorder // from the start mark on
	stopWatching func()
	result       registry.CommandResult
	onFinish     func()
	finished     bool
	released     bool
	atPrompt     bool // it has ended without a mark, so the cursor's line is no output
	shellEnded   bool
}

func (d *Driver) newExecution(command string, outputLimit int, options ExecOptions) *execution {
	if strings.Count(command, "\r\n") == strings.Count(command, "\n") { // as Windows saves it
		command = strings.ReplaceAll(command, "\r\n", "\n")
	}
	script := shell.Script{
		Dir: d.config.Dir, Command: strings.TrimPrefix(command, "\ufeff"), Nonce: registry.NewToken(),
		Cwd: options.Cwd, Forget: options.Forget,
	}
	return &execution{driver: d, script: script, output: text.Head{Limit: outputLimit}, done: make(chan struct{})}
}

// Executing says whether an exec has the shell. It must be called under the lock.
func (d *Driver) Executing() bool { return d.execution != nil }

// Exec has the session's shell run a command.
func (d *Driver) Exec(caller calls.Caller, request wire.ExecRequest, options ExecOptions) (reply wire.ExecReply, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), request.Timeout())
	defer cancel()
	if d.execs.Enter(ctx) != nil {
		return reply, wire.Errorf(wire.CodeBusy, "nothing was run: earlier commands kept the shell until the timeout")
	}
	defer d.execs.Leave()
	e := d.newExecution(string(request.Command), cmp.Or(request.OutputLimit, wire.DefaultExecBytes), options)
	if err := e.start(ctx, caller); err != nil {
		return reply, err
	}
	e.awaitEnd(ctx)
	d.terminal.Locked(func() { reply, err = e.reply() })
	return reply, err
}

func (e *execution) reply() (wire.ExecReply, error) {
	if e.result.Error == missedScript && !e.result.TimedOut {
		return wire.ExecReply{}, wire.Errorf(wire.CodeBusy, "%s (look with `localterm tail %s`)", missedScript, e.driver.config.ID)
	}
	reply := wire.ExecReply{ExitCode: e.result.ExitCode, TimedOut: e.result.TimedOut, Ended: e.shellEnded}
	reply.Output, reply.Truncated = e.output.Text()
	reply.Output = e.script.WithoutJobNotices(reply.Output)
	return reply, nil
}

// start types the line that runs the script, once the shell is at its prompt.
func (e *execution) start(ctx context.Context, caller calls.Caller) error {
	d := e.driver
	state, err := e.lockAtShell(ctx)
	if err != nil {
		return err
	}
	defer d.inputLock.Leave()
	if err := caller.BeforeTyping(); err != nil {
		return err
	}
	if state.Reader.LineEditor {
		if _, err := d.dropLine(ctx, state); err != nil {
			return err
		}
	}
	return e.submit()
}

// submit needs the input lock.
func (e *execution) submit() error {
	d := e.driver
	if err := e.script.Write(); err != nil {
		return fmt.Errorf("store the command: %w", err)
	}
	e.restoreModes = d.processes.SaveModes()
	hidden := false
	d.terminal.Locked(func() {
		hidden = d.model.Screen.Modes().AltScreen
		d.execution = e
		e.result.FromLine = d.model.Screen.CursorLine() + 1
		e.stopWatching = d.model.Watch(&session.Watcher{OSC: e.handleOSC, Row: e.recordRow, CommandEnd: e.handleCommandEnd, Exit: e.handleExit})
		if d.exitCode != nil {
			e.handleExit(*d.exitCode)
		}
	})
	if hidden { // a program died on the alternate screen, which keeps no output
		d.processes.Print(leaveAltScreen)
	}
	// Ctrl-E and Ctrl-U drop what may be left at the prompt. The blank keeps an empty line from ringing the bell.
	line := " \x05\x15" + e.script.Line() + "\r"
	_ = d.terminal.Type(d.terminal.TypingContext(), []byte(line), session.Caller) // the shell's end, or the timeout, ends the wait
	d.terminal.Locked(func() { d.inputsAtExec = d.model.Inputs().All })
	return nil
}

// The rest runs under the lock.

func (e *execution) handleOSC(code int, payload []byte) {
	if code != shell.MarkCode || e.released {
		return
	}
	mark, screen := string(payload), e.driver.model.Screen
	if mark == "start;"+e.script.Nonce && e.recorder == nil && !e.finished {
		os.Remove(e.script.Path())
		e.result.FromLine = screen.CursorLine() - 1
		e.recorder = text.RecordBelow(screen.CursorLine(), e.output.Add)
	}
	if status, isEnd := strings.CutPrefix(mark, "end;"+e.script.Nonce+";"); isEnd {
		exitCode, _ := strconv.Atoi(status) // the script prints a number
		e.release(&exitCode)
		e.driver.model.ReportCode(exitCode, e.script.Hooked)
	}
}

func (e *execution) recordRow(line int64, row []byte, last bool) {
	if e.recorder != nil && !e.finished {
		e.recorder.Row(line, row, last)
	}
}

// handleCommandEnd hears that a shell's command is over, while the end mark has not come.
func (e *execution) handleCommandEnd(code *int) {
	switch {
	case e.released:
	case e.innerShellIsGone():
		e.release(code)
	case e.script.Hooked && e.recorder == nil:
		e.result.Error = missedScript
		e.release(nil)
	}
}

func (e *execution) handleExit(code int) {
	e.shellEnded = true
	e.release(&code)
}

// inInnerShell says whether the command runs in a shell within the session's own.
func (e *execution) inInnerShell() bool { return e.group != e.driver.model.Config().Child }

func (e *execution) innerShellIsGone() bool {
	return e.inInnerShell() && e.driver.processes.IsGone(e.group)
}

// release frees the shell for the next command.
func (e *execution) release(code *int) {
	if e.released {
		return
	}
	e.released = true
	if e.recorder == nil {
		os.Remove(e.script.Path())
	}
	e.finish(code, false)
	e.stopWatching()
	e.driver.execution = nil
	close(e.done)
}

// finish fixes the result, once.
func (e *execution) finish(code *int, timedOut bool) {
	if e.finished {
		return
	}
	e.finished = true
	screen := e.driver.model.Screen
	e.result.ExitCode, e.result.TimedOut = code, timedOut
	e.result.EndedAt, e.result.ToLine = time.Now().UnixMilli(), screen.CursorLine()
	if unfinished := len(screen.BeforeCursor()); unfinished > 0 && !e.atPrompt {
		e.result.LastLineBytes = unfinished
		e.result.ToLine++
	}
	if e.recorder != nil {
		above, rest := e.recorder.Screen(screen, screen.CursorLine())
		if e.atPrompt {
			rest = ""
		}
		e.output.Add([]byte(above + rest))
		if timedOut && screen.Modes().AltScreen {
			e.output.Add([]byte(screen.ScreenText()))
		}
	}
	if e.onFinish != nil {
		e.onFinish()
	}
}

// endsWithoutMark releases a shell that has come back, or has ended, without printing the end mark.
func (e *execution) endsWithoutMark(s session.State) {
	wasInterrupted := e.driver.model.WasInterrupted() && s.AtPrompt() && s.Prompt.Kind == session.Command && s.Facts.Job.Group == e.group
	switch {
	case !e.script.Hooked && wasInterrupted:
		e.atPrompt = true
		e.release(new(128 + int(syscall.SIGINT)))
	case e.innerShellIsGone() && s.Reader.Phase != session.InCommand: // with hooks, the outer shell's mark brings the code
		e.release(nil)
	}
}
