package main

import (
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"syscall"
)

// resetOwnPeak comes before a call whose memory is measured, as Linux starts a child's peak at its parent's.
func resetOwnPeak() error {
	if runtime.GOOS != "linux" {
		return nil
	}
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

// peakMB is the largest RSS of a command that has ended.
func peakMB(cmd *exec.Cmd) float64 {
	rusage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	if runtime.GOOS == "darwin" { // which counts bytes
		return float64(rusage.Maxrss) / megabyte
	}
	return float64(rusage.Maxrss) * 1024 / megabyte
}
