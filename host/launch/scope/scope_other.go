//go:build !linux

package scope

// Enter has nothing to do here: a process that has detached belongs to no job.
func Enter(string, []string) error { return nil }
