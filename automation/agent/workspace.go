// Package agent is coding agents as first-class sessions: the workspaces they work in, how each
// is started, and who runs where. It works on files and hosts alone, so the CLI and the supervisor share it.
package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"localterm/automation/task/tracker"
	"localterm/registry"
)

const (
	workspacesVersion = 1
	// MaxWorkspaces limits how many there can be.
	MaxWorkspaces = 10_000
	maxKeyBytes   = 100
	maxNameBytes  = 1024
)

// Errors that callers tell apart.
var (
	ErrNoWorkspace = errors.New("no such workspace")
	ErrNoAgent     = errors.New("no agent is running")
)

// Workspace is one unit of work. Times are epoch milliseconds.
type Workspace struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	Dir  string `json:"dir"`
	// Source is the repository that Dir is a worktree of, if localterm has made that worktree.
	Source    string   `json:"source,omitempty"`
	Branch    string   `json:"branch,omitempty"` // of that worktree
	Repo      string   `json:"repo,omitempty"`   // the repository's name
	Role      string   `json:"role,omitempty"`
	Blocker   *Blocker `json:"blocker,omitempty"`
	CreatedAt int64    `json:"created_at"`
	// Task is the record that it was made for, if any.
	Task tracker.Ref `json:"task,omitzero"`
}

// Archived is what is left of a task's workspace once it is removed.
type Archived struct {
	Task tracker.Ref `json:"task"`
	Key  string      `json:"key"`
	At   int64       `json:"at"`
}

// Blocker is why a workspace's agent says that it cannot go on.
type Blocker struct {
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
	Since  int64  `json:"since"`
}

// Manager is the workspaces and agents of one state folder.
type Manager struct{ Home registry.Home }

// Workspaces lists them by key, with a warning for each row that cannot be read.
func (m Manager) Workspaces() (workspaces []Workspace, warnings []string, err error) {
	l, err := m.WorkspaceList()
	return l.Workspaces, l.Warnings, err
}

// Workspace finds one by its key, or else by a name that only it has.
func (m Manager) Workspace(ref string) (Workspace, error) {
	all, _, err := m.Workspaces()
	if err != nil {
		return Workspace{}, err
	}
	if w, found := findWorkspace(all, ref); found {
		return w, nil
	}
	return Workspace{}, errNoWorkspace(ref)
}

func findWorkspace(all []Workspace, ref string) (w Workspace, found bool) {
	if i := slices.IndexFunc(all, func(w Workspace) bool { return w.Key == ref }); i >= 0 {
		return all[i], true
	}
	if named := slices.DeleteFunc(slices.Clone(all), func(w Workspace) bool { return w.Name != ref }); len(named) == 1 {
		return named[0], true
	}
	return w, false
}

func errNoWorkspace(ref string) error {
	return fmt.Errorf("%w: %.200q (see `localterm workspace ls`)", ErrNoWorkspace, ref)
}

// NewWorkspace is what Add is given.
type NewWorkspace struct {
	Name string
	Key  string // made of Name if empty
	Dir  string // absolute, or starting with ~
	// Worktree makes a git worktree of the repository at Dir, on Branch or else on one named after the key.
	Worktree bool
	Branch   string
	Task     tracker.Ref
}

// KeyFor is the key that a name gives: lower-case letters, digits and dashes.
func KeyFor(name string) string {
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	words := strings.FieldsFunc(strings.ToLower(name), isSeparator)
	key := strings.Join(words, "-")
	key = key[:min(len(key), maxKeyBytes-8)] // leaves room for a number
	return cmp.Or(strings.Trim(key, "-"), "workspace")
}

// CheckKey accepts what is safe as the name of a folder or a branch.
func CheckKey(key string) error {
	isForbidden := func(r rune) bool {
		isAlphanumeric := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		return !isAlphanumeric && !strings.ContainsRune("-_.", r)
	}
	badLength := key == "" || len(key) > maxKeyBytes
	badStart := strings.HasPrefix(key, "-") || strings.HasPrefix(key, ".")
	if badLength || badStart || strings.ContainsFunc(key, isForbidden) {
		return fmt.Errorf("the key %.200q must be up to %d letters, digits, '-', '_' and '.', and start with a letter or digit", key, maxKeyBytes)
	}
	return nil
}

