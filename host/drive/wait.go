package drive

import (
	"context"
	"regexp"
	"time"

	"localterm/host/session"
	"localterm/host/text"
	"localterm/host/wire"
)

// WaitIdle waits for the prompt, for quiet or for the end.
func (d *Driver) WaitIdle(ctx context.Context, options wire.WaitOptions) (reply wire.IdleReply, err error) {
	if err := options.Check(); err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, options.Timeout())
	defer cancel()
	agentWorked := false
	state, err := d.terminal.Await(ctx, func(s session.State) bool {
		switch {
		case s.Exited:
			reply.Reason = wire.ReasonExited
			reply.ExitCode = d.exitCode
		case d.model.AgentOwesDialog(s):
		case s.Agent.Blocked:
			reply.Reason = wire.ReasonBlocked
			reply.Question = d.model.Agent().Question
		case options.QuietMS == nil && d.model.AgentShowsState() && d.tells.hasWaiting() && !s.Draft.HalfTyped():
			// The agent is about to be given work, as after `spawn --prompt`.
		case s.AtPrompt() && (options.QuietMS == nil || agentWorked):
			reply.Reason = wire.ReasonPrompt
		case s.Agent.Works:
			agentWorked = true
		case s.Quiet >= options.Quiet(wire.DefaultIdleQuiet):
			reply.Reason = wire.ReasonQuiet
		}
		return reply.Reason != ""
	})
	if err != nil {
		reply.Reason = wire.ReasonTimeout
		d.terminal.Locked(func() { reply.Screen = d.model.Screen.ScreenText() })
	}
	reply.Ready = state.Ready
	reply.IdleMS = state.Quiet.Milliseconds()
	return reply, nil
}

// Wait waits for a match on the screen, for a time without output, or for the end. It never probes.
func (d *Driver) Wait(ctx context.Context, request wire.WaitRequest) (reply wire.WaitReply, err error) {
	pattern, err := regexp.Compile(request.Pattern)
	if err != nil {
		return reply, wire.Errorf(wire.CodeInvalid, "%v", err)
	}
	if err := request.Check(); err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, request.Timeout())
	defer cancel()

	var finder *text.Finder
	if request.Pattern != "" {
		var stopWatching func()
		d.terminal.Locked(func() {
			finder, err = d.finderFor(pattern, request)
			if err == nil {
				stopWatching = d.watchFor(finder)
			}
		})
		if err != nil {
			return reply, err
		}
		defer d.terminal.Locked(stopWatching)
	}
	began := time.Now()
	for {
		var changed <-chan struct{}
		var untilQuiet time.Duration
		d.terminal.Locked(func() {
			changed = d.terminal.Changed()
			untilQuiet = request.Quiet(wire.MaxWait) - min(time.Since(began), time.Since(d.model.LastOutput()))
			switch {
			case finder != nil && finder.Found() != nil:
				reply.Reason = wire.ReasonMatched
				reply.Match = finder.Found().Line
				reply.Cursor = finder.Found().After.String()
			case d.exitCode != nil:
				reply.Reason = wire.ReasonExited
			case untilQuiet <= 0:
				reply.Reason = wire.ReasonQuiet
			case ctx.Err() != nil:
				reply.Reason = wire.ReasonTimeout
			default:
				return
			}
			reply.ExitCode = d.exitCode
			reply.Screen = text.Pane(d.model.Screen.Screen(), false)
		})
		if reply.Reason != "" {
			return reply, nil
		}
		select {
		case <-changed:
		case <-time.After(untilQuiet):
		case <-ctx.Done():
		}
	}
}
