//go:build amd64 || arm64

package ready

import (
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// maxStillThreads bounds what a Stillness costs to check.
const maxStillThreads = 32

// Stillness notes all threads of the session. It is nil unless they are few, and all asleep.
func (p *Prober) Stillness() Stillness {
	if p.slavePath == "" {
		return nil
	}
	still := Stillness{}
	for pids := []int{p.child}; len(pids) > 0; pids = pids[1:] {
		process := (&survey{}).readProcess(pids[0], func(*thread, *survey) activity { return 0 })
		for _, t := range process.sleepers {
			still[t.tid] = t.runs
		}
		if !process.alive || process.found != 0 || len(still) > maxStillThreads {
			return nil
		}
		pids = slices.Concat(pids, process.children)
	}
	return still
}

// Holds says whether none of the threads has run since, so that a probe would find what it found then.
func (s Stillness) Holds() bool {
	var buf [128]byte
	anywhere := thread{dir: unix.AT_FDCWD}
	for tid, runs := range s {
		if now, err := anywhere.readAt("/proc/"+strconv.Itoa(tid)+"/schedstat", buf[:], 0); err != nil || string(now) != runs {
			return false
		}
	}
	return len(s) > 0
}
