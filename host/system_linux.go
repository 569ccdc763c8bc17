package host

import (
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TCGETS, unix.TCSETS

// sleepPrecisely sleeps for less than the millisecond that Go's timers round up to.
func sleepPrecisely(d time.Duration) {
	length := unix.NsecToTimespec(d.Nanoseconds())
	_ = unix.Nanosleep(&length, nil) // waking early is harmless
}

// watchDeletions watches for files that leave a folder. It uses dnotify, since a user has only 128 inotify instances.
func watchDeletions(path string) (await, stop func(), err error) {
	const dnDelete, dnMultishot = 0x8, 0x80000000
	folder, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	deleted := make(chan os.Signal, 1)
	signal.Notify(deleted, unix.SIGIO)
	stop = func() {
		folder.Close()
		signal.Stop(deleted)
	}
	if _, _, errno := unix.Syscall(unix.SYS_FCNTL, folder.Fd(), unix.F_NOTIFY, dnDelete|dnMultishot); errno != 0 {
		stop()
		return nil, nil, errno
	}
	return func() { <-deleted }, stop, nil
}
