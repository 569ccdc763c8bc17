package procs

import (
	"bytes"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Positions in /proc/PID/stat, counted from the field after the command name.
const (
	statState      = 0
	statParent     = 1
	statTerminal   = 4
	statForeground = 5
	statUserTime   = 11
	statSystemTime = 12
	statThreads    = 17
	statStarted    = 19
	statIgnored    = 30
)

func procPath(pid int, name string) string {
	return "/proc/" + strconv.Itoa(pid) + "/" + name
}

func readProcFile(pid int, name string) ([]byte, error) {
	return AppendFile(nil, unix.AT_FDCWD, procPath(pid, name))
}

// AppendFile appends a file in the open folder dir to data. It takes half the system calls of os.ReadFile,
// for what each look at a program reads.
func AppendFile(data []byte, dir int, name string) ([]byte, error) {
	fd, err := unix.Openat(dir, name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	var chunk [1024]byte
	for {
		n, err := unix.Read(fd, chunk[:])
		if n <= 0 {
			return data, err
		}
		data = append(data, chunk[:n]...)
	}
}

// Cwd returns a process's working directory, where the system tells it.
func Cwd(pid int) (string, bool) {
	dir, err := os.Readlink(procPath(pid, "cwd"))
	return dir, err == nil
}

// Args returns a process's argument list, or nil if it has ended.
func Args(pid int) []string {
	data, err := readProcFile(pid, "cmdline")
	// A program that sets its own title pads it with NULs.
	data = bytes.TrimRight(data, "\x00")
	if err != nil || len(data) == 0 {
		return nil
	}
	return strings.Split(string(data), "\x00")
}

func environment(pid int) []string {
	data, _ := os.ReadFile(procPath(pid, "environ")) // it has ended, or is another user's
	return strings.Split(string(data), "\x00")
}

// Threads returns the ids of a process's threads.
func Threads(pid int) []int {
	return numberedEntries(procPath(pid, "task"))
}

// Children returns the processes whose parent is pid.
func Children(pid int) []int {
	var children []int
	for _, tid := range Threads(pid) {
		list, err := os.ReadFile(procPath(pid, "task/"+strconv.Itoa(tid)+"/children"))
		if err != nil && unix.Access("/proc/thread-self/children", unix.F_OK) != nil {
			return scanForChildren(pid)
		}
		children = append(children, numbers(strings.Fields(string(list)))...)
	}
	return children
}

// scanForChildren serves kernels built without CONFIG_PROC_CHILDREN.
func scanForChildren(parent int) []int {
	var children []int
	for _, pid := range allPIDs() {
		if p, _ := inspect(pid); p.parent == parent {
			children = append(children, pid)
		}
	}
	return children
}

func allPIDs() []int {
	return numberedEntries("/proc")
}

// Terminal returns the device number of a process's controlling terminal and the
// foreground group there, or zeros.
func Terminal(pid int) (device uint64, foreground int) {
	fields := statFields(pid)
	if fields == nil {
		return 0, 0
	}
	device, _ = strconv.ParseUint(fields[statTerminal], 10, 64)
	foreground, _ = strconv.Atoi(fields[statForeground])
	return device, max(foreground, 0)
}

// statFields is nil once the process is gone.
func statFields(pid int) []string {
	data, err := os.ReadFile(procPath(pid, "stat"))
	if err != nil {
		return nil
	}
	// The command name may itself hold spaces and parentheses.
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(fields) <= statIgnored {
		return nil
	}
	return fields
}

// inspect describes a process. A zombie is described, but is not alive.
func inspect(pid int) (p process, alive bool) {
	fields := statFields(pid)
	if fields == nil {
		return p, false
	}
	p.parent, _ = strconv.Atoi(fields[statParent])
	p.started, _ = strconv.ParseUint(fields[statStarted], 10, 64)
	p.ignored, _ = strconv.ParseUint(fields[statIgnored], 10, 64)
	p.stopped = fields[statState] == "T"
	// A process whose first thread has ended reads as a zombie while the others run.
	threads, _ := strconv.Atoi(fields[statThreads])
	ended := fields[statState] == "Z" || fields[statState] == "X"
	return p, !ended || threads > 1
}

func usageOf(pid int) (usage Usage, ok bool) {
	fields := statFields(pid)
	if fields == nil {
		return usage, false
	}
	user, _ := strconv.ParseUint(fields[statUserTime], 10, 64)
	system, _ := strconv.ParseUint(fields[statSystemTime], 10, 64)
	usage.CPUTime = user + system
	usage.Running = slices.ContainsFunc(Threads(pid), func(tid int) bool {
		thread := statFields(tid)
		return thread != nil && thread[statState] == "R"
	})
	return usage, true
}

func markAllCloseOnExec() bool {
	return unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC) == nil
}
