package session_test

import (
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestSwitcherFiltersPreviewsAttachesAndComesBack(t *testing.T) {
	u := e2e.NewUser(t)
	u.Script("stty -echo; printf 'Password: '; read secret; stty echo; echo accepted; read a; exit 4", "--name", "deploy")
	u.Script("echo 語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語; exec cat", "--name", "日本語")
	u.Script("echo newest; exec cat", "--name", "notes")
	testkit.Eventually(t, "the password prompt", func() bool { return strings.Contains(u.OK("status", "deploy"), "password") })

	w := u.Attach(80, 24, "\nPassword:")
	rows := strings.Split(w.Await("3/3"), "\n")
	e2e.Contains(t, "the first row", rows[1], ">  deploy  ! needs you")
	e2e.Contains(t, "the second row", rows[2], "notes")
	e2e.Equal(t, "cols of a previewed session", u.Status("deploy").Cols, 120)

	w.Press("本")
	w.Await("1/3")
	w.Resize(41, 12)
	w.Await("\n" + strings.Repeat("語", 20) + "\n")
	w.Press("\rtyped ahead\r")
	u.AwaitText("日本語", "typed ahead\ntyped ahead")
	u.AwaitSize("日本語", 41, 12)
	w.AwaitTitle("日本語")

	w.Press(e2e.DetachKey + "depl\rsecret\r")
	w.Await("accepted")
	w.Press("\r")
	w.Await("deploy has ended: exit code 4")
	w.Await("2/2")
	u.Script("exec cat", "--name", "later")
	w.Await("3/3")
	w.Press("\x1b")
	e2e.Equal(t, "exit code", w.Left(), 0)
}

func TestSwitcherRestoresTheTerminalAtASignal(t *testing.T) {
	u := e2e.NewUser(t)
	e2e.Equal(t, "exit code with no session", u.Attach(80, 24, "run --attach").Left(), 1)
	u.Script("exec cat")
	w := u.Attach(80, 24, "1/1")
	u.Must(w.Cmd.Process.Signal(syscall.SIGTERM))
	e2e.Equal(t, "exit code", w.Left(), 143)
}
