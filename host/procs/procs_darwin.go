package procs

import (
	"os"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Cwd returns a process's working directory, where the system tells it.
func Cwd(pid int) (string, bool) {
	// The call behind proc_pidinfo(PROC_PIDVNODEPATHINFO), which has no
	// wrapper without cgo. It fills in the working, then the root directory.
	const sysProcInfo, callPIDInfo, vnodePathInfo = 336, 2, 9
	var dirs [2]struct {
		_    [152]byte // struct vnode_info
		path [1024]byte
	}
	_, _, errno := syscall.Syscall6(sysProcInfo, callPIDInfo, uintptr(pid), vnodePathInfo, 0,
		uintptr(unsafe.Pointer(&dirs)), unsafe.Sizeof(dirs))
	dir := unix.ByteSliceToString(dirs[0].path[:])
	return dir, errno == 0 && dir != ""
}

// Args returns a process's argument list, or nil if it has ended.
func Args(pid int) []string {
	args, _ := procArgs(pid)
	return args
}

func environment(pid int) []string {
	if !procArgsAreReliable() {
		return nil
	}
	_, env := procArgs(pid)
	return env
}

// procArgsAreReliable checks the layout on this process, whose arguments are known.
var procArgsAreReliable = sync.OnceValue(func() bool { return slices.Equal(Args(os.Getpid()), os.Args) })

func procArgs(pid int) (args, env []string) {
	data, _ := unix.SysctlRaw("kern.procargs2", pid) // it has ended, or is another user's
	return parseProcArgs(data)
}

// Children returns the processes whose parent is pid.
func Children(pid int) []int {
	return pidsWhere(func(p *unix.KinfoProc) bool { return int(p.Eproc.Ppid) == pid })
}

func allPIDs() []int {
	return pidsWhere(func(p *unix.KinfoProc) bool { return p.Proc.P_pid > 0 })
}

func pidsWhere(match func(*unix.KinfoProc) bool) []int {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil
	}
	var pids []int
	for i := range all {
		if match(&all[i]) {
			pids = append(pids, int(all[i].Proc.P_pid))
		}
	}
	return pids
}

// inspect describes a process. A zombie is described, but is not alive.
func inspect(pid int) (p process, alive bool) {
	const stopped, zombie = 4, 5 // SSTOP, SZOMB
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return p, false
	}
	return process{
		parent:  int(info.Eproc.Ppid),
		stopped: info.Proc.P_stat == stopped,
		started: uint64(info.Proc.P_starttime.Nano()),
		ignored: uint64(info.Proc.P_sigignore),
	}, info.Proc.P_stat != zombie
}

// macOS has no close_range.
func markAllCloseOnExec() bool { return false }
