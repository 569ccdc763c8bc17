package watch

import (
	"errors"
	"log/slog"
	"os"

	"golang.org/x/sys/unix"
)

// A kernelQueue is a kqueue of vnode events. kernel_standin.go has the same methods for tests on Linux.
type kernelQueue struct {
	descriptor int
	// Closing stopWriter ends read, which closing the queue itself might not.
	stopReader, stopWriter *os.File
}

func newKernelQueue() (*kernelQueue, error) {
	stopReader, stopWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	descriptor, err := unix.Kqueue() // a child does not inherit it
	if err != nil {
		stopReader.Close()
		stopWriter.Close()
		return nil, err
	}
	q := &kernelQueue{descriptor, stopReader, stopWriter}
	if err := q.register(int(stopReader.Fd()), unix.EVFILT_READ, 0); err != nil {
		q.close()
		q.release()
		return nil, err
	}
	return q, nil
}

func (q *kernelQueue) register(descriptor, filter int, notes uint32) error {
	change := unix.Kevent_t{Fflags: notes}
	unix.SetKevent(&change, descriptor, filter, unix.EV_ADD|unix.EV_CLEAR)
	_, err := unix.Kevent(q.descriptor, []unix.Kevent_t{change}, nil, nil)
	return err
}

// watch opens a file or folder. O_EVTONLY lets its volume be unmounted meanwhile.
func (q *kernelQueue) watch(path string) (descriptor int, err error) {
	descriptor, err = unix.Open(path, unix.O_EVTONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return noDescriptor, err
	}
	const notes = unix.NOTE_WRITE | unix.NOTE_EXTEND | unix.NOTE_ATTRIB | unix.NOTE_DELETE | unix.NOTE_RENAME | unix.NOTE_REVOKE
	if err := q.register(descriptor, unix.EVFILT_VNODE, notes); err != nil {
		q.unwatch(descriptor)
		return noDescriptor, err
	}
	return descriptor, nil
}

// unwatch closes a descriptor, which takes it off the queue.
func (q *kernelQueue) unwatch(descriptor int) { _ = unix.Close(descriptor) }

// read delivers notes until the queue is closed.
func (q *kernelQueue) read(deliver func([]note)) {
	events := make([]unix.Kevent_t, 256)
	for {
		count, err := unix.Kevent(q.descriptor, nil, events, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			slog.Error("changes in folders are no longer noticed", "err", err)
			return
		}
		var notes []note
		for _, e := range events[:count] {
			if e.Filter == unix.EVFILT_READ {
				q.release()
				return
			}
			notes = append(notes, note{descriptor: int(e.Ident), written: e.Fflags&unix.NOTE_WRITE != 0})
		}
		deliver(notes)
	}
}

func (q *kernelQueue) close() { q.stopWriter.Close() }

func (q *kernelQueue) release() {
	q.stopReader.Close()
	_ = unix.Close(q.descriptor)
}
