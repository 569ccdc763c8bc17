package cli

import (
	"github.com/urfave/cli/v2"

	"localterm/host/wire"
)

func keyFlag() cli.Flag {
	return &cli.StringFlag{Name: "key", Usage: "type only once for this `KEY`, however often the call is repeated"}
}

func sendCommand() *cli.Command {
	return &cli.Command{
		Name: "send", Usage: "type text, as it is", ArgsUsage: "ID TEXT",
		Description: "localterm send py 'rows = []' --enter",
		Flags: []cli.Flag{
			switchFlag("enter", "press Enter afterwards"),
			switchFlag("paste", "mark the text as a paste, if the program has asked for that"),
			stdinFlag(), keyFlag(),
		},
		Action: func(c *cli.Context) error {
			session, text, err := sessionAndText(c)
			if err != nil {
				return err
			}
			queued, err := session.Send(c.Context, wire.SendRequest{
				Input: wire.Input{Data: text, Key: c.String("key")}, Enter: c.Bool("enter"), Paste: c.Bool("paste"),
			})
			noteQueued(queued)
			return err
		},
	}
}

func noteQueued(queued bool) {
	if queued {
		note("warning: the program is not reading; the session holds the rest of the text and types it when it does")
	}
}
