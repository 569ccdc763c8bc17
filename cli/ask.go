package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/host/wire"
)

// People take longer than programs.
const defaultAnswerTimeout = 10 * time.Minute

func askCommand() *cli.Command {
	return &cli.Command{
		Name: "ask", Usage: "say something to the person who watches a session", ArgsUsage: "ID TEXT",
		Description: "localterm ask py 'drop the old table?' --wait",
		Flags: []cli.Flag{
			switchFlag("wait", "wait for the person's next message, and print it"),
			&cli.Int64Flag{Name: "timeout-ms", Value: defaultAnswerTimeout.Milliseconds(), Usage: "stop waiting after `MS`"},
			stdinFlag(), jsonFlag(),
		},
		Action: ask,
	}
}

func ask(c *cli.Context) error {
	if err := cmp.Or(atLeast(c, 1, "timeout-ms"), atMost(c, wire.MaxWait.Milliseconds(), "timeout-ms")); err != nil {
		return err
	}
	session, text, err := sessionAndText(c)
	if err != nil {
		return err
	}
	message, err := session.Ask(c.Context, string(text))
	if err != nil {
		return err
	}
	line := message.ID
	if c.Bool("wait") {
		ctx, cancel := context.WithTimeout(c.Context, time.Duration(c.Int64("timeout-ms"))*time.Millisecond)
		defer cancel()
		if message, err = session.AwaitAnswer(ctx, message.ID); err != nil {
			if ctx.Err() != nil {
				return fmt.Errorf("timeout: no answer after %d ms; a later one shows in `localterm inbox %s`", c.Int64("timeout-ms"), session.ID())
			}
			return err
		}
		line = plain(message.Text)
	}
	if c.Bool("json") {
		return printJSON(message)
	}
	return printLines(line)
}
