package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/host/keys"
	"localterm/host/wire"
)

func sendKeysVerb() *verb {
	return &verb{
		Name:        "send-keys",
		Usage:       `type text in which \n is Enter, \t a tab and \xHH that character`,
		ArgsUsage:   "ID KEYS",
		Description: `localterm session send-keys work 'ls\n'`,
		Flags:       []cli.Flag{keyFlag()},
		Remote:      &remoteRule{AfterDrop: repeat},
		Action:      sendKeys,
	}
}

func sendKeys(c *invocation) error {
	session, err := openSession(c, "KEYS")
	if err != nil {
		return err
	}
	input := wire.Input{Data: keys.Unescape(c.Args().Get(1)), Key: c.String("key")}
	queued, err := session.Send(c.Context, wire.SendRequest{Input: input})
	c.noteQueued(queued)
	return err
}

func pressVerb() *verb {
	return &verb{
		Name:        "press",
		Usage:       "press named keys, such as Enter, Up, F2 or Ctrl-C; other words are typed",
		ArgsUsage:   "ID KEY...",
		Description: "localterm session press work Escape : w q Enter",
		Remote:      &remoteRule{AfterDrop: giveUp},
		Action:      press,
	}
}

func press(c *invocation) error {
	if c.NArg() < 2 {
		return expectArgs(c, "ID", "KEY")
	}
	session, err := c.findSession(c.Args().First())
	if err != nil {
		return err
	}
	queued, err := session.Press(c.Context, strings.Join(c.Args().Tail(), " "))
	c.noteQueued(queued)
	return err
}
