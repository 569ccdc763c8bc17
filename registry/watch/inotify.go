//go:build !darwin && !kqueue

package watch

import (
	"errors"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// onlyParentSeesDeletion is true as inotify reports a folder's own deletion only once no process stands in it.
const onlyParentSeesDeletion = true

// limitProblem explains an error that says that the system can watch no more. For any other it is "".
func limitProblem(err error) string {
	switch {
	case errors.Is(err, syscall.ENOSPC):
		return "the system's limit on inotify watches is reached: raise fs.inotify.max_user_watches, or ignore some folders"
	case errors.Is(err, syscall.EMFILE):
		return "the system's limit on inotify instances or open files is reached: raise fs.inotify.max_user_instances"
	}
	return ""
}

type inotify struct {
	watcher *Watcher
	kernel  *fsnotify.Watcher
}

func newBackend(watcher *Watcher) (backend, error) {
	kernel, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	b := &inotify{watcher, kernel}
	go b.readEvents()
	go b.readErrors()
	return b, nil
}

func (b *inotify) add(dir string, _ detail) error { return b.kernel.Add(dir) }

func (b *inotify) remove(dir string) {
	_ = b.kernel.Remove(dir) // the kernel may have dropped the watch of a deleted folder
}

func (b *inotify) close() { b.kernel.Close() }

func (b *inotify) readEvents() {
	for e := range b.kernel.Events {
		b.watcher.handOver(func() { b.handle(e) })
	}
}

// readErrors has a goroutine of its own, as fsnotify sends some errors under the lock that Add and Remove take.
func (b *inotify) readErrors() {
	for err := range b.kernel.Errors {
		if errors.Is(err, fsnotify.ErrEventOverflow) {
			b.watcher.enqueue(b.recoverFromOverflow)
		}
	}
}

// recoverFromOverflow watches every folder anew, as any of them may have been replaced unnoticed.
func (b *inotify) recoverFromOverflow() {
	for dir := range b.watcher.folders {
		b.watcher.removeFolder(dir)
	}
	for _, w := range b.watcher.watches {
		b.watcher.restart(w)
	}
}

func (b *inotify) handle(e fsnotify.Event) {
	path := filepath.Clean(e.Name)
	if e.Has(fsnotify.Rename) && b.watcher.isWatched(path) {
		b.removeRenamed(path)
	}
	b.watcher.handle(event{path: path, created: e.Has(fsnotify.Create), removed: e.Has(fsnotify.Remove)})
}

// removeRenamed stops watching a tree under its old name. If a walk has already met it under its new name,
// the kernel gave both names one watch, so the new name needs another.
func (b *inotify) removeRenamed(oldPath string) {
	for dir := range b.watcher.folders {
		if Within(oldPath, dir) {
			b.watcher.removeFolder(dir)
		}
	}
	inKernel := b.kernel.WatchList()
	if len(inKernel) == len(b.watcher.folders) {
		return
	}
	slices.Sort(inKernel)
	for dir := range b.watcher.folders {
		if _, found := slices.BinarySearch(inKernel, dir); !found {
			_ = b.kernel.Add(dir) // if it is gone, an event will say so
		}
	}
}
