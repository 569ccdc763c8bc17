package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/automation/agent"
	"localterm/automation/task/assign"
	"localterm/automation/task/tracker"
	"localterm/host/shell"
	"localterm/registry"
	"localterm/registry/plaintext"
)

// A desk is the crew as seen from this directory.
type desk struct {
	assign.Manager
	root string // of the repository that this directory is in
	repo string // that a bare number is a task of, or ""
}

func openDesk(c *invocation, home registry.Home) (desk, error) {
	d := desk{Manager: assign.New(home), repo: repoFlagOf(c)}
	cwd, _ := os.Getwd() // a deleted directory has no project
	d.root = agent.Root(c.Context, cwd)
	catalog, err := d.Tracker.Catalog()
	if here := catalog.At(d.root); here != nil && d.repo == "" {
		d.repo = here.Name
	}
	return d, err
}

func repoFlagOf(c *invocation) string {
	if repo := c.String("repo"); repo == "" || strings.Contains(repo, "/") {
		return repo
	}
	return tracker.Local + "/" + c.String("repo")
}

func atDesk(run func(*invocation, desk) error, names ...string) action {
	return withArguments(func(c *invocation, home registry.Home) error {
		d, err := openDesk(c, home)
		if err != nil {
			return err
		}
		return run(c, d)
	}, names...)
}

func onTask(run func(*invocation, desk, tracker.Ref) error) action {
	return atDesk(func(c *invocation, d desk) error {
		ref, err := tracker.ParseRef(c.Args().First(), d.repo)
		if err != nil {
			return usagef(c, "%v", err)
		}
		return run(c, d, ref)
	}, "TASK")
}

func taskVerb() *verb {
	common := func(more ...cli.Flag) []cli.Flag {
		repo := &cli.StringFlag{
			Name:    "repo",
			Aliases: []string{"project"},
			Usage:   "the `REPO`: a local project, or owner/name on GitHub (default: this directory's project)",
		}
		return append(more, repo, jsonFlag())
	}
	text := func(more ...cli.Flag) []cli.Flag {
		return common(append(more,
			&cli.StringFlag{Name: "body", Usage: "its description, as `TEXT`; - reads it from standard input"},
			&cli.StringFlag{Name: "parent", Usage: "the `TASK` that it is a part of"},
			&cli.StringSliceFlag{Name: "blocked-by", Usage: "a `TASK` that must be done first; may be repeated"},
		)...)
	}
	return &verb{
		Name:        "task",
		Usage:       "keep tasks, and ask who works on one",
		Description: "A TASK is local/PROJECT#N, owner/repo#N, a URL, or just N in this directory's project.\n\nlocalterm task add 'Fix the login'\nlocalterm task status 1",
		Subverbs: []*verb{
			{
				Name:        "add",
				Usage:       "make a local task, or with --repo owner/name an issue on GitHub",
				ArgsUsage:   "TITLE",
				Description: "localterm task add 'Write the docs' --parent 1 --blocked-by 2",
				Flags:       text(),
				Action:      atDesk(addTask, "TITLE"),
			},
			{
				Name:        "ls",
				Aliases:     []string{"list"},
				Usage:       "list this directory's tasks, or outside a project those of all",
				ArgsUsage:   " ",
				Description: "localterm task ls --state all",
				Flags:       common(&cli.StringFlag{Name: "state", Value: tracker.Open, Usage: "their `STATE`: open, closed or all"}),
				Action:      atDesk(listTasks),
			},
			{
				Name:        "show",
				Usage:       "print a task or a pull request",
				ArgsUsage:   "TASK",
				Description: "localterm task show 1",
				Flags:       common(),
				Action:      onTask(showTask),
			},
			{
				Name:        "status",
				Usage:       "say who works on a task, with the evidence",
				ArgsUsage:   "TASK",
				Description: "localterm task status 1",
				Flags:       common(),
				Action:      onTask(taskStatus),
			},
			{
				Name:        "edit",
				Usage:       "change a local task",
				ArgsUsage:   "TASK",
				Description: "localterm task edit 3 --unblock 2",
				Flags: text(&cli.StringFlag{
					Name:  "title",
					Usage: "its `TITLE`",
				}, &cli.StringSliceFlag{
					Name:  "unblock",
					Usage: "a `TASK` that it no longer waits for",
				}),
				Action: onTask(editTask),
			},
			{
				Name:        "close",
				Usage:       "mark a local task as done",
				ArgsUsage:   "TASK",
				Description: "localterm task close 2",
				Flags:       common(),
				Action:      setTaskState(tracker.Closed),
			},
			{
				Name:        "reopen",
				Usage:       "take that back",
				ArgsUsage:   "TASK",
				Description: "localterm task reopen 2",
				Flags:       common(),
				Action:      setTaskState(tracker.Open),
			},
		},
	}
}

