package cli

import (
	"github.com/urfave/cli/v2"

	"localterm/host/client"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name: "export", Usage: "print a session's output as an asciicast v2 recording", ArgsUsage: "ID",
		Description: "localterm export py > py.cast",
		Action:      onSession(func(_ *cli.Context, session client.Session) error { return session.Export(stdout) }),
	}
}
