package tracker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Index is all records at one moment. It finds them by any spelling and any earlier name of their repository.
type Index struct {
	Catalog
	names      map[string]*Repo // in lower case
	unreadable map[string]error // by name
	records    map[Ref]*Record
	all        []*Record
	children   map[Ref][]Ref
	closers    map[Ref][]*Record
}

// Index reads everything. A repository that cannot be read fails only the questions about it.
func (s *Store) Index() (*Index, error) {
	catalog, err := s.Catalog()
	if err != nil {
		return nil, err
	}
	contents := make([]Content, len(catalog.Repos))
	unreadable := map[string]error{}
	for i, repo := range catalog.Repos {
		contents[i], err = s.Content(repo)
		if err != nil {
			contents[i] = Content{}
			unreadable[repo.Name] = err
		}
	}
	x := NewIndex(catalog, contents)
	x.unreadable = unreadable
	return x, nil
}

// NewIndex is given the content of each of the catalog's repositories.
func NewIndex(catalog Catalog, contents []Content) *Index {
	count := 0
	for _, content := range contents {
		count += len(content.Records)
	}
	x := &Index{Catalog: catalog, names: map[string]*Repo{}, records: make(map[Ref]*Record, count), children: map[Ref][]Ref{}, closers: map[Ref][]*Record{}}
	for _, repo := range catalog.Repos {
		for _, name := range append([]string{repo.Name}, repo.Aliases...) {
			x.names[strings.ToLower(name)] = x.Find(name)
		}
	}
	for _, content := range contents {
		x.add(content.Records)
	}
	for _, content := range contents { // these come second, so a repository's own record wins over another's copy
		x.add(content.Linked)
	}
	return x
}

func (x *Index) add(records []Record) {
	for i := range records {
		r := &records[i]
		ref := x.Canonical(r.Task)
		if x.records[ref] != nil {
			continue
		}
		x.records[ref] = r
		x.all = append(x.all, r)
		if r.Gone() {
			continue
		}
		if r.Parent != (Ref{}) {
			parent := x.Canonical(r.Parent)
			x.children[parent] = append(x.children[parent], ref)
		}
		for _, child := range r.Children {
			x.children[ref] = append(x.children[ref], x.Canonical(child))
		}
		for _, issue := range r.Closes {
			issue = x.Canonical(issue)
			x.closers[issue] = append(x.closers[issue], r)
		}
	}
}

// Repo is the repository of this name, or nil.
func (x *Index) Repo(name string) *Repo {
	if repo := x.names[name]; repo != nil { // as most are spelled, which spares the work below
		return repo
	}
	return x.names[strings.ToLower(name)]
}

// Canonical spells a Ref so that two for one record are equal.
func (x *Index) Canonical(ref Ref) Ref {
	if repo := x.Repo(ref.Repo); repo != nil {
		return Ref{repo.Name, ref.Number}
	}
	return Ref{strings.ToLower(ref.Repo), ref.Number}
}

// Readable fails for a repository whose records cannot be read, so that nobody takes that for a miss.
func (x *Index) Readable(repo string) error { return x.unreadable[x.Canonical(Ref{Repo: repo}).Repo] }

// Get is the record, or nil.
func (x *Index) Get(ref Ref) *Record { return x.records[x.Canonical(ref)] }

// Need is Get for a record that must exist. The error says why it does not.
func (x *Index) Need(ref Ref) (*Record, error) {
	r := x.Get(ref)
	repo := x.Repo(ref.Repo)
	err := x.Readable(ref.Repo)
	switch {
	case err != nil:
		return nil, err
	case repo == nil:
		return nil, ErrNoRepo(ref.Repo)
	case r == nil && ref.IsLocal():
		return nil, fmt.Errorf("there is no task %s (see `localterm task ls`)", ref)
	case r == nil:
		return nil, fmt.Errorf("%s is not in the cache, which %s (`localterm repo sync` polls now)", ref, repo.Age(time.Now()))
	case r.State == Moved:
		return nil, fmt.Errorf("%s has moved to %s", ref, r.MovedTo)
	case r.State == Deleted:
		return nil, fmt.Errorf("%s was deleted", ref)
	}
	return r, nil
}

