package ready_test

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"localterm/host/procs"
	"localterm/host/ready"
	"localterm/registry/testkit"
)

// terminal is a real program on a PTY.
type terminal struct {
	*ready.Prober
	t      *testing.T
	master *os.File
	pid    int
	dir    string // its home and working folder

	mu     sync.Mutex
	output strings.Builder
}

func start(t *testing.T, argv ...string) *terminal {
	t.Helper()
	cmd := exec.Command(program(t, argv[0]), argv[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "LANG=C.UTF-8"}
	master, slave, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := pty.Setsize(master, &pty.Winsize{Cols: 80, Rows: 24}); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	term := &terminal{t: t, master: master, pid: cmd.Process.Pid, dir: cmd.Dir}
	term.Prober = ready.New(int(master.Fd()), int(slave.Fd()), term.pid)
	var draining sync.WaitGroup
	draining.Go(term.drain)
	t.Cleanup(func() {
		if t.Failed() {
			output := term.printed()
			t.Logf("the probe says %s; the output ends in %q", term.Probe(), output[max(len(output)-500, 0):])
		}
		if err := procs.End(term.pid, 0, nil); err != nil {
			t.Error(err)
		}
		slave.Close()
		_ = cmd.Wait() // it was killed
		draining.Wait()
		master.Close()
	})
	return term
}

// program finds name, and looks behind a version manager's shim, which needs the real home.
func program(t *testing.T, name string) string {
	t.Helper()
	path := testkit.Need(t, name)
	if !strings.HasPrefix(name, "python") {
		return path
	}
	behind, err := exec.Command(path, "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		testkit.Missing(t, name)
	}
	return string(behind)
}

func (term *terminal) drain() {
	for {
		fds := []unix.PollFd{{Fd: int32(term.master.Fd()), Events: unix.POLLIN}}
		_, _ = unix.Poll(fds, -1) // an interrupted one is repeated
		term.drained()
		if fds[0].Revents&unix.POLLHUP != 0 {
			return
		}
	}
}

// drained returns all that has been written to the terminal until now.
func (term *terminal) drained() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	buffer := make([]byte, 4096)
	for {
		fds := []unix.PollFd{{Fd: int32(term.master.Fd()), Events: unix.POLLIN}}
		if _, err := unix.Poll(fds, 0); err != nil {
			continue // interrupted
		}
		if fds[0].Revents&unix.POLLIN == 0 {
			return term.output.String()
		}
		n, err := term.master.Read(buffer)
		if err != nil {
			return term.output.String()
		}
		term.output.Write(buffer[:n])
	}
}

func (term *terminal) printed() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.output.String()
}

func (term *terminal) send(text string) {
	term.t.Helper()
	if _, err := term.master.WriteString(text); err != nil {
		term.t.Fatal(err)
	}
}

func (term *terminal) awaitOutput(text string) {
	term.t.Helper()
	testkit.Eventually(term.t, "the output "+text, func() bool { return strings.Contains(term.printed(), text) })
}

func (term *terminal) await(want ready.State) {
	term.t.Helper()
	testkit.Eventually(term.t, "the state "+string(want), func() bool { return term.Probe() == want })
}

func (term *terminal) awaitLook(want ready.State) (facts ready.Facts) {
	term.t.Helper()
	testkit.Eventually(term.t, "the state "+string(want), func() bool {
		facts = term.Look()
		return facts.State == want
	})
	return facts
}

// lookSettlesIn is settlesIn for the whole chain of terminals.
func (term *terminal) lookSettlesIn(want ready.State) (facts ready.Facts) {
	term.t.Helper()
	term.settles(want, func() ready.State {
		facts = term.Look()
		return facts.State
	})
	return facts
}

// settlesIn waits for a state, then checks that it lasts. A prompt on the way to another state fails the test.
func (term *terminal) settlesIn(want ready.State) {
	term.t.Helper()
	term.settles(want, term.Probe)
}

func (term *terminal) settles(want ready.State, probe func() ready.State) {
	term.t.Helper()
	streak := 0
	testkit.Eventually(term.t, "a lasting state "+string(want), func() bool {
		switch got := probe(); got {
		case want:
			streak++
		case ready.Prompt:
			term.t.Fatalf("the state is %s, want %s", got, want)
		default:
			streak = 0
		}
		return streak == 10
	})
}
