//go:build linux

package main

import (
	"bytes"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"localterm/registry"
	"localterm/registry/testkit"
)

func TestMiscount(t *testing.T) {
	for _, c := range []struct {
		numbers []int
		want    string
	}{
		{[]int{1, 2, 3}, ""}, {[]int{1, 3, 4}, ""}, {[]int{2, 3}, "1 is missing"}, {[]int{1, 2}, "3 is missing"},
		{[]int{1, 2, 2, 3}, "2 comes after 2"}, {[]int{1, 3, 2}, "2 comes after 3"}, {[]int{1, 2, 3, 4, 5}, "5 is there"},
	} {
		if got := miscount(c.numbers, 1, 3, 4, func(n int) bool { return n == 2 }); !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%v: got %q, want %q", c.numbers, got, c.want)
		}
	}
}

// Here a real round is harmed behind the back of its books, in one way for each thing that it checks.
func TestEachCheckCanFail(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	binary := filepath.Join(t.TempDir(), "localterm")
	build := exec.Command("go", "build", "-buildvcs=false", "-tags", "urfave_cli_no_docs", "-trimpath", "-o", binary, "../localterm")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as scripts/build does, so that its cache serves
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	r, err := newRound(binary, false)
	must(err)
	defer r.close()
	edit := func(path, old, replacement string) {
		t.Helper()
		data, err := os.ReadFile(path)
		if !bytes.Contains(data, []byte(old)) {
			t.Fatalf("%s lacks %q (%v)", path, old, err)
		}
		must(os.WriteFile(path, bytes.Replace(data, []byte(old), []byte(replacement), 1), 0o600))
	}

	must(os.Symlink(os.DevNull, r.path("agent.ledger")))
	r.work(func() {
		testkit.Eventually(t, "some work", func() (done bool) {
			r.locked(func() { done = r.tally["runs: shell"] > 0 })
			for slot := range slots {
				messages, _ := os.ReadFile(r.home.Dir(r.session(slot).id).Path("inbox.json"))
				done = done && bytes.Contains(messages, []byte("message 4"))
			}
			return done
		})
		ledger, err := os.OpenFile(r.path("shell.ledger"), os.O_WRONLY|os.O_APPEND, 0)
		must(err)
		_, err = ledger.WriteString("\n")
		must(errors.Join(err, ledger.Close()))
	})
	if len(r.findings) != 1 {
		t.Errorf("before the rest of the harm: %q", r.findings)
	}

	first, second, third := r.sessions[0], r.sessions[1], r.sessions[2]
	file := func(s *session, name string) string { return r.home.Dir(s.id).Path(name) }
	r.signal(third.hostPID, syscall.SIGKILL)
	must(r.home.Dir(third.id).AwaitEnd(t.Context()))
	edit(file(first, registry.ScrollbackFile), "line 17 ", "lost 17 ")
	edit(file(second, registry.ScrollbackFile), "line 17 ", "line 16 ")
	edit(r.path(first.id+".ledger"), "input 2\n", "")
	edit(r.path(second.id+".ledger"), "input 2\n", "input 2\ninput 2\n")
	edit(file(first, "inbox.json"), `"message 2"`, `"lost"`)
	edit(file(second, "inbox.json"), `"message 2"`, `"message 1"`)
	edit(file(third, "inbox.json"), `"delivered_at"`, `"undelivered"`)
	edit(r.home.Path("ports.json"), "{", "")
	must(os.Mkdir(r.path("tmp/folder"), 0o700))
	socket, err := net.Listen("unix", r.path("stray.sock"))
	must(err)
	defer socket.Close()
	stray := exec.Command("sleep", "600")
	stray.Dir = r.dir
	must(stray.Start())
	defer func() { _, _ = stray.Process.Kill(), stray.Wait() }()
	if outsider := os.Getppid(); r.signal(outsider, 0) || !r.signal(stray.Process.Pid, 0) {
		t.Error("the round cannot tell its own processes")
	}

	r.auditWork()
	r.takeDown()
	r.patience = time.Second
	r.auditLeftovers()
	r.must("no-such-verb")
	for c, wanted := range map[check][]string{
		checkSessions:    {third.id + ` has ended as "lost"`},
		checkLines:       {first.id + ": 17 is missing", second.id + ": 16 comes after 16"},
		checkInputs:      {first.id + " has read: 2 is missing", second.id + " has read: 2 comes after 2"},
		checkMessages:    {first.id + ": 2 is missing", second.id + ": 1 comes after 1", third.id + " was read 2 times"},
		checkAutomations: {"agent has had 0 effects from 1 runs", "shell has had"},
		checkFiles:       {"ports.json"},
		checkLeftovers:   {"sleep", "stray.sock", "tmp/folder"},
		checkProgress:    {"no-such-verb"},
	} {
		for _, want := range wanted {
			if !slices.ContainsFunc(r.findings[c], func(finding string) bool { return strings.Contains(finding, want) }) {
				t.Errorf("the check of %s has not found %q, but %q", c, want, r.findings[c])
			}
		}
	}
	if r.report() == 0 {
		t.Error("the round passes")
	}
}
