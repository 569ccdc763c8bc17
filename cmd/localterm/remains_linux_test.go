package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestKillEndsWhatHasOutlivedItsHost(t *testing.T) {
	u := newUser(t)
	id := u.script(`trap '' HUP; echo $$ >pid; sleep 600; :`)
	program := u.awaitPID("pid")
	u.must(syscall.Kill(u.status(id).PID, syscall.SIGKILL))
	u.awaitExit(id)
	u.fails(1, "has outlived its host", "revive", id)
	u.ok("kill", id)
	equal(t, "alive", u.alive(program), false)
}

func TestKillNamesWhatItHasLeft(t *testing.T) {
	u := newUser(t)
	id := u.script(`(setsid sh -c 'trap "" HUP; echo $$ >pid; sleep 600; :' &); echo started; cat`)
	daemon := u.awaitPID("pid")
	defer syscall.Kill(-daemon, syscall.SIGKILL) //nolint:errcheck // it may have ended
	u.awaitText(id, "started")
	contains(t, "the warning", u.try("kill", id).stderr, fmt.Sprint(daemon, " (sh -c"))
	equal(t, "a plain kill warns", strings.Contains(u.try("kill", u.start("cat")).stderr, "warning"), false)
}

func TestKillNeedsNoSocket(t *testing.T) {
	u := newUser(t)
	id := u.start("cat")
	program := u.status(id).ChildPID
	u.must(os.Remove(u.file(id, "host.sock")))
	u.ok("kill", id)
	equal(t, "alive", u.alive(program), false)
}

func TestALogWithoutItsIndexIsReadAndKept(t *testing.T) {
	u := newUser(t)
	id := u.script(`echo >>runs; echo "run $(wc -l <runs)"`)
	for _, want := range []string{"run 1", "run 1\nrun 2", "run 1\nrun 2\nrun 3"} {
		u.awaitExit(id)
		indexes, _ := filepath.Glob(u.file(id, "*.idx"))
		for _, index := range indexes {
			u.must(os.Remove(index))
		}
		equal(t, "the log", u.ok("tail", id), want)
		u.ok("revive", id)
	}
}

func TestWaitAfterARevivalSeesOnlyTheNewRun(t *testing.T) {
	u := newUser(t)
	id := u.script(`read go; echo listening; read stay`)
	u.ok("send", id, "--enter", "")
	u.ok("wait", id, "--text", "listening")
	u.ok("kill", id)
	u.ok("revive", id)
	u.fails(1, "timeout", "wait", id, "--text", "listening", "--timeout-ms", "100")
	u.ok("send", id, "--enter", "")
	u.ok("wait", id, "--text", "listening")
}
