package cli

import (
	"localterm/host/client"
)

func killVerb() *verb {
	return &verb{
		Name:        "kill",
		Usage:       "end a session's program and all its jobs; its output stays readable",
		ArgsUsage:   "ID",
		Description: "localterm kill py",
		Remote:      &remoteRule{AfterDrop: repeat},
		Action:      withSession(kill),
	}
}

func kill(c *invocation, session client.Session) error {
	meta, err := session.Kill(c.Context)
	if err != nil {
		return err
	}
	c.note("%s has ended (%s)", c.shownID(meta.ID), client.Outcome(meta))
	if meta.Warning != "" {
		c.warn([]string{meta.Warning})
	}
	return nil
}

func removeVerb() *verb {
	return &verb{
		Name:        "rm",
		Usage:       "remove an ended session and its output",
		ArgsUsage:   "ID",
		Description: "localterm rm py",
		Remote:      &remoteRule{AfterDrop: giveUp},
		Completions: completions{"ID": endedSessions},
		Action:      withSession(func(_ *invocation, session client.Session) error { return session.Remove() }),
	}
}
