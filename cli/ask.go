package cli

import (
	"context"
	"fmt"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/registry/inbox"
)

func askVerb() *verb {
	return &verb{
		Name:        "ask",
		Usage:       "say something to the person who watches a session",
		ArgsUsage:   "ID TEXT",
		Description: "localterm ask py 'drop the old table?' --wait\nlocalterm ask py 'which branch?' --choice main --choice next --wait",
		Flags: []cli.Flag{
			switchFlag("wait", "wait for the person's next message, and print it"),
			&cli.Int64Flag{Name: "timeout-ms", Value: client.DefaultAskTimeout.Milliseconds(), Usage: "stop waiting after `MS`"},
			&cli.StringSliceFlag{Name: "choice", Usage: "offer `TEXT` as an answer in one tap; may be repeated", KeepSpace: true},
			stdinFlag(),
			jsonFlag(),
		},
		Remote:   &remoteRule{AfterDrop: giveUp},
		Progress: askProgress,
		Action:   ask,
	}
}

func askProgress(c *invocation) awaited {
	if !c.Bool("wait") {
		return awaited{}
	}
	return awaited{"a person's answer in " + c.Args().First(), milliseconds(c, "timeout-ms")}
}

func ask(c *invocation) error {
	if err := checkTimeoutMS(c); err != nil {
		return err
	}
	session, text, err := sessionAndText(c)
	if err != nil {
		return err
	}
	if c.caller != nil && c.caller.Since != "" { // it was asked before the link dropped
		return awaitAnswer(c, session, c.caller.Since)
	}
	question, err := session.Ask(c.Context, string(text), c.StringSlice("choice")...)
	switch {
	case err != nil:
		return err
	case c.Bool("wait"):
		return awaitAnswer(c, session, question.ID)
	case c.Bool("json"):
		return c.printJSON(question)
	}
	return c.printLines(question.ID)
}

func awaitAnswer(c *invocation, session client.Session, questionID string) error {
	if err := c.markForCaller(questionID); err != nil {
		return err
	}
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must be an error, so that the answer stays unread
	ctx, cancel := context.WithTimeout(c.Context, milliseconds(c, "timeout-ms"))
	defer cancel()
	answered := false
	err := session.AwaitAnswer(ctx, questionID, func(answer inbox.Message) error {
		answered = true
		if err := printAnswer(c, answer); err != nil {
			return err
		}
		return c.awaitReceipt()
	})
	timedOut := err != nil && !answered && ctx.Err() != nil
	if timedOut {
		return fmt.Errorf("timeout: no answer after %d ms; a later one shows in `localterm inbox %s`",
			c.Int64("timeout-ms"), c.shownID(session.ID()))
	}
	return err
}

func printAnswer(c *invocation, answer inbox.Message) error {
	if c.Bool("json") {
		return c.printJSON(answer)
	}
	return c.printLines(answer.Text)
}
