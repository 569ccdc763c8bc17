package github

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"localterm/automation/task/tracker"
)

// DefaultAPIURL is that of github.com.
const DefaultAPIURL = "https://api.github.com"

func byKey(catalog *tracker.Catalog, key string) *tracker.Repo {
	if i := slices.IndexFunc(catalog.Repos, func(r tracker.Repo) bool { return r.Key == key }); i >= 0 {
		return &catalog.Repos[i]
	}
	return nil
}

func open(store *tracker.Store, name string) (*client, error) {
	catalog, err := store.Catalog()
	repo := catalog.Find(name)
	switch {
	case err != nil:
		return nil, err
	case repo == nil:
		return nil, tracker.ErrNoRepo(name)
	case tracker.IsLocal(repo.Name):
		return nil, fmt.Errorf("%s is a local project, which is not on GitHub", repo.Name)
	default:
		return &client{store: store, repo: *repo}, nil
	}
}

func (c *client) reload() error {
	catalog, err := c.store.Catalog()
	if repo := byKey(&catalog, c.repo.Key); repo != nil {
		c.repo = *repo
	} else if err == nil {
		err = tracker.ErrNoRepo(c.repo.Name)
	}
	return err
}

// updateRepo does nothing to a repository that has been removed.
func (c *client) updateRepo(edit func(*tracker.Catalog, *tracker.Repo) error) error {
	return c.store.UpdateCatalog(func(catalog *tracker.Catalog) (err error) {
		if repo := byKey(catalog, c.repo.Key); repo != nil {
			err = edit(catalog, repo)
			c.repo = *repo
		}
		return err
	})
}

type repoReply struct {
	FullName string `json:"full_name"`
}

func (r repoReply) name() (string, error) { return r.FullName, checkName(r.FullName) }

func checkName(name string) error {
	if tracker.IsLocal(name) {
		return fmt.Errorf("the owner %q is reserved for local projects, which `localterm task add` makes", tracker.Local)
	}
	return tracker.CheckRepoName(name)
}

func (c *client) explainNoAccess(err error) error {
	if isGone(err) {
		return fmt.Errorf("there is no repository %s, or the token has no access to it: %w", c.repo.Name, err)
	}
	return err
}

// currentName asks what the repository is called today.
func (c *client) currentName(ctx context.Context) (string, error) {
	var found repoReply
	if err := c.call(ctx, http.MethodGet, c.url(""), nil, &found); err != nil {
		return "", c.explainNoAccess(err)
	}
	return found.name()
}

func setName(repo *tracker.Repo, name string) {
	repo.Aliases = slices.DeleteFunc(append(repo.Aliases, repo.Name), func(alias string) bool { return strings.EqualFold(alias, name) })
	repo.Name = name
}

func (c *client) rename(name string) error {
	if name == c.repo.Name {
		return nil
	}
	return c.updateRepo(func(catalog *tracker.Catalog, repo *tracker.Repo) error {
		if other := catalog.Find(name); other != nil && other != repo && strings.EqualFold(other.Name, name) {
			return fmt.Errorf("%s is now called %s, which is polled too: remove one with `localterm repo rm`", repo.Name, name)
		}
		setName(repo, name)
		return nil
	})
}

// checkAPIURL returns the one spelling by which repositories share an API's limits.
func checkAPIURL(text string) (string, error) {
	api, err := url.Parse(strings.TrimSpace(text))
	if err != nil || api.Hostname() == "" || api.User != nil || strings.ContainsAny(text, "?#") {
		// The text is not repeated, as it may hold a password.
		return "", errors.New("the API's URL must be like https://github.example.com/api/v3, without a user, a query or a fragment")
	}
	host := strings.ToLower(api.Hostname())
	isLoopback := host == "localhost" || net.ParseIP(host).IsLoopback()
	isSafe := api.Scheme == "https" || (api.Scheme == "http" && isLoopback)
	if !isSafe {
		return "", fmt.Errorf("the API's URL must begin with https://, except on loopback, as the token goes there: %.200q", text)
	}
	api.Host = strings.ToLower(api.Host)
	if api.Scheme == "https" {
		api.Host = strings.TrimSuffix(api.Host, ":443")
	}
	return strings.TrimRight(api.String(), "/"), nil
}

// Add lists a repository for polling, or changes a listed one, with the settings that configure makes.
// The server must know a new one. It is returned under the name that it has there.
func Add(ctx context.Context, store *tracker.Store, name string, configure func(*tracker.Repo)) (added tracker.Repo, err error) {
	catalog, err := store.Catalog()
	if err = errors.Join(err, checkName(name)); err != nil {
		return added, err
	}
	c := &client{store: store, repo: tracker.Repo{Name: name}}
	known := catalog.Find(name)
	if known != nil {
		c.repo = *known
	}
	configure(&c.repo)
	c.repo.APIURL, err = checkAPIURL(c.repo.APIURL)
	if err != nil {
		return added, err
	}
	current := c.repo.Name
	if known == nil || known.APIURL != c.repo.APIURL || known.Secret != c.repo.Secret {
		current, err = c.currentName(ctx)
		if err != nil {
			return added, err
		}
	}
	err = store.UpdateCatalog(func(catalog *tracker.Catalog) (err error) {
		repo := catalog.Find(name)
		if repo == nil {
			repo = catalog.Find(current)
		}
		if repo == nil {
			repo, err = catalog.Add(c.repo)
			if err != nil {
				return err
			}
			setName(repo, current)
		}
		if repo.APIURL != c.repo.APIURL {
			repo.RetryAt = 0
		}
		configure(repo)
		repo.APIURL = c.repo.APIURL
		added = *repo
		return nil
	})
	return added, err
}

// Remove forgets a repository or a local project, with all its records.
func Remove(ctx context.Context, store *tracker.Store, repo tracker.Repo) error {
	err := store.UpdateCatalog(func(catalog *tracker.Catalog) error {
		catalog.Repos = slices.DeleteFunc(catalog.Repos, func(r tracker.Repo) bool { return r.Key == repo.Key })
		return nil
	})
	if err != nil {
		return err
	}
	c := &client{store: store, repo: repo}
	return c.locked(ctx, func() error { // a poll under way ends at its next request
		return errors.Join(store.RemoveContent(repo), os.RemoveAll(c.cachePath()), os.RemoveAll(c.lockPath()),
			c.updatePacing(func(paced *pacing, _ *apiPacing) { delete(paced.TriedAt, repo.Key) }))
	})
}
