package cli

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/host/client"
	"localterm/registry/schema"
	"localterm/viewer/share"
)

func urlsVerb() *verb {
	return &verb{
		Name:        "urls",
		Usage:       "print a session's links: to view and type, only to watch, and to kill",
		ArgsUsage:   "ID",
		Description: "localterm urls py --qr",
		Flags: []cli.Flag{
			jsonFlag(),
			qrFlag(),
			switchFlag("rotate", "replace them first, which cuts off whoever has the old ones"),
		},
		Remote: &remoteRule{AfterDrop: giveUp, Run: showRemoteLinks},
		Action: withSession(urls),
	}
}

// requestLinks calls one of a session's routes that answer with its links.
func requestLinks(c *invocation, session client.Session, method, path string, body any) (links share.Links, err error) {
	err = callSupervisor(c, session.Dir.Home(), method, "/api/sessions/"+session.ID()+path, body, &links)
	return links, err
}

func urls(c *invocation, session client.Session) error {
	method := http.MethodGet
	path := "/urls"
	if c.Bool("rotate") {
		method = http.MethodPost
		path = "/urls/rotate"
	}
	links, err := requestLinks(c, session, method, path, nil)
	if err != nil {
		return err
	}
	return showLinks(c, os.Stdout, links)
}

// showLinks prints JSON if that was asked for, and else writes text to out.
func showLinks(c *invocation, out *os.File, links share.Links) error {
	if c.caller != nil { // the caller's machine shows them
		links.ID = c.shownID(links.ID)
		return c.printJSON(links)
	}
	c.warn(links.Warnings)
	var text strings.Builder
	for _, s := range links.Surfaces {
		fmt.Fprintf(&text, "%s:\n  view:  %s\n  watch: %s\n  kill:  %s\n", s.Name, s.ViewURL, s.WatchURL, s.KillURL)
	}
	if links.Until != 0 {
		fmt.Fprintf(&text, "shared until %s\n", time.UnixMilli(links.Until).Format(time.DateTime))
	}
	var err error
	if c.Bool("json") {
		out = os.Stderr // for the QR code
		err = c.printJSON(links)
	} else {
		_, err = out.WriteString(text.String())
	}
	if err != nil || len(links.Surfaces) == 0 {
		return err
	}
	best := links.Surfaces[0]
	isOnThisMachine := !strings.Contains(links.ID, ":")
	if c.Bool("qr") && isOnThisMachine && !best.Remote() {
		c.note("note: this link works on this machine only; `localterm share %s --lan` or --tunnel makes one for a phone", links.ID)
	}
	return showQR(c, out, best.ViewURL, best.Remote() && !c.Bool("json"))
}

// showRemoteLinks shows the links of a remote's session on this machine, whose terminal gets the QR code.
func showRemoteLinks(f *forwarding) error {
	var links share.Links
	if err := f.runJSON(&links, "qr"); err != nil {
		return err
	}
	err := showLinks(f.c, os.Stdout, links)
	noteIfLoopback(f, links)
	return err
}

// noteIfLoopback explains links that work only on the remote itself.
func noteIfLoopback(f *forwarding, links share.Links) {
	onlyLoopback := len(links.Surfaces) > 0 && !links.Surfaces[0].Remote()
	if onlyLoopback && !f.c.Bool("json") {
		f.c.noteLoopback(f.to.Name, schema.OrZero(links.Port))
	}
}

func (c *console) noteLoopback(machine string, port int) {
	c.note("note: that address is %s's own; to use it here, forward the port, as with `ssh -L %d:127.0.0.1:%[2]d`", machine, port)
}
