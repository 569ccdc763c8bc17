package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"localterm/host/calls"
	"localterm/host/shell"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
)

// innerShellLook is how often an exec in a shell within the session's own checks that this shell still lives.
const innerShellLook = 200 * time.Millisecond

// windUpLimit is how long after Ctrl-C the prompt of a shell without hooks is looked for.
const windUpLimit = time.Minute

const missedScript = "the command was not run: the shell took the line that starts it for something else, as a key binding or a function can make it"

const leaveAltScreen = "\x1b[?1049l"

// An execution is one command that the session's shell runs between two marks.
type execution struct {
	*Host
	script shell.Script
	group  int           // the shell's process group
	modes  *unix.Termios // of the terminal at the prompt
	output text.Head
	done   chan struct{} // closed at the end mark, or when the shell ends
	// interrupted hears of Ctrl-C in a shell without hooks, which then skips the end mark.
	interrupted chan struct{}

	// Under mu.
	recorder  *text.Recorder
	unwatch   func()
	result    registry.CommandResult
	onFinish  func()
	finished  bool
	atPrompt  bool // it has ended without a mark, so the cursor's line is no output
	shellGone bool
}

func (h *Host) newExecution(command string, outputLimit int) *execution {
	if strings.Count(command, "\r\n") == strings.Count(command, "\n") { // as Windows saves it
		command = strings.ReplaceAll(command, "\r\n", "\n")
	}
	return &execution{
		Host: h, output: text.Head{Limit: outputLimit}, done: make(chan struct{}), interrupted: make(chan struct{}, 1),
		script: shell.Script{Dir: string(h.dir), Command: strings.TrimPrefix(command, "\ufeff"), Nonce: registry.NewToken(), Forget: h.options.OneShot},
	}
}

func (h *Host) runExec(caller calls.Caller, request wire.ExecRequest) (wire.ExecReply, error) {
	ctx, cancel := context.WithTimeout(context.Background(), request.Timeout())
	defer cancel()
	e := h.newExecution(string(request.Command), cmp.Or(request.OutputLimit, wire.DefaultExecBytes))
	if h.options.OneShot {
		e.script.Cwd = h.shell.firstDir
	}
	if h.execs.enter(ctx) != nil {
		return wire.ExecReply{}, wire.Errorf(wire.CodeBusy, "nothing was run: earlier commands kept the shell until the timeout")
	}
	defer h.execs.leave()
	if err := e.start(ctx, caller); err != nil {
		return wire.ExecReply{}, err
	}
	e.awaitEnd(ctx)
	h.mu.Lock()
	defer h.mu.Unlock()
	if e.result.Error == missedScript && !e.result.TimedOut {
		return wire.ExecReply{}, wire.Errorf(wire.CodeBusy, "%s (look with `localterm tail %s`)", missedScript, h.dir.ID())
	}
	reply := wire.ExecReply{ExitCode: e.result.ExitCode, TimedOut: e.result.TimedOut, Ended: e.shellGone}
	reply.Output, reply.Truncated = e.output.Text()
	reply.Output = e.script.WithoutJobNotices(reply.Output)
	h.spend(4 * len(reply.Output))
	return reply, nil
}

// start types the line that runs the script, once the shell is at its prompt.
func (e *execution) start(ctx context.Context, caller calls.Caller) error {
	if err := e.awaitPerson(ctx, nil); err != nil {
		return err
	}
	if err := e.awaitShell(ctx); err != nil {
		return err
	}
	if err := e.keyboard.hands.enter(ctx); err != nil {
		return err
	}
	defer e.keyboard.hands.leave()
	if err := caller.BeforeTyping(); err != nil {
		return err
	}
	var leftovers bool
	if e.locked(func() { leftovers = e.script.Hooked && (e.shell.unsent || e.shell.rejected) }); leftovers {
		if err := e.dropLine(ctx); err != nil {
			return err
		}
	}
	return e.submit()
}

// submit needs the keyboard.
func (e *execution) submit() error {
	if err := e.script.Write(); err != nil {
		return fmt.Errorf("store the command: %w", err)
	}
	// Ctrl-E and Ctrl-U drop what may be left at the prompt. The blank keeps an empty line from ringing the bell.
	line, hidden := " \x05\x15"+e.script.Line()+"\r", false
	e.modes, _ = unix.IoctlGetTermios(int(e.terminal.slave.Fd()), getTermios) // nil once the terminal is gone
	e.locked(func() {
		hidden = e.screen.Modes().AltScreen
		e.shell.exec = e
		e.result.FromLine = e.screen.CursorLine() + 1
		if e.exited() {
			e.shell.exited(*e.meta.ExitCode)
		}
	})
	if hidden { // a program died on the alternate screen, which keeps no output
		_, _ = e.terminal.slave.WriteString(leaveAltScreen) // it fails only when the session is over
	}
	_ = e.typeKeys(e.keyboard.context(), []byte(line)) // the shell's end, or the timeout, ends the wait
	e.locked(func() { e.shell.execStrokes = e.keyboard.strokes.Load() })
	return nil
}

// heard takes a mark. It runs under mu, with the screen as it stands at that very byte.
func (e *execution) heard(mark string) {
	if mark == "start;"+e.script.Nonce && e.recorder == nil && !e.finished {
		os.Remove(e.script.Path())
		e.result.FromLine = e.screen.CursorLine() - 1
		e.recorder = text.RecordBelow(e.screen.CursorLine(), e.output.Add)
		e.unwatch = e.watch(&watcher{row: e.recorder.Row})
	} else if status, ok := strings.CutPrefix(mark, "end;"+e.script.Nonce+";"); ok {
		code, _ := strconv.Atoi(status)
		if e.shell.execStatus = &code; !e.script.Hooked {
			e.note(wire.Event{Type: wire.EventCommandEnd, ExitCode: &code})
			e.shell.execStatus = nil
		}
		e.release(&code)
	}
}

