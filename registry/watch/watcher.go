// Package watch reports changes in folders. It uses inotify on Linux, and kqueue on macOS.
package watch

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// A backend is the system's means of watching single folders. It passes what it sees to Watcher.handle.
// Its methods are called on the goroutine of Run.
type backend interface {
	// add starts to watch dir, or changes the detail. dir may be a new folder in the place of a watched one.
	add(dir string, wanted detail) error
	remove(dir string)
	close()
}

// An event is a backend's report about one path.
type event struct {
	path    string
	created bool
	removed bool
}

// A Watcher serves many watches. It watches each folder once, however many of them cover it.
type Watcher struct {
	// retryEvery is how often a watch with a problem is started again, and a link to its root is read again.
	retryEvery time.Duration

	mu      sync.Mutex
	pending []func() // what Run has yet to do
	wake    chan struct{}
	work    chan func()
	stopped chan struct{}

	// Only the goroutine of Run uses these.
	backend backend // nil until something is watched
	watches []*Watch
	folders map[string]detail
}

// New makes a Watcher. It takes nothing from the system until something is watched.
func New() *Watcher {
	return &Watcher{
		retryEvery: 2 * time.Second,
		wake:       make(chan struct{}, 1),
		work:       make(chan func()),
		stopped:    make(chan struct{}),
		folders:    map[string]detail{},
	}
}

// Add starts a watch. ready is closed once it is in place, or has reported its problem.
func (wr *Watcher) Add(w *Watch) (ready <-chan struct{}, remove func()) {
	started := make(chan struct{})
	wr.enqueue(func() {
		wr.start(w)
		wr.watches = append(wr.watches, w)
		close(started)
	})
	remove = func() {
		wr.enqueue(func() {
			wr.watches = slices.DeleteFunc(wr.watches, func(other *Watch) bool { return other == w })
			wr.release(w)
		})
	}
	return started, remove
}

// enqueue leaves work for Run. It never blocks, so a watch's functions may call it.
func (wr *Watcher) enqueue(work func()) {
	wr.mu.Lock()
	defer wr.mu.Unlock()
	wr.pending = append(wr.pending, work)
	select {
	case wr.wake <- struct{}{}:
	default:
	}
}

// handOver blocks until Run takes work, so that a flood of events queues in the kernel and not in our memory.
func (wr *Watcher) handOver(work func()) {
	select {
	case wr.work <- work:
	case <-wr.stopped:
	}
}

func (wr *Watcher) runPending() {
	wr.mu.Lock()
	pending := wr.pending
	wr.pending = nil
	wr.mu.Unlock()
	for _, work := range pending {
		work()
	}
}

// Run serves the watches until ctx ends.
func (wr *Watcher) Run(ctx context.Context) {
	var retry <-chan time.Time
	for {
		if retry == nil && slices.ContainsFunc(wr.watches, (*Watch).needsRetryTimer) {
			retry = time.After(wr.retryEvery)
		}
		select {
		case <-wr.wake:
			wr.runPending()
		case work := <-wr.work:
			work()
		case <-retry:
			retry = nil
			for _, w := range wr.watches {
				if w.problem != "" || w.linkHasChanged() {
					wr.restart(w)
				}
			}
		case <-ctx.Done():
			close(wr.stopped)
			if wr.backend != nil {
				wr.backend.close()
			}
			return
		}
	}
}

// restart starts a watch again, and reports that anything may have changed. A watch that has a problem
// reports nothing, unless it is on a state folder: that is how those are polled.
func (wr *Watcher) restart(w *Watch) {
	hadProblem := w.problem != ""
	wr.start(w)
	if !hadProblem || w.isStateFolder {
		w.notify(Change{})
	}
}

