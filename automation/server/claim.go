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
	tidy := func() {
		for _, name := range []string{control.PortFile, control.HostFile, control.PIDFile} {
			os.Remove(home.Path(name))
		}
	}
	lock := flock.New(home.Path(control.LockFile))
	if free, _ := lock.TryRLock(); free {
		tidy() // before the lock vouches for the files
		lock.Close()
	}
	if err := outwaitReaders(ctx, lock); err != nil {
		return nil, err
	}
	tidy()
	return func() {
		tidy()
		lock.Close()
	}, publish(home, control.PIDFile, strconv.Itoa(os.Getpid()))
}

// outwaitReaders takes the lock. Those who only look hold it for an instant, which on a loaded machine can be long.
func outwaitReaders(ctx context.Context, lock *flock.Flock) error {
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

// publish writes a bare value, whole or not at all. It means nothing after a reboot, so it is not synced.
func publish(home registry.Home, name, value string) error {
	draft := home.Path("." + name)
	if err := os.WriteFile(draft, []byte(value), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, home.Path(name))
}
