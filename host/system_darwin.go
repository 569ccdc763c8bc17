package host

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

func sleepPrecisely(d time.Duration) { time.Sleep(d) }

// watchDeletions watches for changes to the entries of a folder. Writes to its files are none.
func watchDeletions(path string) (await, stop func(), err error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	queue, err := unix.Kqueue()
	if err != nil {
		folder.Close()
		return nil, nil, err
	}
	stop = func() {
		folder.Close()
		unix.Close(queue)
	}
	events := []unix.Kevent_t{{
		Ident: uint64(folder.Fd()), Filter: unix.EVFILT_VNODE, Flags: unix.EV_ADD | unix.EV_CLEAR,
		Fflags: unix.NOTE_WRITE | unix.NOTE_DELETE,
	}}
	if _, err := unix.Kevent(queue, events, nil, nil); err != nil {
		stop()
		return nil, nil, err
	}
	await = func() { _, _ = unix.Kevent(queue, nil, events, nil) } // waking early is harmless
	return await, stop, nil
}
