package host

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TCGETS, unix.TCSETS

// nap sleeps for less than the millisecond that Go's timers round up to.
func nap(d time.Duration) {
	length := unix.NsecToTimespec(d.Nanoseconds())
	_ = unix.Nanosleep(&length, nil) // waking early is harmless
}

// unchangedMappings finds the read-only mappings of files in which no page differs from the file,
// as one does after a relocation or a debugger's breakpoint.
func unchangedMappings() (found []mapping) {
	smaps, err := os.Open("/proc/self/smaps")
	if err != nil {
		return nil
	}
	defer smaps.Close()
	var current mapping
	readOnlyFile := false
	for lines := bufio.NewScanner(smaps); lines.Scan(); {
		line := lines.Bytes()
		if size, ok := bytes.CutPrefix(line, []byte("Anonymous:")); ok {
			if readOnlyFile && string(bytes.TrimSpace(size)) == "0 kB" {
				found = append(found, current)
			}
			readOnlyFile = false
		} else if bytes.Contains(line, []byte(" /")) {
			var access string
			_, err := fmt.Sscanf(string(line), "%x-%x %s", &current.start, &current.end, &access)
			readOnlyFile = err == nil && (access == "r--p" || access == "r-xp")
		}
	}
	return found
}

// dropPages unmaps pages that come back from the page cache when they are next touched.
func dropPages(mappings []mapping) {
	for _, m := range mappings {
		_, _, _ = syscall.RawSyscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED) // at worst they stay
	}
}
