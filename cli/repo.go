package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"localterm/automation/git"
	"localterm/automation/server/control"
	"localterm/automation/task/assign"
	"localterm/automation/task/github"
	"localterm/automation/task/tracker"
	"localterm/registry"
)

const maxPollSeconds = 24 * 60 * 60

func repoVerb() *verb {
	return &verb{
		Name:        "repo",
		Usage:       "poll the issues and pull requests of repositories on GitHub",
		Description: "localterm repo add acme/shop\nlocalterm repo ls",
		Subverbs: []*verb{
			{
				Name:        "add",
				Usage:       "poll a repository from now on, or change its settings",
				ArgsUsage:   "OWNER/NAME",
				Description: "localterm repo add acme/shop --claims",
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "dir", Usage: "the `CLONE` that workers' worktrees are made of (default: this one, if its origin matches)"},
					&cli.StringFlag{Name: "api-url", Usage: "the API's base `URL` (default: $GITHUB_API_URL, or " + github.DefaultAPIURL + ")"},
					&cli.StringFlag{Name: "secret", Usage: "the `NAME` of the secret that holds its token"},
					switchFlag("claims", "label the issues that agents work on, for other machines to see; --claims=false stops that"),
					&cli.IntFlag{Name: "every", Value: github.DefaultPollSeconds, Usage: "rest for `SECONDS` between polls"},
					jsonFlag(),
				},
				Completions: completions{"--secret": secretNames},
				Action:      withArguments(addRepo, "OWNER/NAME"),
			},
			{
				Name:        "ls",
				Aliases:     []string{"list"},
				Usage:       "list the repositories and local projects, with the age of each cache",
				ArgsUsage:   " ",
				Description: "localterm repo ls",
				Flags:       []cli.Flag{jsonFlag()},
				Action:      withHome(listRepos),
			},
			{
				Name:        "sync",
				Usage:       "poll one repository now, or all",
				ArgsUsage:   "[REPO]",
				Description: "localterm repo sync acme/shop",
				Action:      syncRepos,
			},
			{
				Name:        "rm",
				Usage:       "stop polling a repository and drop its cache, or delete a local project",
				ArgsUsage:   "REPO",
				Description: "localterm repo rm acme/shop",
				Flags:       []cli.Flag{switchFlag("force", "delete a local project's tasks with it")},
				Action:      withArguments(removeRepo, "REPO"),
			},
		},
	}
}

func addRepo(c *invocation, home registry.Home) error {
	if err := cmp.Or(atLeast(c, 1, "every"), atMost(c, maxPollSeconds, "every")); err != nil {
		return err
	}
	root, origin, err := git.Origin(c.Context, c.String("dir"))
	if err != nil && c.IsSet("dir") {
		return fmt.Errorf("--dir %s is no clone: %w", c.String("dir"), err)
	}
	store := tracker.New(home)
	repo, err := github.Add(c.Context, store, c.Args().First(), func(r *tracker.Repo) {
		r.APIURL = cmp.Or(r.APIURL, os.Getenv("GITHUB_API_URL"), github.DefaultAPIURL)
		r.PollSeconds = cmp.Or(r.PollSeconds, c.Int("every"))
		copyStringFlags(c, map[string]*string{"api-url": &r.APIURL, "secret": &r.Secret})
		adoptsThisClone := r.Dir == "" && r.Named(origin)
		if c.IsSet("dir") || adoptsThisClone {
			r.Dir = root
		}
		if c.IsSet("claims") {
			r.Claims = c.Bool("claims")
		}
		if c.IsSet("every") {
			r.PollSeconds = c.Int("every")
		}
	})
	if err != nil {
		return err
	}
	err = syncRepo(c, store, repo.Name)
	if errors.Is(err, errInterrupted) {
		return err
	}
	if err != nil {
		c.note("warning: %s is listed, but this poll failed: %v", repo.Name, err)
	}
	if os.Getenv("LOCALTERM_AUTOSTART") != "off" {
		if _, err := control.Ensure(c.Context, home, control.StartTimeout); err != nil {
			c.note("warning: nothing polls it until the supervisor runs: %v", err)
		}
	}
	if variable := github.TokenVariable(repo); variable != "" {
		c.note("note: the token came from %s, which a supervisor that started by itself does not get: "+
			"unless gh is logged in, store it with `localterm secret set github -e %s`", variable, variable)
	}
	return printRepo(c, store, repo.Name)
}

var errInterrupted = errors.New("interrupted: the next poll goes on from here")

// syncRepo catches an interrupt, so that the pages that it has read are kept.
func syncRepo(c *invocation, store *tracker.Store, name string) error {
	ctx, stop := signal.NotifyContext(c.Context, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	err := github.Sync(ctx, store, name)
	if ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

func syncRepos(c *invocation) error {
	if c.NArg() > 1 {
		return expectArgs(c, "REPO")
	}
	home, err := registry.Locate()
	if err != nil {
		return err
	}
	store := tracker.New(home)
	if c.NArg() == 1 {
		return syncRepo(c, store, c.Args().First())
	}
	catalog, failures := store.Catalog()
	for _, repo := range catalog.Repos {
		if tracker.IsLocal(repo.Name) {
			continue
		}
		err := syncRepo(c, store, repo.Name)
		if errors.Is(err, errInterrupted) {
			return err
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", repo.Name, err))
		}
	}
	return failures
}

func removeRepo(c *invocation, home registry.Home) error {
	store := tracker.New(home)
	repo, err := findRepo(store, c.Args().First())
	if err != nil {
		return err
	}
	mayHaveTasks := repo.Records > 0 || repo.Problem != ""
	if tracker.IsLocal(repo.Name) && mayHaveTasks && !c.Bool("force") {
		return fmt.Errorf("the tasks of %s exist nowhere else: --force deletes them with it", repo.Name)
	}
	if err := assign.New(home).CheckUnused(repo.Repo); err != nil {
		return err
	}
	if err := github.Remove(c.Context, store, repo.Repo); err != nil {
		return err
	}
	return c.printLines("removed " + repo.Name)
}
