package cli

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/automation/server/control"
	"localterm/host/client"
	"localterm/registry"
	"localterm/viewer/desktop"
	"localterm/viewer/guard"
)

func openVerb() *verb {
	return &verb{
		Name:        "open",
		Usage:       "open a new shell, or a session, in the browser",
		ArgsUsage:   "[ID]",
		Description: "localterm open\nlocalterm open py",
		Remote:      &remoteRule{AfterDrop: giveUp},
		Action: func(c *invocation) error {
			if c.NArg() > 0 {
				return withSession(browseSessionPage)(c)
			}
			return withHome(func(c *invocation, home registry.Home) error { return openPage(c, home, "") })(c)
		},
	}
}

func browserAttachVerb() *verb {
	return &verb{
		Name:        "attach",
		Usage:       "open a session in the browser",
		ArgsUsage:   "ID",
		Description: "localterm session attach work",
		Remote:      &remoteRule{AfterDrop: giveUp},
		Action:      withSession(browseSessionPage),
	}
}

func openFlag() cli.Flag { return switchFlag("open", "then open a shell in the browser") }

// thenOpen does what --open asks for, once a verb has succeeded.
func thenOpen(run func(*invocation, registry.Home) error) action {
	return withHome(func(c *invocation, home registry.Home) error {
		err := run(c, home)
		opensNow := c.Bool("open") && !c.Bool("foreground") // in the foreground, start has opened it
		if err != nil || !opensNow {
			return err
		}
		return openPage(c, home, "")
	})
}

func browseSessionPage(c *invocation, session client.Session) error {
	return openPage(c, session.Dir.Home(), "?sid="+url.QueryEscape(session.ID()))
}

// openPage prints the page's address, which is still of use where no browser can be opened.
func openPage(c *invocation, home registry.Home, query string) error {
	s, err := control.Ensure(c.Context, home, control.StartTimeout)
	if err != nil {
		return err
	}
	address := s.URL() + "/" + query
	config, _ := home.Config() // an unreadable one requires the token
	needsLogin := config.RequireToken || !guard.KnowsUsers()
	if needsLogin {
		var login control.Login
		if err := s.Call(c.Context, http.MethodPost, "/api/login", nil, &login); err != nil {
			return err
		}
		path, fragment, _ := strings.Cut(login.Path, "#")
		address = s.URL() + path + query + "#" + fragment
	}
	if !desktop.Built() {
		c.note("note: this binary has only the list of sessions; scripts/build, with npm installed, adds the terminal")
	}
	if c.caller != nil {
		c.noteLoopback(c.caller.Name, s.Port)
	} else if err := desktop.Browse(address); err != nil {
		c.note("note: no browser was opened: %v", err)
	}
	return c.printLines(address)
}
