package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"localterm/automation/server/gateway"
	"localterm/registry"
)

const noAuthFlag = "insecure-no-auth"

func serverVerb() *verb {
	return &verb{
		Name:        "server",
		Usage:       "serve the agents' gateway on a port of its own",
		Description: "localterm server api 127.0.0.1:8787",
		Subverbs: []*verb{{
			Name:      "api",
			Usage:     "serve /v1 and the web-control page until a signal comes",
			ArgsUsage: "[ADDR:PORT]",
			Description: fmt.Sprintf("The address is ADDR:PORT, else $%s, else %s. Clients send $%s as their bearer.\n\n"+
				"%[3]s=$(openssl rand -hex 32) localterm server api", gateway.AddressVariable, gateway.DefaultAddress, gateway.TokenVariable),
			Flags:  []cli.Flag{switchFlag(noAuthFlag, "without a token, let in every user and program on this machine")},
			Action: serveAPI,
		}},
	}
}

func serveAPI(c *invocation) error {
	if c.NArg() > 1 {
		return expectArgs(c, "ADDR:PORT")
	}
	token := strings.TrimSpace(os.Getenv(gateway.TokenVariable))
	if token == "" && !c.Bool(noAuthFlag) {
		return fmt.Errorf("the gateway does not start without a decision on access: set %s, or pass --%s", gateway.TokenVariable, noAuthFlag)
	}
	home, err := registry.Locate()
	if err != nil {
		return err
	}
	address := cmp.Or(c.Args().First(), os.Getenv(gateway.AddressVariable), gateway.DefaultAddress)
	listener, err := gateway.Listen(address)
	if err != nil {
		return err
	}
	if token == "" {
		c.note("warning: with --%s, every user and program on this machine can run commands as you", noAuthFlag)
	} else if c.Bool(noAuthFlag) {
		c.note("note: %s is set, so it is required in spite of --%s", gateway.TokenVariable, noAuthFlag)
	}
	ctx, stop := signal.NotifyContext(c.Context, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	if err := c.printLines("the gateway is listening on http://" + listener.Addr().String()); err != nil {
		return err
	}
	return gateway.Front{Home: home, Token: token}.Serve(ctx, listener)
}
