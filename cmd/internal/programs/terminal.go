package programs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"localterm/host/ready"
	"localterm/host/shell"
	"localterm/host/vt"
)

// The size of a Terminal, which is localterm's default.
const Cols, Rows = 120, 32

// patience is generous because only a failure waits that long.
const patience = time.Minute

// A Terminal runs a program on a bare PTY, with an emulator that answers its queries. It knows whose
// turn it is by knowing the program. It has no goroutine: output is read only while a method waits.
type Terminal struct {
	// OnOutput gets what is read, and OnIdle is called whenever nothing is left to read. Both are optional.
	OnOutput func([]byte)
	OnIdle   func()

	master, slave *os.File
	masterFd      int
	cmd           *exec.Cmd
	screen        *vt.Terminal
	prompt        *regexp.Regexp
	lastOutput    time.Time
	buffer        [32 << 10]byte
}

// Start starts an instance of the program. A shell gets the hooks that it would get in a session.
func (p Program) Start(in *Instance) (*Terminal, error) {
	env := slices.Concat(in.Env, []string{"TERM=xterm-256color", "COLORTERM=truecolor"})
	start, _, err := shell.WithHooks(shell.Start{Argv: in.Argv, Env: env}, in.Home)
	if err != nil {
		return nil, err
	}
	master, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	t := &Terminal{master: master, slave: slave, screen: vt.New(Cols, Rows), prompt: regexp.MustCompile(`^` + p.Prompt + ` $`)}
	t.masterFd = int(master.Fd())
	t.screen.Reply = func(answer []byte) { _, _ = master.Write(answer) } // a wait reports a program that is gone
	t.cmd = exec.Command(start.Argv[0], start.Argv[1:]...)
	t.cmd.Dir, t.cmd.Env = in.Home, start.Env
	t.cmd.Stdin = slave
	t.cmd.Stdout = slave
	t.cmd.Stderr = slave
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	err = pty.Setsize(master, &pty.Winsize{Cols: Cols, Rows: Rows})
	if err == nil {
		err = t.cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, master.Close(), slave.Close())
	}
	return t, nil
}

// Close hangs up, and kills a program that stays.
func (t *Terminal) Close() {
	t.master.Close()
	t.slave.Close()
	kill := time.AfterFunc(time.Second, func() { _ = t.cmd.Process.Kill() })
	defer kill.Stop()
	_ = t.cmd.Wait() // the hang-up is its error
}

// Prober asks the kernel about this terminal.
func (t *Terminal) Prober() *ready.Prober {
	return ready.New(t.masterFd, int(t.slave.Fd()), t.cmd.Process.Pid)
}

// Type writes keys at once.
func (t *Terminal) Type(keys string) error {
	_, err := t.master.WriteString(keys)
	return err
}

// HasOutput says whether output is there to be read, or comes within the timeout.
func (t *Terminal) HasOutput(timeout time.Duration) bool {
	fds := []unix.PollFd{{Fd: int32(t.masterFd), Events: unix.POLLIN}}
	for {
		n, err := unix.Poll(fds, int(timeout.Milliseconds()))
		if !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}

// Await reads output until done says so of the screen.
func (t *Terminal) Await(what string, done func(screen *vt.Terminal) bool) error {
	deadline := time.Now().Add(patience)
	for !done(t.screen) {
		if time.Now().After(deadline) {
			return fmt.Errorf("waited in vain for %s on this screen:\n%s", what, t.screen.ScreenText())
		}
		if err := t.read(); err != nil {
			return err
		}
	}
	return nil
}

// read takes the output that comes within a millisecond.
func (t *Terminal) read() error {
	if t.OnIdle != nil && !t.HasOutput(0) {
		t.OnIdle()
	}
	if !t.HasOutput(time.Millisecond) {
		return nil
	}
	n, err := t.master.Read(t.buffer[:])
	if err != nil {
		return err
	}
	t.lastOutput = time.Now()
	if t.OnOutput != nil {
		t.OnOutput(t.buffer[:n])
	}
	t.screen.Feed(t.buffer[:n])
	return nil
}

// AwaitPrompt waits until the answer is on the screen and the cursor stands at an empty prompt.
func (t *Terminal) AwaitPrompt(answer string) error {
	return t.Await(fmt.Sprintf("%q and the prompt", answer), func(screen *vt.Terminal) bool {
		return t.prompt.MatchString(screen.BeforeCursor()) && strings.Contains(screen.ScreenText(), answer)
	})
}

// Settle reads on until there has been no output for quiet, and returns when the last came.
func (t *Terminal) Settle(quiet time.Duration) (time.Time, error) {
	started := time.Now()
	err := t.Await("the output to end", func(*vt.Terminal) bool {
		return min(time.Since(started), time.Since(t.lastOutput)) >= quiet && !t.HasOutput(0)
	})
	return t.lastOutput, err
}
