package server

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"localterm/automation/server/control"
	"localterm/registry"
)

// claim takes the supervisor's lock, and clears what a killed one has left.
func claim(ctx context.Context, home registry.Home) (release func(), err error) {
	if err := home.Create(); err != nil {
		return nil, err
	}
	removeFiles := func() {
		for _, name := range []string{control.PortFile, control.HostFile, control.PIDFile} {
			os.Remove(home.Path(name))
		}
	}
	lock := flock.New(home.Path(control.LockFile))
	if free, _ := lock.TryRLock(); free {
		removeFiles() // first, or a client that sees our lock would trust the old port
		lock.Close()
	}
	if err := lockAfterReaders(ctx, lock); err != nil {
		return nil, err
	}
	removeFiles()
	return func() {
		removeFiles()
		lock.Close()
	}, writeValue(home, control.PIDFile, strconv.Itoa(os.Getpid()))
}

// lockAfterReaders takes the lock. A client that probes it holds it for an instant, which on a loaded machine can be long.
func lockAfterReaders(ctx context.Context, lock *flock.Flock) error {
	const forSupervisor, forReaders = 200 * time.Millisecond, 5 * time.Second
	for began := time.Now(); ctx.Err() == nil; time.Sleep(time.Millisecond) {
		switch taken, err := lock.TryLock(); {
		case err != nil:
			return fmt.Errorf("lock %s: %w", lock.Path(), err)
		case taken:
			return nil
		case time.Since(began) > forSupervisor && registry.IsLocked(lock.Path()):
			return ErrRunning
		case time.Since(began) > forReaders:
			return fmt.Errorf("lock %s: a process that was stopped holds it", lock.Path())
		}
	}
	return ctx.Err()
}

// writeValue writes a bare value, whole or not at all. It means nothing after a reboot, so it is not synced.
func writeValue(home registry.Home, name, value string) error {
	draft := home.Path("." + name)
	if err := os.WriteFile(draft, []byte(value), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, home.Path(name))
}
