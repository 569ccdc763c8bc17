package registry

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Dir is the absolute path of one session's folder.
type Dir string

// Files of a session that more than one package names.
const (
	SocketFile     = "host.sock"
	ScrollbackFile = "scrollback.log"
	AgentLinkFile  = "agent"
	KeysFile       = "spent.keys"
	EnvFile        = "env.age"
	metaFile       = "meta.json"
	lockFile       = "host.lock"
)

// MaxSocketPath is the longest address that a socket can have on every system that localterm runs on.
const MaxSocketPath = 103

// ID is the id of the session.
func (d Dir) ID() string { return filepath.Base(string(d)) }

// Home is the state folder that the session belongs to.
func (d Dir) Home() Home { return Home(filepath.Dir(filepath.Dir(string(d)))) }

// Path names a file of the session.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// Alive says whether a host holds the session's lock. A pid proves nothing: pids are reused.
func (d Dir) Alive() bool { return IsLocked(d.Path(lockFile)) || d.runsWithoutLock() }

// AwaitEnd returns once no host holds the session's lock.
func (d Dir) AwaitEnd(ctx context.Context) error {
	for pause := 200 * time.Microsecond; d.Alive(); pause = min(2*pause, 20*time.Millisecond) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
	return nil
}

// Remove deletes an ended session. It fails with ErrClaimed for one that runs.
func (d Dir) Remove() error {
	claim, err := d.Claim()
	if err != nil {
		return err
	}
	defer claim.Release()
	// The record goes first, so that readers see a whole session or none.
	if err := os.Remove(d.Path(metaFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return d.RemoveFolder()
}

// RemoveFolder deletes the folder, also if a caller stores a file in it meanwhile, as one does with a cursor.
func (d Dir) RemoveFolder() (err error) {
	const tries = 5
	for range tries {
		err = os.RemoveAll(string(d))
		if !errors.Is(err, syscall.ENOTEMPTY) {
			break
		}
	}
	return err
}
