package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"localterm/host/vt"
	"localterm/registry/testkit"
)

const DetachKey = "\x1d"

// windowTitle is the title of a window before and after its verb.
const windowTitle = "the user's own"

// A window is a person's terminal, in which `attach` runs.
type Window struct {
	*User
	Cmd           *exec.Cmd
	master, slave *os.File
	settings      term.State // as they were before attach
	Reading       sync.Mutex // held to stop the window from reading

	mu      sync.Mutex
	screen  *vt.Terminal
	history []string
}

// Attach returns once the window shows text.
func (u *User) Attach(cols, rows int, text string, args ...string) *Window {
	u.Helper()
	return u.InWindow(cols, rows, text, append([]string{"attach"}, args...)...)
}

// InWindow runs a verb in a new window, and returns once that shows text.
func (u *User) InWindow(cols, rows int, text string, args ...string) *Window {
	u.Helper()
	master, slave, err := pty.Open()
	u.Must(err)
	w := &Window{User: u, Cmd: u.Command(Binary, args...), master: master, slave: slave, screen: vt.New(cols, rows)}
	w.screen.Reply = func(answer []byte) { _, _ = master.Write(answer) } // as any terminal does
	w.screen.OnRetire = func(_ int64, text []byte, _ bool) { w.history = append(w.history, string(text)) }
	w.screen.Feed([]byte("\x1b]2;" + windowTitle + "\a"))
	w.Resize(cols, rows)
	w.settings = w.currentSettings()
	w.Cmd.Stdin = slave
	w.Cmd.Stdout = slave
	w.Cmd.Stderr = slave
	w.Cmd.SysProcAttr.Setsid, w.Cmd.SysProcAttr.Setctty = true, true
	u.Must(w.Cmd.Start())
	var rendering sync.WaitGroup
	rendering.Go(w.render)
	u.Cleanup(func() {
		_ = w.Cmd.Process.Kill() // it may have ended
		_ = w.Cmd.Wait()
		slave.Close()
		rendering.Wait()
		master.Close()
	})
	w.Await(text)
	return w
}

func (w *Window) render() {
	buffer := make([]byte, 32<<10)
	for {
		n, err := w.master.Read(buffer)
		if err != nil {
			return
		}
		w.Reading.Lock()
		w.mu.Lock()
		w.screen.Feed(buffer[:n])
		w.mu.Unlock()
		w.Reading.Unlock()
	}
}

func (w *Window) Look() (text string, modes vt.Modes) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.screen.ScreenText(), w.screen.Modes()
}

// Text is all that the window has shown: its history, and then its screen.
func (w *Window) Text() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.history, "\n") + "\n" + w.screen.ScreenText()
}

func (w *Window) title() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.screen.Title()
}

func (w *Window) AwaitTitle(want string) {
	w.Helper()
	testkit.Eventually(w, "the title "+want, func() bool { return w.title() == want })
}

func (w *Window) Await(want string) (text string) {
	w.Helper()
	for deadline := time.Now().Add(testkit.Timeout); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		text, _ = w.Look()
		if strings.Contains(text, want) {
			return text
		}
	}
	w.Fatalf("waited in vain for %q in the window:\n%s", want, text)
	return text
}

func (w *Window) Press(keys string) {
	_, err := w.master.WriteString(keys)
	w.Must(err)
}

func (w *Window) Resize(cols, rows int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.screen.Resize(cols, rows)
	w.Must(pty.Setsize(w.slave, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}))
}

func (w *Window) currentSettings() term.State {
	settings, err := term.GetState(int(w.slave.Fd()))
	w.Must(err)
	return *settings
}

// Left waits for attach to end, checks that the terminal is sane, and returns the exit code.
func (w *Window) Left() int {
	w.Helper()
	_ = w.Cmd.Wait() // the code says it
	_, err := w.slave.WriteString("<left>")
	w.Must(err)
	w.refuseCrash("attach", w.Await("<left>"))
	_, modes := w.Look()
	Equal(w, "modes", modes, vt.New(1, 1).Modes())
	Equal(w, "title", w.title(), windowTitle)
	Equal(w, "settings", w.currentSettings(), w.settings)
	return w.Cmd.ProcessState.ExitCode()
}

func (u *User) AwaitSize(id string, cols, rows int) {
	u.Helper()
	testkit.Eventually(u, fmt.Sprintf("the size %dx%d", cols, rows), func() bool {
		s := u.Status(id)
		return s.Cols == cols && s.Rows == rows
	})
}
