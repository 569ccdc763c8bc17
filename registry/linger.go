package registry

import (
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// A Linger is a locked file that a host keeps for a short while after its program has ended. It detects a shutdown:
// that may kill the program first, which looks like a normal end, but it then kills the host, which leaves the file behind.
type Linger struct {
	dir  Dir
	lock *flock.Flock
}

// MayBeShutdown is true of an end that localterm did not bring about.
func (m Meta) MayBeShutdown() bool { return m.Reason == ReasonExit || m.Reason == ReasonSignal }

// lingerPath has the host's pid, as the session may be revived while an earlier host lingers.
func (d Dir) lingerPath(pid int) string { return d.Path(fmt.Sprintf("linger.%d.lock", pid)) }

// Linger creates this process's file. Call it before the end is recorded, so that a shutdown at any time reads as lost.
func (d Dir) Linger() (*Linger, error) {
	lock := flock.New(d.lingerPath(os.Getpid()))
	if err := lock.Lock(); err != nil {
		os.Remove(lock.Path())
		return nil, err
	}
	return &Linger{d, lock}, nil
}

// Finish removes the file, since no shutdown has come.
func (l *Linger) Finish() {
	defer l.lock.Close()
	os.Remove(l.lock.Path())
	if folder, err := os.Open(string(l.dir)); err == nil {
		_ = folder.Sync() // or a power cut might bring the file back
		folder.Close()
	}
}

// Cut gives the lock up and leaves the file, as the host's death would.
func (l *Linger) Cut() { l.lock.Close() }

func (d Dir) lingerWasInterrupted(pid int) bool {
	path := d.lingerPath(pid)
	if IsLocked(path) {
		return false
	}
	_, err := os.Stat(path) // after the lock, since Finish removes the file first
	return err == nil
}
