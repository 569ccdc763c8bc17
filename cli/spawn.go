package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"localterm/automation/agent"
	"localterm/automation/agent/definition"
	"localterm/automation/server/control"
	"localterm/automation/server/mcp"
	"localterm/automation/task/assign"
	"localterm/automation/task/tracker"
	"localterm/host/remote"
	"localterm/host/wire"
	"localterm/registry"
)

func spawnVerb() *verb {
	return &verb{
		Name:        "spawn",
		Usage:       "start a coding agent in a workspace, with the tools to reach the others",
		ArgsUsage:   "[WORKSPACE]",
		Description: "Without a WORKSPACE, this directory becomes one.\n\nlocalterm spawn fix-login --agent claude --prompt 'Fix the login test.'",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "agent", Value: agent.DefaultAgent, Usage: "the `AGENT`: " + strings.Join(definition.IDs(), ", ") + ", or one from config.json"},
			&cli.StringFlag{Name: "prompt", Usage: "its first `TEXT`, which is handed over once it can take it"},
			&cli.StringFlag{Name: "role", Usage: "its `ROLE`: worker, reviewer, planner, coordinator or integrator"},
			&cli.StringFlag{Name: "task", Usage: "work on this `TASK`, in its own workspace and worktree"},
			&cli.StringFlag{Name: "epic", Usage: "make the workspace a member of the epic with this `KEY`, as a coordinator must be"},
			&cli.StringSliceFlag{Name: "arg", Usage: "one more `ARGUMENT` for it, as in --arg=--model; may be repeated", KeepSpace: true},
			switchFlag("force-new", "start another even if this agent runs there"),
			jsonFlag(),
		},
		Action: spawn,
	}
}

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

func mcpVerb() *verb {
	return &verb{
		Name:        "mcp",
		Usage:       "serve terminal tools to an MCP client, on standard input and output",
		ArgsUsage:   " ",
		Description: "claude mcp add localterm -- localterm mcp",
		Flags: []cli.Flag{&cli.Int64Flag{
			Name:  "patience-ms",
			Value: mcp.DefaultReplyWithin.Milliseconds(),
			Usage: `answer "still running" after ` + "`N` ms",
		}},
		Action: atHome(func(c *invocation, home registry.Home) error {
			if err := atLeast(c, 1, "patience-ms"); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(c.Context, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			return mcp.ServeTerminals(ctx, home, time.Duration(c.Int64("patience-ms"))*time.Millisecond)
		}),
	}
}

func spawn(c *invocation) error {
	if c.NArg() > 1 {
		return positionals(c, "WORKSPACE")
	}
	home, err := registry.Locate()
	if err != nil {
		return err
	}
	order := assign.Assignment{Epic: c.String("epic")}
	order.SpawnRequest = agent.SpawnRequest{
		Workspace: c.Args().First(),
		Agent:     c.String("agent"),
		Prompt:    c.String("prompt"),
		Role:      c.String("role"),
		Args:      c.StringSlice("arg"),
		ForceNew:  c.Bool("force-new"),
	}
	if c.IsSet("task") {
		d, err := openDesk(c, home)
		if err != nil {
			return err
		} else if c.NArg() > 0 {
			return usagef(c, "give a WORKSPACE or --task, not both")
		} else if order.Task, err = tracker.ParseRef(c.String("task"), d.repo); err != nil {
			return usagef(c, "%v", err)
		}
	}
	order.Supervisor, err = supervisorURL(c, home)
	if err == nil && c.NArg() == 0 {
		order.Cwd, err = os.Getwd()
	}
	if err != nil {
		return err
	}
	spawned, err := assign.New(home).Spawn(c.Context, order)
	if err != nil {
		return err
	}
	c.warn(spawned.Warnings)
	at := spawned.Meta.Spawn
	if c.Bool("json") {
		return c.printJSON(map[string]any{
			"id":          spawned.ID(),
			"workspace":   at.Workspace,
			"terminal_id": at.Terminal,
			"agent":       at.Agent,
			"reused":      spawned.Reused,
		})
	}
	if spawned.Reused {
		c.note("note: %s was running in %s already; --force-new starts another", at.Agent, at.Workspace)
	} else {
		c.note("%s runs in workspace %s (see `localterm attach %s`)", at.Agent, at.Workspace, spawned.ID())
	}
	return c.printLines(spawned.ID())
}

func supervisorURL(c *invocation, home registry.Home) (string, error) {
	supervisor, err := control.Ensure(c.Context, home, control.StartTimeout)
	return supervisor.URL(), err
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
	if err == nil {
		err = atLeast(c, 1, "timeout-ms")
	}
	if err != nil {
		return err
	}
	home, err := registry.Locate()
	if err != nil {
		return err
	}
	target, err := agent.Manager{Home: home}.AgentIn(c.Context, c.Args().First())
	if errors.Is(err, agent.ErrNoWorkspace) {
		if session, sessionError := c.findSession(c.Args().First()); !errors.Is(sessionError, registry.ErrNoSession) {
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
