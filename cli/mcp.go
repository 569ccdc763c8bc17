package cli

import (
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"localterm/automation/server/mcp"
	"localterm/registry"
)

func mcpVerb() *verb {
	return &verb{
		Name:        "mcp",
		Usage:       "serve terminal tools to an MCP client, on standard input and output",
		ArgsUsage:   " ",
		Description: "claude mcp add localterm-terminals -- localterm mcp",
		Flags: []cli.Flag{&cli.Int64Flag{
			Name:  "patience-ms",
			Value: mcp.DefaultReplyWithin.Milliseconds(),
			Usage: `answer "still running" after ` + "`N` ms",
		}},
		Action: withHome(serveMCP),
	}
}

func serveMCP(c *invocation, home registry.Home) error {
	if err := atLeast(c, 1, "patience-ms"); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(c.Context, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return mcp.ServeTerminals(ctx, home, milliseconds(c, "patience-ms"))
}
