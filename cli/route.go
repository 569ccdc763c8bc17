package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/host/remote"
	"localterm/host/wire"
	"localterm/registry"
)

// A remoteRule says how a verb works on another machine.
type remoteRule struct {
	// AfterDrop says what the call does when its link drops.
	AfterDrop func(*invocation) remote.Recovery
	// Route, if set, picks the machine in place of --on or the ID. Its result is nil for this machine.
	Route func(*invocation) (*forwarding, error)
	// Run, if set, replaces runAsTyped, for a verb that also needs this machine's terminal or files.
	Run func(*forwarding) error
}

// repeat is for verbs that are safe to run twice: they read, set a value, or type under a key.
func repeat(*invocation) remote.Recovery { return remote.Repeat }

// giveUp is for verbs that must not run twice.
func giveUp(*invocation) remote.Recovery { return remote.GiveUp }

func onFlag() cli.Flag {
	return &cli.StringFlag{Name: "on", Usage: "do it on the remote of this `NAME`"}
}

// runAnywhere runs a verb on the machine that its ID or --on names.
func runAnywhere(c *invocation) error {
	f, err := chooseMachine(c)
	switch {
	case err != nil:
		return err
	case f != nil && c.verb.Remote.Run != nil:
		return c.verb.Remote.Run(f)
	case f != nil:
		return f.runAsTyped()
	case c.caller != nil && c.caller.Repeated:
		return runRepeated(c)
	}
	return runHere(c)
}

// chooseMachine is nil for a command line that is meant for this machine.
func chooseMachine(c *invocation) (*forwarding, error) {
	switch {
	case c.verb.Remote.Route != nil:
		return c.verb.Remote.Route(c)
	case c.verb.flag("on") == nil:
		return routeByID(c)
	case c.IsSet("on"):
		return forwardTo(c, c.String("on"), c.Args().Slice())
	}
	return nil, nil
}

func stayHere(*invocation) (*forwarding, error) { return nil, nil }

func routeByID(c *invocation) (*forwarding, error) {
	return forwardingFor(c, c.Args().First(), c.Args().Tail()...)
}

// forwardingFor is nil unless ref is NAME:ID. A call from another machine is not passed on to a third.
func forwardingFor(c *invocation, ref string, more ...string) (*forwarding, error) {
	name, id, isRemote := strings.Cut(ref, ":")
	if !isRemote || c.caller != nil {
		return nil, nil
	}
	return forwardTo(c, name, append([]string{id}, more...))
}

func forwardTo(c *invocation, name string, arguments []string) (*forwarding, error) {
	home, err := registry.Locate()
	if err != nil {
		return nil, err
	}
	to, err := remote.Store{Home: home}.Get(name)
	return &forwarding{c: c, to: to, arguments: arguments}, err
}

// runRepeated runs a verb that a remote caller sends again after its link dropped.
// Only the host that got the first try knows whether it typed, so without that host the caller is told to look.
func runRepeated(c *invocation) error {
	if wire.IsMadeUpKey(c.String("key")) && revivedSinceFirstTry(c) {
		return errMayHaveRun(c, "was revived")
	}
	err := runHere(c)
	types := c.verb.flag("key") != nil
	if types && wire.CodeOf(err) == wire.CodeExited {
		return errMayHaveRun(c, "has ended")
	}
	return err
}

func revivedSinceFirstTry(c *invocation) bool {
	session, err := c.findSession(c.Args().First())
	firstSent := time.Now().Add(-time.Duration(c.caller.AgeMS) * time.Millisecond)
	return err == nil && session.StartedAfter(firstSent)
}

func errMayHaveRun(c *invocation, whatHappened string) error {
	id := c.shownID(cmp.Or(c.caller.Session, c.Args().First()))
	return fmt.Errorf("session %s %s, and the text may have run before the link came back: look with `localterm tail %[1]s` before you repeat it",
		id, whatHappened)
}
