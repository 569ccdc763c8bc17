package session_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestAHostPutsItsFilesBack(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"host.sock", "host.lock", "meta.json", "scrollback.log", "*.idx", ".", "..", "../.."} {
		t.Run(name, func(t *testing.T) {
			u := e2e.ShellUser(t, "bash")
			id := u.NewShell()
			for round := range 2 {
				u.Turn(id, fmt.Sprintf("echo before$((%d))", round))
				pattern := u.File(id, name)
				deleted, _ := filepath.Glob(pattern)
				u.Must(os.RemoveAll(deleted[0]))
				testkit.Eventually(t, "the files", func() bool {
					found, _ := filepath.Glob(pattern)
					return len(found) > 0 && u.Try("session", "capture", id).Code == 0
				})
				e2e.Equal(t, "the status", u.Status(id).Status, "running")
				u.Fails(1, "running", "rm", id)
			}
			e2e.Equal(t, "a turn", u.Turn(id, "echo after$((1))").Output, "after1")
			u.OK("kill", id)
			log := u.OK("tail", id)
			for _, line := range []string{"before0", "before1", "after1"} {
				e2e.Contains(t, "the log", log, line)
			}
			u.OK("rm", id)
		})
	}
}

func TestASessionWithoutItsLockStillRuns(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("cat")
	host := u.Status(id).PID
	u.Must(syscall.Kill(host, syscall.SIGSTOP))
	u.Must(os.Remove(u.File(id, "host.lock")))
	u.Fails(1, "running", "rm", id)
	u.Must(syscall.Kill(host, syscall.SIGCONT))
	e2e.Equal(t, "the status", u.Status(id).Status, "running")
}

func TestAHostEndsIfItsHomeCannotComeBack(t *testing.T) {
	u := e2e.NewUser(t)
	u.State = filepath.Join(u.Home, "scratch", "state")
	u = u.With("LOCALTERM_HOME=" + u.State)
	program := u.Status(u.Start("cat")).ChildPID
	// The host puts its files back for as long as the home is there.
	testkit.Eventually(t, "the home's removal", func() bool { return os.RemoveAll(filepath.Dir(u.State)) == nil })
	testkit.Eventually(t, "the program's end", func() bool { return !u.Alive(program) })
}

func TestSessionsCannotShowEachOther(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	a, b, c := u.NewShell(), u.NewShell(), u.NewShell()
	u.Turn(b, "echo in-b-$((1))")
	u.Turn(c, "echo in-c-$((1))")
	u.Turn(a, "localterm attach "+b, "--until", "in-b-1")
	u.Turn(b, "localterm tail -f "+c, "--until", "in-c-1")
	for _, show := range []string{"attach " + a, "attach --read-only " + b, "tail -f " + a, "tail -f " + c, "tail -f " + a + " | cat", "tail -f " + c + " | grep ."} {
		e2e.Contains(t, show, u.Turn(c, "localterm "+show, "--until", "loop").Output, "would loop")
	}
	u.OK("kill", b)
	u.Turn(c, "localterm attach "+a, "--until", "has ended")
}
