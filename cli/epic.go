package cli

import (
	"context"

	"github.com/urfave/cli/v2"

	"localterm/automation/task/assign"
	"localterm/automation/task/tracker"
	"localterm/registry"
)

func epicVerb() *verb {
	return &verb{
		Name:        "epic",
		Usage:       "group tasks, and see what can start",
		Description: "localterm epic add login --anchor 1\nlocalterm spawn --role coordinator --epic login --prompt 'Work through the epic.'",
		Subverbs: []*verb{
			{
				Name:        "add",
				Usage:       "make an epic, or add to one",
				ArgsUsage:   "KEY",
				Description: "localterm epic add login --anchor 1",
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "anchor", Usage: "the `TASK` whose parts, at any depth, are its members"},
					&cli.StringSliceFlag{Name: "task", Usage: "one more `TASK` as a member; may be repeated"},
					&cli.StringFlag{Name: "name", Usage: "its `NAME` (default: the anchor's title)"},
					jsonFlag(),
				},
				Action: withTaskContext(addEpic, "KEY"),
			},
			{
				Name:        "ls",
				Aliases:     []string{"list"},
				Usage:       "list the epics with their progress",
				ArgsUsage:   " ",
				Description: "localterm epic ls",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      withEpicReport(assign.Manager.EpicStatus, listEpics),
			},
			{
				Name:        "status",
				Usage:       "show the members by wave, with their blockers",
				ArgsUsage:   "[KEY]",
				Description: "localterm epic status login",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      withEpicReport(assign.Manager.EpicStatus, printEpics),
			},
			{
				Name:        "ready",
				Usage:       "list what can start now",
				ArgsUsage:   "[KEY]",
				Description: "localterm epic ready login",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      withEpicReport(assign.Manager.EpicReady, printReady),
			},
			{
				Name:        "rm",
				Usage:       "forget an epic; its tasks and workspaces stay",
				ArgsUsage:   "KEY",
				Description: "localterm epic rm login",
				Action:      withArguments(removeEpic, "KEY"),
			},
		},
	}
}

func addEpic(c *invocation, project taskContext) error {
	anchor, err := tracker.ParseOptional(c.String("anchor"), project.repo)
	if err != nil {
		return usagef(c, "%v", err)
	}
	tasks, err := tracker.ParseRefs(c.StringSlice("task"), project.repo)
	if err != nil {
		return usagef(c, "%v", err)
	}
	e, err := project.AddEpic(assign.Epic{Key: c.Args().First(), Name: c.String("name"), Anchor: anchor, Tasks: tasks})
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.printJSON(e)
	}
	return c.printLines(e.Key)
}

func removeEpic(c *invocation, home registry.Home) error {
	return assign.New(home).RemoveEpic(c.Args().First())
}

// withEpicReport is the action of a verb that reports on the epic that KEY names, or on all.
func withEpicReport[Report any](
	derive func(assign.Manager, context.Context, string) (Report, error),
	show func(*invocation, Report) error,
) action {
	return func(c *invocation) error {
		if c.NArg() > 1 {
			return expectArgs(c, "KEY")
		}
		home, err := registry.Locate()
		if err != nil {
			return err
		}
		report, err := derive(assign.New(home), c.Context, c.Args().First())
		if err != nil {
			return err
		}
		if c.Bool("json") {
			return c.printJSON(report)
		}
		return show(c, report)
	}
}
