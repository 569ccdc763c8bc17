//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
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

func TestSequence(t *testing.T) {
	expected := sequence{first: 1, least: 3, most: 4, mayLack: func(n int) bool { return n == 2 }}
	for _, c := range []struct {
		numbers []int
		want    string
	}{
		{[]int{1, 2, 3}, ""},
		{[]int{1, 3, 4}, ""},
		{[]int{2, 3}, "1 is missing"},
		{[]int{1, 2}, "3 is missing"},
		{[]int{1, 2, 2, 3}, "2 comes after 2"},
		{[]int{1, 3, 2}, "2 comes after 3"},
		{[]int{1, 2, 3, 4, 5}, "5 is there"},
	} {
		got := expected.mismatch(c.numbers)
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%v: got %q, want %q", c.numbers, got, c.want)
		}
	}
}

func countedLines(from, to int) string {
	var text strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&text, "line %d of a program that counts\n", n)
	}
	return text.String()
}

func TestWrongTurnsAreFound(t *testing.T) {
	earlier := countedLines(41, 80)
	output := countedLines(81, 120)
	for want, turn := range map[string]turnResult{
		"":                  {earlier, output, "prompt"},
		`ended as "quiet"`:  {earlier, output, "quiet"},
		"101 is missing":    {earlier, countedLines(81, 100), "prompt"},
		"41 is missing":     {"", output, "prompt"},
		"1 comes after 40":  {countedLines(1, 80), output, "prompt"},
		"80 comes after 80": {earlier, countedLines(80, 120), "prompt"},
	} {
		s := &session{round: &round{findings: map[check][]string{}}, answered: 1}
		s.checkTurn(3, turn)
		got := strings.Join(s.findings[checkTurns], "\n")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// A damagedRound is a real round whose files and processes the test changes, without its knowledge.
type damagedRound struct {
	*round
	t *testing.T
}

func newDamagedRound(t *testing.T) damagedRound {
	binary := filepath.Join(t.TempDir(), "localterm")
	out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../localterm").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	r, err := newRound(binary, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.close)
	return damagedRound{r, t}
}

func (r damagedRound) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r damagedRound) replace(path, old, replacement string) {
	r.t.Helper()
	data, err := os.ReadFile(path)
	if !bytes.Contains(data, []byte(old)) {
		r.t.Fatalf("%s lacks %q (%v)", path, old, err)
	}
	r.must(os.WriteFile(path, bytes.Replace(data, []byte(old), []byte(replacement), 1), 0o600))
}

func (r damagedRound) appendTo(path, text string) {
	r.t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	r.must(err)
	defer file.Close()
	_, err = file.WriteString(text)
	r.must(err)
}

func (r damagedRound) fileOf(id, name string) string { return r.home.Dir(id).Path(name) }

func (r damagedRound) hasFound(c check, want string) (found bool) {
	contains := func(finding string) bool { return strings.Contains(finding, want) }
	r.locked(func() { found = slices.ContainsFunc(r.findings[c], contains) })
	return found
}

func (r damagedRound) hasWorked() bool {
	for slot := range slots {
		messages, _ := os.ReadFile(r.fileOf(r.session(slot).id, "inbox.json"))
		if !bytes.Contains(messages, []byte("message 4")) {
			return false
		}
	}
	return r.count("runs: shell", 0) > 0 && r.count("outputs read from the history", 0) > 0
}

// watchWithControlLink is a watcher from whom nothing is masked.
func (r damagedRound) watchWithControlLink() {
	ctx, cancel := context.WithCancel(r.t.Context())
	defer cancel()
	s := r.session(0)
	page := &pageViewer{path: "/view/" + s.token + "/socket", onFrame: s.checkWatcherFrame}
	go page.read(ctx, r.round)
	testkit.Eventually(r.t, "a token in a frame", func() bool { return r.hasFound(checkLeaks, "a watcher of") })
}

func TestEachCheckCanFail(t *testing.T) {
	r := newDamagedRound(t)
	r.must(os.Symlink(os.DevNull, r.path("agent.ledger")))
	r.writeFile(".bashrc", `cat() { expand "$@"; }`)
	r.work(func() {
		testkit.Eventually(t, "some work", r.hasWorked)
		r.appendTo(r.path("shell.ledger"), "\n")
		r.watchWithControlLink()
	})
	for _, c := range []check{checkSessions, checkTurns, checkInputs, checkSignals, checkProgress} {
		if r.hasFound(c, "") {
			t.Errorf("with no damage to its work, the check of %s has found %q", c, r.findings[c])
		}
	}

	first := r.sessions[0]
	second := r.sessions[1]
	third := r.sessions[2]
	r.replace(r.fileOf(first.id, registry.ScrollbackFile), "line 17 ", "lost 17 ")
	r.replace(r.fileOf(second.id, registry.ScrollbackFile), "line 17 ", "line 16 ")
	r.mustCall("kill", r.deskID)
	r.reboot(0)
	r.signal(third.hostPID(), syscall.SIGKILL)
	r.must(r.home.Dir(third.id).AwaitEnd(t.Context()))
	r.replace(r.path(first.name+".ledger"), "input 2\n", "perinput 2\n")
	r.replace(r.path(second.name+".ledger"), "input 2\n", "input 2\ninput 2\n")
	r.replace(r.fileOf(first.id, "inbox.json"), `"message 2"`, `"lost"`)
	r.replace(r.fileOf(second.id, "inbox.json"), `"message 2"`, `"message 1"`)
	r.replace(r.fileOf(third.id, "inbox.json"), `"delivered_at"`, `"undelivered"`)
	r.must(os.Remove(r.fileOf(r.shell.id, "history.jsonl")))
	r.appendTo(r.fileOf(third.id, "host.log"), third.token+" "+secretValue)
	r.must(os.WriteFile(r.home.Path("torn.json"), []byte("{"), 0o600))
	r.must(os.Mkdir(r.path("tmp/folder"), 0o700))
	socket, err := net.Listen("unix", r.path("stray.sock"))
	r.must(err)
	defer socket.Close()
	stray := r.command(t.Context(), "sleep", "600")
	r.must(stray.Start())
	t.Cleanup(func() { _ = stray.Wait() }) // the test's end kills it
	if r.signal(os.Getppid(), 0) || !r.signal(stray.Process.Pid, 0) {
		t.Error("the round cannot tell its own processes")
	}

	r.auditWork()
	r.tearDown()
	r.timeout = 300 * time.Millisecond
	r.auditLeftovers()
	r.mustCall("no-such-verb")
	r.awaitFile(r.fileOf(first.id, registry.SocketFile))
	unheard := &signaller{automation: &automation{round: r.round, name: "watch-signals"}, signals: 1000}
	unheard.awaitRunOf(time.Now())
	for c, wanted := range map[check][]string{
		checkSessions:    {third.id + ` has ended as "lost"`, r.deskID + " is not back after a reboot"},
		checkLines:       {first.id + ": 17 is missing", second.id + ": 16 comes after 16"},
		checkInputs:      {first.id + " has read: 2 is missing", second.id + " has read: 2 comes after 2", `has read "perinput 2\n"`},
		checkExec:        {"exec 1 differs"},
		checkHistory:     {"the history of exec 1 differs", "1 is missing"},
		checkMessages:    {first.id + ": 2 is missing", second.id + ": 1 comes after 1", third.id + " was read 2 times"},
		checkAutomations: {"agent has had 0 effects from 1 runs", "shell has had"},
		checkSignals:     {"signal 1000"},
		checkLeaks:       {"a token stands in", "the secret stands in"},
		checkFiles:       {"torn.json", "the return of"},
		checkLeftovers:   {"sleep", "stray.sock", "tmp/folder"},
		checkProgress:    {"no-such-verb"},
	} {
		for _, want := range wanted {
			if !r.hasFound(c, want) {
				t.Errorf("the check of %s has not found %q, but %q", c, want, r.findings[c])
			}
		}
	}
	if r.report() == 0 {
		t.Error("the round passes")
	}
}
