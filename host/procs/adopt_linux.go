package procs

import "golang.org/x/sys/unix"

// AdoptOrphans makes this process the parent of each descendant that loses its own, and says whether that worked.
func AdoptOrphans() bool { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }
