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

// retryEvery is how often a watch that has a problem is tried again, and a link to its folder read again.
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
			f.release(w)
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
		if f.watcher != nil {
			changes = f.watcher.Events
		}
		if retry == nil && slices.ContainsFunc(f.watches, func(w *Watch) bool { return w.problem != "" || w.isLinked() }) {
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
		case <-retry:
			retry = nil
			f.restart(func(w *Watch) bool { return w.problem != "" || w.isRepointed() })
		case <-ctx.Done():
			if f.watcher != nil {
				f.watcher.Close()
			}
			return
		}
	}
}

// hearErrors has a goroutine of its own, as fsnotify sends some errors under the lock that Add and Remove take.
func (f *Folders) hearErrors(from <-chan error) {
	for err := range from {
		if errors.Is(err, fsnotify.ErrEventOverflow) {
			f.later(func() {
				f.forget(func(string) bool { return true }) // any of them may have been replaced unheard
				f.restart(func(*Watch) bool { return true })
			})
		}
	}
}

func (f *Folders) restart(which func(*Watch) bool) {
	for _, w := range f.watches {
		if hadProblem := w.problem != ""; which(w) {
			f.start(w)
			if !hadProblem {
				w.Changed(Change{})
			}
		}
	}
}

func (f *Folders) start(w *Watch) {
	real, err := filepath.EvalSymlinks(w.Root + "/.") // the dot refuses a file
	if err == nil && f.watcher == nil {
		f.watcher, err = fsnotify.NewWatcher()
		if err == nil {
			go f.hearErrors(f.watcher.Errors)
		}
	}
	again, returned := w.started, w.started && w.real == ""
	if err != nil || real != w.real {
		f.release(w)
	}
	w.started = true
	if err != nil {
		w.report(err)
		return
	}
	w.real = real
	if w.Found != nil || again || !slices.ContainsFunc(f.watches, w.isTwinOf) {
		// Only its parent tells at once that a folder is deleted while a process stands in it.
		_ = f.watch(filepath.Dir(real), again) // it may be closed to us
		err = f.walk(w, real, returned)
	}
	w.report(err)
}

func (w *Watch) isLinked() bool { return w.real != filepath.Clean(w.Root) }

// isRepointed says whether a link on the way to the root has come to lead elsewhere, of which the kernel says nothing.
func (w *Watch) isRepointed() bool {
	if !w.isLinked() {
		return false
	}
	real, _ := filepath.EvalSymlinks(w.Root)
	return real != w.real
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
	if err := f.watch(dir, isNew); err != nil {
		return err
	}
	if !w.Recursive && !isNew && w.Found == nil {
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

// watch asks the kernel about one folder. A new one may have taken the place of one that is watched.
func (f *Folders) watch(dir string, isNew bool) error {
	if _, watched := f.folders[dir]; watched && !isNew {
		return nil
	}
	err := f.watcher.Add(dir)
	if err == nil {
		f.folders[dir] = struct{}{}
	}
	return err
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

func (w *Watch) needs(dir string) bool {
	return w.real != "" && (w.covers(dir) || dir == filepath.Dir(w.real))
}

// release gives up the folders that only w needs.
func (f *Folders) release(w *Watch) {
	if w.real == "" {
		return
	}
	was := *w
	w.real = ""
	f.forget(func(dir string) bool {
		return was.needs(dir) && !slices.ContainsFunc(f.watches, func(other *Watch) bool { return other.needs(dir) })
	})
}

// moved forgets a folder that was renamed. If a walk has already met it under its new name, the kernel
// gave both names one watch, so the new name needs another.
func (f *Folders) moved(from string) {
	f.forget(func(dir string) bool { return Within(from, dir) })
	standing := f.watcher.WatchList()
	if len(standing) == len(f.folders) {
		return
	}
	slices.Sort(standing)
	for dir := range f.folders {
		if _, ok := slices.BinarySearch(standing, dir); !ok {
			_ = f.watcher.Add(dir) // if it is gone, the news of that is on its way
		}
	}
}

func (f *Folders) forget(which func(dir string) bool) {
	for dir := range f.folders {
		if which(dir) {
			f.drop(dir)
		}
	}
}

func (f *Folders) drop(dir string) {
	_ = f.watcher.Remove(dir) // the kernel may have dropped that of a deleted folder
	delete(f.folders, dir)
}

func (f *Folders) handle(event fsnotify.Event) {
	path, created := filepath.Clean(event.Name), event.Has(fsnotify.Create)
	if _, watched := f.folders[path]; watched && event.Has(fsnotify.Rename) {
		f.moved(path)
	} else if watched && event.Has(fsnotify.Remove) {
		f.drop(path)
	}
	var isNewFolder bool
	if created {
		info, err := os.Lstat(path)
		isNewFolder = err == nil && info.IsDir()
	}
	for _, w := range f.watches {
		if _, watched := f.folders[w.real]; w.real != "" && !watched && w.problem == "" {
			f.release(w)
			w.report(fs.ErrNotExist)
			f.later(func() { f.restart(func(other *Watch) bool { return other == w && w.problem != "" }) }) // it may be back already
		}
		if !w.covers(filepath.Dir(path)) && (path != w.real || !isNewFolder) { // a folder can be renamed over an empty root
			continue
		}
		w.tell(path, created)
		if isNewFolder && w.covers(path) {
			if err := f.walk(w, path, true); isLimit(err) {
				w.report(err)
			}
		}
	}
}
