package host

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
	e.awaitFirstPrompt(ctx)
	var obstacle string
	var free bool
	since := time.Now()
	if e.freshPrompt() {
		return nil
	}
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

// freshPrompt says whether the session's own shell has marked its prompt, with nothing typed since. That needs no probe.
func (e *execution) freshPrompt() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.drain()
	strokes, typing := e.keyboard.activity()
	e.group, e.script.Kind, e.script.Hooked = e.child, e.shell.kind, true
	return !typing && !e.exited() && !e.shell.continues() && e.markedPrompt(strokes) && strings.Join(procs.Args(e.child), " ") == e.shell.command
}

// awaitFirstPrompt gives a new shell a moment to mark its prompt. Probing meanwhile would only slow it down.
func (h *Host) awaitFirstPrompt(ctx context.Context) {
	h.mu.Lock()
	defer h.mu.Unlock()
	ctx, cancel := context.WithDeadline(ctx, time.UnixMilli(h.meta.StartedAt).Add(firstLook))
	defer cancel()
	for h.shell.hooked && h.shell.phase < atPrompt && !h.exited() && ctx.Err() == nil {
		changed := h.nextChange()
		h.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		h.mu.Lock()
	}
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
		line := h.prober.Line()
		if !h.unmarkedPrompt(m) || line.Password() {
			return h.atWork(m), starts
		}
		// The probe cannot tell the prompt from `read`, which runs only if somebody has typed it.
		if untouched := s.execStrokes == h.keyboard.strokes.Load(); !untouched && !line.Editor && !h.looksLikePrompt() {
			return h.atWork(m), false
		}
		s.knownPrompt = strings.TrimSpace(h.atCursor())
		return "", false
	case s.continues():
		return "the shell waits for the rest of a command (Ctrl-C drops it)", false
	case s.phase == atPrompt && m.ready != ready.Busy && (m.ready != ready.Unknown || m.quiet > promptQuiet):
		return "", false
	case h.unmarkedPrompt(m) && h.prober.Line().Editor && m.quiet > promptQuiet && (s.phase == prompting || s.kind != shell.Fish && h.looksLikePrompt()):
		return "", false // the hooks were removed, but this is a prompt all the same
	case s.phase == prompting && m.ready != ready.Busy && m.quiet > turnQuiet && h.prober.Line().Editor:
		return "", false // Ctrl-C has cut the prompt short, so that it is empty and has no mark
	}
	return h.atWork(m), s.phase != inCommand && (m.ready != ready.Prompt || s.phase == prompting)
}

// atWork describes a shell that is not at its prompt. The caller holds mu.
func (h *Host) atWork(m moment) string {
	switch shown := shell.Summary(h.atCursor()); {
	case m.ready == ready.Prompt:
		return fmt.Sprintf("the shell is reading an answer to %q", shown)
	case shown != "":
		return fmt.Sprintf("the shell is at work, and shows %q", shown)
	}
	return "the shell is at work"
}

// looksLikePrompt tells a shell's prompt from a question, by the text at the cursor. The caller holds mu.
func (h *Host) looksLikePrompt() bool {
	shown, known := strings.TrimSpace(h.atCursor()), h.shell.knownPrompt
	if known != "" && strings.HasPrefix(shown, known) {
		return true
	}
	// A lone > asks for the rest of a command.
	return shown != ">" && slices.ContainsFunc([]string{"$ ", "# ", "% ", "> "}, func(sign string) bool { return strings.Contains(shown+" ", sign) })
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
	e.script.Cwd = h.shell.firstDir
	e.onFinish = func() {
		if h.meta.Command = &e.result; h.killReason != "" {
			e.result.Error = "its session ended first: " + h.killReason
			if code := e.result.ExitCode; code != nil && *code == 0 { // a shell that is being killed may still report success
				e.result.ExitCode = nil
			}
		}
	}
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
