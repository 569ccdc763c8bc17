package tracker

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Limits of a task. Those of its text are GitHub's.
const (
	maxTitle     = 256
	maxBody      = 65_536
	maxBlockedBy = 1000
)

// Check refuses a draft that no provider would take, or that refers to a record which x lacks.
func (d Draft) Check(x *Index) error {
	title := utf8.RuneCountInString(strings.TrimSpace(d.Title))
	switch {
	case title == 0:
		return errors.New("a task needs a title")
	case title > maxTitle:
		return fmt.Errorf("the title is over the limit of %d characters: put the rest in the body", maxTitle)
	case utf8.RuneCountInString(d.Body) > maxBody:
		return fmt.Errorf("the body is over the limit of %d characters", maxBody)
	case len(d.BlockedBy) > maxBlockedBy:
		return fmt.Errorf("a task can be blocked by up to %d others", maxBlockedBy)
	}
	for _, ref := range d.links() {
		if _, err := x.Need(ref); err != nil {
			return err
		}
	}
	return nil
}

// Link reads a draft's links as people write them. A bare number is one of repo's.
func (d *Draft) Link(parent string, blockedBy []string, repo string) (err error) {
	d.Parent, err = ParseOptional(parent, repo)
	if err == nil {
		d.BlockedBy, err = ParseRefs(blockedBy, repo)
	}
	return err
}

func (d Draft) links() []Ref {
	if d.Parent == (Ref{}) {
		return d.BlockedBy
	}
	return append([]Ref{d.Parent}, d.BlockedBy...)
}

func (d Draft) fill(r *Record, x *Index) {
	r.Title = strings.TrimSpace(d.Title)
	r.Body = d.Body
	r.Parent = x.Canonical(d.Parent)
	r.BlockedBy = nil
	for _, ref := range d.BlockedBy {
		ref = x.Canonical(ref)
		if !slices.Contains(r.BlockedBy, ref) {
			r.BlockedBy = append(r.BlockedBy, ref)
		}
	}
}

// At is the repository whose clone is dir, or nil. A local project comes first.
func (c *Catalog) At(dir string) (found *Repo) {
	for i, repo := range c.Repos {
		if repo.Dir != dir {
			continue
		}
		if found == nil || (IsLocal(repo.Name) && !IsLocal(found.Name)) {
			found = &c.Repos[i]
		}
	}
	return found
}

// project is the local project with this name, or for "" that of dir. One that is missing is made, at dir.
func (c *Catalog) project(name, dir string) (*Repo, error) {
	if here := c.At(dir); name == "" && here != nil && IsLocal(here.Name) {
		return here, nil
	}
	if name == "" {
		words := strings.FieldsFunc(filepath.Base(dir), isForbiddenInName)
		base := strings.Trim(strings.Join(words, "-"), ".")
		base = Local + "/" + cmp.Or(base[:min(len(base), maxNamePart-8)], "tasks")
		name = base
		for n := 2; c.Find(name) != nil; n++ {
			name = fmt.Sprintf("%s-%d", base, n)
		}
	}
	if known := c.Find(name); known != nil {
		return known, nil
	}
	if err := CheckRepoName(name); err != nil {
		return nil, err
	}
	return c.Add(Repo{Name: name, Dir: dir})
}

// AddLocal makes a task in the local project with this name, or for "" in that of dir. A missing project is made, at dir.
func (s *Store) AddLocal(name, dir string, draft Draft) (r Record, err error) {
	x, err := s.Index()
	if err == nil {
		err = draft.Check(x)
	}
	if err != nil {
		return r, err
	}
	project := x.Repo(name)
	if project == nil {
		err := s.UpdateCatalog(func(c *Catalog) (err error) {
			project, err = c.project(name, dir)
			return err
		})
		if err != nil {
			return r, err
		}
	}
	err = s.UpdateContent(*project, func(c *Content) error {
		if len(c.Records) >= MaxRecords {
			return fmt.Errorf("%s has %d tasks, which is the limit: start another project with --repo", project.Name, MaxRecords)
		}
		r = Record{Task: Ref{project.Name, 1}, Kind: Issue, State: Open, UpdatedAt: time.Now().UnixMilli()}
		for _, other := range c.Records {
			r.Task.Number = max(r.Task.Number, other.Task.Number+1)
		}
		draft.fill(&r, x)
		c.Records = append(c.Records, r)
		return nil
	})
	return r, err
}

func (s *Store) changeLocal(ref Ref, edit func(*Record, *Index) error) (changed Record, err error) {
	x, err := s.Index()
	if err == nil {
		_, err = x.Need(ref)
	}
	if err != nil {
		return changed, err
	} else if !ref.IsLocal() {
		return changed, fmt.Errorf("%s is not a local task, and localterm does not change it: use its own tracker", ref)
	}
	err = s.UpdateContent(*x.Repo(ref.Repo), func(c *Content) error {
		i := slices.IndexFunc(c.Records, func(r Record) bool { return r.Task.Number == ref.Number })
		if i < 0 {
			return fmt.Errorf("there is no task %s", ref)
		}
		c.Records[i].UpdatedAt = time.Now().UnixMilli()
		err := edit(&c.Records[i], x)
		changed = c.Records[i]
		return err
	})
	return changed, err
}

// SetState closes or reopens a local task.
func (s *Store) SetState(ref Ref, state string) (Record, error) {
	return s.changeLocal(ref, func(r *Record, _ *Index) error {
		r.State = state
		return nil
	})
}

// Edit changes a local task's text and links.
func (s *Store) Edit(ref Ref, edit func(*Draft, *Index)) (Record, error) {
	return s.changeLocal(ref, func(r *Record, x *Index) error {
		draft := Draft{r.Title, r.Body, r.Parent, r.BlockedBy}
		old := draft.links()
		draft.BlockedBy = slices.Clone(draft.BlockedBy)
		edit(&draft, x)
		added := slices.DeleteFunc(slices.Clone(draft.links()), func(ref Ref) bool { return slices.Contains(old, ref) })
		if err := (Draft{Title: draft.Title, Body: draft.Body, BlockedBy: added}).Check(x); err != nil {
			return err
		}
		draft.fill(r, x)
		switch {
		case r.Parent == r.Task || slices.Contains(x.Descendants(r.Task), r.Parent):
			return fmt.Errorf("%s cannot be a part of %s, which is a part of it", r.Task, r.Parent)
		case slices.Contains(r.BlockedBy, r.Task):
			return fmt.Errorf("%s cannot be blocked by itself", r.Task)
		}
		return nil
	})
}
