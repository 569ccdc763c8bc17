package drive

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"localterm/host/drive/calls"
	"localterm/host/keys/typing"
	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/plaintext"
)

const leaveAltScreen = "\x1b[?1049l"

// ExecOptions is what the host adds to a request.
type ExecOptions struct {
	// Cwd, if set, is where the command runs, wherever the rc files have left the shell.
	Cwd string
	// EndSession is set for a one-shot, whose session serves only this command. It is called
	// once a command that was handed back is over.
	EndSession func()
	// IsWatched says, under the lock, whether a person is there to answer the command's questions.
	IsWatched func() bool
}

// An execution is one command that the session's shell runs between two marks.
type execution struct {
	driver  *Driver
	options ExecOptions
	script  shell.Script
	nested  bool // the caller vouches that a prompt is a POSIX shell's

	// The shell's process group, and that of the job on the session's terminal, which differ behind a local relay.
	shellGroup, jobGroup int
	hadJobs              bool
	restoreModes         func()
	wantsFeed            chan struct{} // closed at the mark "feed"
	shown                chan struct{} // closed at the start mark
	done                 chan struct{} // closed at the end mark, or when the shell ends

	// Under the terminal's lock.
	output       *execOutput
	entry        *wire.HistoryEntry
	earlier      string
	stopWatching func()
	result       registry.CommandResult
	onFinish     func()
	started      bool // the start mark has come
	finished     bool // the result is fixed
	released     bool // the shell is free for the next command
	handedBack   bool
	shellEnded   bool
}

func (d *Driver) newExecution(command string, outputLimit int, options ExecOptions) *execution {
	if strings.Count(command, "\r\n") == strings.Count(command, "\n") { // as Windows saves it
		command = strings.ReplaceAll(command, "\r\n", "\n")
	}
	script := shell.Script{
		Dir: d.config.Dir, Command: plaintext.TrimBOM(command), Nonce: registry.NewToken(),
		Cwd: options.Cwd, Forget: options.EndSession != nil,
	}
	return &execution{
		driver: d, options: options, script: script, output: newExecOutput(script.Nonce, outputLimit),
		wantsFeed: make(chan struct{}), shown: make(chan struct{}), done: make(chan struct{}),
	}
}

// Executing says whether an exec has the shell. It must be called under the lock.
func (d *Driver) Executing() bool { return d.execution != nil }

// Exec has the session's shell run a command. It returns early if the command asks something that nobody is there to answer.
func (d *Driver) Exec(caller calls.Caller, request wire.ExecRequest, options ExecOptions) (reply wire.ExecReply, err error) {
	deadline := time.Now().Add(request.Timeout())
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	if d.execs.Enter(ctx) != nil {
		return reply, wire.Errorf(wire.CodeBusy, "nothing was run: earlier commands kept the shell until the timeout")
	}
	defer d.execs.Leave()
	e := d.newExecution(string(request.Command), cmp.Or(request.OutputLimit, wire.DefaultExecBytes), options)
	e.nested = request.Nested
	if err := e.start(ctx, caller); err != nil {
		return reply, err
	}
	if e.awaitEnd(ctx) == asksForInput {
		go e.followHandedBack(deadline)
	}
	d.terminal.Locked(func() { reply, err = e.reply() })
	return reply, err
}

func (e *execution) reply() (wire.ExecReply, error) {
	if e.result.Error == missedScript && !e.result.TimedOut {
		return wire.ExecReply{}, wire.Errorf(wire.CodeBusy, "%s (%s)", missedScript, e.whereToLook())
	}
	reply := wire.ExecReply{
		ExitCode: e.result.ExitCode, TimedOut: e.result.TimedOut, Ended: e.shellEnded,
		WaitingForInput: e.handedBack, Earlier: e.earlier,
	}
	output, truncated := e.output.text(e.howToReadMore())
	if e.hadJobs || e.script.StartsJobs() {
		output = e.script.WithoutJobNotices(output)
	}
	reply.SetOutput(output)
	reply.Truncated = truncated
	return reply, nil
}

// whereToLook tells the caller of a refused command how to see the screen. A one-shot's will be gone by then.
func (e *execution) whereToLook() string {
	if e.options.EndSession == nil {
		return fmt.Sprintf("look with `localterm tail %s`; `turn` and `send` type into what runs there", e.driver.config.ID)
	}
	lines := strings.Split(e.driver.model.Screen.ScreenText(), "\n")
	return fmt.Sprintf("check the shell and its start-up files; it shows %q", strings.Join(lines[max(len(lines)-3, 0):], "\n"))
}

func (e *execution) howToReadMore() string {
	if e.options.EndSession != nil {
		return "raise the output limit, or send the output to a file"
	}
	return e.driver.tailHint(e.result.FromLine)
}

// start types the line that runs the script, once the shell is at its prompt.
func (e *execution) start(ctx context.Context, caller calls.Caller) error {
	d := e.driver
	state, err := e.lockAtShell(ctx)
	if err != nil {
		return err
	}
	defer d.inputLock.Leave()
	// The script comes first, so that a full disk does not spend the call's key.
	if err := e.script.Write(); err != nil {
		e.script.Remove()
		return fmt.Errorf("nothing was run: store the command: %w", err)
	}
	if err := caller.BeforeTyping(); err != nil {
		e.script.Remove()
		return err
	}
	d.terminal.Locked(func() { e.earlier = d.earlier(state) })
	if state.Reader.LineEditor {
		state, err = d.dropLine(ctx, state)
		if err != nil {
			return err
		}
	}
	// The shell's end, or the timeout, ends the wait for a line that could not be typed.
	_ = d.terminal.Type(d.terminal.TypingContext(), e.claimShell(state), session.Caller)
	if e.script.Fed && e.await(ctx, e.wantsFeed, false) == reached {
		_ = d.terminal.Type(ctx, e.script.Feed(), session.Caller)
	}
	d.terminal.Locked(func() { d.inputsAtExec = d.model.Inputs().All })
	return nil
}

// claimShell makes this the shell's execution, and returns the keys that start it.
func (e *execution) claimShell(state session.State) (keys []byte) {
	d := e.driver
	e.restoreModes = d.processes.SaveModes()
	e.hadJobs = e.script.Kind == shell.Bash && (!state.Reader.OwnShell || d.processes.HasJobs())
	var hidden, takesPastes bool
	d.terminal.Locked(func() {
		if d.execution != nil { // it was handed back, and has led to this shell
			d.execution.release(nil)
		}
		modes := d.model.Screen.Modes()
		hidden = modes.AltScreen
		takesPastes = modes.BracketedPaste
		d.execution = e
		e.entry = d.model.ExpectExec(e.script.Command)
		e.result.FromLine = d.model.Screen.CursorLine() + 1
		e.stopWatching = d.model.Watch(&session.Watcher{Output: e.output.write, OSC: e.handleOSC, CommandEnd: e.handleCommandEnd, Exit: e.handleExit})
		if d.exitCode != nil {
			e.handleExit(*d.exitCode)
		}
	})
	if hidden { // a program has died on the alternate screen, which keeps no output
		d.processes.Print(leaveAltScreen)
	}
	if takesPastes && e.script.Kind.Dialect().PrefersPaste {
		return []byte(typing.Paste(e.script.Line()) + "\r")
	}
	// Ctrl-E and Ctrl-U drop what may be left at the prompt. The blank keeps an empty line from ringing the bell.
	return []byte(" \x05\x15" + e.script.Line() + "\r")
}
