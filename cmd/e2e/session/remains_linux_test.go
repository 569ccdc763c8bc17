package session_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
)

func TestKillEndsWhatHasOutlivedItsHost(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`trap '' HUP; echo $$ >pid; sleep 600; :`)
	program := u.AwaitPID("pid")
	u.Must(syscall.Kill(u.Status(id).PID, syscall.SIGKILL))
	u.AwaitExit(id)
	u.Fails(1, "has outlived its host", "revive", id)
	u.OK("kill", id)
	e2e.Equal(t, "alive", u.Alive(program), false)
}

func TestKillNamesWhatItHasLeft(t *testing.T) {
	u := e2e.NewUser(t)
	for i, prefix := range []string{"", "env -i"} {
		file := fmt.Sprint("pid", i)
		id := u.Script(`(` + prefix + ` setsid sh -c 'trap "" HUP; echo $$ >` + file + `; sleep 600; :' &); echo started; cat`)
		daemon := u.AwaitPID(file)
		defer syscall.Kill(-daemon, syscall.SIGKILL) //nolint:errcheck // it may have ended
		u.AwaitText(id, "started")
		e2e.Contains(t, "the warning", u.Try("kill", id).Stderr, fmt.Sprint(daemon, " (sh)"))
	}
	e2e.Equal(t, "a plain kill warns", strings.Contains(u.Try("kill", u.Start("cat")).Stderr, "warning"), false)
}

func TestKillNeedsNoSocket(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("cat")
	program := u.Status(id).ChildPID
	u.Must(os.Remove(u.File(id, "host.sock")))
	u.OK("kill", id)
	e2e.Equal(t, "alive", u.Alive(program), false)
}

func TestALogWithoutItsIndexIsReadAndKept(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`echo >>runs; echo "run $(wc -l <runs)"`)
	for _, want := range []string{"run 1", "run 1\nrun 2", "run 1\nrun 2\nrun 3"} {
		u.AwaitExit(id)
		indexes, _ := filepath.Glob(u.File(id, "*.idx"))
		for _, index := range indexes {
			u.Must(os.Remove(index))
		}
		e2e.Equal(t, "the log", u.OK("tail", id), want)
		u.OK("revive", id)
	}
}

func TestWaitAfterARevivalSeesOnlyTheNewRun(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`read go; echo listening; read stay`)
	u.OK("send", id, "--enter", "")
	u.OK("wait", id, "--text", "listening")
	u.OK("kill", id)
	u.OK("revive", id)
	u.Fails(1, "timeout", "wait", id, "--text", "listening", "--timeout-ms", "100")
	u.OK("send", id, "--enter", "")
	u.OK("wait", id, "--text", "listening")
}
