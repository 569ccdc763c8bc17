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
	// scanDelay lets a command finish its writes, and so is the least time between two scans.
	scanDelay = 100 * time.Millisecond
	// retryDelay is the pause before a repository that could not be read is tried again.
	retryDelay = 2 * time.Second
	// initAttempts is how many scans a .git gets to become a repository, as git init takes a moment.
	initAttempts = 5
)

// Watch follows the repositories at or below dir, also those that appear later, and the one that
// contains dir. It returns at once; ready is closed when each has been read for the first time.
// onEvents and problem are called on the watch's own goroutine; problem gets "" when all is well again.
// stop does not wait for a call that is under way, so it may be called from one.
func Watch(watcher *watch.Watcher, dir string, onEvents func(root string, events []string), problem func(string)) (ready <-chan struct{}, stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	m := &monitor{
		watcher: watcher, dir: dir, onEvents: onEvents, problem: problem,
		wake: make(chan struct{}, 1), due: map[string]set{}, problems: map[string]string{}, roots: map[string]*trackedRoot{},
	}
	done := make(chan struct{})
	go m.run(ctx, done)
	return done, stop
}

type monitor struct {
	watcher  *watch.Watcher
	dir      string
	onEvents func(root string, events []string)
	problem  func(string)
	wake     chan struct{}

	// mu guards what the watcher's goroutine writes.
	mu       sync.Mutex
	due      map[string]set    // the roots to scan, with the names written there
	problems map[string]string // by the folder that has it

	// These belong to run.
	roots     map[string]*trackedRoot
	outerRoot string // the root above dir, which Found never reports
	reported  string
}

// A trackedRoot is a folder with a .git in it.
type trackedRoot struct {
	*repository       // nil while it is none
	reportSince int64 // in Unix seconds: the first scan reports the commands logged since then
	tries       int
	retry       *time.Timer
	unwatch     func()
}

func (m *monitor) run(ctx context.Context, ready chan<- struct{}) {
	started, unwatch := m.watcher.Add(&watch.Watch{
		Tree:    watch.Tree{Root: m.dir, Recursive: true},
		Found:   func(path string) { m.markDue(filepath.Dir(path), "") },
		Problem: func(text string) { m.setProblem("", text) },
	})
	defer func() {
		unwatch()
		for _, t := range m.roots {
			t.unwatch()
		}
	}()
	await(ctx, started)
	m.outerRoot = rootAbove(m.dir)
	if m.outerRoot != "" {
		m.markDue(m.outerRoot, "")
	}
	startedAt := time.Now().Unix()
	m.scanDue(ctx, math.MaxInt64)
	close(ready)
	for await(ctx, m.wake) {
		// A repository may get its first commit before it is noticed, so its last seconds count.
		// The older commits of one that was moved here do not.
		reportSince := max(startedAt, time.Now().Unix()-5)
		if await(ctx, time.After(scanDelay)) {
			m.scanDue(ctx, reportSince)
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
		_, err := locate(root)
		isRepository := err == nil
		if isRepository && root != start {
			return root
		}
		if isRepository || root == filepath.Dir(root) {
			return ""
		}
	}
}

func (m *monitor) markDue(root, written string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.due[root] == nil {
		m.due[root] = set{}
	}
	m.due[root][written] = true
	m.signal()
}

func (m *monitor) signal() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

func (m *monitor) setProblem(folder, text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.problems[folder] != text {
		m.signal()
	}
	m.problems[folder] = text
	if text == "" {
		delete(m.problems, folder)
	}
}

func (m *monitor) scanDue(ctx context.Context, reportSince int64) {
	m.mu.Lock()
	roots := slices.Sorted(maps.Keys(m.due))
	m.mu.Unlock()
	for _, root := range roots {
		if m.roots[root] == nil {
			m.roots[root] = &trackedRoot{reportSince: reportSince, unwatch: func() {}}
		}
		events, err := m.scan(ctx, root, m.roots[root])
		if ctx.Err() != nil {
			return
		}
		m.handleResult(root, err)
		if len(events) > 0 {
			m.onEvents(root, events)
		}
	}
	first := m.firstProblem()
	if first != m.reported && m.problem != nil && ctx.Err() == nil {
		m.problem(first)
	}
	m.reported = first
}

// firstProblem is that of the folder whose path sorts first, or "".
func (m *monitor) firstProblem() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.problems) == 0 {
		return ""
	}
	folders := slices.Sorted(maps.Keys(m.problems))
	return m.problems[folders[0]]
}

// isFollowing is false once the repository has been replaced, or has changed its format of refs.
func (t *trackedRoot) isFollowing(r *repository) bool {
	return t.repository != nil && t.gitDir == r.gitDir && t.hasTables() == r.hasTables()
}

func (m *monitor) scan(ctx context.Context, root string, t *trackedRoot) ([]string, error) {
	found, err := locate(root)
	if err == nil && !t.isFollowing(found) {
		m.follow(ctx, t, found)
	}
	m.mu.Lock()
	written := m.due[root]
	delete(m.due, root)
	m.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return t.scan(ctx, written, t.reportSince)
}

func (m *monitor) follow(ctx context.Context, t *trackedRoot, r *repository) {
	m.release(t)
	started, unwatch := m.watcher.Add(&watch.Watch{
		Tree: watch.Tree{Root: r.commonDir, Recursive: true, Ignore: []string{"/{objects,modules,hooks,info,branches,lfs,annex,rr-cache,subtree-cache,svn}", "/logs/refs"}},
		Changed: func(change watch.Change) {
			if name, ok := r.relevantName(change.Path); ok {
				if name == stashRef && !change.Created { // pack-refs removes it too
					name = ""
				}
				m.markDue(r.root, name)
			}
		},
		Problem: func(text string) {
			if !exists(r.commonDir, "HEAD") { // it is gone, which the scan will find
				text = ""
			}
			m.setProblem(r.gitDir, text)
			m.markDue(r.root, "")
		},
	})
	t.repository = r
	t.unwatch = unwatch
	await(ctx, started)
}

func (m *monitor) release(t *trackedRoot) {
	if t.repository != nil {
		t.unwatch()
		m.setProblem(t.gitDir, "")
	}
	t.repository = nil
	t.unwatch = func() {}
}

// handleResult acts on the outcome of a scan: it reports a failure, and tries again or gives the folder up.
func (m *monitor) handleResult(root string, err error) {
	t := m.roots[root]
	var problem string
	retryAfter := func(delay time.Duration) { t.retry = time.AfterFunc(delay, func() { m.markDue(root, "") }) }
	if t.retry != nil {
		t.retry.Stop()
	}
	switch {
	case err == nil:
		t.tries = 0
	case !errors.Is(err, errNoRepository):
		problem = err.Error()
		retryAfter(retryDelay)
	case root == m.outerRoot:
		m.release(t)
		t.reportSince = time.Now().Unix()
		retryAfter(retryDelay)
	case exists(root, ".git") && t.tries < initAttempts:
		t.tries++
		retryAfter(scanDelay << t.tries)
	default:
		m.release(t)
		delete(m.roots, root)
	}
	m.setProblem(root, problem)
}
