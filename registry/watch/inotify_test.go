//go:build !darwin && !kqueue

package watch

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

func (f *fixture) backendFolders() []string { return f.backend.(*inotify).kernel.WatchList() }

func TestLostChanges(t *testing.T) {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	queueLength, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if queueLength == 0 || queueLength > 100_000 {
		t.Skip("inotify's queue is too long to fill")
	}
	f := newFixture(t, "mkdir -p r/a")
	f.add("w", Tree{Root: "r", Recursive: true})
	f.paused(func() {
		f.sh("exec 3>r/x 4>r/y; for i in $(seq " + strconv.Itoa(queueLength) + "); do echo >&3; echo >&4; done; rmdir r/a; mkdir r/a")
	})
	f.expect("", "w:")
	f.expect("touch r/a/f", "w:a/f")
}
