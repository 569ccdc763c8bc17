package session_test

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/host/vt"
	"localterm/registry/testkit"
)

func TestAttachTypesResizesAndDetaches(t *testing.T) {
	u := e2e.NewUser(t).Unprivileged()
	id := u.StartBash()
	u.Turn(id, "echo $((6*7))")
	w := u.Attach(80, 24, "42\n$", id)
	w.Press("stty size\r")
	w.Await("24 80\n$")
	w.Resize(100, 30)
	u.AwaitSize(id, 100, 30)
	w.Press("stty size\r" + e2e.DetachKey)
	e2e.Equal(t, "exit code", w.Left(), 0)
	u.AwaitText(id, "30 100\n$")
}

func TestAttachRestoresModesAndEveryExitUndoesThem(t *testing.T) {
	t.Parallel()
	const modes = "\x1b[?1049h\x1b[?1002h\x1b[?1006h\x1b[?1004h\x1b[?2004h\x1b[?1h\x1b=\x1b[?25l\x1b[>1u\x1b[>4;2m\x1b[5 q\x1b[?7l"
	for name, c := range map[string]struct {
		leave func(w *e2e.Window, id string)
		code  int
	}{
		"detach":       {func(w *e2e.Window, _ string) { w.Press(e2e.DetachKey) }, 0},
		"kitty detach": {func(w *e2e.Window, _ string) { w.Press("\x1b[93;5u") }, 0},
		"exit":         {func(w *e2e.Window, _ string) { w.Press("\r") }, 7},
		"kill":         {func(w *e2e.Window, id string) { w.OK("kill", id) }, 143},
		"signal":       {func(w *e2e.Window, _ string) { w.Must(w.Cmd.Process.Signal(syscall.SIGTERM)) }, 143},
		"lost host":    {func(w *e2e.Window, id string) { w.Must(syscall.Kill(w.Status(id).PID, syscall.SIGKILL)) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			u := e2e.NewUser(t)
			id := u.Script("printf '" + modes + "drawn'; read line; exit 7")
			u.AwaitText(id, "drawn")
			w, direct := u.Attach(80, 24, "drawn", id), vt.New(80, 24)
			direct.Feed([]byte(modes))
			testkit.Eventually(t, "the program's modes", func() bool { _, got := w.Look(); return got == direct.Modes() })
			c.leave(w, id)
			e2e.Equal(t, "exit code", w.Left(), c.code)
		})
	}
}

func TestAttachShowsVim(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start(testkit.Need(t, "vim"), "-u", "NONE", "-N", "-n", "-i", "NONE", u.Write("notes", "first 語\nsecond\n"))
	u.AwaitText(id, "second")
	w := u.Attach(60, 10, "first 語\nsecond\n~", id)
	w.Press("Athird\x1b")
	w.Await("first 語third\nsecond")
	w.Press(":cq\r")
	e2e.Equal(t, "exit code", w.Left(), 1)
}

func TestSizeFollowsWhoeverTypes(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("echo ready; exec cat", "--cols", "200", "--rows", "50")
	watcher := u.Attach(40, 20, "ready", id, "--read-only")
	watcher.Press("unheard\r")
	e2e.Equal(t, "cols while watched", u.Status(id).Cols, 200)

	first, second := u.Attach(80, 24, "ready", id), u.Attach(100, 30, "ready", id)
	e2e.Equal(t, "cols with a second window", u.Status(id).Cols, 80)
	second.Press("two\r")
	first.Await("two\ntwo")
	u.AwaitSize(id, 100, 30)
	first.Press("one\r")
	u.AwaitSize(id, 80, 24)
	for _, w := range []*e2e.Window{watcher, first, second} {
		e2e.Equal(t, "screen", w.Await("one\none"), "ready\ntwo\ntwo\none\none")
		w.Press(e2e.DetachKey)
		e2e.Equal(t, "exit code", w.Left(), 0)
	}
}

func TestQueryGetsOneAnswerWithTwoWindows(t *testing.T) {
	u := e2e.NewUser(t)
	id := startPython(u, `
tty.setraw(0); os.write(1, b"ready\r\n"); os.read(0, 1); os.write(1, b"\033[casked\r\n"); got = b""
while got.count(b"!") < 3: got += os.read(0, 99)
print(got.count(b"c"), "answer")`)
	windows := []*e2e.Window{u.Attach(120, 32, "ready", id), u.Attach(120, 32, "ready", id)}
	u.OK("send", id, "g")
	for _, w := range append(windows, u.Attach(120, 32, "asked", id)) {
		w.Await("asked")
		w.Press("!")
	}
	u.AwaitText(id, "1 answer")
}

func TestSendIsNotJoinedToAPersonsLine(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.StartBash()
	w := u.Attach(80, 24, "$", id)
	w.Press("echo half")
	w.Await("$ echo half")
	u.Fails(1, "half typed", "send", id, "echo agent", "--enter")
	u.Fails(1, "half typed", "turn", id, "echo agent")
	w.Press(" done\r")
	w.Await("\nhalf done")
	e2e.Equal(t, "output", u.Turn(id, "echo agent").Output, "agent")
}

