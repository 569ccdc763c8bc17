// Package registry is localterm's state on disk: paths, ids, session records and their locks.
package registry

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Home is the absolute path of the state folder.
type Home string

// Locate returns $LOCALTERM_HOME, or else ~/.localterm. It creates nothing.
func Locate() (Home, error) {
	path := os.Getenv("LOCALTERM_HOME")
	if path == "" {
		userHome, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("find the state folder: %w (set LOCALTERM_HOME)", err)
		}
		path = filepath.Join(userHome, ".localterm")
	}
	path, err := filepath.Abs(path)
	return Home(path), err
}

// Path names a file in the state folder.
func (h Home) Path(elements ...string) string {
	return filepath.Join(string(h), filepath.Join(elements...))
}

// SessionsPath is the folder that holds one folder for each session.
func (h Home) SessionsPath() string { return h.Path("sessions") }

// ShimsPath is the folder of the scripts that give programs their secrets. It exists only while it holds one.
func (h Home) ShimsPath() string { return h.Path("shims") }

// WithoutShims returns the folders of a PATH, except the shims' folder under any of its names.
func (h Home) WithoutShims(path string) []string {
	shims, _ := os.Stat(h.ShimsPath()) // a missing folder is matched by name only
	return slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool {
		info, _ := os.Stat(dir)
		return dir == h.ShimsPath() || os.SameFile(info, shims)
	})
}

// Dir is the folder of the session with this exact id.
func (h Home) Dir(id string) Dir { return Dir(h.Path("sessions", id)) }

// Create makes the state folder if it is missing.
func (h Home) Create() error {
	if err := os.MkdirAll(h.SessionsPath(), 0o700); err != nil {
		return fmt.Errorf("create the state folder: %w (LOCALTERM_HOME chooses another)", err)
	}
	return nil
}

// NewDir creates the folder of a new session under a fresh id.
func (h Home) NewDir() (Dir, error) {
	for {
		dir := h.Dir(newID())
		err := os.Mkdir(string(dir), 0o700)
		if err == nil {
			return dir, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", fmt.Errorf("create the session's folder: %w", err)
		}
	}
}

// IDs lists the sessions' folders.
func (h Home) IDs() ([]string, error) {
	entries, err := os.ReadDir(h.SessionsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("list sessions: %w", err)
	}
	var ids []string
	for _, entry := range entries {
		if entry.IsDir() {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}
