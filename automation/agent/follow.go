package agent

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Follow calls changed at once, and again whenever a file that fits is replaced in one of the folders, until ctx
// ends. That is how the supervisor notices what the CLI does, which works without it.
func Follow(ctx context.Context, folders []string, fits func(name string) bool, changed func()) {
	var changes <-chan fsnotify.Event
	var overflows <-chan error
	var ticks <-chan time.Time
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		defer watcher.Close()
		changes, overflows = watcher.Events, watcher.Errors
		for _, folder := range folders {
			err = cmp.Or(err, watcher.Add(folder))
		}
	}
	if err != nil {
		slog.Warn("cannot watch the state folder (see the inotify limits), so it is read each second", "err", err)
		ticks = time.Tick(time.Second)
	}
	for due := true; ; {
		if due {
			changed()
		}
		select {
		case change := <-changes:
			due = fits(filepath.Base(change.Name))
		case <-overflows:
			due = true
		case <-ticks:
			due = true
		case <-ctx.Done():
			return
		}
	}
}
