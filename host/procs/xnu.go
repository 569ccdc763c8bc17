package procs

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// The structures of macOS's kernel are parsed here, where every system can test them.

// parseProcArgs reads the answer to kern.procargs2: argc, the executable's path, padding, the arguments, and then the
// environment. The kernel leaves that out for a restricted program, and puts a few settings of its own after it.
func parseProcArgs(data []byte) (args, env []string) {
	if len(data) < 4 {
		return nil, nil
	}
	_, rest, _ := bytes.Cut(data[4:], []byte{0})
	words := strings.Split(string(bytes.TrimLeft(rest, "\x00")), "\x00")
	count := min(int(binary.LittleEndian.Uint32(data)), len(words))
	env = slices.DeleteFunc(slices.Clone(words[count:]), func(word string) bool { return !strings.Contains(word, "=") })
	return words[:count], env
}

// The size of struct proc_taskinfo in <sys/proc_info.h>, and where its fields begin.
const (
	taskInfoSize       = 96
	taskUserTime       = 16 // pti_total_user
	taskSystemTime     = 24 // pti_total_system
	taskThreads        = 84 // pti_threadnum
	taskRunningThreads = 88 // pti_numrunning
)

// parseTaskInfo reads the answer to PROC_PIDTASKINFO. ok is false if it makes no sense.
func parseTaskInfo(data []byte) (usage Usage, ok bool) {
	if len(data) != taskInfoSize {
		return usage, false
	}
	threads := int32(binary.LittleEndian.Uint32(data[taskThreads:]))
	running := int32(binary.LittleEndian.Uint32(data[taskRunningThreads:]))
	if threads < 1 || running < 0 || running > threads {
		return usage, false
	}
	usage.Running = running > 0
	usage.CPUTime = binary.LittleEndian.Uint64(data[taskUserTime:]) + binary.LittleEndian.Uint64(data[taskSystemTime:])
	return usage, true
}
