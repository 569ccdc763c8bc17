package registry

import (
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// A Linger is a host's mark while it stays on after its program. A shutdown may reach the program first, which then
// seems to have ended by itself. But it ends the host too, by whatever signal, and so the mark is left behind.
type Linger struct {
	dir  Dir
	lock *flock.Flock
}

// MayBeShutdown is true of an end that localterm did not bring about.
func (m Meta) MayBeShutdown() bool { return m.Reason == ReasonExit || m.Reason == ReasonSignal }

// lingerPath has the host's pid, as the session may be revived while an earlier host lingers.
func (d Dir) lingerPath(pid int) string { return d.Path(fmt.Sprintf("linger.%d.lock", pid)) }

// Linger sets this process's mark. It comes before the record of the end, so that there is no moment without either.
func (d Dir) Linger() (*Linger, error) {
	lock := flock.New(d.lingerPath(os.Getpid()))
	if err := lock.Lock(); err != nil {
		os.Remove(lock.Path())
		return nil, err
	}
	return &Linger{d, lock}, nil
}

// Finish says that no shutdown has come.
func (l *Linger) Finish() {
	defer l.lock.Close()
	os.Remove(l.lock.Path())
	if folder, err := os.Open(string(l.dir)); err == nil {
		_ = folder.Sync() // or a power cut might bring the mark back
		folder.Close()
	}
}

// Cut gives the lock up and leaves the mark, as the host's death would.
func (l *Linger) Cut() { l.lock.Close() }

func (d Dir) lingerWasCut(pid int) bool {
	path := d.lingerPath(pid)
	if IsLocked(path) {
		return false
	}
	_, err := os.Stat(path) // after the lock, since Finish removes the mark first
	return err == nil
}
