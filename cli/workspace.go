package cli

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"localterm/automation/agent"
	"localterm/host/shell"
	"localterm/registry"
	"localterm/registry/schema"
)

func workspaceVerb() *verb {
	return &verb{
		Name:        "workspace",
		Usage:       "name the directories that agents work in",
		Description: "localterm workspace add fix-login --worktree\nlocalterm spawn fix-login --agent claude",
		Subverbs: []*verb{
			{
				Name:        "add",
				Usage:       "make a workspace",
				ArgsUsage:   "NAME",
				Description: "localterm workspace add fix-login --worktree",
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "dir", Aliases: []string{"cwd"}, Usage: "its `DIR`, or the repository of its worktree (default: this one)"},
					&cli.StringFlag{Name: "key", Usage: "the `KEY` that stands for it (default: made of its name)"},
					switchFlag("worktree", "give it a git worktree of its own"),
					&cli.StringFlag{Name: "branch", Usage: "that worktree's `BRANCH` (default: localterm/KEY)"},
					jsonFlag(),
				},
				Action: withArguments(addWorkspace, "NAME"),
			},
			{
				Name:        "ls",
				Aliases:     []string{"list"},
				Usage:       "list the workspaces with their agents",
				ArgsUsage:   " ",
				Description: "localterm workspace ls",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      withHome(listWorkspaces),
			},
			{
				Name:        "rm",
				Usage:       "remove a workspace, and its worktree if all work in that is merged",
				ArgsUsage:   "WORKSPACE",
				Description: "localterm workspace rm fix-login",
				Flags:       []cli.Flag{switchFlag("force", "also delete the files in its worktree that git ignores")},
				Action:      withArguments(removeWorkspace, "WORKSPACE"),
			},
		},
	}
}

func addWorkspace(c *invocation, home registry.Home) error {
	dir, err := filepath.Abs(c.String("dir"))
	if err != nil {
		return err
	}
	w, err := agent.Manager{Home: home}.Add(c.Context, agent.NewWorkspace{
		Name:     c.Args().First(),
		Key:      c.String("key"),
		Dir:      dir,
		Worktree: c.Bool("worktree"),
		Branch:   c.String("branch"),
	})
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.printJSON(w)
	}
	c.note("dir: %s", w.Dir)
	return c.printLines(w.Key)
}

func listWorkspaces(c *invocation, home registry.Home) error {
	manager := agent.Manager{Home: home}
	workspaces, warnings, err := manager.Workspaces()
	c.warn(warnings)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.printJSON(schema.OrEmpty(workspaces))
	}
	if len(workspaces) == 0 {
		c.note("no workspaces (make one with `localterm workspace add`)")
		return nil
	}
	terminals, _, err := manager.Terminals(c.Context)
	running := map[string]string{}
	for _, t := range terminals {
		if t.Spawn.Agent != "" {
			running[t.Workspace.Key] = fmt.Sprintf("%s (%s)", t.Spawn.Agent, cmp.Or(agent.StateName(t.Agent), "starting"))
		}
	}
	rows := [][]string{{"KEY", "NAME", "AGENT", "BRANCH", "DIR"}}
	for _, w := range workspaces {
		rows = append(rows, []string{w.Key, shell.Summary(w.Name), cmp.Or(running[w.Key], "-"), cmp.Or(w.Branch, "-"), w.Dir})
		if w.Blocker != nil {
			c.note("%s is blocked (%s): %s", w.Key, w.Blocker.Kind, shell.Summary(w.Blocker.Reason))
		}
	}
	return cmp.Or(err, c.printTable(rows))
}

func removeWorkspace(c *invocation, home registry.Home) error {
	manager := agent.Manager{Home: home}
	w, err := manager.Workspace(c.Args().First())
	if err != nil {
		return err
	}
	return manager.Remove(c.Context, w.Key, c.Bool("force"))
}
