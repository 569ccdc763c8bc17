package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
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

func (m Manager) read() (file workspaceFile, err error) {
	if err = atomicfile.ReadJSON(m.Home.Path(WorkspacesFile), &file, workspacesVersion); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return file, err
}

func (m Manager) change(edit func(*workspaceFile) error) error {
	if err := m.Home.Create(); err != nil {
		return err
	}
	return registry.WithLock(m.Home.Path("workspaces.lock"), func() error {
		file, err := m.read()
		if err == nil {
			err = edit(&file)
		}
		file.Version = workspacesVersion
		if err != nil {
			return err
		}
		return atomicfile.WriteJSON(m.Home.Path(WorkspacesFile), file)
	})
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