func (n NewWorkspace) check() error {
	info, err := os.Stat(n.Dir)
	switch {
	case strings.TrimSpace(n.Name) == "" || len(n.Name) > maxNameBytes:
		return fmt.Errorf("a workspace needs a name of 1 to %d bytes", maxNameBytes)
	case !filepath.IsAbs(n.Dir) || err != nil || !info.IsDir():
		return fmt.Errorf("a workspace needs the absolute path of a directory, and %q is not one", n.Dir)
	}
	return CheckKey(cmp.Or(n.Key, KeyFor(n.Name)))
}

func expandHome(dir string) string {
	home, err := os.UserHomeDir()
	if err != nil || dir != "~" && !strings.HasPrefix(dir, "~/") {
		return dir
	}
	return home + dir[1:]
}

// keyFor is KeyFor with a number where another name has given the same key, as all names without Latin letters do.
// For a name that stands for a workspace already, it is that workspace's key.
func (file *workspaceFile) keyFor(name string) string {
	stem := KeyFor(name)
	key := stem
	for number := 2; ; number++ {
		other, i := file.find(key)
		if i < 0 || key == name || strings.EqualFold(other.Name, name) {
			return key
		}
		key = fmt.Sprintf("%s-%d", stem, number)
	}
}

// Add makes a workspace. A failure leaves nothing behind.
func (m Manager) Add(ctx context.Context, n NewWorkspace) (w Workspace, err error) {
	n.Dir = expandHome(n.Dir)
	if err := n.check(); err != nil {
		return w, err
	}
	w = Workspace{
		Key:       cmp.Or(n.Key, KeyFor(n.Name)),
		Name:      strings.TrimSpace(n.Name),
		Dir:       filepath.Clean(n.Dir),
		Repo:      repoName(ctx, n.Dir),
		CreatedAt: time.Now().UnixMilli(),
		Task:      n.Task,
	}
	undo := func() {}
	err = m.change(func(file *workspaceFile) (err error) {
		if n.Key == "" {
			w.Key = file.keyFor(w.Name)
		}
		if _, i := file.find(w.Key); i >= 0 {
			return fmt.Errorf("there is a workspace %q already: choose another name or key", w.Key)
		} else if len(file.Rows) >= MaxWorkspaces {
			return fmt.Errorf("there are %d workspaces, which is the limit: remove one first", MaxWorkspaces)
		}
		if n.Worktree || n.Branch != "" {
			w.Source = w.Dir
			w.Dir = m.Home.Path("worktrees", w.Key)
			w.Branch = cmp.Or(n.Branch, "localterm/"+w.Key)
			undo, err = addWorktree(ctx, w)
			if err != nil {
				return err
			}
		}
		row, err := json.Marshal(w)
		file.Rows = append(file.Rows, row)
		return err
	})
	if err != nil && undo != nil {
		undo()
	}
	return w, err
}

// Update changes a workspace.
func (m Manager) Update(key string, edit func(*Workspace)) (w Workspace, err error) {
	err = m.change(func(file *workspaceFile) (err error) {
		var i int
		w, i = file.find(key)
		if i < 0 {
			return errNoWorkspace(key)
		}
		edit(&w)
		file.Rows[i], err = json.Marshal(w)
		return err
	})
	return w, err
}

// Remove forgets a workspace in which nothing runs. A worktree that was made for it goes too, but
// never with work in it that is not committed and merged, and only by force with files that git ignores.
// Any other directory stays.
func (m Manager) Remove(ctx context.Context, key string, force bool) error {
	return m.remove(ctx, key, removal{archive: true, deleteIgnored: force})
}

// Discard is Remove for a workspace that was never used, of which nothing is remembered.
func (m Manager) Discard(ctx context.Context, key string) error {
	return m.remove(ctx, key, removal{deleteIgnored: true}) // only a checkout hook can have made them
}

type removal struct{ archive, deleteIgnored bool }

func (m Manager) remove(ctx context.Context, key string, how removal) error {
	return m.change(func(file *workspaceFile) error {
		w, i := file.find(key)
		if i < 0 {
			return errNoWorkspace(key)
		}
		running, err := m.runningIn(key)
		if err != nil {
			return err
		}
		if len(running) > 0 {
			return fmt.Errorf("session %s is running in the workspace: end it first with `localterm kill %s`", running[0].ID, running[0].ID)
		}
		if how.archive && w.Task != (tracker.Ref{}) {
			excess := max(len(file.Archived)+1-MaxWorkspaces, 0)
			file.Archived = append(file.Archived[excess:], Archived{Task: w.Task, Key: key, At: time.Now().UnixMilli()})
		}
		file.Rows = slices.Delete(file.Rows, i, i+1)
		if w.Source == "" {
			return nil
		}
		return removeWorktree(ctx, w, how.deleteIgnored)
	})
}
