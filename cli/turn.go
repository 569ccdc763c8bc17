package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/host/wire"
)

func waitOptionsOf(c *invocation) (wire.WaitOptions, error) {
	options := wire.WaitOptions{TimeoutMS: c.Int64("timeout-ms")}
	if c.IsSet("quiet-ms") {
		options.QuietMS = new(c.Int64("quiet-ms"))
	}
	return options, cmp.Or(atLeast(c, 0, "quiet-ms"), atLeast(c, 1, "timeout-ms"))
}

func turnVerb() *verb {
	return &verb{
		Name:        "turn",
		Usage:       "type, press Enter, wait until it is your turn again, and print what is new",
		ArgsUsage:   "ID TEXT",
		Description: "localterm turn py 'len(rows)'\nlocalterm turn shell 'npm run dev' --until 'listening on'\nlocalterm turn shell --continue\nlocalterm turn menu --keys 'Down Down Enter'",
		Flags: []cli.Flag{
			switchFlag("continue", "take no TEXT and type nothing: wait, and print the rest of the output"),
			&cli.StringFlag{Name: "keys", Usage: "take no TEXT, and press these `KEYS`, such as 'Down Enter' or Ctrl-C"},
			&cli.StringFlag{Name: "until", Usage: "wait for this `TEXT` in the output, not for the prompt"},
			&cli.StringFlag{Name: "until-regex", Usage: "wait for a match of this `RE` in the output"},
			&cli.Int64Flag{Name: "quiet-ms", Usage: "also end after `N` ms of quiet, even if the program is at work", DefaultText: "none"},
			timeoutFlag(),
			switchFlag("interrupt", "press Ctrl-C at the timeout"),
			&cli.Int64Flag{Name: "max-bytes", Value: wire.DefaultTurnBytes, Usage: "keep the start and end of output past `N` bytes"},
			stdinFlag(),
			keyFlag(),
			jsonFlag(),
		},
		Remote:   &remoteRule{AfterDrop: repeat},
		Progress: turnProgress,
		Action:   turn,
	}
}

func turnProgress(c *invocation) awaited {
	id := c.Args().First()
	limit := milliseconds(c, "timeout-ms")
	pattern := cmp.Or(c.String("until"), c.String("until-regex"))
	if pattern == "" {
		return awaited{"the prompt of " + id, limit}
	}
	return awaited{fmt.Sprintf("%q in %s", pattern, id), limit}
}

func turn(c *invocation) error {
	options, err := waitOptionsOf(c)
	if err != nil {
		return err
	}
	if err := cmp.Or(exclusive(c, "until", "until-regex"), exclusive(c, "continue", "stdin"), exclusive(c, "keys", "stdin"), exclusive(c, "keys", "continue"),
		atLeast(c, 1, "max-bytes")); err != nil {
		return err
	}
	hasUntil := c.IsSet("until") || c.IsSet("until-regex")
	if hasUntil && cmp.Or(c.String("until"), c.String("until-regex")) == "" {
		return usagef(c, "--until and --until-regex need something to wait for")
	}
	until, err := client.Pattern(c.String("until"), c.String("until-regex"))
	if err != nil {
		return err
	}
	session, text, err := turnArguments(c)
	if err != nil {
		return err
	}
	result, err := session.Turn(c.Context, wire.TurnRequest{
		Input:       wire.Input{Data: text, Key: c.String("key")},
		WaitOptions: options,
		Until:       until,
		Interrupt:   c.Bool("interrupt"),
		MaxBytes:    int(c.Int64("max-bytes")),
		Continue:    c.Bool("continue"),
		Keys:        c.String("keys"),
	})
	if err != nil {
		return err
	}
	if result.Truncated {
		result.Output = c.qualifyHints(result.Output)
	}
	if c.Bool("json") {
		err = c.printJSON(c.toTurnJSON(result))
	} else {
		err = c.printTurn(session, result)
	}
	if result.LinesLeft > 0 {
		c.note("warning: the turn ended with %d of its lines not typed", result.LinesLeft)
	}
	return cmp.Or(explainTurnEnd(c, session, result), err)
}

// explainTurnEnd notes an unusual end of a turn, and returns an error for one that is a failure.
func explainTurnEnd(c *invocation, session client.Session, result client.Turn) error {
	typedNothing := !result.Typed && !c.Bool("continue")
	timeoutMS := c.Int64("timeout-ms")
	id := c.shownID(session.ID())
	switch result.Reason {
	case wire.ReasonBlocked:
		if typedNothing {
			c.note("warning: nothing was typed, as it could have answered a question")
		}
		c.note("blocked: the program asks: %s (answer with `localterm turn %s --keys` or `localterm send`)", result.Question, id)
		if result.Choices != nil {
			c.note("note: choices: %s", choiceList(result.Choices))
		}
	case wire.ReasonQuiet:
		if !c.IsSet("quiet-ms") {
			c.note("note: the turn ended on quiet, with no prompt to go by: the program may not be done")
		}
	case wire.ReasonLost:
		return session.LostWhileTyping()
	case wire.ReasonFailed:
		return fmt.Errorf("the command failed with exit code %d before the awaited text came", *result.CommandExitCode)
	case wire.ReasonTimeout:
		if typedNothing {
			return fmt.Errorf("timeout: nothing was typed, as the program was not free to listen within %d ms (ready: %s); "+
				"wait for it with `localterm turn %s --continue` (`send`, or --quiet-ms, types to a program that shows no prompt)",
				timeoutMS, result.Ready, id)
		}
		if c.Bool("interrupt") {
			return fmt.Errorf("timeout: the turn was not over after %d ms, and was interrupted; raise --timeout-ms", timeoutMS)
		}
		return fmt.Errorf("timeout: the turn was not over after %d ms (ready: %s); "+
			"go on with `localterm turn %s --continue`, or use --interrupt", timeoutMS, result.Ready, id)
	}
	return nil
}

func turnArguments(c *invocation) (session client.Session, text []byte, err error) {
	switch {
	case !c.Bool("continue") && !c.IsSet("keys"):
		return sessionAndText(c)
	case c.IsSet("keys") && (c.NArg() > 1 || c.String("keys") == ""):
		return session, nil, usagef(c, "--keys takes the keys as one argument, and no TEXT: --keys 'Down Enter'")
	case c.NArg() > 1:
		return session, nil, usagef(c, "--continue types nothing: leave out TEXT")
	}
	session, err = openSession(c)
	return session, nil, err
}
