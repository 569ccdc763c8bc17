package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"localterm/host/wire"
	"localterm/registry/secret"
)

func sendVerb() *verb {
	return &verb{
		Name:        "send",
		Usage:       "type text, as it is",
		ArgsUsage:   "ID TEXT",
		Description: "localterm send py 'rows = []' --enter",
		Flags: []cli.Flag{
			switchFlag("enter", "press Enter afterwards"),
			switchFlag("paste", "mark the text as a paste, if the program has asked for that"),
			&cli.StringFlag{Name: "secret", Usage: "in place of TEXT, answer a password prompt with the secret of this `NAME`, and Enter"},
			stdinFlag(),
			keyFlag(),
		},
		Remote:      &remoteRule{AfterDrop: repeat},
		Completions: completions{"--secret": secretNames},
		Action:      send,
	}
}

func send(c *invocation) error {
	if c.IsSet("secret") {
		return withVault(sendSecret, "ID")(c)
	}
	session, text, err := sessionAndText(c)
	if err != nil {
		return err
	}
	queued, err := session.Send(c.Context, wire.SendRequest{
		Input: wire.Input{Data: text, Key: c.String("key")},
		Enter: c.Bool("enter"),
		Paste: c.Bool("paste"),
	})
	c.noteQueued(queued)
	return err
}

func sendSecret(c *invocation, vault secret.Vault) error {
	if err := cmp.Or(exclusive(c, "secret", "stdin"), exclusive(c, "secret", "paste")); err != nil {
		return err
	}
	session, err := c.findSession(c.Args().First())
	if err != nil {
		return err
	}
	value, err := vault.Value(c.String("secret"))
	if err != nil {
		return err
	}
	input := wire.Input{Text: value, Key: c.String("key")}
	if _, err := session.Send(c.Context, wire.SendRequest{Input: input, Secret: true}); err != nil {
		return err
	}
	if !session.Masks() {
		c.note("warning: an older localterm started this session, so if the program prints the secret, it is not masked")
	}
	return nil
}

func (c *console) noteQueued(queued bool) {
	if queued {
		c.note("warning: the program is not reading; the session holds the rest of the text and types it when it does")
	}
}
