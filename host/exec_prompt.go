package host

import (
	"cmp"
	"context"
	"strings"
	"time"

	"localterm/host/procs"
	"localterm/host/ready"
	"localterm/host/shell"
	"localterm/host/wire"
	"localterm/registry"
)

const (
	// busyPatience is how long an exec waits for a command that somebody else has started.
	busyPatience = time.Second
	// startHold is how long the start command keeps others off the keyboard, in case an rc file asks a question.
	startHold = 5 * time.Second
	// oneShotPatience is how long a one-shot session waits for its exec.
	oneShotPatience = 20 * time.Second
)

// awaitShell waits until a shell is at its prompt, and notes its dialect. It refuses if something else has the terminal.
func (e *execution) awaitShell(ctx context.Context) error {
	var obstacle string
	var free bool
	since := time.Now()
	m, err := e.await(ctx, func(m moment) bool {
		var passing bool
		if obstacle, passing = e.obstacle(m); passing {
			since = time.Now()
		}
		free = obstacle == ""
		return free || time.Since(since) > busyPatience
	})
	switch {
	case m.exited:
		return errEnded
	case free:
		return nil
	case err != nil:
		obstacle += ", and the timeout has come"
	}
	return wire.Errorf(wire.CodeBusy, "nothing was run: the session is busy, not at a shell prompt: %s (look with `localterm tail %s`; "+
		"`turn` and `send` type into what runs there)", obstacle, e.dir.ID())
}

// obstacle says what keeps a command from being typed, or "". passing is true of what ends by itself. The caller holds mu.
func (e *execution) obstacle(m moment) (what string, passing bool) {
	h, s, script := e.Host, &e.shell, &e.script
	e.group = h.prober.ForegroundGroup()
	argv := procs.Args(e.group)
	command := strings.Join(argv, " ")
	own := e.group == h.child && (command == s.command || command == "")
	if script.Kind, script.Hooked = shell.Interactive(argv), own && s.hooked; own {
		script.Kind = s.kind
	}
	starts := s.kind != shell.None && (s.hooked && s.phase < atPrompt || h.keyboard.strokes.Load() == 0)
	switch {
	case s.exec != nil:
		return "it runs " + shell.Summary(s.exec.script.Command), false
	case script.Kind == shell.None:
		if _, command = h.prober.Foreground(); command == "" {
			return "a command is running", starts
		}
		return "it runs " + shell.Summary(command), starts && m.ready != ready.Prompt && m.ready != ready.Listening
	case !script.Hooked:
		if h.unmarkedPrompt(m) && !h.prober.Line().Password() {
			return "", false
		}
		return "the shell is at work", starts
	case s.phase == continuation:
		return "the shell waits for the rest of a command (Ctrl-C drops it)", false
	case s.phase == atPrompt && m.ready != ready.Busy && (m.ready != ready.Unknown || m.quiet > promptQuiet):
		return "", false
	case m.ready == ready.Prompt && h.prober.Line().Editor && (s.kind != shell.Fish || s.phase != inCommand) && m.quiet > promptQuiet:
		return "", false // the hooks were removed, but this is a line editor all the same
	case m.ready == ready.Prompt:
		return "the shell is reading an answer to " + shell.Summary(h.atCursor()), false
	}
	return "the shell is at work", s.phase != inCommand
}

// unmarkedPrompt guesses whether a shell without hooks is at its prompt. The caller holds mu.
func (h *Host) unmarkedPrompt(m moment) bool {
	return m.ready == ready.Prompt || m.ready != ready.Busy && m.quiet > promptQuiet && h.atCursor() != ""
}

// begin starts what a new session does by itself.
func (h *Host) begin() {
	h.locked(func() {
		h.restartGrace()
		h.stir()
	})
	if h.options.OneShot {
		time.AfterFunc(oneShotPatience, func() {
			if !h.oneShotUsed.Load() {
				h.kill(registry.ReasonKilled)
			}
		})
	}
	if h.options.Command != "" {
		h.keyboard.hands <- struct{}{}
		h.execs <- struct{}{}
		h.turns <- struct{}{}
		go h.runStartCommand()
	}
}

// runStartCommand begins with the keyboard and the queues in hand, so that nothing gets ahead of the command.
func (h *Host) runStartCommand() {
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(time.Duration(h.options.CommandTimeoutMS)*time.Millisecond, wire.MaxWait))
	defer cancel()
	e := h.newExecution(h.options.Command, 0)
	e.onFinish = func() { h.meta.Command = &e.result }
	hold := time.AfterFunc(startHold, h.keyboard.hands.leave)
	err := e.awaitShell(ctx)
	if !hold.Stop() {
		h.keyboard.hands <- struct{}{}
	}
	if err == nil {
		err = e.submit()
	}
	h.keyboard.hands.leave()
	h.execs.leave()
	h.turns.leave()
	if err == nil {
		e.awaitEnd(ctx)
	} else {
		h.locked(func() { h.meta.Command = &registry.CommandResult{Error: err.Error(), EndedAt: time.Now().UnixMilli()} })
	}
	_ = h.save() // the exit stores it again
	h.locked(func() {
		if !h.exited() {
			h.announce(wire.Event{Type: wire.EventUpdated})
		}
	})
	if h.options.EndAfterCommand {
		h.kill(registry.ReasonKilled)
	}
}
