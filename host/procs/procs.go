// Package procs finds, describes and ends the processes of a terminal session.
// It reads /proc on Linux and asks sysctl on macOS.
package procs

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// process is what the system says about one live process.
type process struct {
	parent  int
	stopped bool   // by a signal
	started uint64 // tells this process from a later one with the same id
	ignored uint64 // bit n-1 is set when signal n is ignored
}

func (p process) ignores(sig unix.Signal) bool {
	return p.ignored&(1<<(sig-1)) != 0
}

// IsStopped says whether a signal has stopped a process.
func IsStopped(pid int) bool {
	p, _ := inspect(pid)
	return p.stopped
}

// Binary is the file from which to start this program again. After an upgrade it is the new one.
func Binary() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find the localterm binary: %w", err)
	}
	if _, err := os.Stat(path); err != nil && runtime.GOOS == "linux" { // the upgrade has put it elsewhere
		return "/proc/self/exe", nil
	}
	return path, nil
}

// Group returns the live members of a process group. It looks at every process
// of the system.
func Group(pgid int) []int {
	var members []int
	for _, pid := range allPIDs() {
		if group, err := unix.Getpgid(pid); err != nil || group != pgid {
			continue
		}
		if _, alive := inspect(pid); alive {
			members = append(members, pid)
		}
	}
	return members
}

// InSessionWith returns the live members of a session that were started with this NAME=VALUE, where the system tells that.
func InSessionWith(session int, variable string) []int {
	return slices.DeleteFunc(allPIDs(), func(pid int) bool {
		actual, err := unix.Getsid(pid)
		return err != nil || actual != session || !slices.Contains(environment(pid), variable)
	})
}

// StartedWith returns the live processes that were started with this NAME=VALUE, where the system tells that.
func StartedWith(variable string) []int {
	return slices.DeleteFunc(allPIDs(), func(pid int) bool { return !slices.Contains(environment(pid), variable) })
}

// CloseInherited marks every descriptor above 2 close-on-exec, so that a
// process started afterwards holds none that this one was handed.
func CloseInherited() {
	if !markAllCloseOnExec() {
		markListedCloseOnExec()
	}
}

func markListedCloseOnExec() {
	for _, fd := range numberedEntries("/dev/fd") {
		if fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
}

// numberedEntries returns the names in a folder that are numbers.
func numberedEntries(path string) []int {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1) // a process may end while it is listed
	return numbers(names)
}

func numbers(words []string) []int {
	found := make([]int, 0, len(words))
	for _, word := range words {
		if word == "" || word[0] < '0' || word[0] > '9' {
			continue
		}
		if n, err := strconv.Atoi(word); err == nil {
			found = append(found, n)
		}
	}
	return found
}
