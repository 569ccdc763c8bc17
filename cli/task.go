package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/automation/task/tracker"
	"localterm/registry/plaintext"
)

func taskVerb() *verb {
	commonFlags := func(more ...cli.Flag) []cli.Flag {
		repo := &cli.StringFlag{
			Name:    "repo",
			Aliases: []string{"project"},
			Usage:   "the `REPO`: a local project, or owner/name on GitHub (default: this directory's project)",
		}
		return append(more, repo, jsonFlag())
	}
	draftFlags := func(more ...cli.Flag) []cli.Flag {
		return commonFlags(append(more,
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
				Flags:       draftFlags(),
				Action:      withTaskContext(addTask, "TITLE"),
			},
			{
				Name:        "ls",
				Aliases:     []string{"list"},
				Usage:       "list this directory's tasks, or outside a project those of all",
				ArgsUsage:   " ",
				Description: "localterm task ls --state all",
				Flags:       commonFlags(&cli.StringFlag{Name: "state", Value: tracker.Open, Usage: "their `STATE`: open, closed or all"}),
				Action:      withTaskContext(listTasks),
			},
			{
				Name:        "show",
				Usage:       "print a task or a pull request",
				ArgsUsage:   "TASK",
				Description: "localterm task show 1",
				Flags:       commonFlags(),
				Action:      withTask(showTask),
			},
			{
				Name:        "status",
				Usage:       "say who works on a task, with the evidence",
				ArgsUsage:   "TASK",
				Description: "localterm task status 1",
				Flags:       commonFlags(),
				Action:      withTask(taskStatus),
			},
			{
				Name:        "edit",
				Usage:       "change a local task",
				ArgsUsage:   "TASK",
				Description: "localterm task edit 3 --unblock 2",
				Flags: draftFlags(&cli.StringFlag{
					Name:  "title",
					Usage: "its `TITLE`",
				}, &cli.StringSliceFlag{
					Name:  "unblock",
					Usage: "a `TASK` that it no longer waits for",
				}),
				Action: withTask(editTask),
			},
			{
				Name:        "close",
				Usage:       "mark a local task as done",
				ArgsUsage:   "TASK",
				Description: "localterm task close 2",
				Flags:       commonFlags(),
				Action:      setTaskState(tracker.Closed),
			},
			{
				Name:        "reopen",
				Usage:       "take that back",
				ArgsUsage:   "TASK",
				Description: "localterm task reopen 2",
				Flags:       commonFlags(),
				Action:      setTaskState(tracker.Open),
			},
		},
	}
}

func draftOf(c *invocation, project taskContext, title string) (tracker.Draft, error) {
	draft := tracker.Draft{Title: title, Body: c.String("body")}
	if draft.Body == "-" {
		body, err := io.ReadAll(io.LimitReader(os.Stdin, 1<<20)) // well past the limit, which then refuses it
		if err != nil {
			return draft, fmt.Errorf("read standard input: %w", err)
		}
		draft.Body = strings.ReplaceAll(plaintext.Decode(string(body)), "\r\n", "\n")
	}
	if err := draft.Link(c.String("parent"), c.StringSlice("blocked-by"), project.repo); err != nil {
		return draft, usagef(c, "%v", err)
	}
	return draft, nil
}

func addTask(c *invocation, project taskContext) error {
	draft, err := draftOf(c, project, c.Args().First())
	if err != nil {
		return err
	}
	r, err := project.Create(c.Context, repoFlagOf(c), project.root, draft)
	if err != nil {
		return err
	}
	inGitHubClone := project.repo != "" && !tracker.IsLocal(project.repo)
	if inGitHubClone && r.Task.IsLocal() {
		c.note("note: a bare number here now means a task of %s; for GitHub add --repo %s", r.Task.Repo, project.repo)
	}
	return printTask(c, project, r.Task)
}

func setTaskState(state string) action {
	return withTask(func(c *invocation, project taskContext, ref tracker.Ref) error {
		r, err := project.Tracker.SetState(ref, state)
		if err != nil {
			return err
		}
		return printTask(c, project, r.Task)
	})
}

func editTask(c *invocation, project taskContext, ref tracker.Ref) error {
	project.repo = ref.Repo
	given, err := draftOf(c, project, c.String("title"))
	if err != nil {
		return err
	}
	unblocked, err := tracker.ParseRefs(c.StringSlice("unblock"), project.repo)
	if err != nil {
		return err
	}
	r, err := project.Tracker.Edit(ref, func(draft *tracker.Draft, index *tracker.Index) {
		draft.Title = cmp.Or(given.Title, draft.Title)
		if c.IsSet("body") {
			draft.Body = given.Body
		}
		if c.IsSet("parent") {
			draft.Parent = given.Parent
		}
		draft.BlockedBy = append(draft.BlockedBy, given.BlockedBy...)
		for _, removed := range unblocked {
			draft.BlockedBy = slices.DeleteFunc(draft.BlockedBy, func(blocker tracker.Ref) bool {
				return index.Canonical(blocker) == index.Canonical(removed)
			})
		}
	})
	if err != nil {
		return err
	}
	return printTask(c, project, r.Task)
}
