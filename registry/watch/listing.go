//go:build darwin || kqueue

package watch

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// coarsestClock is the longest tick of a file system's timestamps, which is FAT's.
const coarsestClock = 2 * time.Second

// A stamp is what a comparison knows of a file. It leaves out the inode's change time, which Spotlight moves.
type stamp struct {
	inode    uint64
	mode     fs.FileMode
	size     int64
	modified int64 // in nanoseconds
}

// stampOf does not follow a link.
func stampOf(path string) (stamp, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return stamp{}, err
	}
	return stamp{info.Sys().(*syscall.Stat_t).Ino, info.Mode(), info.Size(), info.ModTime().UnixNano()}, nil
}

func (s stamp) isSameFile(other stamp) bool {
	return s.inode == other.inode && s.mode.Type() == other.mode.Type()
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// A listing is a folder as it was last seen.
type listing struct {
	path       string
	detail     detail
	stamp      stamp
	descriptor int
	entries    map[string]*entry
	readAt     time.Time
}

type entry struct {
	stamp      stamp
	descriptor int
}

// keeps says whether a listing of this detail has such an entry.
func (d detail) keeps(name string, isDir bool) bool {
	return d > repositories || isDir || name == gitName
}

// lacksDescriptor says whether only a poll would notice a write to this entry.
func (l *listing) lacksDescriptor(name string) bool {
	e := l.entries[name]
	return e != nil && l.detail == contents && e.stamp.mode.IsRegular() && e.descriptor == noDescriptor
}

// mayHaveChanged spares a poll from reading a folder of which only the names matter, and whose time is the same.
func (l *listing) mayHaveChanged() bool {
	readInSameTick := l.readAt.Sub(time.Unix(0, l.stamp.modified)) < coarsestClock
	if l.detail != repositories || readInSameTick {
		return true
	}
	current, err := stampOf(l.path)
	return err != nil || current != l.stamp
}

// list names the entries that a listing of this detail keeps, in order.
func list(dir string, d detail) (kept []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if d.keeps(e.Name(), e.IsDir()) {
			kept = append(kept, e.Name())
		}
	}
	return kept, err
}

// compare brings a listing up to date, opens the descriptors that it lacks, and returns what has changed.
func (b *kqueue) compare(folder *listing) (events []event, err error) {
	if folder.descriptor == noDescriptor { // before the folder is read, so that no change falls between the two
		folder.descriptor = b.openDescriptor(target{folder: folder})
	}
	began := time.Now()
	present, err := list(folder.path, folder.detail)
	if err != nil {
		return nil, err
	}
	folder.readAt = began
	for _, name := range slices.Sorted(maps.Keys(folder.entries)) {
		if _, found := slices.BinarySearch(present, name); !found {
			b.forgetEntry(folder, name)
			events = append(events, b.removalEvents(filepath.Join(folder.path, name))...)
		}
	}
	for _, name := range present {
		events = append(events, b.compareEntry(folder, name, false)...)
	}
	b.setPolled(folder, folder.descriptor == noDescriptor || slices.ContainsFunc(present, folder.lacksDescriptor))
	return events, nil
}

// compareEntry is compare for one entry. written is the kernel's word, which counts even if the stamp is the same.
func (b *kqueue) compareEntry(folder *listing, name string, written bool) (events []event) {
	path := filepath.Join(folder.path, name)
	known := folder.entries[name]
	current, err := stampOf(path)
	switch {
	case isAbsent(err) && known != nil:
		b.forgetEntry(folder, name)
		return b.removalEvents(path)
	case err != nil:
		return nil
	case known == nil || !known.stamp.isSameFile(current):
		if known != nil && known.stamp.mode.IsDir() {
			events = b.removalEvents(path)
		}
		b.forgetEntry(folder, name)
		folder.entries[name] = &entry{current, noDescriptor}
		b.openFile(folder, name)
		return append(events, event{path: path, created: true})
	}
	before := known.stamp
	known.stamp = current
	b.openFile(folder, name)
	// A subfolder's time moves with what happens in it, which is no change of the folder above.
	stampMatters := !current.mode.IsDir() || folder.detail == names
	if written || stampMatters && known.stamp != before {
		return []event{{path: path}}
	}
	return nil
}

// openFile gives an entry the descriptor that it lacks, if the budget allows.
func (b *kqueue) openFile(folder *listing, name string) {
	if !folder.lacksDescriptor(name) {
		return
	}
	e := folder.entries[name]
	e.descriptor = b.openDescriptor(target{folder, name})
	if e.descriptor == noDescriptor {
		return
	}
	// The kernel will not report a write that came just before, so the stamp must have it.
	current, err := stampOf(filepath.Join(folder.path, name))
	if err == nil && current.isSameFile(e.stamp) {
		e.stamp = current
	}
}

func (b *kqueue) forgetEntry(folder *listing, name string) {
	if e := folder.entries[name]; e != nil {
		b.closeDescriptor(&e.descriptor)
		delete(folder.entries, name)
	}
}

// removalEvents reports that path is gone, after all that is known to have been below it.
func (b *kqueue) removalEvents(path string) (events []event) {
	if folder := b.listings[path]; folder != nil {
		for name := range folder.entries {
			events = append(events, b.removalEvents(filepath.Join(path, name))...)
		}
	}
	return append(events, event{path: path, removed: true})
}

// changeDetail adds or drops the entries that differ between the two details. The others stay as they were
// last seen, so that the next comparison still reports their changes.
func (b *kqueue) changeDetail(folder *listing, wanted detail) error {
	before := folder.detail
	if wanted == before {
		return nil
	}
	present, err := list(folder.path, wanted)
	if err != nil {
		return err
	}
	folder.detail = wanted
	for name, e := range folder.entries {
		b.closeDescriptor(&e.descriptor)
		if !wanted.keeps(name, e.stamp.mode.IsDir()) {
			delete(folder.entries, name)
		}
	}
	for _, name := range present {
		if !before.keeps(name, isFolder(filepath.Join(folder.path, name))) {
			b.compareEntry(folder, name, false)
		}
	}
	// The next poll opens the descriptors that are lacking, and is the last if it gets them all.
	b.setPolled(folder, folder.descriptor == noDescriptor || wanted == contents)
	return nil
}
