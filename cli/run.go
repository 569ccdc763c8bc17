package cli

import (
	"cmp"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"localterm/host/launch"
	"localterm/registry"
	"localterm/viewer/share"
)

func runVerb() *verb {
	return &verb{
		Name:        "run",
		Usage:       "start a session: a command, or your shell",
		ArgsUsage:   "[--] [CMD ARGS...]",
		Description: "localterm run --name py -- python3\nlocalterm run --attach --name fix -- claude\nlocalterm run --on box -- make test",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "name", Usage: "a `NAME` that stands for the id"},
			switchFlag("attach", "use it in this terminal; with --name, join the running session of that name"),
			noteFlag(),
			cwdFlag(),
			envFlag(),
			onFlag(),
			jsonFlag(),
		}, sizeFlags(), shareFlags()),
		ArgsEndFlags: true,
		Remote:       &remoteRule{AfterDrop: giveUp, Run: runRemote},
		Completions:  completions{"--on": remoteNames},
		Action:       startSession,
	}
}

// specOf reads the flags that all verbs which start a session share.
func specOf(c *invocation) (registry.Home, launch.Spec, error) {
	spec := launch.Spec{Shell: c.String("shell"), Cwd: c.String("cwd"), Env: c.StringSlice("env"), Size: sizeOf(c)}
	if err := checkEnvFlag(c); err != nil {
		return "", spec, err
	}
	home, err := registry.Locate()
	return home, spec, err
}

func startSession(c *invocation) error {
	sharing, err := sharingOf(c)
	if err != nil {
		return err
	}
	home, spec, err := specOf(c)
	if err != nil {
		return err
	}
	if sharing.ForMS != 0 && !sharesAnywhere(sharing) {
		return usagef(c, "--for needs --lan or --tunnel")
	}
	spec.Name = c.String("name")
	spec.Note = c.String("note")
	spec.Argv = c.Args().Slice()
	if c.Bool("attach") {
		return runAttached(c, home, spec, sharing)
	}
	started, err := launch.Start(home, spec)
	if err != nil {
		return err
	}
	c.warn(started.Warnings)
	printError := printNewID(c, started.ID())
	links := shareNewSession(c, started, sharing)
	return cmp.Or(printError, showNewLinks(c, links))
}

func runRemote(f *forwarding) error {
	if f.c.Bool("attach") {
		return runAttachedRemote(f)
	}
	var links share.Links
	if err := f.runJSON(&links, "qr"); err != nil {
		return err
	}
	err := cmp.Or(printNewID(f.c, links.ID), showNewLinks(f.c, links))
	if wantsLinks(f.c) {
		noteIfLoopback(f, links)
	}
	return err
}

// showNewLinks keeps a new session's tokens out of logs and agents' transcripts.
func showNewLinks(c *invocation, links share.Links) error {
	if wantsLinks(c) {
		return showLinks(c, os.Stderr, links)
	}
	c.note("links: localterm urls %s", c.shownID(links.ID))
	return nil
}

// wantsLinks says whether the caller of run has asked for the links, or is a person.
func wantsLinks(c *invocation) bool {
	return slices.ContainsFunc([]string{"json", "lan", "tunnel", "qr"}, c.Bool) || onPersonsTerminal(c)
}

// onPersonsTerminal is false in a session that nobody has open, since a program drives that one.
func onPersonsTerminal(c *invocation) bool {
	if !isTerminal(os.Stdout) || !isTerminal(os.Stderr) {
		return false
	}
	id := os.Getenv("LOCALTERM_SESSION_ID")
	if id == "" {
		return true
	}
	session, err := c.findSession(id)
	if err != nil {
		return true // the variable is only inherited
	}
	status, err := session.Status(c.Context)
	return err == nil && (status.Clients > 0 || status.Status != registry.Running)
}

// printNewID gives a new session's id to a person, and bare to a script.
func printNewID(c *invocation, id string) error {
	if c.Bool("json") {
		return nil
	}
	c.note("id: %s", id)
	if isTerminal(os.Stdout) {
		return nil
	}
	return c.printLines(id)
}
