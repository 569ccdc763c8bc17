package main_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

// awaitHostLeft waits until the host of an ended session no longer lingers.
func (u *user) awaitHostLeft(id string) {
	u.Helper()
	u.awaitExit(id)
	testkit.Eventually(u, "the host's leaving", func() bool {
		marks, _ := filepath.Glob(u.file(id, "linger.*"))
		return len(marks) == 0
	})
}

func TestReviveAllBringsBackWhatAShutdownEnded(t *testing.T) {
	const term, hup, kill = syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL
	u := newUser(t)
	var want []string
	for _, c := range []struct {
		trap          string
		program, host syscall.Signal
	}{
		{"-", term, term}, {"-", hup, hup}, {"-", kill, kill}, {"-", term, kill},
		{"exit 143", term, term}, {"exit 0", term, term}, {"exit 0", term, kill}, {"exit 1", hup, hup},
	} {
		for _, hostFirst := range []bool{false, true} {
			id := u.script(fmt.Sprintf("trap '%s' TERM HUP; echo up; read line", c.trap))
			u.awaitText(id, "up")
			s := u.status(id)
			if hostFirst {
				u.must(syscall.Kill(s.PID, c.host))
				_ = syscall.Kill(s.ChildPID, c.program) // it may have gone with its host
			} else {
				u.must(syscall.Kill(s.ChildPID, c.program))
				u.awaitExit(id)
				u.must(syscall.Kill(s.PID, c.host))
			}
			testkit.Eventually(u, fmt.Sprint("the loss of ", c, hostFirst), func() bool { return u.status(id).Reason == "lost" })
			want = append(want, id)
		}
	}
	got := strings.Fields(u.ok("revive", "--all"))
	slices.Sort(got)
	slices.Sort(want)
	equal(t, "the revived", fmt.Sprint(got), fmt.Sprint(want))
}

func TestReviveAllLeavesWhatEndedOtherwise(t *testing.T) {
	u := newUser(t)
	killed, signalled, done, failed := u.start("cat"), u.start("cat"), u.script("exit 0"), u.script("exit 143")
	u.ok("kill", killed)
	u.must(syscall.Kill(u.status(signalled).ChildPID, syscall.SIGTERM))
	for id, reason := range map[string]string{killed: "killed", signalled: "signal", done: "exit", failed: "exit"} {
		u.awaitHostLeft(id)
		equal(t, "the reason", u.status(id).Reason, reason)
	}
	equal(t, "the revived", u.ok("revive", "--all"), "")
}

func TestLostAndUnreadSessionsOutlastTheirDay(t *testing.T) {
	u := newUser(t)
	lost, unread, plain := u.start("cat"), u.start("cat"), u.start("cat")
	u.ok("message", unread, "read me")
	u.loseHost(lost, syscall.SIGTERM)
	u.ok("kill", unread)
	u.ok("kill", plain)
	for _, id := range []string{lost, unread, plain} {
		u.awaitExit(id)
		record, err := os.ReadFile(u.file(id, "meta.json"))
		u.must(err)
		record = regexp.MustCompile(`"ended_at": *\d+`).ReplaceAll(record, []byte(`"ended_at":1`))
		u.must(os.WriteFile(u.file(id, "meta.json"), record, 0o600))
	}
	listed := u.try("list")
	equal(t, "the plain one is listed", strings.Contains(listed.stdout, plain), false)
	contains(t, "the notes", listed.stderr, "lost sessions stay")
	contains(t, "the notes", listed.stderr, unread)
	contains(t, "the inbox", u.ok("inbox", unread), "read me")
	equal(t, "the revived", u.ok("revive", "--all"), lost)

	u.loseHost(lost, syscall.SIGTERM)
	u.awaitExit(lost)
	u.must(os.Truncate(u.write("state/sessions/"+lost+"/film", ""), 2<<30))
	contains(t, "past the cap", u.try("list").stderr, lost+` "cat" was lost or had unread messages, but has been removed`)
}

func TestReviveGivesTheSameVariablesOrRefuses(t *testing.T) {
	u := newUser(t, "MODE=production")
	u.serve()
	id := u.script(`echo "$MODE,$MORE,$PWD" >~/seen`, "--env", "MODE=staging-7f3a", "--env", "MORE=a, b", "--cwd", "/usr")
	saw := func(want string) {
		t.Helper()
		u.awaitExit(id)
		equal(t, "what the program saw", strings.TrimSpace(u.fileText("seen")), want)
	}
	saw("staging-7f3a,a, b,/usr")
	u.must(os.Remove(filepath.Join(u.home, "seen")))
	u.ok("revive", id)
	saw("staging-7f3a,a, b,/usr")
	u.ok("revive", id, "--env", "MORE=c", "--cwd", "/")
	saw("staging-7f3a,c,/")
	u.api(200, "POST", "/api/sessions/"+id+"/revive", "")
	saw("staging-7f3a,c,/")
	u.api(200, "POST", "/api/sessions/"+id+"/revive", `{"cwd":"/usr","env":{"MORE":"d"}}`)
	saw("staging-7f3a,d,/usr")
	u.ok("remote", "add", "box", "--", "env")
	u.ok("revive", "box:"+id, "--env", "MORE=e,f", "--cwd", "/")
	saw("staging-7f3a,e,f,/")
	u.must(filepath.WalkDir(u.state, func(path string, _ fs.DirEntry, _ error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "staging-7f3a") {
			t.Errorf("%s holds the value", path)
		}
		return nil
	}))

	u.fails(2, "K=V", "revive", id, "--env", "MODE")
	u.fails(2, "not both", "revive", "--all", "--env", "MODE=x")
	u.fails(1, "cannot work in", "revive", id, "--cwd", "missing")
	u.api(400, "POST", "/api/sessions/"+id+"/revive", `{"cwd":"relative"}`)
	u.must(os.Remove(filepath.Join(u.state, "env.key")))
	u.fails(1, "values for MODE, MORE,", "revive", id)
	u.fails(1, "values for MODE,", "revive", id, "--env", "MORE=g")
	u.ok("revive", id, "--env", "MORE=g", "--env", "MODE=test")
	saw("test,g,/")
}

func TestWaitOnAnEndedSessionSeesOnlyItsLastRun(t *testing.T) {
	u := newUser(t)
	id := u.script(`echo "run $WHICH"`, "--env", "WHICH=one")
	u.awaitExit(id)
	u.ok("wait", id, "--text", "run one")
	u.ok("revive", id, "--env", "WHICH=two")
	u.awaitExit(id)
	u.ok("wait", id, "--text", "run two")
	equal(t, "wait for the old text", u.try("wait", id, "--text", "run one").code, 1)
	equal(t, "session wait for it", u.try("session", "wait", id, "--text", "run one").code, 1)
}
