package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"localterm/registry/atomicfile"
)

// A Claim is the right to write a session's files. A host keeps one for its whole life.
type Claim struct {
	dir           Dir
	lock          *flock.Flock
	markedRunning bool
}

// ErrClaimed means that a host holds the session.
var ErrClaimed = errors.New("the session is running")

// Claim takes the session's lock. It waits up to a second, as readers hold the lock briefly.
func (d Dir) Claim() (*Claim, error) {
	if d.runsWithoutLock() {
		return nil, ErrClaimed
	}
	return d.takeLock()
}

func (d Dir) takeLock() (*Claim, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	lock := flock.New(d.Path(lockFile))
	_, err := lock.TryLockContext(ctx, time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrClaimed
	}
	if err != nil {
		return nil, fmt.Errorf("lock session %s: %w", d.ID(), err)
	}
	return &Claim{dir: d, lock: lock}, nil
}

// Read is the session's record as it was last stored.
func (c *Claim) Read() (Meta, error) { return c.dir.storedMeta() }

// ReadEnded is Read for a holder that is not the session's host: a record that says running is a lost one.
func (c *Claim) ReadEnded() (Meta, error) {
	meta, err := c.Read()
	if err == nil && meta.Status == Running {
		meta = c.dir.asLost(meta)
	}
	return meta, err
}

// Write replaces the session's record.
func (c *Claim) Write(meta Meta) error {
	if err := c.prepare(&meta); err != nil {
		return err
	}
	return atomicfile.WriteJSON(c.dir.Path(metaFile), meta)
}

// prepare sets the version, and adds a running session to the running folder.
func (c *Claim) prepare(meta *Meta) (err error) {
	meta.Version = metaVersion
	if meta.Status == Running && !c.markedRunning {
		err = c.dir.markRunning()
		c.markedRunning = err == nil
	}
	return err
}

// WriteUnsynced is Write for a session that will be gone before a sync could matter.
func (c *Claim) WriteUnsynced(meta Meta) error {
	if err := c.prepare(&meta); err != nil {
		return err
	}
	data, _ := json.Marshal(meta) // a Meta always encodes
	temp := c.dir.Path("." + metaFile)
	if err := os.WriteFile(temp, data, 0o600); err != nil {
		return err
	}
	return os.Rename(temp, c.dir.Path(metaFile))
}

// Reserve pads the lock file, so that WriteLast finds room on a disk that has filled since.
func (c *Claim) Reserve() error {
	return os.WriteFile(c.dir.Path(lockFile), make([]byte, 8<<10), 0o600)
}

// WriteLast is Write with the reserved room given back first.
func (c *Claim) WriteLast(meta Meta) error {
	_ = os.Truncate(c.dir.Path(lockFile), 0) // without the room, the write may still succeed
	return c.Write(meta)
}

// Release gives the lock up.
func (c *Claim) Release() {
	os.Remove(c.dir.runningMark())
	c.lock.Close()
}

// IsIntact says whether the lock and the record are still in the session's folder.
func (c *Claim) IsIntact() bool {
	_, err := os.Stat(c.dir.Path(metaFile))
	return err == nil && c.holdsLockFile()
}

func (c *Claim) holdsLockFile() bool {
	held, heldErr := c.lock.Stat()
	named, namedErr := os.Stat(c.dir.Path(lockFile))
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// Restore takes the lock anew if its file has been deleted. It fails with ErrClaimed if another host has been quicker.
func (c *Claim) Restore() error {
	c.markedRunning = false
	if c.holdsLockFile() {
		return nil
	}
	fresh, err := c.dir.takeLock()
	if err != nil {
		return err
	}
	c.lock.Close()
	c.lock = fresh.lock
	return c.Reserve()
}
