package cli

import (
	"localterm/host/client"
)

func exportVerb() *verb {
	return &verb{
		Name:        "export",
		Usage:       "print a session's output as an asciicast v2 recording",
		ArgsUsage:   "ID",
		Description: "localterm export py > py.cast",
		Remote:      &remoteRule{AfterDrop: repeat},
		Completions: completions{"ID": allSessions},
		Action:      withSession(export),
	}
}

func export(c *invocation, session client.Session) error {
	dropped, err := session.Export(c.Context, c.stdout)
	c.noteDropped(dropped)
	return err
}
