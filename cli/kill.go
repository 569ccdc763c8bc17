package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/registry"
)

func killVerb() *verb {
	return &verb{
		Name:        "kill",
		Usage:       "end the programs of sessions and all their jobs; their output stays readable",
		ArgsUsage:   "ID...",
		Description: "localterm kill py\nlocalterm kill web tests",
		Remote:      &remoteRule{AfterDrop: repeat, Route: stayHere}, // it forwards each of its IDs by itself
		Action:      forEachSession(kill),
	}
}

func kill(c *invocation, session client.Session) error {
	meta, err := session.Kill(c.Context)
	if err != nil {
		return err
	}
	c.note("%s has ended (%s)", c.calledBy(meta.ID), client.Outcome(meta))
	if meta.Warning != "" {
		c.warn([]string{meta.Warning})
	}
	return nil
}

func removeVerb() *verb {
	return &verb{
		Name:        "rm",
		Usage:       "remove ended sessions and their output",
		ArgsUsage:   "ID...",
		Description: "localterm rm py\nlocalterm rm --ended",
		Flags: []cli.Flag{
			switchFlag("ended", "all that have ended, but for lost ones and those with unread messages"),
			onFlag(),
		},
		Remote:      &remoteRule{AfterDrop: giveUp}, // without --on, it forwards each of its IDs by itself
		Completions: completions{"ID": endedSessions, "--on": remoteNames},
		Action:      removeNamedOrEnded,
	}
}

func removeNamedOrEnded(c *invocation) error {
	if !c.Bool("ended") {
		return forEachSession(func(_ *invocation, session client.Session) error { return session.Remove() })(c)
	}
	if c.NArg() > 0 {
		return usagef(c, "give IDs or --ended, not both")
	}
	return withHome(removeEnded)(c)
}

func removeEnded(c *invocation, home registry.Home) error {
	cleanup, err := client.RemoveEnded(home)
	c.note("ended sessions removed: %d", len(cleanup.Removed))
	for _, kept := range cleanup.Kept {
		c.note("note: %s stays, as %s (`localterm rm %[1]s` removes it)", c.shownID(kept.ID), kept.Reason)
	}
	return err
}

// forEachSession is the action of a verb that takes several IDs, each on any machine. A failure does not keep it from the others.
func forEachSession(run func(*invocation, client.Session) error) action {
	return func(c *invocation) error {
		if c.NArg() == 0 {
			return expectArgs(c, "ID")
		}
		var failure error
		for _, ref := range c.Args().Slice() {
			err := runOnSession(c, ref, run)
			if err == nil {
				continue
			}
			failure = exitStatus(1)
			if _, reported := errors.AsType[exitStatus](err); !reported {
				c.noteError(err)
			}
		}
		return failure
	}
}

func runOnSession(c *invocation, ref string, run func(*invocation, client.Session) error) error {
	f, err := forwardingFor(c, ref)
	if err != nil {
		return err
	}
	if f != nil {
		return f.runAsTyped()
	}
	if c.caller != nil && c.NArg() > 1 {
		c.caller.Session = "" // or else findSession would give the last one again
	}
	session, err := c.findSession(ref)
	if err != nil {
		return err
	}
	return run(c, session)
}