func (wr *Watcher) start(w *Watch) {
	realRoot, err := filepath.EvalSymlinks(w.Root + "/.") // the dot refuses a file
	if err == nil && wr.backend == nil {
		wr.backend, err = newBackend(wr)
	}
	isRestart := w.started
	rootIsBack := isRestart && w.realRoot == ""
	w.started = true
	if err != nil || realRoot != w.realRoot {
		wr.release(w)
	}
	if err != nil {
		w.setProblem(err)
		return
	}
	w.realRoot = realRoot
	needsWalk := isRestart || w.Found != nil || !slices.ContainsFunc(wr.watches, w.isCoveredBy)
	if needsWalk {
		if w.needsParent() {
			_ = wr.addFolder(filepath.Dir(realRoot), w.detail(), isRestart) // we may lack the permission
		}
		err = wr.walk(w, realRoot, rootIsBack)
	}
	w.setProblem(err)
}

// walk watches dir and the folders below it. A new folder gets files before it is watched, so walk reports those.
func (wr *Watcher) walk(w *Watch, dir string, isNew bool) error {
	if err := wr.addFolder(dir, w.detail(), isNew); err != nil {
		return err
	}
	needsListing := w.Recursive || isNew || w.Found != nil
	if !needsListing {
		return nil
	}
	entries, _ := os.ReadDir(dir) // it may be gone again
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if isNew {
			w.report(path, true)
		} else if entry.Name() == gitName && w.Found != nil {
			w.Found(path)
		}
		if entry.IsDir() && w.covers(path) {
			// Other errors concern one folder, which is gone or which we may not read.
			if err := wr.walk(w, path, isNew); limitProblem(err) != "" {
				return err
			}
		}
	}
	return nil
}

// addFolder has the backend watch one folder. A new one may have taken the place of one that is watched.
func (wr *Watcher) addFolder(dir string, wanted detail, isNew bool) error {
	current := wr.folders[dir]
	if current >= wanted && !isNew {
		return nil
	}
	wanted = max(wanted, current)
	if err := wr.backend.add(dir, wanted); err != nil {
		return err
	}
	wr.folders[dir] = wanted
	return nil
}

func (wr *Watcher) isWatched(dir string) bool { return wr.folders[dir] != unwatched }

func (wr *Watcher) removeFolder(dir string) {
	wr.backend.remove(dir)
	delete(wr.folders, dir)
}

// release gives up the folders, and the detail, that only w needs.
func (wr *Watcher) release(w *Watch) {
	if w.realRoot == "" {
		return
	}
	released := *w
	w.realRoot = ""
	for dir, current := range wr.folders {
		if !released.needs(dir) {
			continue
		}
		wanted := wr.wantedDetail(dir)
		if wanted == unwatched {
			wr.removeFolder(dir)
		} else if wanted < current && wr.backend.add(dir, wanted) == nil {
			wr.folders[dir] = wanted
		}
	}
}

// wantedDetail is the most that any watch needs to know about dir.
func (wr *Watcher) wantedDetail(dir string) detail {
	wanted := unwatched
	for _, w := range wr.watches {
		if w.detail() > wanted && w.needs(dir) {
			wanted = w.detail()
		}
	}
	return wanted
}

func (wr *Watcher) handle(e event) {
	if e.removed && wr.isWatched(e.path) {
		wr.removeFolder(e.path)
	}
	isNewFolder := e.created && isFolder(e.path)
	for _, w := range wr.watches {
		wr.checkRoot(w)
		replacesRoot := isNewFolder && e.path == w.realRoot // a folder can be renamed over an empty one
		if !replacesRoot && !w.covers(filepath.Dir(e.path)) {
			continue
		}
		w.report(e.path, e.created)
		if isNewFolder && w.covers(e.path) {
			if err := wr.walk(w, e.path, true); limitProblem(err) != "" {
				w.setProblem(err)
			}
		}
	}
}

// checkRoot reports a watch whose root has just gone, and tries it again at once, as the root may be back already.
func (wr *Watcher) checkRoot(w *Watch) {
	wasWorking := w.realRoot != "" && w.problem == ""
	if !wasWorking || wr.isWatched(w.realRoot) {
		return
	}
	wr.release(w)
	w.setProblem(fs.ErrNotExist)
	wr.enqueue(func() {
		if w.problem != "" && slices.Contains(wr.watches, w) {
			wr.restart(w)
		}
	})
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
