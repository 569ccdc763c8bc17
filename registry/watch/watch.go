package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
)

const gitName = ".git"

// Change is something that happened in a watched folder.
type Change struct {
	// Path is relative to the watch's root. It is "" when anything may have changed, since events were lost.
	Path    string
	Created bool
}

// A Watch follows one tree. Its functions are optional. They run on the goroutine of Watcher.Run, so they must be quick.
type Watch struct {
	Tree
	Changed func(Change)
	// Problem is called with the reason why the watch does not work, and with "" once it works again.
	Problem func(string)
	// Found is called for each .git in the tree, both at the start and when one appears.
	Found func(path string)

	isStateFolder bool   // see Follow
	realRoot      string // Root without links, or "" while it is not watched
	problem       string
	started       bool
}

// A detail is how much must be noticed in a folder. inotify reports everything anyway, but kqueue needs a
// descriptor for each file whose content matters.
type detail int

const (
	unwatched    detail = iota
	repositories        // subfolders and .git entries that come and go
	names               // all entries that come, go or are replaced, and the times of subfolders
	contents            // all entries that come, go or are replaced, and writes to files
)

func (w *Watch) detail() detail {
	switch {
	case w.Changed == nil:
		return repositories
	case w.isStateFolder:
		return names
	}
	return contents
}

func (w *Watch) covers(dir string) bool {
	if dir == w.realRoot {
		return true
	}
	relative, isBelow := below(w.realRoot, dir)
	return isBelow && w.Recursive && !w.ignores(relative)
}

// needsParent is false for a state folder, whose parent is busy, and in which no shell stands.
func (w *Watch) needsParent() bool { return onlyParentSeesDeletion && !w.isStateFolder }

func (w *Watch) needs(dir string) bool {
	if w.realRoot == "" {
		return false
	}
	return w.covers(dir) || w.needsParent() && dir == filepath.Dir(w.realRoot)
}

// isCoveredBy says whether other already watches every folder that w needs.
func (w *Watch) isCoveredBy(other *Watch) bool {
	sameTree := other.realRoot == w.realRoot && other.Recursive == w.Recursive && slices.Equal(other.Ignore, w.Ignore)
	return other != w && sameTree && other.problem == "" && other.detail() >= w.detail()
}

func (w *Watch) needsRetryTimer() bool { return w.problem != "" || w.followsLink() }

// followsLink is false for a state folder, so that an idle supervisor has no timer.
func (w *Watch) followsLink() bool { return !w.isStateFolder && w.realRoot != filepath.Clean(w.Root) }

// linkHasChanged says whether a link on the way to the root now leads elsewhere. The kernel does not report that.
func (w *Watch) linkHasChanged() bool {
	if !w.followsLink() {
		return false
	}
	realRoot, _ := filepath.EvalSymlinks(w.Root)
	return realRoot != w.realRoot
}

// report passes a path on to the watch's functions, unless it is ignored.
func (w *Watch) report(path string, created bool) {
	isNewGit := created && filepath.Base(path) == gitName
	if isNewGit && w.Found != nil {
		w.Found(path)
	}
	relative, isBelow := below(w.realRoot, path)
	if isBelow && !w.ignores(relative) {
		w.notify(Change{relative, created})
	}
}

func (w *Watch) notify(change Change) {
	if w.Changed != nil {
		w.Changed(change)
	}
}

// setProblem takes nil when the watch works.
func (w *Watch) setProblem(err error) {
	var problem string
	switch {
	case limitProblem(err) != "":
		problem = limitProblem(err)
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
