package procs

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"localterm/registry/testkit"
)

// session is bash leading a session on a PTY, in a folder of its own.
type session struct {
	t      *testing.T
	cmd    *exec.Cmd
	master *os.File
	leader int
}

func startBash(t *testing.T, args ...string) session {
	t.Helper()
	cmd := exec.Command(testkit.Need(t, "bash"), append([]string{"--norc"}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH"), "TERM=dumb"}
	master, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	s := session{t, cmd, master, cmd.Process.Pid}
	t.Cleanup(func() {
		if cmd.ProcessState == nil {
			s.end(0, nil)
		}
		master.Close()
	})
	return s
}

// pidIn waits for a process to write its id to a file.
func (s session) pidIn(name string) (pid int) {
	s.t.Helper()
	testkit.Eventually(s.t, "a pid in "+name, func() bool {
		data, _ := os.ReadFile(filepath.Join(s.cmd.Dir, name))
		if len(data) > 0 && data[len(data)-1] == '\n' {
			pid, _ = strconv.Atoi(string(data[:len(data)-1]))
		}
		return pid != 0
	})
	return pid
}

// sleeperIn is pidIn for a process that goes on to become sleep.
func (s session) sleeperIn(name string) int {
	s.t.Helper()
	pid := s.pidIn(name)
	testkit.Eventually(s.t, name+" to run sleep", func() bool {
		args := Args(pid)
		return len(args) == 2 && args[0] == "sleep"
	})
	return pid
}

func TestDescribingProcesses(t *testing.T) {
	t.Parallel()
	s := startBash(t, "-c", `mkdir 'a folder'; (cd 'a folder'; exec sleep 600) & echo $! >child; wait; :`)
	child := s.sleeperIn("child")
	if got := Args(child); !slices.Equal(got, []string{"sleep", "600"}) {
		t.Errorf("Args = %q", got)
	}
	want, _ := filepath.EvalSymlinks(filepath.Join(s.cmd.Dir, "a folder"))
	if got, ok := Cwd(child); !ok || got != want {
		t.Errorf("Cwd = %q, %v, want %q", got, ok, want)
	}
	if got := Children(s.leader); !slices.Equal(got, []int{child}) {
		t.Errorf("Children = %v, want [%d]", got, child)
	}
	if got := Group(s.leader); len(got) != 2 || !slices.Contains(got, s.leader) || !slices.Contains(got, child) {
		t.Errorf("Group = %v, want %d and %d", got, s.leader, child)
	}

	s.end(0, nil)
	if _, ok := Cwd(child); ok || Args(child) != nil || Group(s.leader) != nil {
		t.Error("an ended process is still described")
	}
}

func TestInheritedDescriptorsAreMarked(t *testing.T) {
	for name, mark := range map[string]func(){"at once": CloseInherited, "one by one": markListedCloseOnExec} {
		fd, err := syscall.Open(os.DevNull, syscall.O_RDONLY, 0)
		if err != nil {
			t.Fatal(err)
		}
		mark()
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC == 0 {
			t.Errorf("%s: a child would inherit the descriptor (flags %d, %v)", name, flags, err)
		}
		syscall.Close(fd)
	}
}
