package cli

import (
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"localterm/host/client"
	"localterm/registry"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "start a session: a command, or your shell", ArgsUsage: "[--] [CMD ARGS...]",
		Description: "localterm run --name py -- python3",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "name", Usage: "a `NAME` that stands for the id"},
			&cli.StringFlag{Name: "cwd", Usage: "the `DIR` to work in (default: this one)"},
			&cli.StringSliceFlag{Name: "env", Usage: "set a variable, as `K=V`; may be repeated", KeepSpace: true},
			jsonFlag(),
		}, sizeFlags()...),
		Action: run,
	}
}

func run(c *cli.Context) error {
	for _, entry := range c.StringSlice("env") {
		if strings.IndexByte(entry, '=') < 1 {
			return usagef(c, "--env takes K=V, not %q", entry)
		}
	}
	home, err := registry.Locate()
	if err != nil {
		return err
	}
	_, meta, err := client.Start(home, client.Spec{
		Name: c.String("name"), Argv: c.Args().Slice(), Cwd: c.String("cwd"), Env: c.StringSlice("env"), Size: sizeOf(c),
	})
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(struct {
			ID        string  `json:"id"`
			Port      *int    `json:"port"`
			Token     string  `json:"token"`
			ViewURL   *string `json:"view_url"`
			KillURL   *string `json:"kill_url"`
			PublicURL *string `json:"public_url"`
		}{ID: meta.ID, Token: meta.Token})
	}
	note("id: %s", meta.ID)
	if term.IsTerminal(int(os.Stdout.Fd())) {
		return nil
	}
	return printLines(meta.ID)
}
