package procs

import (
	"syscall"
	"unsafe"
)

func usageOf(pid int) (Usage, bool) {
	const sysProcInfo, callPIDInfo, taskInfo = 336, 2, 4 // proc_pidinfo(PROC_PIDTASKINFO)
	var data [taskInfoSize]byte
	size, _, errno := syscall.Syscall6(sysProcInfo, callPIDInfo, uintptr(pid), taskInfo, 0, uintptr(unsafe.Pointer(&data)), taskInfoSize)
	if errno != 0 || size != taskInfoSize {
		return Usage{}, false
	}
	return parseTaskInfo(data[:])
}
