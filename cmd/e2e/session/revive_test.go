package session_test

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

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// awaitHostLeft waits until the host of an ended session no longer lingers.
func awaitHostLeft(u *e2e.User, id string) {
	u.Helper()
	u.AwaitExit(id)
	testkit.Eventually(u, "the host's leaving", func() bool {
		marks, _ := filepath.Glob(u.File(id, "linger.*"))
		return len(marks) == 0
	})
}

func TestReviveAllBringsBackWhatAShutdownEnded(t *testing.T) {
	const term, hup, kill = syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL
	u := e2e.NewUser(t)
	var want []string
	for _, c := range []struct {
		trap          string
		program, host syscall.Signal
	}{
		{"-", term, term}, {"-", hup, hup}, {"-", kill, kill}, {"-", term, kill},
		{"exit 143", term, term}, {"exit 0", term, term}, {"exit 0", term, kill}, {"exit 1", hup, hup},
	} {
		for _, hostFirst := range []bool{false, true} {
			id := u.Script(fmt.Sprintf("trap '%s' TERM HUP; echo up; read line", c.trap))
			u.AwaitText(id, "up")
			s := u.Status(id)
			if hostFirst {
				u.Must(syscall.Kill(s.PID, c.host))
				_ = syscall.Kill(s.ChildPID, c.program) // it may have gone with its host
			} else {
				u.Must(syscall.Kill(s.ChildPID, c.program))
				u.AwaitExit(id)
				u.Must(syscall.Kill(s.PID, c.host))
			}
			testkit.Eventually(u, fmt.Sprint("the loss of ", c, hostFirst), func() bool { return u.Status(id).Reason == "lost" })
			want = append(want, id)
		}
	}
	got := strings.Fields(u.OK("revive", "--all"))
	slices.Sort(got)
	slices.Sort(want)
	e2e.Equal(t, "the revived", fmt.Sprint(got), fmt.Sprint(want))
}

func TestReviveAllLeavesWhatEndedOtherwise(t *testing.T) {
	u := e2e.NewUser(t)
	killed, signalled, done, failed := u.Start("cat"), u.Start("cat"), u.Script("exit 0"), u.Script("exit 143")
	u.OK("kill", killed)
	u.Must(syscall.Kill(u.Status(signalled).ChildPID, syscall.SIGTERM))
	for id, reason := range map[string]string{killed: "killed", signalled: "signal", done: "exit", failed: "exit"} {
		awaitHostLeft(u, id)
		e2e.Equal(t, "the reason", u.Status(id).Reason, reason)
	}
	e2e.Equal(t, "the revived", u.OK("revive", "--all"), "")
}

func TestLostAndUnreadSessionsOutlastTheirDay(t *testing.T) {
	u := e2e.NewUser(t)
	lost, unread, plain := u.Start("cat"), u.Start("cat"), u.Start("cat")
	u.OK("message", unread, "read me")
	u.LoseHost(lost, syscall.SIGTERM)
	u.OK("kill", unread)
	u.OK("kill", plain)
	for _, id := range []string{lost, unread, plain} {
		u.AwaitExit(id)
		record, err := os.ReadFile(u.File(id, "meta.json"))
		u.Must(err)
		record = regexp.MustCompile(`"ended_at": *\d+`).ReplaceAll(record, []byte(`"ended_at":1`))
		u.Must(os.WriteFile(u.File(id, "meta.json"), record, 0o600))
	}
	listed := u.Try("list")
	e2e.Equal(t, "the plain one is listed", strings.Contains(listed.Stdout, plain), false)
	e2e.Contains(t, "the notes", listed.Stderr, "lost sessions stay")
	e2e.Contains(t, "the notes", listed.Stderr, unread)
	e2e.Contains(t, "the inbox", u.OK("inbox", unread), "read me")
	e2e.Equal(t, "the revived", u.OK("revive", "--all"), lost)

	u.LoseHost(lost, syscall.SIGTERM)
	u.AwaitExit(lost)
	u.Must(os.Truncate(u.Write("state/sessions/"+lost+"/film", ""), 2<<30))
	e2e.Contains(t, "past the cap", u.Try("list").Stderr, lost+` "cat" was lost or had unread messages, but has been removed`)
}

func TestReviveGivesTheSameVariablesOrRefuses(t *testing.T) {
	u := e2e.NewUser(t, "MODE=production")
	u.Serve()
	id := u.Script(`echo "$MODE,$MORE,$PWD" >~/seen`, "--env", "MODE=staging-7f3a", "--env", "MORE=a, b", "--cwd", "/usr")
	saw := func(want string) {
		t.Helper()
		u.AwaitExit(id)
		e2e.Equal(t, "what the program saw", strings.TrimSpace(u.FileText("seen")), want)
	}
	saw("staging-7f3a,a, b,/usr")
	u.Must(os.Remove(filepath.Join(u.Home, "seen")))
	u.OK("revive", id)
	saw("staging-7f3a,a, b,/usr")
	u.OK("revive", id, "--env", "MORE=c", "--cwd", "/")
	saw("staging-7f3a,c,/")
	u.API(200, "POST", "/api/sessions/"+id+"/revive", "")
	saw("staging-7f3a,c,/")
	u.API(200, "POST", "/api/sessions/"+id+"/revive", `{"cwd":"/usr","env":{"MORE":"d"}}`)
	saw("staging-7f3a,d,/usr")
	u.OK("remote", "add", "box", "--", "env")
	u.OK("revive", "box:"+id, "--env", "MORE=e,f", "--cwd", "/")
	saw("staging-7f3a,e,f,/")
	u.Must(filepath.WalkDir(u.State, func(path string, _ fs.DirEntry, _ error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "staging-7f3a") {
			t.Errorf("%s holds the value", path)
		}
		return nil
	}))

	u.Fails(2, "K=V", "revive", id, "--env", "MODE")
	u.Fails(2, "not both", "revive", "--all", "--env", "MODE=x")
	u.Fails(1, "cannot work in", "revive", id, "--cwd", "missing")
	u.API(400, "POST", "/api/sessions/"+id+"/revive", `{"cwd":"relative"}`)
	u.Must(os.Remove(filepath.Join(u.State, "env.key")))
	u.Fails(1, "values for MODE, MORE,", "revive", id)
	u.Fails(1, "values for MODE,", "revive", id, "--env", "MORE=g")
	u.OK("revive", id, "--env", "MORE=g", "--env", "MODE=test")
	saw("test,g,/")
}

func TestWaitOnAnEndedSessionSeesOnlyItsLastRun(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`echo "run $WHICH"`, "--env", "WHICH=one")
	u.AwaitExit(id)
	u.OK("wait", id, "--text", "run one")
	u.OK("revive", id, "--env", "WHICH=two")
	u.AwaitExit(id)
	u.OK("wait", id, "--text", "run two")
	e2e.Equal(t, "wait for the old text", u.Try("wait", id, "--text", "run one").Code, 1)
	e2e.Equal(t, "session wait for it", u.Try("session", "wait", id, "--text", "run one").Code, 1)
}
