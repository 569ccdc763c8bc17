package registry

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// WithLock runs work while it holds the exclusive lock on the file at path.
func WithLock(path string, work func() error) error {
	lock := flock.New(path)
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	defer lock.Close()
	return work()
}

// IsLocked says whether some process holds the exclusive lock on the file at path.
func IsLocked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) // if in doubt it counts as locked, so that nothing is cleaned up
	}
	return !free
}
