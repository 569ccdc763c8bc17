package cli

import (
	"net/http"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/automation/server/control"
	"localterm/registry"
	"localterm/viewer/guard"
	"localterm/viewer/share"
)

func loginVerb() *verb {
	return &verb{
		Name:        "login",
		Usage:       "print a one-time link that gives a browser the owner's rights",
		ArgsUsage:   " ",
		Description: "localterm login --qr",
		Flags:       []cli.Flag{qrFlag()},
		Action:      withHome(login),
	}
}

func login(c *invocation, home registry.Home) error {
	s, err := control.Ensure(c.Context, home, control.StartTimeout)
	if err != nil {
		return err
	}
	status, err := s.Status(c.Context)
	if err != nil {
		return err
	}
	var login control.Login
	if err := s.Call(c.Context, http.MethodPost, "/api/login", nil, &login); err != nil {
		return err
	}
	c.note("This link works once, for %d minutes, and gives a browser a shell on this machine:", guard.LoginLife/time.Minute)
	onTailnet := status.Surface == share.Tailnet
	if !onTailnet && c.Bool("qr") {
		c.note("note: it works on this machine only; `localterm install --tailscale` makes one for a phone")
	}
	link := status.URL + login.Path
	if err := c.printLines(link); err != nil {
		return err
	}
	return showQR(c, os.Stdout, link, onTailnet)
}
