package session_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestALongListLetsHostsRestAndStaysTrue(t *testing.T) {
	u := e2e.NewUser(t)
	fifo := filepath.Join(u.Home, "fifo")
	u.Must(syscall.Mkfifo(fifo, 0o600))
	silent, renamed, lost := u.Script("read _ < fifo; read _"), u.Start("cat"), u.Start("cat")
	ended := u.Script("true")
	u.AwaitExit(ended)
	record, err := os.ReadFile(u.File(ended, "meta.json"))
	u.Must(err)
	for i := range 60 {
		u.Write(fmt.Sprintf("state/sessions/old-one-%04d/meta.json", i), string(record))
	}
	lostHost := u.Status(lost).PID
	for _, id := range []string{silent, renamed, lost} {
		testkit.Eventually(t, "a host's rest", func() bool { _, err := os.Stat(u.File(id, "host.rest")); return err == nil })
	}
	listed := func(id string) e2e.Session {
		all := e2e.Ask[[]e2e.Session](u, "list")
		e2e.Equal(t, "the sessions", len(all), 64)
		return all[slices.IndexFunc(all, func(s e2e.Session) bool { return s.ID == id })]
	}

	host := listed(silent).PID
	u.Must(syscall.Kill(host, syscall.SIGSTOP)) // so that the answer cannot be the host's
	e2e.Equal(t, "at rest", fmt.Sprint(listed(silent).Ready, listed(silent).Warning), "busy")
	u.Must(syscall.Kill(host, syscall.SIGCONT))
	u.Must(os.WriteFile(fifo, []byte("\n"), 0))
	testkit.Eventually(t, "a prompt that came without a word", func() bool { return listed(silent).Ready == "prompt" })
	u.OK("session", "rename", renamed, "new")
	e2e.Equal(t, "after a change", listed(renamed).Name, "new")
	u.Must(syscall.Kill(lostHost, syscall.SIGKILL))
	testkit.Eventually(t, "a loss", func() bool { return listed(lost).Reason == "lost" })
}
