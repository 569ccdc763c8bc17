package procs

// AdoptOrphans says false: macOS hands every orphan to launchd.
func AdoptOrphans() bool { return false }
