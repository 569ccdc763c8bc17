//go:build darwin || kqueue

package watch

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// kqueue needs an open descriptor for each file and folder. For a folder it only says that the entries have changed,
// and nothing about the files or subfolders in it. So this backend keeps a listing of each folder and compares, and
// it polls the folders that its budget of descriptors does not cover.
//
// fsnotify's kqueue backend would not do: it opens every entry of a folder with no limit, and it stops reading a
// folder at the first entry that it cannot open, such as a dangling link.

const (
	onlyParentSeesDeletion = false

	// maxDescriptors is a Watcher's budget, unless a quarter of the process's limit is less.
	maxDescriptors = 2048
	// searchShare keeps the search for repositories in a large tree to this fraction of the budget.
	searchShare = 4

	minPollPause = time.Second
	// pollPauseFactor makes the pause this many times as long as a poll took, which bounds the use of the processor.
	pollPauseFactor = 20

	noDescriptor = -1
)

// limitProblem explains an error that says that the system can watch no more. For any other it is "".
func limitProblem(err error) string {
	if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
		return "the limit on open files is reached: raise it with `ulimit -n`, and restart the supervisor"
	}
	return ""
}

// A note is the kernel's word that something has happened to an open file or folder.
type note struct {
	descriptor int
	written    bool
}

// A target is what a descriptor is open on: a folder, or the file of this name in it.
type target struct {
	folder *listing
	name   string
}

type kqueue struct {
	watcher  *Watcher
	kernel   *kernelQueue
	budget   int
	open     map[int]target
	listings map[string]*listing

	polled    map[string]*listing
	pollTimer *time.Timer // nil while no poll is due
}

func newBackend(watcher *Watcher) (backend, error) {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return nil, err
	}
	kernel, err := newKernelQueue()
	if err != nil {
		return nil, err
	}
	b := &kqueue{
		watcher:  watcher,
		kernel:   kernel,
		budget:   int(min(maxDescriptors, limit.Cur/4)),
		open:     map[int]target{},
		listings: map[string]*listing{},
		polled:   map[string]*listing{},
	}
	go kernel.read(func(notes []note) {
		watcher.handOver(func() { b.handleNotes(notes) })
	})
	return b, nil
}

func (b *kqueue) add(dir string, wanted detail) error {
	stamp, err := stampOf(dir)
	if err != nil {
		return err
	}
	if known := b.listings[dir]; known != nil && known.stamp.isSameFile(stamp) {
		return b.changeDetail(known, wanted)
	}
	b.remove(dir)
	folder := &listing{path: dir, detail: wanted, stamp: stamp, descriptor: noDescriptor, entries: map[string]*entry{}}
	b.listings[dir] = folder
	if _, err := b.compare(folder); err != nil { // against an empty listing, nothing is news
		b.remove(dir)
		return err
	}
	return nil
}

func (b *kqueue) remove(dir string) {
	folder := b.listings[dir]
	if folder == nil {
		return
	}
	for _, e := range folder.entries {
		b.closeDescriptor(&e.descriptor)
	}
	b.closeDescriptor(&folder.descriptor)
	delete(b.listings, dir)
	delete(b.polled, dir)
}

func (b *kqueue) close() {
	for dir := range b.listings {
		b.remove(dir)
	}
	if b.pollTimer != nil {
		b.pollTimer.Stop()
	}
	b.kernel.close()
}

// openDescriptor gives noDescriptor if the budget is used up, or the target cannot be opened.
func (b *kqueue) openDescriptor(t target) int {
	budget := b.budget
	if t.folder.detail == repositories {
		budget /= searchShare
	}
	if len(b.open) >= budget {
		return noDescriptor
	}
	descriptor, err := b.kernel.watch(filepath.Join(t.folder.path, t.name))
	if err != nil {
		return noDescriptor
	}
	b.open[descriptor] = t
	return descriptor
}

func (b *kqueue) closeDescriptor(descriptor *int) {
	if *descriptor != noDescriptor {
		b.kernel.unwatch(*descriptor)
		delete(b.open, *descriptor)
		*descriptor = noDescriptor
	}
}

func (b *kqueue) handleNotes(notes []note) {
	for _, n := range notes {
		t, isOpen := b.open[n.descriptor]
		switch {
		case !isOpen: // it was closed after the kernel reported it
		case t.name == "":
			b.rescan(t.folder)
		default:
			b.dispatch(b.compareEntry(t.folder, t.name, n.written))
			if t.folder.lacksDescriptor(t.name) {
				b.setPolled(t.folder, true)
			}
		}
	}
}

func (b *kqueue) dispatch(events []event) {
	for _, e := range events {
		b.watcher.handle(e)
	}
}

// rescan reports what has changed in a folder, or that the folder is gone.
func (b *kqueue) rescan(folder *listing) {
	stamp, err := stampOf(folder.path)
	if isAbsent(err) || err == nil && !stamp.isSameFile(folder.stamp) {
		b.reportGone(folder)
		return
	}
	var events []event
	if err == nil {
		folder.stamp = stamp
		events, err = b.compare(folder)
	}
	if err != nil {
		b.setPolled(folder, true) // until it can be read again
	}
	b.dispatch(events)
}

// reportGone reports a folder that was deleted, moved or replaced, and then what has taken its place.
func (b *kqueue) reportGone(folder *listing) {
	parentPath, name := filepath.Dir(folder.path), filepath.Base(folder.path)
	if parent := b.listings[parentPath]; parent != nil {
		b.forgetEntry(parent, name)
	}
	b.dispatch(b.removalEvents(folder.path))
	if parent := b.listings[parentPath]; parent != nil {
		b.rescan(parent)
	}
}

func (b *kqueue) setPolled(folder *listing, polled bool) {
	if !polled || b.listings[folder.path] != folder {
		if b.polled[folder.path] == folder {
			delete(b.polled, folder.path)
		}
		return
	}
	b.polled[folder.path] = folder
	if b.pollTimer == nil {
		b.schedulePoll(minPollPause)
	}
}

func (b *kqueue) schedulePoll(pause time.Duration) {
	b.pollTimer = time.AfterFunc(pause, func() { b.watcher.handOver(b.poll) })
}

func (b *kqueue) poll() {
	began := time.Now()
	for _, dir := range slices.Sorted(maps.Keys(b.polled)) {
		folder := b.polled[dir]
		if folder != nil && folder.mayHaveChanged() { // an earlier rescan may have removed it
			b.rescan(folder)
		}
	}
	b.pollTimer = nil
	if len(b.polled) > 0 {
		b.schedulePoll(max(minPollPause, pollPauseFactor*time.Since(began)))
	}
}
