package server

import (
	"errors"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"localterm/automation/server/control"
	"localterm/registry"
)

func TestOnlyASupervisorIsSaidToBeRunning(t *testing.T) {
	const delay = 500 * time.Millisecond
	hold := func(t *testing.T, path string, take func(*flock.Flock) error) *flock.Flock {
		lock := flock.New(path)
		t.Cleanup(func() { lock.Close() })
		if err := take(lock); err != nil {
			t.Fatal(err)
		}
		return lock
	}
	for name, c := range map[string]struct {
		hinder func(t *testing.T, lockPath string)
		want   error
	}{
		"a supervisor": {func(t *testing.T, path string) { hold(t, path, (*flock.Flock).Lock) }, ErrRunning},
		"a slow reader": {func(t *testing.T, path string) {
			lock := hold(t, path, (*flock.Flock).RLock)
			time.AfterFunc(delay, func() { lock.Close() })
		}, nil},
		"a slow disk": {func(t *testing.T, path string) { // a FIFO cannot be opened until it has a writer
			if err := syscall.Mkfifo(path, 0o600); err != nil {
				t.Fatal(err)
			}
			writer := make(chan *os.File, 1)
			time.AfterFunc(delay, func() { file, _ := os.OpenFile(path, os.O_RDWR, 0); writer <- file })
			t.Cleanup(func() { (<-writer).Close() })
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := registry.Home(t.TempDir())
			c.hinder(t, home.Path(control.LockFile))
			release, err := claim(t.Context(), home)
			if err == nil {
				release()
			}
			if !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}
