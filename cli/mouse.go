package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/keys"
)

func cellFlags(names ...string) (flags []cli.Flag) {
	for _, name := range names {
		flags = append(flags, &cli.IntFlag{Name: name, Usage: "a cell's place, `N`, counted from 0"})
	}
	return append(flags, jsonFlag())
}

func buttonFlag() cli.Flag {
	return &cli.StringFlag{Name: "button", Value: "left", Usage: "the `BUTTON`: left, middle or right"}
}

func mouseVerb() *verb {
	return &verb{
		Name:        "mouse",
		Usage:       "use the mouse in a program that has asked for it",
		Description: "localterm session mouse click work --on-text OK",
		Subverbs: []*verb{
			{
				Name:        "click",
				Usage:       "click a cell, or a text",
				ArgsUsage:   "ID",
				Description: "localterm session mouse click work --on-text OK",
				Flags: append(cellFlags("col", "row"),
					buttonFlag(),
					&cli.StringFlag{Name: "on-text", Usage: "click this `TEXT`, in the lowest row that has it"},
					&cli.Int64Flag{Name: "clicks", Value: 1, Usage: "click `N` times, up to 3"},
				),
				Remote: &remoteRule{AfterDrop: giveUp},
				Action: mouseAction(nil),
			},
			{
				Name:        "drag",
				Usage:       "press at one cell and release at another",
				ArgsUsage:   "ID",
				Description: "localterm session mouse drag work --from-col 0 --from-row 0 --to-col 9 --to-row 2",
				Flags:       append(cellFlags("from-col", "from-row", "to-col", "to-row"), buttonFlag()),
				Remote:      &remoteRule{AfterDrop: giveUp},
				Action:      mouseAction([]string{"from-col", "from-row", "to-col", "to-row"}),
			},
			{
				Name:        "move",
				Usage:       "move the pointer",
				ArgsUsage:   "ID",
				Description: "localterm session mouse move work --col 4 --row 2",
				Flags:       cellFlags("col", "row"),
				Remote:      &remoteRule{AfterDrop: giveUp},
				Action:      mouseAction([]string{"col", "row"}),
			},
			{
				Name:        "scroll",
				Usage:       "turn the wheel",
				ArgsUsage:   "ID up|down",
				Description: "localterm session mouse scroll work down --amount 5",
				Flags:       append(cellFlags("col", "row"), &cli.Int64Flag{Name: "amount", Value: 3, Usage: "by `N` steps"}),
				Remote:      &remoteRule{AfterDrop: giveUp},
				Action:      mouseAction(nil, "up|down"),
			},
			{
				Name:        "state",
				Usage:       "say whether the program takes the mouse",
				ArgsUsage:   "ID",
				Description: "localterm session mouse state work",
				Flags:       []cli.Flag{jsonFlag()},
				Remote:      &remoteRule{AfterDrop: repeat},
				Action:      withSession(mouseState),
			},
		},
	}
}

// mouseAction sends the mouse event that the verb is named after.
func mouseAction(requiredFlags []string, argsAfterID ...string) action {
	return func(c *invocation) error {
		if err := requireFlags(c, requiredFlags...); err != nil {
			return err
		}
		if err := atLeast(c, 1, "clicks", "amount"); err != nil {
			return err
		}
		session, err := openSession(c, argsAfterID...)
		if err != nil {
			return err
		}
		// A verb has either --col and --row or --from-col and --from-row; the others read as 0.
		event := keys.Mouse{
			Action:    c.verb.Name,
			Col:       c.Int("col") + c.Int("from-col"),
			Row:       c.Int("row") + c.Int("from-row"),
			ToCol:     c.Int("to-col"),
			ToRow:     c.Int("to-row"),
			Button:    c.String("button"),
			Clicks:    int(c.Int64("clicks")),
			Direction: c.Args().Get(1),
			Amount:    int(c.Int64("amount")),
		}
		result, err := session.Mouse(c.Context, event, c.String("on-text"))
		switch {
		case err != nil:
			return err
		case c.Bool("json"):
			return c.printJSON(result)
		case result.OK:
			return c.printLines(fmt.Sprintf("%s at col %d, row %d", c.verb.Name, *result.Col, *result.Row))
		case *result.Reason == client.MouseTextNotFound:
			return fmt.Errorf("%s: %q is not on the screen (see `localterm session capture %s`)", *result.Reason, *result.Text, c.shownID(session.ID()))
		}
		return fmt.Errorf("%s: the program has not asked for the mouse, so nothing was sent (use `localterm session press`)", *result.Reason)
	}
}

func mouseState(c *invocation, session client.Session) error {
	state, err := session.MouseState(c.Context)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.printJSON(state)
	}
	word := "disabled"
	if state.Enabled {
		word = "enabled"
	}
	return c.printLines(fmt.Sprintf("%s %dx%d", word, state.Cols, state.Rows))
}
