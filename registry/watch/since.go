package watch

import (
	"io/fs"
	"iter"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// ChangedBetween finds the files that were last written, made or moved in a time when nobody watched.
func (t Tree) ChangedBetween(from, to time.Time) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		root, err := filepath.EvalSymlinks(t.Root)
		if err != nil {
			return // the watch reports that
		}
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			relative, _ := below(root, path)
			switch {
			case err != nil || path == root:
			case entry.IsDir() && (!t.Recursive || t.ignores(relative)):
				return fs.SkipDir
			case entry.IsDir() || t.ignores(relative):
			case changedBetween(path, from, to):
				if !yield(Change{Path: relative}) {
					return fs.SkipAll
				}
			}
			return nil //nolint:nilerr // what cannot be read is passed over
		})
	}
}

// changedBetween goes by the inode's time, which a move or a copy does not carry over.
func changedBetween(path string, from, to time.Time) bool {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return false
	}
	at := time.Unix(stat.Ctim.Unix())
	return at.After(from) && at.Before(to)
}
