package main_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"localterm/host/vt"
	"localterm/registry/testkit"
)

const detachKey = "\x1d"

// A window is a person's terminal, in which `attach` runs.
type window struct {
	*user
	cmd           *exec.Cmd
	master, slave *os.File
	settings      term.State // as they were before attach
	reading       sync.Mutex // held to stop the window from reading

	mu     sync.Mutex
	screen *vt.Terminal
}

// attach returns once the window shows text.
func (u *user) attach(cols, rows int, text string, args ...string) *window {
	u.Helper()
	master, slave, err := pty.Open()
	u.must(err)
	w := &window{user: u, cmd: u.command(binary, append([]string{"attach"}, args...)...), master: master, slave: slave, screen: vt.New(cols, rows)}
	w.screen.Reply = func(answer []byte) { _, _ = master.Write(answer) } // as any terminal does
	w.resize(cols, rows)
	w.settings = w.currentSettings()
	w.cmd.Stdin, w.cmd.Stdout, w.cmd.Stderr = slave, slave, slave
	w.cmd.SysProcAttr.Setsid, w.cmd.SysProcAttr.Setctty = true, true
	u.must(w.cmd.Start())
	var rendering sync.WaitGroup
	rendering.Go(w.render)
	u.Cleanup(func() {
		_ = w.cmd.Process.Kill() // it may have ended
		_ = w.cmd.Wait()
		slave.Close()
		rendering.Wait()
		master.Close()
	})
	w.await(text)
	return w
}

func (w *window) render() {
	buffer := make([]byte, 32<<10)
	for {
		n, err := w.master.Read(buffer)
		if err != nil {
			return
		}
		w.reading.Lock()
		w.mu.Lock()
		w.screen.Feed(buffer[:n])
		w.mu.Unlock()
		w.reading.Unlock()
	}
}

func (w *window) look() (text string, modes vt.Modes) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.screen.ScreenText(), w.screen.Modes()
}

func (w *window) await(want string) (text string) {
	w.Helper()
	for deadline := time.Now().Add(testkit.WaitOptions); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		text, _ = w.look()
		if strings.Contains(text, want) {
			return text
		}
	}
	w.Fatalf("waited in vain for %q in the window:\n%s", want, text)
	return text
}

func (w *window) press(keys string) {
	_, err := w.master.WriteString(keys)
	w.must(err)
}

func (w *window) resize(cols, rows int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.screen.Resize(cols, rows)
	w.must(pty.Setsize(w.slave, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}))
}

func (w *window) currentSettings() term.State {
	settings, err := term.GetState(int(w.slave.Fd()))
	w.must(err)
	return *settings
}

// left waits for attach to end, checks that the terminal is sane, and returns the exit code.
func (w *window) left() int {
	w.Helper()
	_ = w.cmd.Wait() // the code says it
	_, err := w.slave.WriteString("<left>")
	w.must(err)
	w.refuseCrash("attach", w.await("<left>"))
	_, modes := w.look()
	equal(w, "modes", modes, vt.New(1, 1).Modes())
	equal(w, "settings", w.currentSettings(), w.settings)
	return w.cmd.ProcessState.ExitCode()
}

func (u *user) awaitSize(id string, cols, rows int) {
	u.Helper()
	testkit.Eventually(u, fmt.Sprintf("the size %dx%d", cols, rows), func() bool {
		s := u.status(id)
		return s.Cols == cols && s.Rows == rows
	})
}

func TestAttachTypesResizesAndDetaches(t *testing.T) {
	u := newUser(t).unprivileged()
	id := u.startBash()
	u.turn(id, "echo $((6*7))")
	w := u.attach(80, 24, "42\n$", id)
	w.press("stty size\r")
	w.await("24 80\n$")
	w.resize(100, 30)
	u.awaitSize(id, 100, 30)
	w.press("stty size\r" + detachKey)
	equal(t, "exit code", w.left(), 0)
	u.awaitText(id, "30 100\n$")
}

func TestAttachRestoresModesAndEveryExitUndoesThem(t *testing.T) {
	t.Parallel()
	const modes = "\x1b[?1049h\x1b[?1002h\x1b[?1006h\x1b[?1004h\x1b[?2004h\x1b[?1h\x1b=\x1b[?25l\x1b[>1u\x1b[>4;2m\x1b[5 q\x1b[?7l"
	for name, c := range map[string]struct {
		leave func(w *window, id string)
		code  int
	}{
		"detach":       {func(w *window, _ string) { w.press(detachKey) }, 0},
		"kitty detach": {func(w *window, _ string) { w.press("\x1b[93;5u") }, 0},
		"exit":         {func(w *window, _ string) { w.press("\r") }, 7},
		"kill":         {func(w *window, id string) { w.ok("kill", id) }, 143},
		"signal":       {func(w *window, _ string) { w.must(w.cmd.Process.Signal(syscall.SIGTERM)) }, 143},
		"lost host":    {func(w *window, id string) { w.must(syscall.Kill(w.status(id).PID, syscall.SIGKILL)) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			id := u.script("printf '" + modes + "drawn'; read line; exit 7")
			u.awaitText(id, "drawn")
			w, direct := u.attach(80, 24, "drawn", id), vt.New(80, 24)
			direct.Feed([]byte(modes))
			testkit.Eventually(t, "the program's modes", func() bool { _, got := w.look(); return got == direct.Modes() })
			c.leave(w, id)
			equal(t, "exit code", w.left(), c.code)
		})
	}
}

