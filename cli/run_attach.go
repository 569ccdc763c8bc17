package cli

import (
	"cmp"
	"os"

	"localterm/automation/server/api"
	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
)

// checkAttachFlags refuses what cannot go with `run --attach`, before anything is started.
func checkAttachFlags(c *invocation) error {
	err := cmp.Or(exclusive(c, "attach", "json"), exclusive(c, "attach", "cols"), exclusive(c, "attach", "rows"))
	if err == nil && !c.hasTerminal() {
		return errNoTerminal
	}
	return err
}

// runAttached is `run --attach`.
func runAttached(c *invocation, home registry.Home, spec launch.Spec, sharing api.ShareBody) error {
	if err := checkAttachFlags(c); err != nil {
		return err
	}
	if c.isResumed() {
		session, err := c.findSession(c.caller.Session)
		if err != nil {
			return err
		}
		return attach(c, session)
	}
	spec.Attached = true
	if size := c.callersSize(); size.Check() == nil {
		spec.Size = size
	}
	started, isNew, err := startOrJoin(home, spec)
	if err != nil {
		return err
	}
	c.warn(started.Warnings)
	if !isNew {
		c.note("note: %s is running already, so nothing was started", c.shownID(spec.Name))
	}
	if c.caller != nil {
		if err := c.caller.Found(started.ID()); err != nil {
			return err
		}
	}
	attached, err := openAttachment(c, started.Session, isNew)
	if err != nil {
		return err
	}
	defer attached.close()

	links := shareNewSession(c, started, sharing)
	switch {
	case !sharesAnywhere(sharing) && !c.Bool("qr"):
	case c.caller != nil:
		c.note("links: localterm urls %s", c.shownID(links.ID))
	default:
		if err := showLinks(c, os.Stderr, links); err != nil {
			return err
		}
	}
	return showAttachment(c, attached)
}

// startOrJoin starts a session, unless one of its name is running.
func startOrJoin(home registry.Home, spec launch.Spec) (started launch.Started, isNew bool, err error) {
	if running, found := runningByName(home, spec.Name); found {
		return running, false, nil
	}
	started, err = launch.Start(home, spec)
	if wire.CodeOf(err) == wire.CodeNameTaken { // by another terminal, just now
		if running, found := runningByName(home, spec.Name); found {
			return running, false, nil
		}
	}
	return started, true, err
}

func runningByName(home registry.Home, name string) (running launch.Started, found bool) {
	if name == "" {
		return running, false
	}
	ids, _ := home.Named(name) // a folder that cannot be read fails the start
	if len(ids) == 0 {
		return running, false
	}
	running.Session = client.Session{Dir: home.Dir(ids[0])}
	meta, err := running.Record()
	running.Meta = meta
	return running, err == nil
}

func runAttachedRemote(f *forwarding) error {
	if err := checkAttachFlags(f.c); err != nil {
		return err
	}
	return attachThrough(f, f.c.String("name"))
}
