package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"localterm/automation/agent"
	"localterm/host/client"
	"localterm/registry"
)

func reviveCommand() *cli.Command {
	return &cli.Command{
		Name: "revive", Usage: "start an ended session's command again, under the same id and below its old output", ArgsUsage: "ID",
		Description: "localterm revive py\nlocalterm revive --all",
		Flags:       []cli.Flag{switchFlag("all", "revive every session that was lost, as in a reboot")},
		Action: func(c *cli.Context) error {
			if c.Bool("all") {
				return reviveLost(c)
			}
			return onSession(revive)(c)
		},
	}
}

func revive(c *cli.Context, session client.Session) error {
	home := session.Dir.Home()
	started, err := agent.Fleet{Home: home}.Revive(session, func() (string, error) { return supervisorURL(c, home) })
	if err != nil {
		return err
	}
	warn(started.Warnings)
	return printLines(shownID(started.ID()))
}

func reviveLost(c *cli.Context) error {
	statuses, err := listSessions(c)
	if err != nil {
		return err
	}
	lost, failed := 0, 0
	for _, status := range slices.Backward(statuses) { // of two with one name, the newer gets it
		if status.Reason != registry.ReasonLost || status.Owner != "" {
			continue
		}
		session, err := find(status.ID)
		if lost++; err == nil {
			err = revive(c, session)
		}
		if err != nil {
			failed++
			note("warning: %s: %v", status.ID, err)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d lost sessions could not be revived", failed, lost)
	}
	if lost == 0 {
		note("no session was lost")
	}
	return nil
}