func TestAttachShowsVim(t *testing.T) {
	u := newUser(t)
	id := u.start(testkit.Need(t, "vim"), "-u", "NONE", "-N", "-n", "-i", "NONE", u.write("notes", "first 語\nsecond\n"))
	u.awaitText(id, "second")
	w := u.attach(60, 10, "first 語\nsecond\n~", id)
	w.press("Athird\x1b")
	w.await("first 語third\nsecond")
	w.press(":cq\r")
	equal(t, "exit code", w.left(), 1)
}

func TestSizeFollowsWhoeverTypes(t *testing.T) {
	u := newUser(t)
	id := u.script("echo ready; exec cat", "--cols", "200", "--rows", "50")
	watcher := u.attach(40, 20, "ready", id, "--read-only")
	watcher.press("unheard\r")
	equal(t, "cols while watched", u.status(id).Cols, 200)

	first, second := u.attach(80, 24, "ready", id), u.attach(100, 30, "ready", id)
	equal(t, "cols with a second window", u.status(id).Cols, 80)
	second.press("two\r")
	first.await("two\ntwo")
	u.awaitSize(id, 100, 30)
	first.press("one\r")
	u.awaitSize(id, 80, 24)
	for _, w := range []*window{watcher, first, second} {
		equal(t, "screen", w.await("one\none"), "ready\ntwo\ntwo\none\none")
		w.press(detachKey)
		equal(t, "exit code", w.left(), 0)
	}
}

func TestQueryGetsOneAnswerWithTwoWindows(t *testing.T) {
	u := newUser(t)
	id := u.startPython(`
tty.setraw(0); os.write(1, b"ready\r\n"); os.read(0, 1); os.write(1, b"\033[casked\r\n"); got = b""
while got.count(b"!") < 3: got += os.read(0, 99)
print(got.count(b"c"), "answer")`)
	windows := []*window{u.attach(120, 32, "ready", id), u.attach(120, 32, "ready", id)}
	u.ok("send", id, "g")
	for _, w := range append(windows, u.attach(120, 32, "asked", id)) {
		w.await("asked")
		w.press("!")
	}
	u.awaitText(id, "1 answer")
}

func TestSendIsNotJoinedToAPersonsLine(t *testing.T) {
	u := newUser(t)
	id := u.startBash()
	w := u.attach(80, 24, "$", id)
	w.press("echo half")
	w.await("$ echo half")
	u.fails(1, "half typed", "send", id, "echo agent", "--enter")
	u.fails(1, "half typed", "turn", id, "echo agent")
	w.press(" done\r")
	w.await("\nhalf done")
	equal(t, "output", u.turn(id, "echo agent").Output, "agent")
}

func TestStalledWindowHoldsNobodyUp(t *testing.T) {
	u := newUser(t)
	u.write("flood", strings.Repeat(strings.Repeat("\x1b[m", 300)+"line\n", 4000))
	id := u.script("echo ready; read line; cat flood; echo end; exec cat")
	stalled, other := u.attach(80, 24, "ready", id), u.attach(80, 24, "ready", id)
	var screen string
	func() {
		stalled.reading.Lock()
		defer stalled.reading.Unlock()
		other.press("\r")
		screen = other.await("line\nend")
	}()
	equal(t, "the stalled window", stalled.await("line\nend"), screen)
}

func TestAttachRefusesItsOwnSession(t *testing.T) {
	u := newUser(t)
	id := u.startBash()
	for _, prefix := range []string{"", "env -u LOCALTERM_SESSION_ID "} {
		contains(t, "output", u.turn(id, prefix+"localterm attach "+id, "--until", "loop").Output, "itself")
	}
}

func TestAttachLendsItsSSHAgent(t *testing.T) {
	u := newUser(t)
	agent := filepath.Join(u.home, "new")
	listener, err := net.Listen("unix", agent)
	u.must(err)
	defer listener.Close()
	id := u.with("SSH_AUTH_SOCK=" + filepath.Join(u.home, "old")).startBash()
	u.with("SSH_AUTH_SOCK="+agent).attach(80, 24, "$", id)
	equal(t, "the agent inside", u.turn(id, `readlink "$SSH_AUTH_SOCK"`).Output, agent)
}
