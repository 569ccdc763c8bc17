package cli

import (
	"github.com/urfave/cli/v2"

	"localterm/host/client"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name: "export", Usage: "print a session's output as an asciicast v2 recording", ArgsUsage: "ID",
		Description: "localterm export py > py.cast",
		Action:      onSession(export),
	}
}

func export(c *cli.Context, session client.Session) error {
	dropped, err := session.Export(c.Context, stdout)
	noteDropped(dropped)
	return err
}
