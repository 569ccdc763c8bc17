package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/ready"
	"localterm/host/wire"
)

type idleJSON struct {
	Type    string `json:"type"`
	Timeout bool   `json:"timeout"`
	wire.IdleReply
}

func waitIdleVerb() *verb {
	return &verb{
		Name:        "wait-idle",
		Usage:       "wait for the prompt, for quiet, or for the exit",
		ArgsUsage:   "ID",
		Description: "localterm wait-idle py",
		Flags: []cli.Flag{
			&cli.Int64Flag{Name: "quiet-ms", Usage: "wait for `N` ms of quiet, even at a prompt", DefaultText: "a prompt, or 5000"},
			timeoutFlag(),
			jsonFlag(),
		},
		Remote:   &remoteRule{AfterDrop: repeat},
		Progress: waitIdleProgress,
		Action:   withSession(waitIdle),
	}
}

func waitIdleProgress(c *invocation) awaited {
	return awaited{c.Args().First() + " to be idle", milliseconds(c, "timeout-ms")}
}

func waitIdle(c *invocation, session client.Session) error {
	options, err := waitOptionsOf(c)
	if err != nil {
		return err
	}
	idle, err := session.WaitIdle(c.Context, options)
	if err != nil {
		return err
	}
	timedOut := idle.Reason == wire.ReasonTimeout
	switch {
	case c.Bool("json"):
		err = c.printJSON(idleJSON{Type: "idle", Timeout: timedOut, IdleReply: idle})
	case idle.Reason == wire.ReasonQuiet && idle.Ready == ready.Busy:
		c.note("idle: quiet for %d ms, but the program is still at work", idle.IdleMS)
	case idle.Reason == wire.ReasonBlocked:
		c.note("blocked: the agent asks: %s", idle.Question)
	case idle.Reason == wire.ReasonLost:
		c.note("warning: %v", errHostLost(c.shownID(session.ID())))
	case !timedOut:
		c.note("idle: %s", idle.Reason)
	}
	if timedOut {
		return fmt.Errorf("timeout: not idle after %d ms (ready: %s); look with `localterm tail %s`, or raise --timeout-ms",
			options.TimeoutMS, idle.Ready, c.shownID(session.ID()))
	}
	return err
}