// missedItsScript is true, once the shell has run a line, if that was not the script. The caller holds mu.
func (e *execution) missedItsScript() bool { return e.script.Hooked && e.recorder == nil }

// innerShellGone says whether the command ran in a shell within the session's own, and that one has ended.
func (e *execution) innerShellGone() bool {
	return e.group != e.child && errors.Is(syscall.Kill(e.group, 0), syscall.ESRCH)
}

// exited ends the execution under way, if any, with the shell's own code. The caller holds mu.
func (s *shellState) exited(code int) {
	if s.exec != nil {
		s.exec.shellGone = true
		s.exec.release(&code)
	}
}

// release frees the shell for the next command. The caller holds mu.
func (e *execution) release(code *int) {
	if e.recorder == nil {
		os.Remove(e.script.Path())
	}
	e.finish(code, false)
	e.shell.exec = nil
	close(e.done)
}

// finish fixes the result, once. The caller holds mu.
func (e *execution) finish(code *int, timedOut bool) {
	if e.finished {
		return
	}
	e.finished = true
	e.result.ExitCode, e.result.TimedOut = code, timedOut
	e.result.EndedAt, e.result.ToLine = time.Now().UnixMilli(), e.screen.CursorLine()
	if last := len(e.screen.BeforeCursor()); last > 0 && !e.atPrompt {
		e.result.LastLineBytes = last
		e.result.ToLine++
	}
	if e.recorder != nil {
		e.unwatch()
		above, rest := e.recorder.Screen(e.screen, e.screen.CursorLine())
		if e.atPrompt {
			rest = ""
		}
		if e.output.Add([]byte(above + rest)); timedOut && e.screen.Modes().AltScreen {
			e.output.Add([]byte(e.screen.ScreenText()))
		}
	}
	if e.onFinish != nil {
		e.onFinish()
	}
}

// awaitEnd waits for the command. At the timeout it presses Ctrl-C, and kills what will not stop for that.
func (e *execution) awaitEnd(ctx context.Context) {
	if e.endsBefore(ctx) {
		return
	}
	e.locked(func() {
		e.drain()
		e.finish(nil, true)
	})
	defer e.locked(func() {
		if os.Remove(e.script.Path()); e.shell.exec == e {
			e.shell.exec = nil
		}
	})
	for range 3 {
		if e.interrupt() {
			return
		}
		if job := e.prober.ForegroundGroup(); job > 1 && job != e.group && job != e.child {
			e.killJob(job)
		}
	}
}

// endsBefore waits for the command, and says whether it has ended before ctx.
func (e *execution) endsBefore(ctx context.Context) bool {
	for {
		var look <-chan time.Time
		if e.group != e.child {
			look = time.After(innerShellLook)
		}
		select {
		case <-e.done:
			return true
		case <-ctx.Done():
			return false
		case <-e.interrupted:
			e.endAtPrompt(ctx)
		case <-look:
		}
		e.locked(func() {
			// With hooks, the outer shell's mark brings the code.
			if e.shell.exec == e && e.innerShellGone() && e.shell.phase != inCommand {
				e.release(nil)
			}
		})
	}
}

// endAtPrompt ends the execution if the prompt soon comes back without its end mark.
func (e *execution) endAtPrompt(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, windUpLimit)
	defer cancel()
	_, _ = e.await(ctx, func(m moment) bool { // a command that goes on is awaited as before
		if e.shell.exec == e && e.unmarkedPrompt(m) && e.prober.ForegroundGroup() == e.group && e.looksLikePrompt() {
			e.atPrompt = true
			e.release(new(128 + int(syscall.SIGINT)))
		}
		return e.shell.exec != e
	})
}

// killJob ends a job that Ctrl-C did not, and puts the terminal back as that job no longer can.
func (e *execution) killJob(job int) {
	var undo string
	e.locked(func() {
		if undo = "\x1b7" + string(e.screen.Undo()) + "\x1b8"; e.screen.Modes().AltScreen { // with the cursor kept
			undo = leaveAltScreen + undo
		}
	})
	// Each of these fails only if its target has gone by now.
	_, _ = e.terminal.slave.WriteString(undo)
	if e.modes != nil && e.modes.Lflag&unix.ICANON != 0 { // a shell with a line editor does this itself
		_ = unix.IoctlSetTermios(int(e.terminal.slave.Fd()), setTermios, e.modes)
	}
	_ = syscall.Kill(e.group, syscall.SIGINT) // first, so that the shell drops the rest of the command
	_ = syscall.Kill(-job, syscall.SIGKILL)
}

// interrupt presses Ctrl-C, and says whether that gave the shell back.
func (e *execution) interrupt() bool {
	ctx, cancel := context.WithTimeout(e.running, interruptGrace)
	defer cancel()
	keys := []byte{0x03}
	e.keyboard.makeWayFor(keys)
	_ = e.typeKeys(ctx, keys) // the wait below tells whether it worked
	_, err := e.await(ctx, func(m moment) bool {
		return e.shell.exec != e || !e.script.Hooked && e.unmarkedPrompt(m) && e.prober.ForegroundGroup() == e.group
	})
	return !errors.Is(err, context.DeadlineExceeded)
}
