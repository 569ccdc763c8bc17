package cli

import (
	"github.com/urfave/cli/v2"

	"localterm/automation/server/control"
	"localterm/registry"
)

func tokenVerb() *verb {
	return &verb{
		Name:        "token",
		Usage:       "print the owner's token for the HTTP API",
		ArgsUsage:   " ",
		Description: `curl -H "Authorization: Bearer $(localterm token)" http://127.0.0.1:3417/api/health`,
		Flags:       []cli.Flag{switchFlag("rotate", "replace it first, which logs every browser out and cuts off whoever has the old one")},
		Action:      withHome(printToken),
	}
}

func printToken(c *invocation, home registry.Home) error {
	token, err := home.Token(c.Bool("rotate"))
	if err != nil {
		return err
	}
	if c.Bool("rotate") {
		if err := control.NoticeRotation(c.Context, home); err != nil {
			c.note("warning: streams with the old token may still be open, so run `localterm restart`: %v", err)
		}
	}
	return c.printLines(token)
}
