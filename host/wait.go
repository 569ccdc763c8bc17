package host

import (
	"context"
	"regexp"
	"time"

	"localterm/host/text"
	"localterm/host/wire"
)

// wait is woken by output alone: it never probes.
func (h *Host) wait(ctx context.Context, request wire.WaitRequest) (reply wire.WaitReply, err error) {
	pattern, err := regexp.Compile(request.Pattern)
	if err != nil {
		return reply, wire.Errorf(wire.CodeInvalid, "%v", err)
	}
	if err := request.Check(); err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, request.Timeout())
	defer cancel()
	quiet := time.NewTimer(request.Quiet(wire.MaxWait))
	defer quiet.Stop()

	h.mu.Lock()
	defer h.mu.Unlock()
	h.drain()
	if request.Pattern != "" {
		defer h.watchFor(pattern, func() { reply.Reason = wire.ReasonMatched })()
	}
	for reply.Reason == "" && !h.exited() {
		changed, seen, reason := h.nextChange(), h.output, ""
		h.mu.Unlock()
		select {
		case <-changed:
		case <-quiet.C:
			reason = wire.ReasonQuiet
		case <-ctx.Done():
			reason = wire.ReasonTimeout
		}
		h.mu.Lock()
		if h.output != seen && reason != wire.ReasonTimeout {
			quiet.Reset(request.Quiet(wire.MaxWait))
		} else if reply.Reason == "" {
			reply.Reason = reason
		}
	}
	if reply.Reason == "" {
		reply.Reason = wire.ReasonExited
	}
	reply.ExitCode, reply.Screen = h.meta.ExitCode, text.Pane(h.screen.Screen(), false)
	return reply, nil
}

// watchFor calls found when pattern matches the screen, or text that has only passed through it.
// The caller holds mu, also when it stops.
func (h *Host) watchFor(pattern *regexp.Regexp, found func()) (stop func()) {
	passed, scrolled := text.NewMatcher(pattern), false
	look := func() {
		screen := h.textOfThisRun()
		if scrolled {
			passed.Search(screen)
		}
		if scrolled = false; passed.Found() || pattern.MatchString(screen) {
			found()
		}
	}
	look()
	return h.watch(&watcher{look: look, row: func(line int64, row []byte, last bool) {
		if line < h.firstLine {
			return
		}
		if passed.Add(row); last {
			passed.Add([]byte{'\n'})
		}
		scrolled = true
	}})
}

// textOfThisRun is the screen without what stands there from before a revival. The caller holds mu.
func (h *Host) textOfThisRun() string {
	if h.screen.TopLine() >= h.firstLine || h.screen.Modes().AltScreen {
		return h.screen.ScreenText()
	}
	_, rest := text.RecordBelow(h.firstLine, nil).Screen(h.screen, h.firstLine)
	return rest
}
