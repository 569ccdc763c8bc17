package cli

import "github.com/urfave/cli/v2"

func noSuchVerb(c *cli.Context) error {
	if c.NArg() == 0 {
		return usagef(c, "no verb given")
	}
	return usagef(c, "unknown verb %q", c.Args().First())
}
