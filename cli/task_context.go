package cli

import (
	"os"
	"strings"

	"localterm/automation/agent"
	"localterm/automation/task/assign"
	"localterm/automation/task/tracker"
	"localterm/registry"
)

// A taskContext holds the task manager, and the project of the current directory.
type taskContext struct {
	assign.Manager
	root string // the root of the current directory's repository
	repo string // the project that a bare task number belongs to, or ""
}

func openTaskContext(c *invocation, home registry.Home) (taskContext, error) {
	project := taskContext{Manager: assign.New(home), repo: repoFlagOf(c)}
	cwd, _ := os.Getwd() // a deleted directory has no project
	project.root = agent.Root(c.Context, cwd)
	catalog, err := project.Tracker.Catalog()
	here := catalog.At(project.root)
	if here != nil && project.repo == "" {
		project.repo = here.Name
	}
	return project, err
}

// repoFlagOf takes a name without a slash for a local project.
func repoFlagOf(c *invocation) string {
	repo := c.String("repo")
	if repo == "" || strings.Contains(repo, "/") {
		return repo
	}
	return tracker.Local + "/" + repo
}

func withTaskContext(run func(*invocation, taskContext) error, names ...string) action {
	return withArguments(func(c *invocation, home registry.Home) error {
		project, err := openTaskContext(c, home)
		if err != nil {
			return err
		}
		return run(c, project)
	}, names...)
}

func withTask(run func(*invocation, taskContext, tracker.Ref) error) action {
	return withTaskContext(func(c *invocation, project taskContext) error {
		ref, err := tracker.ParseRef(c.Args().First(), project.repo)
		if err != nil {
			return usagef(c, "%v", err)
		}
		return run(c, project, ref)
	}, "TASK")
}
