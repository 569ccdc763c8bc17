package cli

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"localterm/automation/agent"
	"localterm/host/remote"
	"localterm/host/wire"
	"localterm/registry"
)

func tellVerb() *verb {
	return &verb{
		Name:        "tell",
		Usage:       "hand a text to an agent; it is held while the agent shows a prompt, and never answers one",
		ArgsUsage:   "WORKSPACE TEXT",
		Description: "A session's ID works too.\n\nlocalterm tell fix-login 'Rebase on main first.'",
		Flags: []cli.Flag{
			switchFlag("no-submit", "leave the text in the agent's input box"),
			switchFlag("wait", "return when it is delivered, and fail if it is dropped"),
			&cli.Int64Flag{
				Name:        "timeout-ms",
				Value:       wire.DefaultInjectHold.Milliseconds(),
				Usage:       "drop it after holding it for `N` ms",
				DefaultText: "2 minutes with --wait, else 30 days",
			},
			stdinFlag(),
			keyFlag(),
		},
		Remote:   &remoteRule{AfterDrop: repeat, Route: routeTell},
		Progress: tellProgress,
		Action:   tell,
	}
}

// routeTell takes an unknown remote for the name of a workspace, which may have a colon.
func routeTell(c *invocation) (*forwarding, error) {
	f, err := routeByID(c)
	if errors.Is(err, remote.ErrNoRemote) {
		return nil, nil
	}
	return f, err
}

func tellProgress(c *invocation) awaited {
	if !c.Bool("wait") {
		return awaited{}
	}
	return awaited{c.Args().First() + " to take the text", milliseconds(c, "timeout-ms")}
}

func tell(c *invocation) error {
	text, err := textArgument(c, "WORKSPACE", "TEXT")
	if err != nil {
		return err
	}
	if err := atLeast(c, 1, "timeout-ms"); err != nil {
		return err
	}
	home, err := registry.Locate()
	if err != nil {
		return err
	}
	target, err := agent.Manager{Home: home}.AgentIn(c.Context, c.Args().First())
	if errors.Is(err, agent.ErrNoWorkspace) {
		session, sessionError := c.findSession(c.Args().First())
		if !errors.Is(sessionError, registry.ErrNoSession) {
			target.Session = session
			err = sessionError
			target.Status, _ = session.Status(c.Context) // only for the note below
		}
	}
	if err != nil {
		return err
	}
	if target.Agent != nil && target.Agent.Question != "" {
		c.note("note: the text is held, as the agent waits for an answer to: %s", target.Agent.Question)
	}
	if len(text) > wire.MaxInjectBytes { // the host would say so too, but only after it has read all of it
		return fmt.Errorf("the text is over the limit of %d MiB: name a file instead", wire.MaxInjectBytes>>20)
	}
	request := wire.InjectRequest{Text: string(text), Key: c.String("key"), NoSubmit: c.Bool("no-submit"), Wait: c.Bool("wait")}
	if c.IsSet("timeout-ms") {
		request.HoldMS = c.Int64("timeout-ms")
	}
	_, err = target.Session.Inject(c.Context, request)
	return err
}
