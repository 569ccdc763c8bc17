//go:build !linux

package slim

// Only Linux says which mappings are safe to drop.
func unchangedMappings() []mapping { return nil }
func dropPages([]mapping)          {}
