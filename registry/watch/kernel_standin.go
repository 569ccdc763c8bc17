//go:build linux && kqueue

package watch

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// A kernelQueue, in a build with the tag kqueue, stands in for macOS's kqueue so that tests on Linux can run the
// code above it. It is made of inotify, cut down to kqueue's rules:
//
//   - Each watched file and folder holds an open descriptor. What cannot be opened cannot be watched.
//   - A note names a descriptor, never a path. Notes for one descriptor merge until they are read.
//   - A file gets a note when it is written, changes attributes, is renamed or is deleted.
//   - A folder gets one for the same, and an entry that is added, removed or renamed counts as a write.
//     It gets none for a write to an entry, or for a change of an entry's attributes.
type kernelQueue struct {
	inotify int
	events  *os.File // the same descriptor, for reads that close can interrupt

	mu        sync.Mutex
	listeners map[source][]int // descriptors
	sources   map[int][]source // by descriptor
}

// A source is an inotify watch. With a name it stands for the deletion of that entry, which inotify tells an
// open folder only through its parent.
type source struct {
	watch int
	name  string
}

const (
	entryEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO
	allEvents   = entryEvents | unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_MOVE_SELF
)

func newKernelQueue() (*kernelQueue, error) {
	inotify, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	events := os.NewFile(uintptr(inotify), "inotify")
	return &kernelQueue{inotify: inotify, events: events, listeners: map[source][]int{}, sources: map[int][]source{}}, nil
}

func (q *kernelQueue) watch(path string) (descriptor int, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	descriptor, err = unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return noDescriptor, err
	}
	own, err := unix.InotifyAddWatch(q.inotify, fmt.Sprint("/proc/self/fd/", descriptor), allEvents)
	if err != nil {
		_ = unix.Close(descriptor)
		return noDescriptor, err
	}
	sources := []source{{watch: own}}
	if parent, err := unix.InotifyAddWatch(q.inotify, filepath.Dir(path), allEvents); err == nil {
		sources = append(sources, source{parent, filepath.Base(path)})
	}
	q.sources[descriptor] = sources
	for _, s := range sources {
		q.listeners[s] = append(q.listeners[s], descriptor)
	}
	return descriptor, nil
}

func (q *kernelQueue) unwatch(descriptor int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, s := range q.sources[descriptor] {
		q.listeners[s] = slices.DeleteFunc(q.listeners[s], func(other int) bool { return other == descriptor })
	}
	delete(q.sources, descriptor)
	_ = unix.Close(descriptor)
}

func (q *kernelQueue) read(deliver func([]note)) {
	buffer := make([]byte, 64<<10)
	for {
		count, err := q.events.Read(buffer)
		if err != nil {
			return
		}
		if notes := q.translate(buffer[:count]); notes != nil {
			deliver(notes)
		}
	}
}

func (q *kernelQueue) translate(records []byte) (notes []note) {
	q.mu.Lock()
	defer q.mu.Unlock()
	add := func(descriptors []int, written bool) {
		for _, descriptor := range descriptors {
			i := slices.IndexFunc(notes, func(n note) bool { return n.descriptor == descriptor })
			if i < 0 {
				notes = append(notes, note{descriptor, written})
			} else if written {
				notes[i].written = true
			}
		}
	}
	for len(records) > 0 {
		var header unix.InotifyEvent
		headerSize, _ := binary.Decode(records, binary.NativeEndian, &header) // the kernel gives whole records
		end := headerSize + int(header.Len)
		name := unix.ByteSliceToString(records[headerSize:end])
		records = records[end:]

		watched := q.listeners[source{watch: int(header.Wd)}]
		switch {
		case header.Mask&unix.IN_Q_OVERFLOW != 0: // a kqueue loses nothing
			for descriptor := range q.sources {
				add([]int{descriptor}, false)
			}
		case name == "":
			add(watched, header.Mask&unix.IN_MODIFY != 0)
		case header.Mask&entryEvents != 0:
			add(watched, true)
			if header.Mask&(unix.IN_DELETE|unix.IN_MOVED_TO) != 0 {
				add(q.listeners[source{int(header.Wd), name}], false)
			}
		}
	}
	return notes
}

func (q *kernelQueue) close() { q.events.Close() }
