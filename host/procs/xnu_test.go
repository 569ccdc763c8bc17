package procs

import (
	"encoding/binary"
	"slices"
	"testing"
)

// taskInfo is struct proc_taskinfo, field by field.
type taskInfo struct {
	VirtualSize, ResidentSize, TotalUser, TotalSystem, ThreadsUser, ThreadsSystem uint64

	Policy, Faults, Pageins, CowFaults, MessagesSent, MessagesReceived int32
	SyscallsMach, SyscallsUnix, Switches, Threads, Running, Priority   int32
}

func (info taskInfo) bytes() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, info) // its size is fixed
	return data
}

func TestTaskInfoGivesTimeAndRunState(t *testing.T) {
	computing := taskInfo{VirtualSize: 1 << 38, TotalUser: 1 << 33, TotalSystem: 5, ThreadsUser: 9, Switches: 700, Threads: 3, Running: 1, Priority: 31}
	asleep := computing
	asleep.Running = 0
	for name, c := range map[string]struct {
		data   []byte
		want   Usage
		wantOK bool
	}{
		"computing":      {computing.bytes(), Usage{Running: true, CPUTime: 1<<33 + 5}, true},
		"asleep":         {asleep.bytes(), Usage{CPUTime: 1<<33 + 5}, true},
		"cut short":      {computing.bytes()[:92], Usage{}, false},
		"fields shifted": {append(computing.bytes()[4:], 0, 0, 0, 0), Usage{}, false},
		"not filled in":  {taskInfo{}.bytes(), Usage{}, false},
	} {
		if got, ok := parseTaskInfo(c.data); got != c.want || ok != c.wantOK {
			t.Errorf("%s: got %+v, %v", name, got, ok)
		}
		if got := checkUsage(func(int) (Usage, bool) { return parseTaskInfo(c.data) }); got != (name == "computing") {
			t.Errorf("%s: the self-check gave %v", name, got)
		}
	}
	if !checkUsage(usageOf) {
		t.Error("the self-check fails on this system")
	}
}

func TestProcArgsGiveArgumentsAndEnvironment(t *testing.T) {
	const head = "\x03\x00\x00\x00/bin/node\x00\x00\x00\x00\x00\x00\x00"
	for name, c := range map[string]struct {
		data      string
		args, env []string
	}{
		"plain":      {head + "node\x00\x00A=arg\x00A=1\x00B=\x00\x00\x00", []string{"node", "", "A=arg"}, []string{"A=1", "B="}},
		"restricted": {head + "node\x00a\x00b\x00", []string{"node", "a", "b"}, nil},
		"own title":  {head + "app\x00\x00\x00\x00\x00\x00A=1\x00", []string{"app", "", ""}, []string{"A=1"}},
		"cut short":  {head + "no", []string{"no"}, nil},
		"ended":      {"", nil, nil},
	} {
		if args, env := parseProcArgs([]byte(c.data)); !slices.Equal(args, c.args) || !slices.Equal(env, c.env) {
			t.Errorf("%s: got %q and %q", name, args, env)
		}
	}
}
