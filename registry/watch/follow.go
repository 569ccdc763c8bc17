package watch

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"time"
)

// Follow watches folders of localterm's own state until ctx ends. It calls changed with the name of each entry that is
// added, removed, replaced or passed to Touch. It calls it with "" when anything may have changed: at the start, after
// events were lost, and each second while a folder cannot be watched.
func Follow(ctx context.Context, folders []string, changed func(name string)) {
	watcher := New()
	watcher.retryEvery = time.Second
	for _, folder := range folders {
		watcher.Add(&Watch{
			Tree:          Tree{Root: folder},
			Changed:       func(change Change) { changed(change.Path) },
			Problem:       warnOfPolling,
			isStateFolder: true,
		})
	}
	watcher.enqueue(func() { changed("") })
	watcher.Run(ctx)
}

// FollowFiles is Follow for callers that read all their files again whenever one of them changes.
func FollowFiles(ctx context.Context, folders []string, matters func(name string) bool, changed func()) {
	Follow(ctx, folders, func(name string) {
		if name == "" || matters(name) {
			changed()
		}
	})
}

func warnOfPolling(problem string) {
	if problem != "" {
		slog.Warn("cannot watch a state folder, so it is read each second", "problem", problem)
	}
}

// Touch makes whoever follows the folder above dir report dir.
func Touch(dir string) error {
	now := time.Now()
	if err := os.Chtimes(dir, now, now); err != nil {
		return err
	}
	// kqueue reports nothing about a subfolder. This makes the follower compare the times of its entries.
	return os.Chtimes(filepath.Dir(dir), now, now)
}
