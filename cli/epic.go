package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/automation/task/assign"
	"localterm/automation/task/epic"
	"localterm/automation/task/tracker"
	"localterm/host/shell"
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
				Action: atDesk(addEpic, "KEY"),
			},
			{
				Name:        "ls",
				Aliases:     []string{"list"},
				Usage:       "list the epics with their progress",
				ArgsUsage:   " ",
				Description: "localterm epic ls",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      onEpics(assign.Manager.EpicStatus, listEpics),
			},
			{
				Name:        "status",
				Usage:       "show the members by wave, with their blockers",
				ArgsUsage:   "[KEY]",
				Description: "localterm epic status login",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      onEpics(assign.Manager.EpicStatus, printEpics),
			},
			{
				Name:        "ready",
				Usage:       "list what can start now",
				ArgsUsage:   "[KEY]",
				Description: "localterm epic ready login",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      onEpics(assign.Manager.EpicReady, printReady),
			},
			{
				Name:        "rm",
				Usage:       "forget an epic; its tasks and workspaces stay",
				ArgsUsage:   "KEY",
				Description: "localterm epic rm login",
				Action:      withArguments(func(c *invocation, home registry.Home) error { return assign.New(home).RemoveEpic(c.Args().First()) }, "KEY"),
			},
		},
	}
}

func addEpic(c *invocation, d desk) error {
	anchor, anchorError := tracker.ParseOptional(c.String("anchor"), d.repo)
	tasks, err := tracker.ParseRefs(c.StringSlice("task"), d.repo)
	if err := cmp.Or(anchorError, err); err != nil {
		return usagef(c, "%v", err)
	}
	e, err := d.AddEpic(assign.Epic{Key: c.Args().First(), Name: c.String("name"), Anchor: anchor, Tasks: tasks})
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.printJSON(e)
	}
	return c.printLines(e.Key)
}

func onEpics[Report any](derive func(assign.Manager, context.Context, string) (Report, error), show func(*invocation, Report) error) action {
	return func(c *invocation) error {
		home, err := registry.Locate()
		if c.NArg() > 1 || err != nil {
			return cmp.Or(err, positionals(c, "KEY"))
		}
		report, err := derive(assign.New(home), c.Context, c.Args().First())
		if err != nil {
			return err
		} else if c.Bool("json") {
			return c.printJSON(report)
		}
		return show(c, report)
	}
}

const noEpics = "no epics (make one with `localterm epic add`)"

func listEpics(c *invocation, report assign.EpicReport) error {
	c.warn(report.Warnings)
	if len(report.Epics) == 0 {
		c.note(noEpics)
		return nil
	}
	rows := [][]string{{"KEY", "DONE", "READY", "BLOCKED", "NEEDS YOU", "NAME"}}
	for _, e := range report.Epics {
		rows = append(rows, []string{
			e.Key,
			fmt.Sprintf("%d/%d", e.Done, e.Total),
			fmt.Sprint(e.Ready),
			fmt.Sprint(e.Blocked),
			fmt.Sprint(e.Asking + e.Failing + e.BlockersNeedingOperator),
			shell.Summary(e.Name),
		})
	}
	return c.printTable(rows)
}

func printEpics(c *invocation, report assign.EpicReport) error {
	c.warn(report.Warnings)
	if len(report.Epics) == 0 {
		c.note(noEpics)
	}
	for i, e := range report.Epics {
		names := map[string]string{}
		for _, m := range e.Members {
			names[m.Key] = *cmp.Or(m.Task, &m.Key)
		}
		named := func(keys []string) (all []string) {
			for _, key := range keys {
				all = append(all, names[key])
			}
			return all
		}
		rows := [][]string{{"WAVE", "MEMBER", "STATUS", "AFTER", "TITLE"}}
		for _, m := range e.Members {
			rows = append(rows, []string{
				fmt.Sprint(m.Wave),
				names[m.Key],
				m.Status,
				cmp.Or(joined(append(named(m.BlockedBy), m.ExternalBlockers...)...), "-"),
				shell.Summary(m.Title),
			})
		}
		var below []string
		if len(e.CriticalPath) > 1 {
			below = append(below, "critical path: "+strings.Join(named(e.CriticalPath), " > "))
		}
		for _, m := range slices.Concat(e.Coordinators, e.Members) {
			for _, call := range callsOf(m) {
				below = append(below, fmt.Sprintf("needs you: %s %s", cmp.Or(names[m.Key], m.Key), shell.Summary(call)))
			}
		}
		heading := fmt.Sprintf("%s%s: %s: %d of %d done", strings.Repeat("\n", min(i, 1)), e.Key, shell.Summary(e.Name), e.Done, e.Total)
		if err := cmp.Or(c.printLines(heading), c.printTable(rows), c.printLines(below...)); err != nil {
			return err
		}
	}
	return nil
}

// callsOf is what a member wants of a person.
func callsOf(m epic.Member) (calls []string) {
	switch m.Status {
	case epic.Asking:
		calls = append(calls, fmt.Sprintf("asks (localterm attach %s): %s", m.Session, cmp.Or(m.Question, m.State)))
	case epic.Failed:
		calls = append(calls, fmt.Sprintf("has failed (localterm tail %s)", m.Session))
	}
	for _, b := range m.Blockers {
		if b.Owner == epic.Operator {
			calls = append(calls, fmt.Sprintf("(%s): %s", b.Kind, b.Reason))
		}
	}
	return calls
}

func printReady(c *invocation, report assign.ReadyReport) error {
	rows := [][]string{{"EPIC", "MEMBER", "UNBLOCKS", "TITLE"}}
	for _, e := range report.Ready {
		for _, q := range e.Queue {
			rows = append(rows, []string{e.Epic, *cmp.Or(q.Task, &q.Workspace), fmt.Sprint(q.Unblocks), shell.Summary(q.Title)})
		}
	}
	c.warn(report.Warnings)
	if len(rows) == 1 {
		c.note("nothing can start now (see `localterm epic status`)")
		return nil
	}
	return c.printTable(rows)
}
