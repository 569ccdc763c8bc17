//go:build amd64 || arm64

package ready

import (
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// maxSleepingThreads bounds what a SleepingThreads costs to check.
const maxSleepingThreads = 32

// SleepingThreads lists all threads of the session. It is nil unless they are few, and all asleep.
func (p *Prober) SleepingThreads() SleepingThreads {
	if p.slavePath == "" {
		return nil
	}
	sleeping := SleepingThreads{}
	for pids := []int{p.child}; len(pids) > 0; pids = pids[1:] {
		process := (&jobScan{}).readProcess(pids[0], func(*thread, *jobScan) activity { return 0 })
		for _, t := range process.sleepers {
			sleeping[t.tid] = t.counters
		}
		if !process.alive || process.found != 0 || len(sleeping) > maxSleepingThreads {
			return nil
		}
		pids = slices.Concat(pids, process.children)
	}
	return sleeping
}

// Unchanged says whether none of the threads has run since, so that a probe would find what it found then.
func (s SleepingThreads) Unchanged() bool {
	var buf [128]byte
	anywhere := thread{dir: unix.AT_FDCWD}
	for tid, counters := range s {
		now, err := anywhere.readAt("/proc/"+strconv.Itoa(tid)+"/schedstat", buf[:], 0)
		if err != nil || string(now) != counters {
			return false
		}
	}
	return len(s) > 0
}