func TestStalledWindowHoldsNobodyUp(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("flood", strings.Repeat(strings.Repeat("\x1b[m", 300)+"line\n", 4000))
	id := u.Script("echo ready; read line; cat flood; echo end; exec cat")
	stalled, other := u.Attach(80, 24, "ready", id), u.Attach(80, 24, "ready", id)
	var screen string
	func() {
		stalled.Reading.Lock()
		defer stalled.Reading.Unlock()
		other.Press("\r")
		screen = other.Await("line\nend")
	}()
	e2e.Equal(t, "the stalled window", stalled.Await("line\nend"), screen)
}

func TestAttachRefusesItsOwnSession(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.StartBash()
	for _, prefix := range []string{"", "env -u LOCALTERM_SESSION_ID "} {
		e2e.Contains(t, "output", u.Turn(id, prefix+"localterm attach "+id, "--until", "loop").Output, "itself")
	}
}

func TestAttachLendsItsSSHAgent(t *testing.T) {
	u := e2e.NewUser(t)
	agent := filepath.Join(u.Home, "new")
	listener, err := net.Listen("unix", agent)
	u.Must(err)
	defer listener.Close()
	id := u.With("SSH_AUTH_SOCK=" + filepath.Join(u.Home, "old")).StartBash()
	u.With("SSH_AUTH_SOCK="+agent).Attach(80, 24, "$", id)
	e2e.Equal(t, "the agent inside", u.Turn(id, `readlink "$SSH_AUTH_SOCK"`).Output, agent)
}

func TestSizeGoesToATerminalThatStays(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("echo ready; exec cat")
	u.Attach(30, 10, "ready", id, "--read-only")
	silent, typist, owner := u.Attach(60, 15, "ready", id), u.Attach(80, 24, "ready", id), u.Attach(100, 30, "ready", id)
	typist.Press("one\r")
	u.AwaitSize(id, 80, 24)
	owner.Press("two\r")
	u.AwaitSize(id, 100, 30)
	owner.Press(e2e.DetachKey)
	u.AwaitSize(id, 80, 24)
	u.Must(typist.Cmd.Process.Kill())
	u.AwaitSize(id, 60, 15)
	silent.Press(e2e.DetachKey)
	silent.Left()
	e2e.Equal(t, "cols with only a watcher", u.Status(id).Cols, 60)
}

func TestTitleNamesTheSessionAndIsRestored(t *testing.T) {
	u := e2e.NewUser(t)
	// The program pops a title that it pushed before the window came, and leaves two that it pushed later.
	u.Script(`printf '\033[22;0t\033]0;editor\aready'; read a; printf '\033[23;0t'; read a; printf '\033[22;0t\033[22;2t\033]2;語\a'; read a`, "--name", "work")
	u.AwaitText("work", "ready")
	w := u.Attach(80, 24, "ready", "work")
	w.AwaitTitle("work: editor")
	w.Press("\r\r")
	w.AwaitTitle("work: 語")
	w.Press(e2e.DetachKey)
	w.Left()
}

func TestRunAttachedShowsAllOutputAndExitsWithTheCode(t *testing.T) {
	u := e2e.NewUser(t)
	for _, lines := range []int{1, 30000} {
		w := u.InWindow(70, 20, "", "run", "--attach", "--", "sh", "-c", fmt.Sprintf("stty size; seq %d; exit 7", lines))
		e2e.Equal(t, "exit code", w.Left(), 7)
		want := "20 70\n"
		for n := range lines {
			want += fmt.Sprintln(n + 1)
		}
		if text := w.Text(); !strings.Contains(text, want) || strings.Count(text, "20 70") != 1 {
			t.Errorf("the window lacks some of %d lines, or has them twice:\n%.2000s", lines, text)
		}
	}
}

func TestRunAttachedJoinsTheSessionOfItsName(t *testing.T) {
	u := e2e.NewUser(t)
	args := []string{"run", "--attach", "--name", "work", "--", "sh", "-c", "echo started >>starts; echo ready; read line; exit 3"}
	first, second := u.InWindow(80, 24, "", args...), u.InWindow(80, 24, "", args...)
	first.Await("ready")
	second.Await("ready")
	first.AwaitTitle("work")
	first.Press(e2e.DetachKey)
	e2e.Equal(t, "exit code after detaching", first.Left(), 0)
	second.Press("\r")
	e2e.Equal(t, "exit code", second.Left(), 3)
	e2e.Equal(t, "starts", u.FileText("starts"), "started\n")
}

func TestRunAttachedStartsNothingThatItCannotShow(t *testing.T) {
	u := e2e.NewUser(t)
	u.Fails(1, "needs a terminal", "run", "--attach", "--", "cat")
	u.Fails(2, "not both", "run", "--attach", "--json", "--", "cat")
	u.Fails(2, "not both", "run", "--attach", "--cols", "50", "--", "cat")
	e2e.Equal(t, "exit code", u.InWindow(80, 24, "cannot start", "run", "--attach", "--", "no-such-program").Left(), 1)
	e2e.Equal(t, "sessions", strings.TrimSpace(u.OK("list", "--json")), "[]")
}
