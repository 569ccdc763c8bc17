package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"localterm/registry"
	"localterm/registry/atomicfile"
)

// WorkspacesFile is where workspaces are stored. Whoever follows them watches it.
const WorkspacesFile = "workspaces.json"

// workspaceFile keeps its rows unread, so that a bad one costs only itself and is never lost.
type workspaceFile struct {
	atomicfile.Versioned
	LastTerminal int64             `json:"last_terminal"`
	Rows         []json.RawMessage `json:"workspaces"`
	Archived     []Archived        `json:"archived,omitempty"` // oldest first
}

func (m Manager) store() registry.Store[workspaceFile] {
	return registry.Store[workspaceFile]{Path: m.Home.Path(WorkspacesFile), Version: workspacesVersion, Lock: "workspaces.lock"}
}

func (m Manager) read() (workspaceFile, error) { return m.store().Read() }

func (m Manager) change(edit func(*workspaceFile) error) error {
	if err := m.Home.Create(); err != nil {
		return err
	}
	return m.store().Update(edit)
}

func parseRow(row json.RawMessage) (w Workspace, err error) {
	if err = json.Unmarshal(row, &w); err == nil && (w.Key == "" || w.Dir == "") {
		err = errors.New("it lacks a key or a directory")
	}
	return w, err
}

// find is the place of the workspace with this key, or -1.
func (file *workspaceFile) find(key string) (Workspace, int) {
	for i, row := range file.Rows {
		if w, err := parseRow(row); err == nil && w.Key == key {
			return w, i
		}
	}
	return Workspace{}, -1
}

// WorkspaceList is all that is stored of workspaces.
type WorkspaceList struct {
	Workspaces []Workspace // by key
	Archived   []Archived
	Warnings   []string // one for each row that cannot be read
}

// WorkspaceList reads it.
func (m Manager) WorkspaceList() (l WorkspaceList, err error) {
	file, err := m.read()
	for i, row := range file.Rows {
		if w, problem := parseRow(row); problem == nil {
			l.Workspaces = append(l.Workspaces, w)
		} else {
			l.Warnings = append(l.Warnings, fmt.Sprintf("row %d of %s is kept, but cannot be read: %v", i+1, WorkspacesFile, problem))
		}
	}
	slices.SortFunc(l.Workspaces, func(a, b Workspace) int { return cmp.Compare(a.Key, b.Key) })
	l.Archived = file.Archived
	return l, err
}
