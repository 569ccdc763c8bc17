// Package trigger knows when something is due: schedules, and changes in folders.
package trigger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// retryEvery is how often a watch that has a problem is tried again.
const retryEvery = 2 * time.Second

// Change is something that happened in a watched folder.
type Change struct {
	// Path is relative to the watch's root. It is "" when anything may have changed, since changes were lost.
	Path    string
	Created bool
}

// A Watch follows one folder. Its functions run on the goroutine of Folders.Run: they must be quick.
type Watch struct {
	Tree
	Changed func(Change)
	// Problem, which is optional, hears why the watch is not whole, and "" once it is.
	Problem func(string)
	// Found, which is optional, hears of each .git in the tree as it is first walked or later appears.
	Found func(path string)

	real    string // Root without links, or "" while it is not watched
	problem string
	started bool
}

// Folders serves all watches with one inotify instance, and one kernel watch for each folder however many want it.
type Folders struct {
	mu      sync.Mutex
	pending []func() // what Run has yet to do
	wake    chan struct{}

	// These belong to Run.
	watcher *fsnotify.Watcher
	watches []*Watch
	folders map[string]struct{}
}

// NewFolders makes a Folders. It takes nothing from the system until something is watched.
func NewFolders() *Folders {
	return &Folders{wake: make(chan struct{}, 1), folders: map[string]struct{}{}}
}

// Add starts a watch. ready is closed once it stands, or has reported its problem.
func (f *Folders) Add(w *Watch) (ready <-chan struct{}, remove func()) {
	done := make(chan struct{})
	f.later(func() {
		f.start(w)
		f.watches = append(f.watches, w)
		close(done)
	})
	return done, func() {
		f.later(func() {
			f.watches = slices.DeleteFunc(f.watches, func(other *Watch) bool { return other == w })
			f.forget(func(dir string) bool { return w.covers(dir) && !f.wanted(dir) })
		})
	}
}

func (f *Folders) later(work func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pending = append(f.pending, work)
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// Run serves the watches until ctx ends.
func (f *Folders) Run(ctx context.Context) {
	var retry <-chan time.Time
	for {
		var changes <-chan fsnotify.Event
		var overflows <-chan error
		if f.watcher != nil {
			changes, overflows = f.watcher.Events, f.watcher.Errors
		}
		if retry == nil && slices.ContainsFunc(f.watches, func(w *Watch) bool { return w.problem != "" }) {
			retry = time.After(retryEvery)
		}
		select {
		case <-f.wake:
			f.mu.Lock()
			work := f.pending
			f.pending = nil
			f.mu.Unlock()
			for _, do := range work {
				do()
			}
		case change := <-changes:
			f.handle(change)
		case <-overflows:
			f.restart(func(*Watch) bool { return true })
		case <-retry:
			retry = nil
			f.restart(func(w *Watch) bool { return w.problem != "" })
		case <-ctx.Done():
			if f.watcher != nil {
				f.watcher.Close()
			}
			return
		}
	}
}

func (f *Folders) restart(which func(*Watch) bool) {
	for _, w := range f.watches {
		if hadProblem := w.problem != ""; which(w) {
			if f.start(w); !hadProblem {
				w.Changed(Change{})
			}
		}
	}
}

func (f *Folders) start(w *Watch) {
	real, err := filepath.EvalSymlinks(w.Root)
	if err == nil && f.watcher == nil {
		f.watcher, err = fsnotify.NewWatcher()
	}
	again, returned := w.started, w.started && w.real == ""
	if w.real, w.started = real, true; err != nil {
		w.real = ""
	} else if w.Found != nil || again || !slices.ContainsFunc(f.watches, w.isTwinOf) {
		err = f.walk(w, real, returned)
	}
	w.report(err)
}

// isTwinOf says whether other has every folder that a new watch needs, which spares it the walk.
func (w *Watch) isTwinOf(other *Watch) bool {
	return other != w && other.problem == "" && other.real == w.real && other.Recursive == w.Recursive && slices.Equal(other.Ignore, w.Ignore)
}

func (w *Watch) report(err error) {
	var problem string
	switch {
	case errors.Is(err, syscall.ENOSPC):
		problem = "the system's limit on inotify watches is reached: raise fs.inotify.max_user_watches, or ignore some folders"
	case errors.Is(err, syscall.EMFILE):
		problem = "the system's limit on inotify instances or open files is reached: raise fs.inotify.max_user_instances"
	case errors.Is(err, fs.ErrNotExist):
		problem = fmt.Sprintf("the folder %s is gone; the watch resumes when it is back", w.Root)
	case err != nil:
		problem = fmt.Sprintf("cannot watch %s: %v", w.Root, err)
	}
	if problem != w.problem && w.Problem != nil {
		w.Problem(problem)
	}
	w.problem = problem
}

// walk watches dir and the folders below it. In a new folder, files land before the watch does, so it reports those.
func (f *Folders) walk(w *Watch, dir string, isNew bool) error {
	if _, watched := f.folders[dir]; !watched {
		if err := f.watcher.Add(dir); err != nil {
			return err
		}
		f.folders[dir] = struct{}{}
	}
	if !w.Recursive && !isNew {
		return nil
	}
	entries, _ := os.ReadDir(dir) // it may be gone again
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if isNew {
			w.tell(path, true)
		} else if entry.Name() == ".git" && w.Found != nil {
			w.Found(path)
		}
		if entry.IsDir() && w.covers(path) {
			if err := f.walk(w, path, isNew); isLimit(err) {
				return err
			}
		}
	}
	return nil
}

// isLimit tells the errors that spoil a whole watch from those of one folder that is gone or closed to us.
func isLimit(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) }

func (w *Watch) tell(path string, created bool) {
	if filepath.Base(path) == ".git" && created && w.Found != nil {
		w.Found(path)
	}
	if relative, ok := below(w.real, path); ok && !w.ignores(relative) {
		w.Changed(Change{relative, created})
	}
}

func (w *Watch) covers(dir string) bool {
	relative, ok := below(w.real, dir)
	return dir == w.real || ok && w.Recursive && !w.ignores(relative)
}

func (f *Folders) wanted(dir string) bool {
	return slices.ContainsFunc(f.watches, func(w *Watch) bool { return w.covers(dir) })
}

func (f *Folders) forget(which func(dir string) bool) {
	for dir := range f.folders {
		if which(dir) {
			_ = f.watcher.Remove(dir) // the kernel has dropped that of a deleted folder
			delete(f.folders, dir)
		}
	}
}

func (f *Folders) handle(event fsnotify.Event) {
	path, created := event.Name, event.Has(fsnotify.Create)
	if _, watched := f.folders[path]; watched && event.Has(fsnotify.Rename) {
		f.forget(func(dir string) bool { _, inside := below(path, dir); return inside || dir == path })
	} else if watched && event.Has(fsnotify.Remove) {
		delete(f.folders, path)
	}
	var isNewFolder bool
	if created {
		info, err := os.Lstat(path)
		isNewFolder = err == nil && info.IsDir()
	}
	for _, w := range f.watches {
		if _, watched := f.folders[w.real]; w.real != "" && !watched && w.problem == "" {
			w.real = ""
			w.report(fs.ErrNotExist)
			f.later(func() { f.restart(func(other *Watch) bool { return other == w && w.problem != "" }) }) // it may be back already
		}
		if !w.covers(filepath.Dir(path)) {
			continue
		}
		if w.tell(path, created); isNewFolder && w.covers(path) {
			if err := f.walk(w, path, true); isLimit(err) {
				w.report(err)
			}
		}
	}
}