// Age says how old the cache of a polled repository is.
func (r Repo) Age(now time.Time) string {
	if r.PolledAt == 0 {
		return "has never been filled"
	}
	return fmt.Sprintf("is %s old", now.Sub(time.UnixMilli(r.PolledAt)).Round(time.Second))
}

// Warnings says which repositories' records are missing or stale.
func (x *Index) Warnings(now time.Time) (warnings []string) {
	for _, repo := range x.Repos {
		if err := x.unreadable[repo.Name]; err != nil {
			warnings = append(warnings, err.Error())
		} else if warning := repo.Warning(now); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// Warning is "" while a repository's polls succeed, and come on time.
func (r Repo) Warning(now time.Time) string {
	const slack = 10 * time.Minute
	interval := time.Duration(r.PollSeconds) * time.Second
	late := now.Sub(time.UnixMilli(r.PolledAt)) > interval+slack
	switch {
	case r.Problem != "":
		return fmt.Sprintf("the cache of %s %s: %s", r.Name, r.Age(now), r.Problem)
	case late && !IsLocal(r.Name):
		return fmt.Sprintf("the cache of %s %s: the supervisor polls it (see `localterm status`)", r.Name, r.Age(now))
	}
	return ""
}

// All is every record, gone ones too.
func (x *Index) All() []*Record { return x.all }

// Issues is a repository's issues, or for "" those of all, in a state or in any for "all". The most recently updated come first.
func (x *Index) Issues(repo, state string) (issues []*Record) {
	wanted := x.Repo(repo)
	for _, r := range x.all {
		own := x.Repo(r.Task.Repo)
		inRepo := own != nil && (repo == "" || own == wanted)
		inState := state == "all" || r.State == state
		if inRepo && inState && r.Kind == Issue && !r.Gone() {
			issues = append(issues, r)
		}
	}
	slices.SortFunc(issues, func(a, b *Record) int {
		return cmp.Or(cmp.Compare(b.UpdatedAt, a.UpdatedAt), cmp.Compare(b.Task.Number, a.Task.Number))
	})
	return issues
}

// Descendants is the records whose parents lead to root, at any depth. It is not among them.
func (x *Index) Descendants(root Ref) []Ref {
	found := []Ref{x.Canonical(root)}
	seen := map[Ref]bool{found[0]: true}
	for i := 0; i < len(found); i++ {
		for _, child := range x.children[found[i]] {
			if !seen[child] {
				seen[child] = true
				found = append(found, child)
			}
		}
	}
	return found[1:]
}

// PullRequest is the record itself if it is one, or else the one that closes it, or nil. Of several, an
// open one counts while the issue is open, then a merged one, and then the newest.
func (x *Index) PullRequest(ref Ref) *Record {
	r := x.Get(ref)
	if r != nil && r.Kind == PR {
		return r
	}
	closers := x.closers[x.Canonical(ref)]
	if len(closers) == 0 {
		return nil
	}
	rank := map[string]int{Open: 3, Merged: 2}
	if r != nil && r.State == Closed {
		rank[Open] = 1
	}
	return slices.MaxFunc(closers, func(a, b *Record) int {
		return cmp.Or(cmp.Compare(rank[a.State], rank[b.State]), cmp.Compare(a.Task.Number, b.Task.Number))
	})
}

// Done says whether a record's pull request is merged or, if it has none, whether it is closed. One that was reopened is not.
func (x *Index) Done(ref Ref) bool {
	r := x.Get(ref)
	if pr := x.PullRequest(ref); pr != nil {
		wasReopened := r != nil && r.State == Open && r.StateReason == "reopened"
		return pr.State == Merged && !wasReopened
	}
	return r != nil && r.State == Closed
}

// Unit is the records that are one piece of work with ref: it comes first, then its pull request and the issues that this closes.
func (x *Index) Unit(ref Ref) []Ref {
	unit := []Ref{x.Canonical(ref)}
	if pr := x.PullRequest(ref); pr != nil && (pr.State != Closed || pr == x.Get(ref)) {
		for _, part := range append([]Ref{pr.Task}, pr.Closes...) {
			part = x.Canonical(part)
			if !slices.Contains(unit, part) {
				unit = append(unit, part)
			}
		}
	}
	return unit
}
