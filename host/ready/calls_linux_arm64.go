package ready

// arm64 lacks these older system calls. No thread is ever found in one of
// these numbers.
const (
	sysSelect = -2 - iota
	sysPoll
	sysEpollWait
	sysPause
)
