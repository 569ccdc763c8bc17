// Package tracker is tasks on disk: those of local projects, and a cache of other providers' issues and
// pull requests. Nothing here uses the network.
package tracker

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"localterm/registry"
)

const (
	// Folder holds the tracker's files, in the state folder.
	Folder = "tracker"
	// ReposFile lists the repositories and local projects.
	ReposFile = "repos.json"
	// RecordsSuffix ends the name of the file with one repository's records.
	RecordsSuffix = ".records.json"

	formatVersion = 1
	// MaxRecords limits one repository or project.
	MaxRecords = 50_000
	maxRepos   = 1000
)

// Repo is a local project, or a repository that is polled. Times are epoch milliseconds.
type Repo struct {
	Name string `json:"name"`
	// Key names its files, and outlasts a change of name.
	Key     string   `json:"key"`
	Aliases []string `json:"aliases,omitempty"` // its earlier names
	Dir     string   `json:"dir,omitempty"`     // the clone that worktrees are made of

	// The rest is of a repository that is polled.
	APIURL      string `json:"api_url,omitempty"`
	Secret      string `json:"secret,omitempty"` // the name of the one that holds its token
	Claims      bool   `json:"claims,omitempty"`
	PollSeconds int    `json:"poll_seconds,omitempty"`
	PolledAt    int64  `json:"polled_at,omitempty"` // when the last whole poll began
	Problem     string `json:"problem,omitempty"`   // why the last one failed
	RetryAt     int64  `json:"retry_at,omitempty"`  // a rate limit holds until then
	Failures    int    `json:"failures,omitempty"`  // in a row
}

// Named says whether it has or had this name, in any case.
func (r Repo) Named(name string) bool {
	return strings.EqualFold(r.Name, name) || slices.ContainsFunc(r.Aliases, func(alias string) bool { return strings.EqualFold(alias, name) })
}

// Catalog is what ReposFile holds.
type Catalog struct {
	// Device tells this state folder's claims from those of others.
	Device string `json:"device"`
	Repos  []Repo `json:"repos"`
}

// Find is the repository with this name, or else the one that had it, or nil.
func (c *Catalog) Find(name string) *Repo {
	i := slices.IndexFunc(c.Repos, func(r Repo) bool { return strings.EqualFold(r.Name, name) })
	if i < 0 {
		i = slices.IndexFunc(c.Repos, func(r Repo) bool { return r.Named(name) })
	}
	if i < 0 {
		return nil
	}
	return &c.Repos[i]
}

// Add gives a new repository its key.
func (c *Catalog) Add(repo Repo) (*Repo, error) {
	if len(c.Repos) >= maxRepos {
		return nil, fmt.Errorf("there are %d repositories and projects, which is the limit", maxRepos)
	}
	repo.Key = registry.NewToken()[:12]
	c.Repos = append(c.Repos, repo)
	return &c.Repos[len(c.Repos)-1], nil
}

// Content is the records of one repository, by number.
type Content struct {
	Records []Record `json:"records"`
	// Linked is what is known of other repositories' records that these refer to.
	Linked []Record `json:"linked,omitempty"`
}

// Store is the tracker of one state folder. It keeps what it has parsed while the file stays the same.
type Store struct {
	Home   registry.Home
	parsed sync.Map // of parsed, by key
}

type parsed struct {
	file    os.FileInfo
	content Content
}

// New does no I/O.
func New(home registry.Home) *Store { return &Store{Home: home} }

func (s *Store) catalogFile() registry.File[Catalog] {
	return registry.File[Catalog]{Path: s.Home.Path(Folder, ReposFile), Version: formatVersion}
}

func (s *Store) contentFile(repo Repo) registry.File[Content] {
	return registry.File[Content]{Path: s.Home.Path(Folder, repo.Key+RecordsSuffix), Version: formatVersion}
}

// Catalog reads the list of repositories.
func (s *Store) Catalog() (Catalog, error) { return s.catalogFile().Read() }

// UpdateCatalog stores what edit makes of it. edit must not call the store's other updates, which share its lock.
func (s *Store) UpdateCatalog(edit func(*Catalog) error) error {
	return s.catalogFile().Update(func(c *Catalog) error {
		if c.Device == "" {
			c.Device = registry.NewToken()[:8]
		}
		return edit(c)
	})
}

// Content reads a repository's records. They are shared, so the caller must not change them.
func (s *Store) Content(repo Repo) (Content, error) {
	file := s.contentFile(repo)
	now, _ := os.Stat(file.Path) // Read says what is wrong
	if known, ok := s.parsed.Load(repo.Key); ok && now != nil {
		p := known.(parsed)
		unchanged := os.SameFile(p.file, now) && p.file.ModTime().Equal(now.ModTime()) && p.file.Size() == now.Size()
		if unchanged {
			return p.content, nil
		}
	}
	content, err := file.Read()
	if err == nil && now != nil {
		s.parsed.Store(repo.Key, parsed{now, content})
	}
	return content, err
}

// UpdateContent stores what edit makes of a repository's records.
func (s *Store) UpdateContent(repo Repo, edit func(*Content) error) error {
	return s.contentFile(repo).Update(edit)
}

// RemoveContent deletes a repository's records.
func (s *Store) RemoveContent(repo Repo) error {
	s.parsed.Delete(repo.Key)
	return os.RemoveAll(s.contentFile(repo).Path)
}

// ErrNoRepo says that name is none of the catalog's.
func ErrNoRepo(name string) error {
	if IsLocal(name) {
		return fmt.Errorf("there is no project %.200q (`localterm task add` makes one, and `localterm repo ls` lists them)", name)
	}
	return fmt.Errorf("the repository %.200q is not polled (add it with `localterm repo add`)", name)
}
