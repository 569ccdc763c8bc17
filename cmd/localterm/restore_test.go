package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

func TestAHostPutsItsFilesBack(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"host.sock", "host.lock", "meta.json", "scrollback.log", "*.idx", ".", "..", "../.."} {
		t.Run(name, func(t *testing.T) {
			u := shellUser(t, "bash")
			id := u.newShell()
			for round := range 2 {
				u.turn(id, fmt.Sprintf("echo before$((%d))", round))
				pattern := u.file(id, name)
				deleted, _ := filepath.Glob(pattern)
				u.must(os.RemoveAll(deleted[0]))
				testkit.Eventually(t, "the files", func() bool {
					found, _ := filepath.Glob(pattern)
					return len(found) > 0 && u.try("session", "capture", id).code == 0
				})
				equal(t, "the status", u.status(id).Status, "running")
				u.fails(1, "running", "rm", id)
			}
			equal(t, "a turn", u.turn(id, "echo after$((1))").Output, "after1")
			u.ok("kill", id)
			log := u.ok("tail", id)
			for _, line := range []string{"before0", "before1", "after1"} {
				contains(t, "the log", log, line)
			}
			u.ok("rm", id)
		})
	}
}

func TestASessionWithoutItsLockStillRuns(t *testing.T) {
	u := newUser(t)
	id := u.start("cat")
	host := u.status(id).PID
	u.must(syscall.Kill(host, syscall.SIGSTOP))
	u.must(os.Remove(u.file(id, "host.lock")))
	u.fails(1, "running", "rm", id)
	u.must(syscall.Kill(host, syscall.SIGCONT))
	equal(t, "the status", u.status(id).Status, "running")
}

func TestAHostEndsIfItsHomeCannotComeBack(t *testing.T) {
	u := newUser(t)
	u.state = filepath.Join(u.home, "scratch", "state")
	u = u.with("LOCALTERM_HOME=" + u.state)
	program := u.status(u.start("cat")).ChildPID
	u.must(os.RemoveAll(filepath.Dir(u.state)))
	testkit.Eventually(t, "the program's end", func() bool { return !u.alive(program) })
}

func TestSessionsCannotShowEachOther(t *testing.T) {
	u := shellUser(t, "bash")
	a, b, c := u.newShell(), u.newShell(), u.newShell()
	u.turn(b, "echo in-b-$((1))")
	u.turn(c, "echo in-c-$((1))")
	u.turn(a, "localterm attach "+b, "--until", "in-b-1")
	u.turn(b, "localterm tail -f "+c, "--until", "in-c-1")
	for _, show := range []string{"attach " + a, "attach --read-only " + b, "tail -f " + a, "tail -f " + c} {
		contains(t, show, u.turn(c, "localterm "+show, "--until", "loop").Output, "would loop")
	}
	u.ok("kill", b)
	u.turn(c, "localterm attach "+a, "--until", "has ended")
}
