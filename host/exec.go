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

	"localterm/host/shell"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
)

// An execution is one command that the session's shell runs between two marks.
type execution struct {
	*Host
	script shell.Script
	group  int // the shell's process group
	output text.Head
	done   chan struct{} // closed at the end mark, or when the shell ends

	// Under mu.
	recorder  *text.Recorder
	unwatch   func()
	result    registry.CommandResult
	onFinish  func()
	finished  bool
	shellGone bool
}

func (h *Host) newExecution(command string, outputLimit int) *execution {
	if strings.Count(command, "\r\n") == strings.Count(command, "\n") { // as Windows saves it
		command = strings.ReplaceAll(command, "\r\n", "\n")
	}
	return &execution{
		Host: h, output: text.Head{Limit: outputLimit}, done: make(chan struct{}),
		script: shell.Script{Dir: string(h.dir), Command: strings.TrimPrefix(command, "\ufeff"), Nonce: registry.NewToken(), Forget: h.options.OneShot},
	}
}

func (h *Host) exec(ctx context.Context, request wire.ExecRequest) (wire.ExecReply, error) {
	if err := request.Check(); err != nil {
		return wire.ExecReply{}, err
	}
	if h.options.OneShot {
		h.oneShotUsed.Store(true)
		defer h.killAndWait(ctx, nothing{}) //nolint:errcheck // it has no way to fail
	}
	return join[wire.ExecReply](ctx, h.calls.start(request.Key, func(c *call) (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), request.Timeout())
		defer cancel()
		e := h.newExecution(string(request.Command), cmp.Or(request.OutputLimit, wire.DefaultExecBytes))
		if h.execs.enter(ctx) != nil {
			c.forget = true
			return nil, wire.Errorf(wire.CodeBusy, "nothing was run: earlier commands kept the shell until the timeout")
		}
		defer h.execs.leave()
		if err := e.start(ctx, c.abandoned); err != nil {
			c.forget = true
			return nil, err
		}
		e.awaitEnd(ctx)
		h.mu.Lock()
		defer h.mu.Unlock()
		reply := wire.ExecReply{ExitCode: e.result.ExitCode, TimedOut: e.result.TimedOut, Ended: e.shellGone}
		reply.Output, reply.Truncated = e.output.Text()
		c.bytes = len(reply.Output)
		h.spend(4 * c.bytes)
		return reply, nil
	}))
}

// start types the line that runs the script, once the shell is at its prompt.
func (e *execution) start(ctx context.Context, abandoned func() bool) error {
	if err := e.awaitPerson(ctx, nil); err != nil {
		return err
	}
	if err := e.awaitShell(ctx); err != nil {
		return err
	}
	if abandoned() {
		return errAbandoned
	}
	if err := e.keyboard.hands.enter(ctx); err != nil {
		return err
	}
	defer e.keyboard.hands.leave()
	return e.submit()
}

// submit needs the keyboard.
func (e *execution) submit() error {
	if err := e.script.Write(); err != nil {
		return fmt.Errorf("store the command: %w", err)
	}
	line := e.script.Line() + "\r"
	e.locked(func() {
		if e.shell.exec = e; e.shell.strokes != e.keyboard.strokes.Load() {
			line = "\x15" + line // Ctrl-U, for what may be left at the prompt
		}
		e.result.FromLine = e.screen.CursorLine() + 1
		if e.exited() {
			e.shell.exited(*e.meta.ExitCode)
		}
	})
	_ = e.typeKeys(e.keyboard.context(), []byte(line)) // the shell's end, or the timeout, ends the wait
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
		e.release(code)
	}
}

// exited ends the execution under way, if any, with the shell's own code. The caller holds mu.
func (s *shellState) exited(code int) {
	if s.exec != nil {
		s.exec.shellGone = true
		s.exec.release(code)
	}
}

// release frees the shell for the next command. The caller holds mu.
func (e *execution) release(code int) {
	e.finish(&code)
	e.shell.exec = nil
	close(e.done)
}

// finish fixes the result, once. No code means a timeout. The caller holds mu.
func (e *execution) finish(code *int) {
	if e.finished {
		return
	}
	e.finished = true
	e.result.ExitCode, e.result.TimedOut = code, code == nil
	e.result.EndedAt, e.result.ToLine = time.Now().UnixMilli(), e.screen.CursorLine()
	if e.screen.BeforeCursor() != "" {
		e.result.ToLine++
	}
	if e.recorder != nil {
		e.unwatch()
		above, rest := e.recorder.Screen(e.screen, e.screen.CursorLine())
		if e.output.Add([]byte(above + rest)); code == nil && e.screen.Modes().AltScreen {
			e.output.Add([]byte(e.screen.ScreenText()))
		}
	}
	if e.onFinish != nil {
		e.onFinish()
	}
}

// awaitEnd waits for the command. At the timeout it presses Ctrl-C, and kills what will not stop for that.
func (e *execution) awaitEnd(ctx context.Context) {
	select {
	case <-e.done:
		return
	case <-ctx.Done():
	}
	e.locked(func() {
		e.drain()
		e.finish(nil)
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
		if job := e.prober.ForegroundGroup(); job > 1 && job != e.group {
			_ = syscall.Kill(-job, syscall.SIGKILL)   // it may have gone by now
			_ = syscall.Kill(e.group, syscall.SIGINT) // so that the shell drops the rest of the command
		}
	}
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
