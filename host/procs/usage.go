package procs

import (
	"os"
	"sync"
)

// Usage is how much use some processes make of the processor.
type Usage struct {
	Running bool   // a thread runs, or waits for a processor
	CPUTime uint64 // in the system's own unit
}

var usageIsReliable = sync.OnceValue(func() bool { return checkUsage(usageOf) })

// checkUsage tries read on this process, since it rests on kernel layouts that may change. Whoever asks is running.
func checkUsage(read func(pid int) (Usage, bool)) bool {
	usage, ok := read(os.Getpid())
	return ok && usage.Running
}

// GroupUsage adds up a process group's usage. It is zero where the system does not tell.
func GroupUsage(pgid int) (total Usage) {
	if pgid <= 0 || !usageIsReliable() {
		return total
	}
	for _, pid := range Group(pgid) {
		usage, _ := usageOf(pid) // it has ended, or is another user's
		total.Running = total.Running || usage.Running
		total.CPUTime += usage.CPUTime
	}
	return total
}