func draftOf(c *invocation, d desk, title string) (tracker.Draft, error) {
	draft := tracker.Draft{Title: title, Body: c.String("body")}
	if draft.Body == "-" {
		body, err := io.ReadAll(io.LimitReader(os.Stdin, 1<<20)) // well past the limit, which then refuses it
		if err != nil {
			return draft, fmt.Errorf("read standard input: %w", err)
		}
		draft.Body = strings.ReplaceAll(plaintext.Decode(string(body)), "\r\n", "\n")
	}
	if err := draft.Link(c.String("parent"), c.StringSlice("blocked-by"), d.repo); err != nil {
		return draft, usagef(c, "%v", err)
	}
	return draft, nil
}

func addTask(c *invocation, d desk) error {
	draft, err := draftOf(c, d, c.Args().First())
	if err != nil {
		return err
	}
	r, err := d.Create(c.Context, repoFlagOf(c), d.root, draft)
	if err != nil {
		return err
	}
	if d.repo != "" && !tracker.IsLocal(d.repo) && r.Task.IsLocal() {
		c.note("note: a bare number here now means a task of %s; for GitHub add --repo %s", r.Task.Repo, d.repo)
	}
	return printTask(c, d, r.Task)
}

// printTask is how a verb that has changed a task ends.
func printTask(c *invocation, d desk, ref tracker.Ref) error {
	if c.Bool("json") {
		return showTask(c, d, ref)
	}
	return c.printLines(ref.String())
}

func setTaskState(state string) action {
	return onTask(func(c *invocation, d desk, ref tracker.Ref) error {
		r, err := d.Tracker.SetState(ref, state)
		if err != nil {
			return err
		}
		return printTask(c, d, r.Task)
	})
}

func editTask(c *invocation, d desk, ref tracker.Ref) error {
	d.repo = ref.Repo
	given, err := draftOf(c, d, c.String("title"))
	lifted, liftedError := tracker.ParseRefs(c.StringSlice("unblock"), d.repo)
	if err := cmp.Or(err, liftedError); err != nil {
		return err
	}
	r, err := d.Tracker.Edit(ref, func(draft *tracker.Draft, x *tracker.Index) {
		draft.Title = cmp.Or(given.Title, draft.Title)
		if c.IsSet("body") {
			draft.Body = given.Body
		}
		if c.IsSet("parent") {
			draft.Parent = given.Parent
		}
		draft.BlockedBy = slices.DeleteFunc(append(draft.BlockedBy, given.BlockedBy...), func(need tracker.Ref) bool {
			return slices.ContainsFunc(lifted, func(other tracker.Ref) bool { return x.Canonical(other) == x.Canonical(need) })
		})
	})
	if err != nil {
		return err
	}
	return printTask(c, d, r.Task)
}

func listTasks(c *invocation, d desk) error {
	if !slices.Contains([]string{tracker.Open, tracker.Closed, "all"}, c.String("state")) {
		return usagef(c, "--state must be open, closed or all")
	}
	listing, err := d.Issues(d.repo, c.String("state"), tracker.MaxRecords)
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

func joined[T any](items ...T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = shell.Summary(fmt.Sprint(item))
	}
	return strings.Join(words, ", ")
}

func showTask(c *invocation, d desk, ref tracker.Ref) error {
	found, err := d.Record(ref, "")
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
		{"url:", shell.Summary(*cmp.Or(found.URL, new(string)))},
		{"labels:", joined(found.Labels...)},
		{"blocked by:", joined(found.BlockedBy...)},
		{"closes:", joined(found.Closes...)},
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

func taskStatus(c *invocation, d desk, ref tracker.Ref) error {
	status, err := d.TaskStatus(c.Context, ref)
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
