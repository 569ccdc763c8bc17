package cli

import (
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/automation/agent"
	"localterm/automation/agent/definition"
	"localterm/automation/task/assign"
	"localterm/automation/task/tracker"
	"localterm/registry"
)

func spawnVerb() *verb {
	return &verb{
		Name:        "spawn",
		Usage:       "start a coding agent in a workspace, with the tools to reach the others",
		ArgsUsage:   "[WORKSPACE]",
		Description: "Without a WORKSPACE, this directory becomes one.\n\nlocalterm spawn fix-login --agent claude --prompt 'Fix the login test.'",
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name:  "agent",
				Value: agent.DefaultAgent,
				Usage: "the `AGENT`: " + strings.Join(definition.IDs(), ", ") + ", or one from config.json",
			},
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

func spawn(c *invocation) error {
	if c.NArg() > 1 {
		return expectArgs(c, "WORKSPACE")
	}
	home, err := registry.Locate()
	if err != nil {
		return err
	}
	request := assign.Assignment{Epic: c.String("epic")}
	request.SpawnRequest = agent.SpawnRequest{
		Workspace: c.Args().First(),
		Agent:     c.String("agent"),
		Prompt:    c.String("prompt"),
		Role:      c.String("role"),
		Args:      c.StringSlice("arg"),
		ForceNew:  c.Bool("force-new"),
	}
	if c.IsSet("task") {
		project, err := openTaskContext(c, home)
		if err != nil {
			return err
		}
		if c.NArg() > 0 {
			return usagef(c, "give a WORKSPACE or --task, not both")
		}
		request.Task, err = tracker.ParseRef(c.String("task"), project.repo)
		if err != nil {
			return usagef(c, "%v", err)
		}
	}
	request.Supervisor, err = supervisorURL(c, home)
	if err != nil {
		return err
	}
	if c.NArg() == 0 {
		request.Cwd, err = os.Getwd()
		if err != nil {
			return err
		}
	}
	spawned, err := assign.New(home).Spawn(c.Context, request)
	if err != nil {
		return err
	}
	c.warn(spawned.Warnings)
	place := spawned.Meta.Spawn
	if c.Bool("json") {
		return c.printJSON(map[string]any{
			"id":          spawned.ID(),
			"workspace":   place.Workspace,
			"terminal_id": place.Terminal,
			"agent":       place.Agent,
			"reused":      spawned.Reused,
		})
	}
	if spawned.Reused {
		c.note("note: %s was running in %s already; --force-new starts another", place.Agent, place.Workspace)
	} else {
		c.note("%s runs in workspace %s (see `localterm attach %s`)", place.Agent, place.Workspace, spawned.ID())
	}
	return c.printLines(spawned.ID())
}
