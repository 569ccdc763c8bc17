package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/wire"
)

func screenWaitVerb() *verb {
	return &verb{
		Name:        "wait",
		Usage:       "wait for text on the screen, or for the output to stop",
		ArgsUsage:   "ID",
		Description: "localterm session wait work --text done --timeout 10",
		Flags: append(patternFlags(),
			switchFlag("case-sensitive", "let case matter in --text"),
			&cli.Int64Flag{Name: "idle-ms", Value: client.DefaultIdleMS, Usage: "with no text or regex, wait for `N` ms without output"},
			secondsFlag("30"),
		),
		Remote:   &remoteRule{AfterDrop: repeat},
		Progress: screenWaitProgress,
		Action:   withSession(screenWait),
	}
}

func screenWaitProgress(c *invocation) awaited {
	id := c.Args().First()
	limit := cmp.Or(seconds(c, "timeout"), client.DefaultScreenWait)
	pattern := cmp.Or(c.String("text"), c.String("regex"))
	if pattern == "" {
		return awaited{"the output of " + id + " to stop", limit}
	}
	return awaited{fmt.Sprintf("%q in %s", pattern, id), limit}
}

func screenWait(c *invocation, session client.Session) error {
	timeout, err := timeoutInMS(c, wire.MaxWait)
	if err != nil {
		return err
	}
	if err := cmp.Or(atLeast(c, 1, "idle-ms"), checkLaterFlags(c)); err != nil {
		return err
	}
	waited, err := session.WaitOnScreen(c.Context, client.ScreenWait{
		Text:          c.String("text"),
		Regex:         c.String("regex"),
		CaseSensitive: c.Bool("case-sensitive"),
		Since:         c.String("since"),
		New:           c.Bool("new"),
		IdleMS:        c.Int64("idle-ms"),
		TimeoutMS:     timeout,
	})
	if err == nil && c.Bool("json") {
		err = c.printJSON(waited)
	}
	switch {
	case err != nil:
		return err
	case waited.Match != "":
		c.note("matched after %d ms: %s", waited.ElapsedMS, waited.Match)
		return nil
	case waited.Matched:
		c.note("matched after %d ms", waited.ElapsedMS)
		return nil
	case waited.Ended == wire.ReasonLost:
		return errHostLost(c.shownID(session.ID()))
	case waited.Ended != "":
		return fmt.Errorf("no match: session %s has ended (see `localterm tail %[1]s`)", c.shownID(session.ID()))
	}
	return fmt.Errorf("timeout: no match after %d ms; look with `localterm session capture %s`, or raise --timeout",
		waited.ElapsedMS, c.shownID(session.ID()))
}
