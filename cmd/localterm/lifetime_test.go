package main_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

func TestSessionVerbs(t *testing.T) {
	u := shellUser(t, "bash")
	equal(t, "no sessions", u.ok("session", "ls", "--json"), "[]")
	equal(t, "outside", u.fails(1, "not in", "session", "current", "--json").stdout, `{"error":"not_in_session"}`+"\n")
	id := u.newShell("--cwd", "/usr", "--cols", "50", "--rows", "10")
	current := u.exec(id, binary+" session current --json").Output
	hasKeys(t, decode[map[string]any](u, current), "id pid shell shellName cwd title createdAt lastOutputAt clients clientProfiles state pinned")
	got := decode[item](u, current)
	equal(t, "inside", fmt.Sprintln(got.ID, got.ShellName, got.Cwd, got.Title, got.Pinned), id+" bash /usr usr true\n")
	u.ok("session", "rename", id, "work")
	u.ok("session", "resize", "work", "--cols", "70", "--rows", "20")
	u.execGives("work", "stty size", "20 70", 0)
	contains(t, "the table", u.ok("session", "ls"), "/usr  work")
	u.ok("session", "kill", "work")
	equal(t, "after the kill", u.ok("session", "ls", "--json"), "[]")
	contains(t, "not live", u.with("LOCALTERM_SESSION_ID="+id).fails(1, "", "session", "current", "--json").stdout, `"live":false`)
}

func TestGraceEndsOnlyIdleUnpinnedSessions(t *testing.T) {
	u := shellUser(t, "bash")
	u.write("state/config.json", `{"graceSeconds":1}`)
	pinned, busy := u.start(), u.newShell("--no-pin", "--cmd", "cat")
	u.awaitScreen(busy, "+ cat")
	equal(t, "why the idle one ended", u.awaitExit(u.newShell("--no-pin")).Reason, "killed")
	equal(t, "the others", u.status(pinned).Status+" "+u.status(busy).Status, "running running")
	u.ok("session", "pin", busy)
	u.ok("session", "press", busy, "Ctrl-D")
	u.ok("session", "unpin", pinned)
	u.awaitExit(pinned)
	equal(t, "the one pinned since", u.status(busy).Status, "running")
}

// outlastAnIdleShell returns once a whole grace time has passed.
func (u *user) outlastAnIdleShell() {
	u.Helper()
	for range 2 {
		id := u.newShell("--no-pin")
		u.awaitExit(id)
		contains(u, "why it ended", u.ok("status", id), "unpinned, idle and unwatched")
		equal(u, "its cause", ask[struct{ Cause string }](u, "status", id).Cause, "idle")
	}
}

func TestGraceSparesAShellWithJobs(t *testing.T) {
	u := shellUser(t, "bash")
	u.write("state/config.json", `{"graceSeconds":0}`)
	var shells []string
	for _, job := range []string{"sleep 100 &", "sleep 100 & kill -STOP $!", "(sleep 100 &)"} {
		id := u.newShell()
		u.exec(id, job)
		u.ok("session", "unpin", id)
		shells = append(shells, id)
	}
	u.outlastAnIdleShell()
	for _, id := range shells {
		equal(t, "a shell with a job", u.status(id).Status, "running")
	}
	u.ok("send", shells[0], "kill %1", "--enter")
	equal(t, "once its job is gone", u.awaitExit(shells[0]).Reason, "killed")
}

func TestGraceWaitsWhileNoPageCanConnect(t *testing.T) {
	u := shellUser(t, "bash")
	elsewhere := u.with("LOCALTERM_HOME=" + u.home + "/elsewhere") // where no supervisor has run
	u.write("state/config.json", `{"graceSeconds":0}`)
	u.write("elsewhere/config.json", `{"graceSeconds":0}`)
	u.serve()
	u.ok("stop")
	id := u.newShell("--no-pin")
	elsewhere.outlastAnIdleShell()
	equal(t, "while the supervisor is down", u.status(id).Status, "running")
	u.serve()
	u.outlastAnIdleShell()
	equal(t, "while pages reconnect", u.status(id).Status, "running")
	u.ok("session", "unpin", id) // which counts as somebody's leaving
	u.awaitExit(id)
}

