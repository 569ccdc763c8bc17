package cli

import (
	"github.com/urfave/cli/v2"

	"localterm/host/client"
)

func killCommand() *cli.Command {
	return &cli.Command{
		Name: "kill", Usage: "end a session's program and all its jobs; its output stays readable", ArgsUsage: "ID",
		Description: "localterm kill py",
		Action: onSession(func(c *cli.Context, session client.Session) error {
			meta, err := session.Kill(c.Context)
			if err != nil {
				return err
			}
			note("%s has ended (%s)", meta.ID, client.Outcome(meta))
			if meta.Warning != "" {
				note("warning: %s", meta.Warning)
			}
			return nil
		}),
	}
}

func removeCommand() *cli.Command {
	return &cli.Command{
		Name: "rm", Usage: "remove an ended session and its output", ArgsUsage: "ID",
		Description: "localterm rm py",
		Action:      onSession(func(_ *cli.Context, session client.Session) error { return session.Remove() }),
	}
}
