package host

import (
	"context"
	"time"

	"localterm/host/ready"
	"localterm/host/wire"
)

// A moment is what a waiter finds: the probe's word, checked against the output.
type moment struct {
	ready  ready.State
	exited bool
	quiet  time.Duration // since the last input or change to the screen
	moved  bool          // output came while the probe ran
	// What an agent says of itself.
	agentWorks, blocked bool
}

// observe probes the program, and returns with mu held, so that the caller sees the screen that goes with it.
func (h *Host) observe() moment {
	h.mu.Lock()
	output := h.output
	h.mu.Unlock()
	strokes, typing := h.keyboard.activity()
	state := h.prober.Probe()
	h.mu.Lock()
	h.drain()
	strokesAfter, typingAfter := h.keyboard.activity()

	m := moment{ready: state, exited: h.exited(), quiet: time.Since(h.lastChange), moved: h.output != output}
	switch {
	case m.exited:
		m.ready = ready.Unknown
	case !typing && !typingAfter && !m.moved && state != ready.Busy && h.markedPrompt(strokesAfter):
		m.ready = ready.Prompt
	case state == ready.Unknown:
	case typing || typingAfter || strokes != strokesAfter, m.moved && state == ready.Prompt:
		m.ready = ready.Busy
	}
	h.weighAgent(&m, typing || typingAfter)
	return m
}

// await observes until done, which runs under mu, returns true. It looks after each output, and
// in between at growing intervals, since a program can begin to read without a word.
func (h *Host) await(ctx context.Context, done func(moment) bool) (moment, error) {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	since, streak := time.Now(), 0
	for {
		m := h.observe()
		finished := done(m) || m.exited
		changed := h.nextChange()
		h.mu.Unlock()
		if finished {
			return m, nil
		}
		if ctx.Err() != nil {
			return m, context.Cause(ctx)
		}
		if m.moved {
			since = time.Now()
		}
		pause := min(time.Since(since)/4, 25*time.Millisecond)
		switch {
		case streak > 32: // a flood: leave the processor to the program
			time.Sleep(2 * time.Millisecond)
		case pause < time.Millisecond:
			nap(max(pause, 30*time.Microsecond))
			pause = 0
		}
		timer.Reset(pause)
		select {
		case <-changed:
			since, streak = time.Now(), streak+1
		case <-timer.C:
			if pause >= time.Millisecond {
				streak = 0
			}
		case <-ctx.Done():
		}
	}
}

func (h *Host) waitIdle(ctx context.Context, patience wire.Patience) (wire.IdleReply, error) {
	if err := patience.Check(); err != nil {
		return wire.IdleReply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience.Timeout())
	defer cancel()
	var reply wire.IdleReply
	var agentWorked bool
	m, err := h.await(ctx, func(m moment) bool {
		switch {
		case m.exited:
			reply.Reason, reply.ExitCode = wire.ReasonExited, h.meta.ExitCode
		case m.blocked:
			reply.Reason, reply.Question = wire.ReasonBlocked, h.agent.Question
		case m.ready == ready.Prompt && (patience.QuietMS == nil || agentWorked):
			reply.Reason = wire.ReasonPrompt
		case m.agentWorks:
			agentWorked = true
		case m.quiet >= patience.Quiet(wire.DefaultIdleQuiet):
			reply.Reason = wire.ReasonQuiet
		}
		return reply.Reason != ""
	})
	if err != nil {
		h.locked(func() { reply.Reason, reply.Screen = wire.ReasonTimeout, h.screen.ScreenText() })
	}
	reply.Ready, reply.IdleMS = m.ready, m.quiet.Milliseconds()
	return reply, nil
}
