package registry

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"localterm/registry/atomicfile"
)

// A Store is a versioned JSON file that any process may change. T is the whole file, and embeds atomicfile.Versioned.
//
// A missing file reads as empty. One that is damaged, or of a newer version, is an error, and no update overwrites it.
// The file's folder must exist before it is locked or written.
type Store[T atomicfile.Record] struct {
	Path    string
	Version int // the one that is written, and the newest that is read
	// Lock names the lock file, which lies beside Path. Stores may share one. It is unset where the caller locks.
	Lock string
	// Check, if set, rejects a file that parses but makes no sense.
	Check func(T) error
}

// ErrUnchanged is what an edit returns to end Update without a write, and without an error.
var ErrUnchanged = errors.New("nothing to change")

// A ReadError says that a store's file exists and cannot be used.
type ReadError struct{ error }

func (e ReadError) Unwrap() error { return e.error }

// ReadInto fills record from the file. What the file leaves out keeps its value, so record may hold defaults.
func (s Store[T]) ReadInto(record *T) (found bool, err error) {
	err = atomicfile.ReadJSON(s.Path, any(record).(atomicfile.Record), s.Version)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil && s.Check != nil {
		err = s.Check(*record)
	}
	if err != nil {
		return false, ReadError{err}
	}
	return true, nil
}

// Read returns the zero T for a missing file, and with an error.
func (s Store[T]) Read() (T, error) {
	var record, empty T
	if _, err := s.ReadInto(&record); err != nil {
		return empty, err
	}
	return record, nil
}

// Exists says whether the file has ever been written.
func (s Store[T]) Exists() bool {
	_, err := os.Stat(s.Path)
	return err == nil
}

// Write replaces the file. The caller holds the lock, and has read the file without an error.
func (s Store[T]) Write(record T) error {
	any(&record).(interface{ SetFormatVersion(int) }).SetFormatVersion(s.Version)
	return atomicfile.WriteJSON(s.Path, record)
}

// LockPath is the path of the lock file.
func (s Store[T]) LockPath() string { return filepath.Join(filepath.Dir(s.Path), s.Lock) }

// Locked reads the file under the lock, and keeps the lock while work runs. work may call Write.
func (s Store[T]) Locked(work func(T) error) error {
	return WithLock(s.LockPath(), func() error {
		record, err := s.Read()
		if err != nil {
			return err
		}
		return work(record)
	})
}

// Update stores what edit makes of the file. If edit fails, nothing is written.
func (s Store[T]) Update(edit func(*T) error) error {
	return s.Locked(func(record T) error {
		err := edit(&record)
		if errors.Is(err, ErrUnchanged) {
			return nil
		}
		if err != nil {
			return err
		}
		return s.Write(record)
	})
}

// File is a Store for a T that has no version field: the file holds {"version": N, "data": T}.
// The Files of one folder share a lock.
type File[T any] struct {
	Path    string
	Version int
}

type envelope[T any] struct {
	atomicfile.Versioned
	Data T `json:"data"`
}

func (f File[T]) store() Store[envelope[T]] {
	return Store[envelope[T]]{Path: f.Path, Version: f.Version, Lock: "files.lock"}
}

// Read is Store.Read.
func (f File[T]) Read() (T, error) {
	stored, err := f.store().Read()
	return stored.Data, err
}

// Update is Store.Update, and creates the folder if it is missing.
func (f File[T]) Update(edit func(*T) error) error {
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o700); err != nil {
		return err
	}
	return f.store().Update(func(stored *envelope[T]) error { return edit(&stored.Data) })
}
