package slim

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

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
		m.stripe(mappings[0].start)
	}
	for _, m := range mappings {
		m.advise(unix.MADV_DONTNEED)
	}
}

// stripe cuts a mapping up by giving every other piece a flag. Go's scheduler still runs after the pages
// are dropped, and one fault maps from 64 KB to 2 MB unless its mapping ends sooner.
// The runtime's code comes first in the binary, and gets the narrowest stripes.
func (m mapping) stripe(binaryStart uintptr) {
	for at, flagged := m.start, false; at < m.end; flagged = !flagged {
		width := uintptr(32 << 10)
		if at-binaryStart < 768<<10 {
			width = 8 << 10
		}
		if flagged {
			mapping{at, min(at+width, m.end)}.advise(unix.MADV_RANDOM)
		}
		at += width
	}
}

func (m mapping) advise(advice uintptr) {
	_, _, _ = syscall.RawSyscall(unix.SYS_MADVISE, m.start, m.end-m.start, advice) // at worst the pages stay
}