func TestSessionLimitEvictsTheUnpinned(t *testing.T) {
	u := newUser(t)
	u.write("state/config.json", `{"maxSessions":2}`)
	u.newShell()
	loose := u.newShell("--no-pin")
	u.exec(loose, "sleep 100 &")
	u.fails(1, "maxSessions", "session", "new")
	u.exec(loose, "kill $!; wait")
	u.newShell()
	contains(t, "the unpinned one", u.ok("status", loose), "closed to make way")
	u.fails(1, "maxSessions", "session", "new")
	u.fails(1, "maxSessions", "exec", "true")
}

func TestReviveGoesOnBelowTheOldOutput(t *testing.T) {
	inEachShell(t, func(u *user, _ string) {
		id := u.with("WHO=first").newShell("--name", "work", "--cmd", "echo once >>~/starts")
		token, ended := u.status(id).Token, u.script("true")
		u.execGives(id, "cd /usr/share; echo $WHO", "first", 0)
		for _, who := range []string{"second", "third"} {
			cursor := ask[struct{ Cursor string }](u, "tail", id).Cursor
			u.awaitStoredCwd(id, "/usr/share")
			u.must(syscall.Kill(u.status(id).PID, syscall.SIGKILL))
			testkit.Eventually(u, "the loss", func() bool { return u.status(id).Reason == "lost" })
			equal(u, "the revived", u.with("WHO="+who).ok("revive", "--all"), id)
			u.execGives("work", "echo $WHO $PWD; cat ~/starts", who+" /usr/share\nonce", 0)
			if since := u.ok("tail", id, "--since", cursor); strings.Contains(since, "first") || !strings.Contains(since, who+" /usr") {
				u.Errorf("since the cursor:\n%s", since)
			}
		}
		u.exec(id, "exit")
		u.ok("revive", "work")
		u.execGives(id, "printenv WHO", "", 1)
		contains(u, "the history", u.ok("tail", id), "\nfirst\n")
		equal(u, "the token, and a session that was not lost", u.status(id).Token+u.status(ended).Status, token+"exited")
	})
}

func (u *user) awaitStoredCwd(id, cwd string) {
	u.Helper()
	testkit.Eventually(u, "the directory on disk", func() bool {
		stored, err := os.ReadFile(u.file(id, "meta.json"))
		return err == nil && decode[session](u, string(stored)).Cwd == cwd
	})
}

func TestExportKeepsTiming(t *testing.T) {
	u := newUser(t)
	id := u.script(`stty -echo; printf 'a\342\202'; read go; sleep 0.3; printf '\254b'`, "--cols", "40", "--rows", "9")
	u.awaitScreen(id, "a")
	u.ok("session", "resize", id, "--cols", "50", "--rows", "8")
	u.ok("session", "press", id, "Enter")
	u.ok("wait", id)
	lines := strings.Split(u.ok("export", id), "\n")
	equal(t, "the header", fmt.Sprint(decode[struct{ Version, Width, Height int }](u, lines[0])), "{2 40 9}")
	data, times := map[any]string{}, []float64{}
	for _, line := range lines[1:] {
		event := decode[[3]any](u, line)
		data[event[1]] += event[2].(string)
		times = append(times, event[0].(float64))
	}
	equal(t, "the resize", data["r"], "50x8")
	equal(t, "the output", data["o"], "a€b")
	equal(t, "the pause is kept", times[len(times)-1]-times[0] >= 0.25, true)
}

func TestStatusShowsWhatTheProgramWants(t *testing.T) {
	inEachShell(t, func(u *user, shell string) {
		id := u.newShell()
		shows := func(foreground string, password bool) {
			u.Helper()
			testkit.Eventually(u, fmt.Sprint(foreground, " and password ", password), func() bool {
				got := ask[struct {
					Foreground string
					Password   bool
				}](u, "status", id)
				return strings.Contains(got.Foreground, foreground) && got.Password == password
			})
		}
		u.execGives(id, "true", "", 0)
		u.ok("session", "send-keys", id, python(u, "python3")+` -c 'import getpass; getpass.getpass()'; sleep 100\n`)
		shows("getpass", true)
		u.ok("session", "send-keys", id, `secret\n`)
		shows("sleep 100", false)
		u.ok("session", "press", id, "Ctrl-C")
		shows(shell, false)
	})
}
