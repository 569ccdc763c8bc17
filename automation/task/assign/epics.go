package assign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"localterm/automation/agent"
	"localterm/automation/task/tracker"
	"localterm/registry"
)

const (
	epicsFile    = "epics.json"
	maxEpics     = 1000
	maxEpicName  = 1024
	epicsVersion = 1
)

// Epic is what is stored of one. Its status is always derived.
type Epic struct {
	Key    string      `json:"key"`
	Name   string      `json:"name"`
	Anchor tracker.Ref `json:"anchor,omitzero"` // all below it are members
	// Its explicit members.
	Tasks      []tracker.Ref `json:"tasks,omitempty"`
	Workspaces []string      `json:"workspaces,omitempty"`
}

func (m Manager) epicFile() registry.File[[]Epic] {
	return registry.File[[]Epic]{Path: m.Agents.Home.Path(tracker.Folder, epicsFile), Version: epicsVersion}
}

func findEpic(epics []Epic, key string) (int, error) {
	i := slices.IndexFunc(epics, func(e Epic) bool { return e.Key == key })
	if i < 0 {
		return i, fmt.Errorf("there is no epic %.200q (see `localterm epic ls`)", key)
	}
	return i, nil
}

// Epics is the one with this key, or all for "".
func (m Manager) Epics(key string) ([]Epic, error) {
	epics, err := m.epicFile().Read()
	if err != nil || key == "" {
		return epics, err
	}
	i, err := findEpic(epics, key)
	if err != nil {
		return nil, err
	}
	return epics[i : i+1], nil
}

// AddEpic makes an epic. If its key is taken, that one gets the tasks too, and any name or anchor that is given.
func (m Manager) AddEpic(given Epic) (stored Epic, err error) {
	index, err := m.Tracker.Index()
	if err := cmp.Or(err, agent.CheckKey(given.Key)); err != nil {
		return stored, err
	}
	if len(given.Name) > maxEpicName {
		return stored, fmt.Errorf("the name is over the limit of %d bytes", maxEpicName)
	}
	name := given.Key
	for _, ref := range append(slices.Clone(given.Tasks), given.Anchor) {
		if ref == (tracker.Ref{}) {
			continue
		}
		r, err := index.Need(ref)
		if err != nil {
			return stored, err
		} else if ref == given.Anchor {
			name = r.Title
		}
	}
	err = m.epicFile().Update(func(epics *[]Epic) error {
		i, missing := findEpic(*epics, given.Key)
		if missing != nil {
			if len(*epics) >= maxEpics {
				return fmt.Errorf("there are %d epics, which is the limit: remove one first", maxEpics)
			}
			i = len(*epics)
			*epics = append(*epics, Epic{Key: given.Key, Name: name})
		}
		e := &(*epics)[i]
		e.Name = cmp.Or(strings.TrimSpace(given.Name), e.Name)
		e.Anchor = index.Canonical(cmp.Or(given.Anchor, e.Anchor))
		for _, ref := range given.Tasks {
			e.Tasks = with(e.Tasks, index.Canonical(ref))
		}
		stored = *e
		return nil
	})
	return stored, err
}

// RemoveEpic forgets an epic. Its tasks and workspaces stay.
func (m Manager) RemoveEpic(key string) error {
	return m.epicFile().Update(func(epics *[]Epic) error {
		i, err := findEpic(*epics, key)
		if err == nil {
			*epics = slices.Delete(*epics, i, i+1)
		}
		return err
	})
}

func (m Manager) changeEpic(key string, edit func(*Epic)) error {
	return m.epicFile().Update(func(epics *[]Epic) error {
		i, err := findEpic(*epics, key)
		if err == nil {
			edit(&(*epics)[i])
		}
		return err
	})
}

// moveToEpic makes a workspace a member of the epic with this key, or of none for "". It leaves the one that it was
// in before, so that a coordinator belongs to only one.
func (m Manager) moveToEpic(key, workspace string) (before string, err error) {
	err = m.epicFile().Update(func(epics *[]Epic) error {
		for i := range *epics {
			e := &(*epics)[i]
			if slices.Contains(e.Workspaces, workspace) {
				before = e.Key
			}
			e.Workspaces = without(e.Workspaces, workspace)
			if e.Key == key {
				e.Workspaces = append(e.Workspaces, workspace)
			}
		}
		return nil
	})
	return before, err
}

func with[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}

func without[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(items, func(other T) bool { return other == item })
}
