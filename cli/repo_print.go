package cli

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"localterm/automation/task/tracker"
	"localterm/registry"
)

type repoJSON struct {
	tracker.Repo
	Records int `json:"records"`
	Open    int `json:"open"`
}

func describeRepo(store *tracker.Store, repo tracker.Repo) repoJSON {
	described := repoJSON{Repo: repo}
	content, err := store.Content(repo)
	if err != nil {
		described.Problem = err.Error()
	}
	for _, r := range content.Records {
		if !r.Gone() {
			described.Records++
		}
		if r.State == tracker.Open {
			described.Open++
		}
	}
	return described
}

func repoTable(repos ...repoJSON) [][]string {
	rows := [][]string{{"REPO", "OPEN", "ALL", "POLLED", "CLAIMS", "DIR", "PROBLEM"}}
	for _, r := range repos {
		polled := "never"
		claims := onOrOff(r.Claims)
		if tracker.IsLocal(r.Name) {
			polled = "-"
			claims = "-"
		} else if r.PolledAt != 0 {
			polled = age(r.PolledAt) + " ago"
		}
		problem := strings.Join(strings.Fields(cmp.Or(r.Problem, r.Warning(time.Now()))), " ")
		rows = append(rows, []string{
			r.Name,
			strconv.Itoa(r.Open),
			strconv.Itoa(r.Records),
			polled,
			claims,
			cmp.Or(r.Dir, "-"),
			cmp.Or(problem, "-"),
		})
	}
	return rows
}

func findRepo(store *tracker.Store, name string) (repoJSON, error) {
	catalog, err := store.Catalog()
	if repo := catalog.Find(name); repo != nil {
		return describeRepo(store, *repo), err
	}
	return repoJSON{}, cmp.Or(err, tracker.ErrNoRepo(name))
}

func printRepo(c *invocation, store *tracker.Store, name string) error {
	repo, err := findRepo(store, name)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.printJSON(repo)
	}
	return c.printTable(repoTable(repo))
}

func listRepos(c *invocation, home registry.Home) error {
	store := tracker.New(home)
	catalog, err := store.Catalog()
	if err != nil {
		return err
	}
	repos := []repoJSON{}
	for _, repo := range catalog.Repos {
		repos = append(repos, describeRepo(store, repo))
	}
	if c.Bool("json") {
		return c.printJSON(repos)
	}
	if len(repos) == 0 {
		return c.printLines("no repositories (`localterm repo add OWNER/NAME` adds one)")
	}
	return c.printTable(repoTable(repos...))
}
