// Package slim lets a process that has gone idle give back the pages of its binary, which are most of its memory.
package slim

// A mapping is a range of the process's addresses.
type mapping struct{ start, end uintptr }

// Code is the read-only parts of the files that the process has mapped.
type Code []mapping

// FindCode is apart from Drop, since looking touches pages that Drop should give back.
func FindCode() Code { return unchangedMappings() }

// Drop unmaps the pages. They come back from the page cache when they are next touched.
func (c Code) Drop() { dropPages(c) }
