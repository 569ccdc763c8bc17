package git

import (
	"context"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"localterm/registry/watch"
)

const (
	// lookDelay lets a command finish its writes, and so is the least time between two looks.
	lookDelay = 100 * time.Millisecond
	// retryDelay is the pause before a repository that could not be read is tried again.
	retryDelay = 2 * time.Second
	// birthTries is how many looks a .git gets to become a repository, as git init takes a moment.
	birthTries = 5
)

// Watch follows the repositories at or below dir, also those that appear later, and the one that
// contains dir. It returns at once; ready is closed when each has been read for the first time.
// happened and problem are called on the watch's own goroutine; problem hears "" when all is well again.
// stop does not wait for a call that is under way, so it may be called from one.
func Watch(folders *watch.Watcher, dir string, happened func(root string, events []string), problem func(string)) (ready <-chan struct{}, stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	w := &monitor{
		folders: folders, dir: dir, happened: happened, problem: problem,
		wake: make(chan struct{}, 1), due: map[string]set{}, problems: map[string]string{}, trees: map[string]*tree{},
	}
	done := make(chan struct{})
	go w.run(ctx, done)
	return done, stop
}

type monitor struct {
	folders  *watch.Watcher
	dir      string
	happened func(root string, events []string)
	problem  func(string)
	wake     chan struct{}

	// mu guards what the goroutine of Folders writes.
	mu       sync.Mutex
	due      map[string]set    // the roots to look at, with the names written there
	problems map[string]string // by the folder that has it

	// These belong to run.
	trees    map[string]*tree
	outer    string // the root above dir, of which Found would not tell again
	reported string
}

// A tree is a folder with a .git in it.
type tree struct {
	*repository // nil while it is none
	born        int64
	tries       int
	retry       *time.Timer
	unwatch     func()
}

func (w *monitor) run(ctx context.Context, ready chan<- struct{}) {
	standing, unwatch := w.folders.Add(&watch.Watch{
		Tree:    watch.Tree{Root: w.dir, Recursive: true},
		Found:   func(path string) { w.mark(filepath.Dir(path), "") },
		Problem: func(text string) { w.setProblem("", text) },
	})
	defer func() {
		unwatch()
		for _, t := range w.trees {
			t.unwatch()
		}
	}()
	await(ctx, standing)
	w.outer = rootAbove(w.dir)
	if w.outer != "" {
		w.mark(w.outer, "")
	}
	started := time.Now().Unix()
	w.lookAtDue(ctx, math.MaxInt64)
	close(ready)
	for await(ctx, w.wake) {
		// A repository may get its first commit before it is noticed, but one that is moved here brings no news.
		born := max(started, time.Now().Unix()-5)
		if await(ctx, time.After(lookDelay)) {
			w.lookAtDue(ctx, born)
		}
	}
}

func await[T any](ctx context.Context, signal <-chan T) bool {
	select {
	case <-signal:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// rootAbove is the root of the work tree that contains dir, if that is not dir itself.
func rootAbove(dir string) string {
	start, err := filepath.EvalSymlinks(dir)
	if err != nil {
		start = dir
	}
	for root := start; ; root = filepath.Dir(root) {
		if _, err := locate(root); err == nil && root != start {
			return root
		} else if err == nil || root == filepath.Dir(root) {
			return ""
		}
	}
}

func (w *monitor) mark(root, written string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.due[root] == nil {
		w.due[root] = set{}
	}
	w.due[root][written] = true
	w.signal()
}

func (w *monitor) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *monitor) setProblem(folder, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.problems[folder] != text {
		w.signal()
	}
	w.problems[folder] = text
	if text == "" {
		delete(w.problems, folder)
	}
}

func (w *monitor) lookAtDue(ctx context.Context, born int64) {
	w.mu.Lock()
	roots := slices.Sorted(maps.Keys(w.due))
	w.mu.Unlock()
	for _, root := range roots {
		if w.trees[root] == nil {
			w.trees[root] = &tree{born: born, unwatch: func() {}}
		}
		events, err := w.look(ctx, root, w.trees[root])
		if ctx.Err() != nil {
			return
		}
		w.settle(root, err)
		if len(events) > 0 {
			w.happened(root, events)
		}
	}
	w.mu.Lock()
	var first string
	if len(w.problems) > 0 {
		first = w.problems[slices.Min(slices.Collect(maps.Keys(w.problems)))]
	}
	w.mu.Unlock()
	if first != w.reported && w.problem != nil && ctx.Err() == nil {
		w.problem(first)
	}
	w.reported = first
}

func (w *monitor) look(ctx context.Context, root string, t *tree) ([]string, error) {
	found, err := locate(root)
	if err == nil && (t.repository == nil || found.gitDir != t.gitDir || found.hasTables() != t.hasTables()) {
		w.follow(ctx, t, found)
	}
	w.mu.Lock()
	written := w.due[root]
	delete(w.due, root)
	w.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return t.look(ctx, written, t.born)
}

func (w *monitor) follow(ctx context.Context, t *tree, r *repository) {
	w.release(t)
	standing, unwatch := w.folders.Add(&watch.Watch{
		Tree: watch.Tree{Root: r.commonDir, Recursive: true, Ignore: []string{"/{objects,modules,hooks,info,branches,lfs,annex,rr-cache,subtree-cache,svn}", "/logs/refs"}},
		Changed: func(change watch.Change) {
			if name, ok := r.concerns(change.Path); ok {
				if name == stashRef && !change.Created { // pack-refs removes it too
					name = ""
				}
				w.mark(r.root, name)
			}
		},
		Problem: func(text string) {
			if !exists(r.commonDir, "HEAD") { // it is gone, which the look will find
				text = ""
			}
			w.setProblem(r.gitDir, text)
			w.mark(r.root, "")
		},
	})
	t.repository, t.unwatch = r, unwatch
	await(ctx, standing)
}

func (w *monitor) release(t *tree) {
	if t.repository != nil {
		t.unwatch()
		w.setProblem(t.gitDir, "")
	}
	t.repository, t.unwatch = nil, func() {}
}

// settle acts on the outcome of a look: it reports a failure, and tries again or gives the folder up.
func (w *monitor) settle(root string, err error) {
	t, problem := w.trees[root], ""
	again := func(delay time.Duration) { t.retry = time.AfterFunc(delay, func() { w.mark(root, "") }) }
	if t.retry != nil {
		t.retry.Stop()
	}
	switch {
	case err == nil:
		t.tries = 0
	case !errors.Is(err, errNoRepository):
		problem = err.Error()
		again(retryDelay)
	case root == w.outer:
		w.release(t)
		t.born = time.Now().Unix()
		again(retryDelay)
	case exists(root, ".git") && t.tries < birthTries:
		t.tries++
		again(lookDelay << t.tries)
	default:
		w.release(t)
		delete(w.trees, root)
	}
	w.setProblem(root, problem)
}
