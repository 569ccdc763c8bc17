package cli

import (
	"cmp"
	"net/http"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/automation/server/api"
	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/viewer/share"
)

const longestShare = 365 * 24 * time.Hour

func shareFlags() []cli.Flag {
	return []cli.Flag{
		switchFlag("lan", "share it on the local network, unencrypted"),
		switchFlag("tunnel", "share it on the internet, through cloudflared or else Pinggy"),
		&cli.DurationFlag{Name: "for", Usage: "end the sharing after a `TIME` such as 30m or 2h", DefaultText: "with the session"},
		qrFlag(),
	}
}

func shareVerb() *verb {
	return &verb{
		Name:        "share",
		Usage:       "make a session's links work on other devices, or stop that",
		ArgsUsage:   "ID",
		Description: "The flags replace how it was shared before.\n\nlocalterm share py --tunnel --for 2h",
		Flags:       append(shareFlags(), switchFlag("off", "stop sharing it"), jsonFlag()),
		Remote:      &remoteRule{AfterDrop: giveUp, Run: shareRemote},
		Action:      shareSession,
	}
}

// sharingOf reads the flags that say where to share.
func sharingOf(c *invocation) (api.ShareBody, error) {
	span := c.Duration("for")
	if c.IsSet("for") && (span < time.Second || span > longestShare) {
		return api.ShareBody{}, usagef(c, "--for must be from 1s to a year, not %v", span)
	}
	return api.ShareBody{LAN: c.Bool("lan"), Tunnel: c.Bool("tunnel"), ForMS: span.Milliseconds(), Path: os.Getenv("PATH")}, nil
}

func applySharing(c *invocation, session client.Session, sharing api.ShareBody) (share.Links, error) {
	if sharing.Tunnel && addresses(session.Dir.Home()).Tunnel == "" {
		c.note("starting the tunnel…")
	}
	return requestLinks(c, session, http.MethodPut, "/share", sharing)
}

func shareSession(c *invocation) error {
	sharing, err := sharingOf(c)
	if err != nil {
		return err
	}
	if err := cmp.Or(exclusive(c, "off", "lan"), exclusive(c, "off", "tunnel"), exclusive(c, "off", "for")); err != nil {
		return err
	}
	session, err := openSession(c)
	if err != nil {
		return err
	}
	if c.Bool("off") {
		return stopSharing(c, session)
	}
	meta, _ := session.Dir.Meta() // an unreadable record is not shared
	changesOnlyTime := !sharesAnywhere(sharing) && sharing.ForMS != 0
	if changesOnlyTime && !share.Expired(meta.Share) {
		sharing.LAN = meta.Share.LAN
		sharing.Tunnel = meta.Share.Tunnel
	}
	if !sharesAnywhere(sharing) {
		return usagef(c, "give --lan, --tunnel or --off")
	}
	links, err := applySharing(c, session, sharing)
	if err != nil {
		return err
	}
	return showLinks(c, os.Stdout, links)
}

func sharesAnywhere(sharing api.ShareBody) bool { return sharing.LAN || sharing.Tunnel }

func shareRemote(f *forwarding) error {
	if f.c.Bool("off") {
		return f.runAsTyped()
	}
	return showRemoteLinks(f)
}

// stopSharing needs no supervisor.
func stopSharing(c *invocation, session client.Session) error {
	meta, err := session.SetAccess(c.Context, wire.UpdateRequest{Share: &registry.Share{}})
	if err != nil {
		return err
	}
	c.note("%s is not shared any more", c.shownID(meta.ID))
	if c.Bool("json") {
		return c.printJSON(addresses(session.Dir.Home()).Links(meta))
	}
	return nil
}

// shareNewSession shares a new session if that was asked for, and returns its links. Whatever fails here, the session runs.
func shareNewSession(c *invocation, started launch.Started, sharing api.ShareBody) share.Links {
	home := started.Dir.Home()
	if !sharesAnywhere(sharing) {
		autostart(c, home)
		return addresses(home).Links(started.Meta)
	}
	links, err := applySharing(c, started.Session, sharing)
	if err != nil {
		c.note("warning: the session has started, but is not shared: %v", err)
		return addresses(home).Links(started.Meta)
	}
	return links
}
