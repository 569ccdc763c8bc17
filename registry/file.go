package registry

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"localterm/registry/atomicfile"
)

// File is a versioned JSON file that holds one T, and that any process may change.
type File[T any] struct {
	Path    string
	Version int
}

type envelope[T any] struct {
	atomicfile.Versioned
	Data T `json:"data"`
}

// Read gives the zero T for a file that does not exist.
func (f File[T]) Read() (T, error) {
	var stored envelope[T]
	err := atomicfile.ReadJSON(f.Path, &stored, f.Version)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return stored.Data, err
}

// Update stores what edit makes of the content, under a lock. A file that cannot be read stays as it is.
func (f File[T]) Update(edit func(*T) error) error {
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o700); err != nil {
		return err
	}
	return WithLock(filepath.Join(filepath.Dir(f.Path), "files.lock"), func() error {
		data, err := f.Read()
		if err == nil {
			err = edit(&data)
		}
		if err != nil {
			return err
		}
		return atomicfile.WriteJSON(f.Path, envelope[T]{atomicfile.Versioned{Version: f.Version}, data})
	})
}
