package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"localterm/automation/agent"
	"localterm/host/client"
	"localterm/host/launch"
	"localterm/registry"
)

func reviveVerb() *verb {
	return &verb{
		Name:        "revive",
		Usage:       "start an ended session's command again, under the same id and below its old output",
		ArgsUsage:   "ID",
		Description: "localterm revive py\nlocalterm revive web --restart\nlocalterm revive py --cwd ~/moved --env MODE=staging\nlocalterm revive --all",
		Flags: []cli.Flag{
			switchFlag("all", "revive every session that was lost, as in a shutdown"),
			switchFlag("restart", "kill it first if it runs, and repeat its --cmd"),
			&cli.StringFlag{Name: "cwd", Usage: "the `DIR` to work in (default: its last one)"},
			envFlag(),
		},
		Remote:      &remoteRule{AfterDrop: giveUp},
		Completions: completions{"ID": endedSessions},
		Action:      reviveOneOrAll,
	}
}

func reviveOneOrAll(c *invocation) error {
	if err := cmp.Or(exclusive(c, "all", "cwd"), exclusive(c, "all", "env"), exclusive(c, "all", "restart"), checkEnvFlag(c)); err != nil {
		return err
	}
	if c.Bool("all") {
		return withHome(reviveLost)(c)
	}
	return withSession(revive)(c)
}

func revive(c *invocation, session client.Session) error {
	home := session.Dir.Home()
	revival := launch.Revival{Cwd: c.String("cwd"), Env: c.StringSlice("env"), Restart: c.Bool("restart")}
	findSupervisor := func() (string, error) { return supervisorURL(c, home) }
	started, err := agent.Manager{Home: home}.Revive(session, revival, findSupervisor)
	if err != nil {
		return err
	}
	c.warn(started.Warnings)
	return c.printLines(c.shownID(started.ID()))
}

func reviveLost(c *invocation, home registry.Home) error {
	metas, unreadable, err := home.List() // unlike client.List it removes nothing, so those past the size cap come back too
	if err != nil {
		return err
	}
	for _, problem := range unreadable {
		c.note("warning: %v", problem)
	}
	lost := 0
	failed := 0
	for _, meta := range slices.Backward(metas) { // of two with one name, the newer gets it
		if meta.Reason != registry.ReasonLost || meta.Owner != "" {
			continue
		}
		lost++
		session, err := c.findSession(meta.ID)
		if err == nil {
			err = revive(c, session)
		}
		if err != nil {
			failed++
			c.note("warning: %s: %v", meta.ID, err)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d lost sessions could not be revived", failed, lost)
	}
	if lost == 0 {
		c.note("no session was lost")
	}
	return nil
}
