package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

func TestALongListLetsHostsRestAndStaysTrue(t *testing.T) {
	u := newUser(t)
	fifo := filepath.Join(u.home, "fifo")
	u.must(syscall.Mkfifo(fifo, 0o600))
	silent, renamed, lost := u.script("read _ < fifo; read _"), u.start("cat"), u.start("cat")
	ended := u.script("true")
	u.awaitExit(ended)
	record, err := os.ReadFile(u.file(ended, "meta.json"))
	u.must(err)
	for i := range 60 {
		u.write(fmt.Sprintf("state/sessions/old-one-%04d/meta.json", i), string(record))
	}
	lostHost := u.status(lost).PID
	for _, id := range []string{silent, renamed, lost} {
		testkit.Eventually(t, "a host's rest", func() bool { _, err := os.Stat(u.file(id, "host.rest")); return err == nil })
	}
	listed := func(id string) session {
		all := ask[[]session](u, "list")
		equal(t, "the sessions", len(all), 64)
		return all[slices.IndexFunc(all, func(s session) bool { return s.ID == id })]
	}

	host := listed(silent).PID
	u.must(syscall.Kill(host, syscall.SIGSTOP)) // so that the answer cannot be the host's
	equal(t, "at rest", fmt.Sprint(listed(silent).Ready, listed(silent).Warning), "busy")
	u.must(syscall.Kill(host, syscall.SIGCONT))
	u.must(os.WriteFile(fifo, []byte("\n"), 0))
	testkit.Eventually(t, "a prompt that came without a word", func() bool { return listed(silent).Ready == "prompt" })
	u.ok("session", "rename", renamed, "new")
	equal(t, "after a change", listed(renamed).Name, "new")
	u.must(syscall.Kill(lostHost, syscall.SIGKILL))
	testkit.Eventually(t, "a loss", func() bool { return listed(lost).Reason == "lost" })
}
