package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"localterm/automation/task/tracker"
	"localterm/host/shell"
	"localterm/registry/schema"
)

// printTask prints a task that a verb has just changed.
func printTask(c *invocation, project taskContext, ref tracker.Ref) error {
	if c.Bool("json") {
		return showTask(c, project, ref)
	}
	return c.printLines(ref.String())
}

func listTasks(c *invocation, project taskContext) error {
	if !slices.Contains([]string{tracker.Open, tracker.Closed, "all"}, c.String("state")) {
		return usagef(c, "--state must be open, closed or all")
	}
	listing, err := project.Issues(project.repo, c.String("state"), tracker.MaxRecords)
	c.warn(listing.Warnings)
	if err != nil || !listing.Found {
		return cmp.Or(err, errors.New(listing.Reason))
	}
	if c.Bool("json") {
		return c.printJSON(listing.Issues)
	}
	if len(listing.Issues) == 0 {
		c.note("no tasks (make one with `localterm task add`)")
		return nil
	}
	rows := [][]string{{"TASK", "STATE", "TITLE"}}
	for _, task := range listing.Issues {
		rows = append(rows, []string{task.Task, task.State, shell.Summary(task.Title)})
	}
	return c.printTable(rows)
}

func showTask(c *invocation, project taskContext, ref tracker.Ref) error {
	found, err := project.Record(ref, "")
	c.warn(found.Warnings)
	if err != nil || !found.Found {
		return cmp.Or(err, errors.New(found.Reason))
	}
	if c.Bool("json") {
		return c.printJSON(found)
	}
	fields := [][]string{
		{"task:", found.Task},
		{"title:", shell.Summary(found.Title)},
		{"state:", found.State},
		{"url:", shell.Summary(schema.OrZero(found.URL))},
		{"labels:", commaSeparated(found.Labels...)},
		{"blocked by:", commaSeparated(found.BlockedBy...)},
		{"closes:", commaSeparated(found.Closes...)},
		{"checks:", found.CI},
		{"review:", found.Review},
	}
	if found.Parent != nil {
		fields = append(fields, []string{"part of:", found.Parent.String()})
	}
	if found.PR != nil {
		fields = append(fields, []string{"closed by:", found.PR.Task + " (" + found.PR.State + ")"})
	}
	if err := c.printFields(fields); err != nil || found.Body == "" {
		return err
	}
	return c.printLines("", strings.TrimSpace(strings.ReplaceAll(found.Body, "\r\n", "\n")))
}

func taskStatus(c *invocation, project taskContext, ref tracker.Ref) error {
	status, err := project.TaskStatus(c.Context, ref)
	c.warn(status.Warnings)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.printJSON(status)
	}
	lines := []string{fmt.Sprintf("%s: %s: %s", status.Task, status.Verdict.State, status.Verdict.Reason)}
	for _, line := range status.Verdict.Evidence {
		lines = append(lines, "  "+shell.Summary(line))
	}
	return c.printLines(lines...)
}
