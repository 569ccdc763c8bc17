//go:build amd64 || arm64

package ready

import (
	"bytes"
	"errors"
	"strconv"

	"golang.org/x/sys/unix"

	"localterm/host/procs"
)

// thread reads one thread's files in /proc. It is on the path of every turn, so
// it uses bare system calls and buffers on the stack.
type thread struct {
	pid, tid int
	dir      int    // its folder in /proc
	counters string // its scheduler counters, which change whenever it runs
}

// call is the system call that a thread sleeps in.
type call struct {
	number int
	args   [6]uint64
	stack  uint64
}

// errAwake says that a thread is in no system call.
var errAwake = errors.New("thread is awake")

func openThread(pid, tid int) (thread, error) {
	path := "/proc/" + strconv.Itoa(pid) + "/task/" + strconv.Itoa(tid)
	dir, err := unix.Open(path, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	return thread{pid: pid, tid: tid, dir: dir}, err
}

func (t *thread) close() {
	_ = unix.Close(t.dir)
}

// readAt makes one read of a file, which is all that a short one takes.
func (t *thread) readAt(name string, buf []byte, offset uint64) ([]byte, error) {
	fd, err := unix.Openat(t.dir, name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	n, err := unix.Pread(fd, buf, int64(offset))
	_ = unix.Close(fd)
	return buf[:max(n, 0)], err
}

// readMemory fills buf from the thread's address space.
func (t *thread) readMemory(buf []byte, address uint64) error {
	got, err := t.readAt("mem", buf, address)
	if err == nil && len(got) < len(buf) {
		return unix.EFAULT
	}
	return err
}

// readState notes the scheduler counters, then returns the thread's state
// letter (0 if it is gone) and the number of threads in its process.
func (t *thread) readState() (state byte, threads int) {
	t.counters = t.readCounters()
	var buf [512]byte
	stat, _ := t.readAt("stat", buf[:], 0)
	// The command name, in parentheses, may hold anything.
	field, rest := nextField(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(field) == 0 {
		return 0, 0
	}
	state = field[0]
	for range 17 { // from the state to num_threads
		field, rest = nextField(rest)
	}
	threads, _ = strconv.Atoi(string(field))
	return state, threads
}

func (t *thread) readCounters() string {
	var buf [2048]byte
	counters, err := t.readAt("schedstat", buf[:], 0)
	if err == nil && !bytes.HasPrefix(counters, []byte("0 0 0")) {
		return string(counters)
	}
	// Without CONFIG_SCHED_INFO, the slower status file counts context switches.
	status, _ := procs.AppendFile(buf[:0], t.dir, "status")
	_, switches, _ := bytes.Cut(status, []byte("\nvoluntary_ctxt_switches:"))
	return string(switches)
}

// stillAsleep reports whether the thread has slept ever since readState.
func (t *thread) stillAsleep() bool {
	now, err := openThread(t.pid, t.tid)
	if err != nil {
		return false
	}
	defer now.close()
	// A thread that was woken shows in its state until it gets a processor,
	// and in its counters from then on; hence this order.
	var buf [512]byte
	stat, _ := now.readAt("stat", buf[:], 0)
	state, _ := nextField(stat[bytes.LastIndexByte(stat, ')')+1:])
	return string(state) == "S" && now.readCounters() == t.counters
}

func (t *thread) readCall() (call, error) {
	var buf [256]byte
	line, err := t.readAt("syscall", buf[:], 0)
	if err != nil {
		return call{}, err
	}
	var c call
	field, line := nextField(line)
	if len(field) == 0 || field[0] < '0' || field[0] > '9' { // "running", or -1
		return c, errAwake
	}
	c.number, _ = strconv.Atoi(string(field))
	for i := range c.args {
		field, line = nextField(line)
		c.args[i], _ = strconv.ParseUint(string(field), 0, 64)
	}
	field, _ = nextField(line)
	c.stack, _ = strconv.ParseUint(string(field), 0, 64)
	return c, nil
}

func (t *thread) appendChildren(pids []int) ([]int, error) {
	var buf [256]byte
	list, err := procs.AppendFile(buf[:0], t.dir, "children")
	for field, rest := nextField(list); len(field) > 0; field, rest = nextField(rest) {
		pid, _ := strconv.Atoi(string(field))
		pids = append(pids, pid)
	}
	return pids, err
}

// target returns what a descriptor is open on: a path, "pipe:[7]" and so on.
func (t *thread) target(fd int) (string, error) {
	var buf [64]byte // the start is enough
	n, err := unix.Readlinkat(t.dir, "fd/"+strconv.Itoa(fd), buf[:])
	return string(buf[:max(n, 0)]), err
}

func nextField(line []byte) (field, rest []byte) {
	for len(line) > 0 && line[0] <= ' ' {
		line = line[1:]
	}
	end := 0
	for end < len(line) && line[end] > ' ' {
		end++
	}
	return line[:end], line[end:]
}
