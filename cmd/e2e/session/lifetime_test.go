package session_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestSessionVerbs(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	e2e.Equal(t, "no sessions", u.OK("session", "ls", "--json"), "[]")
	e2e.Equal(t, "outside", u.Fails(1, "not in", "session", "current", "--json").Stdout, `{"error":"not_in_session"}`+"\n")
	id := u.NewShell("--cwd", "/usr", "--cols", "50", "--rows", "10")
	current := u.Exec(id, e2e.Binary+" session current --json").Output
	e2e.HasKeys(t, e2e.Decode[map[string]any](u, current), "id pid shell shellName cwd title createdAt lastOutputAt clients clientProfiles state pinned")
	got := e2e.Decode[e2e.Item](u, current)
	e2e.Equal(t, "inside", fmt.Sprintln(got.ID, got.ShellName, got.Cwd, got.Title, got.Pinned), id+" bash /usr usr true\n")
	u.OK("session", "rename", id, "work")
	u.OK("session", "resize", "work", "--cols", "70", "--rows", "20")
	u.ExecGives("work", "stty size", "20 70", 0)
	e2e.Contains(t, "the table", u.OK("session", "ls"), "/usr  work")
	u.OK("session", "kill", "work")
	e2e.Equal(t, "after the kill", u.OK("session", "ls", "--json"), "[]")
	e2e.Contains(t, "not live", u.With("LOCALTERM_SESSION_ID="+id).Fails(1, "", "session", "current", "--json").Stdout, `"live":false`)
}

func TestGraceEndsOnlyIdleUnpinnedSessions(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	u.Write("state/config.json", `{"graceSeconds":1}`)
	pinned, busy := u.Start(), u.NewShell("--no-pin", "--cmd", "cat")
	u.AwaitScreen(busy, "+ cat")
	e2e.Equal(t, "why the idle one ended", u.AwaitExit(u.NewShell("--no-pin")).Reason, "killed")
	e2e.Equal(t, "the others", u.Status(pinned).Status+" "+u.Status(busy).Status, "running running")
	u.OK("session", "pin", busy)
	u.OK("session", "press", busy, "Ctrl-D")
	u.OK("session", "unpin", pinned)
	u.AwaitExit(pinned)
	e2e.Equal(t, "the one pinned since", u.Status(busy).Status, "running")
}

// outlastAnIdleShell returns once a whole grace time has passed.
func outlastAnIdleShell(u *e2e.User) {
	u.Helper()
	for range 2 {
		id := u.NewShell("--no-pin")
		u.AwaitExit(id)
		e2e.Contains(u, "why it ended", u.OK("status", id), "unpinned, idle and unwatched")
		e2e.Equal(u, "its cause", e2e.Ask[struct{ Cause string }](u, "status", id).Cause, "idle")
	}
}

func TestGraceSparesAShellWithJobs(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	u.Write("state/config.json", `{"graceSeconds":0}`)
	var shells []string
	for _, job := range []string{"sleep 100 &", "sleep 100 & kill -STOP $!", "(sleep 100 &)"} {
		id := u.NewShell()
		u.Exec(id, job)
		u.OK("session", "unpin", id)
		shells = append(shells, id)
	}
	outlastAnIdleShell(u)
	for _, id := range shells {
		e2e.Equal(t, "a shell with a job", u.Status(id).Status, "running")
	}
	u.OK("send", shells[0], "kill %1", "--enter")
	e2e.Equal(t, "once its job is gone", u.AwaitExit(shells[0]).Reason, "killed")
}

func TestGraceWaitsWhileNoPageCanConnect(t *testing.T) {
	u := e2e.ShellUser(t, "bash")
	elsewhere := u.With("LOCALTERM_HOME=" + u.Home + "/elsewhere") // where no supervisor has run
	u.Write("state/config.json", `{"graceSeconds":0}`)
	u.Write("elsewhere/config.json", `{"graceSeconds":0}`)
	u.Serve()
	u.OK("stop")
	id := u.NewShell("--no-pin")
	outlastAnIdleShell(elsewhere)
	e2e.Equal(t, "while the supervisor is down", u.Status(id).Status, "running")
	u.Serve()
	outlastAnIdleShell(u)
	e2e.Equal(t, "while pages reconnect", u.Status(id).Status, "running")
	u.OK("session", "unpin", id) // which counts as somebody's leaving
	u.AwaitExit(id)
}

func TestSessionLimitEvictsTheUnpinned(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("state/config.json", `{"maxSessions":2}`)
	u.NewShell()
	loose := u.NewShell("--no-pin")
	u.Exec(loose, "sleep 100 &")
	u.Fails(1, "maxSessions", "session", "new")
	u.Exec(loose, "kill $!; wait")
	u.NewShell()
	e2e.Contains(t, "the unpinned one", u.OK("status", loose), "closed to make way")
	u.Fails(1, "maxSessions", "session", "new")
	u.Fails(1, "maxSessions", "exec", "true")
}

func TestReviveGoesOnBelowTheOldOutput(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, _ string) {
		id := u.With("WHO=first").NewShell("--name", "work", "--cmd", "echo once >>~/starts")
		token, ended := u.Status(id).Token, u.Script("true")
		u.ExecGives(id, "cd /usr/share; echo $WHO", "first", 0)
		for _, who := range []string{"second", "third"} {
			cursor := e2e.Ask[struct{ Cursor string }](u, "tail", id).Cursor
			awaitStoredCwd(u, id, "/usr/share")
			u.Must(syscall.Kill(u.Status(id).PID, syscall.SIGKILL))
			testkit.Eventually(u, "the loss", func() bool { return u.Status(id).Reason == "lost" })
			e2e.Equal(u, "the revived", u.With("WHO="+who).OK("revive", "--all"), id)
			u.ExecGives("work", "echo $WHO $PWD; cat ~/starts", who+" /usr/share\nonce", 0)
			if since := u.OK("tail", id, "--since", cursor); strings.Contains(since, "first") || !strings.Contains(since, who+" /usr") {
				u.Errorf("since the cursor:\n%s", since)
			}
		}
		u.Exec(id, "exit")
		u.OK("revive", "work")
		u.ExecGives(id, "printenv WHO", "", 1)
		e2e.Contains(u, "the history", u.OK("tail", id), "\nfirst\n")
		e2e.Equal(u, "the token, and a session that was not lost", u.Status(id).Token+u.Status(ended).Status, token+"exited")
	})
}

func awaitStoredCwd(u *e2e.User, id, cwd string) {
	u.Helper()
	testkit.Eventually(u, "the directory on disk", func() bool {
		stored, err := os.ReadFile(u.File(id, "meta.json"))
		return err == nil && e2e.Decode[e2e.Session](u, string(stored)).Cwd == cwd
	})
}

func TestExportKeepsTiming(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`stty -echo; printf 'a\342\202'; read go; sleep 0.3; printf '\254b'`, "--cols", "40", "--rows", "9")
	u.AwaitScreen(id, "a")
	u.OK("session", "resize", id, "--cols", "50", "--rows", "8")
	u.OK("session", "press", id, "Enter")
	u.OK("wait", id)
	lines := strings.Split(u.OK("export", id), "\n")
	e2e.Equal(t, "the header", fmt.Sprint(e2e.Decode[struct{ Version, Width, Height int }](u, lines[0])), "{2 40 9}")
	data, times := map[any]string{}, []float64{}
	for _, line := range lines[1:] {
		event := e2e.Decode[[3]any](u, line)
		data[event[1]] += event[2].(string)
		times = append(times, event[0].(float64))
	}
	e2e.Equal(t, "the resize", data["r"], "50x8")
	e2e.Equal(t, "the output", data["o"], "a€b")
	e2e.Equal(t, "the pause is kept", times[len(times)-1]-times[0] >= 0.25, true)
}

func TestStatusShowsWhatTheProgramWants(t *testing.T) {
	e2e.InEachShell(t, func(u *e2e.User, shell string) {
		id := u.NewShell()
		shows := func(foreground string, password bool) {
			u.Helper()
			testkit.Eventually(u, fmt.Sprint(foreground, " and password ", password), func() bool {
				got := e2e.Ask[struct {
					Foreground string
					Password   bool
				}](u, "status", id)
				return strings.Contains(got.Foreground, foreground) && got.Password == password
			})
		}
		u.ExecGives(id, "true", "", 0)
		u.OK("session", "send-keys", id, e2e.Python(u, "python3")+` -c 'import getpass; getpass.getpass()'; sleep 100\n`)
		shows("getpass", true)
		u.OK("session", "send-keys", id, `secret\n`)
		shows("sleep 100", false)
		u.OK("session", "press", id, "Ctrl-C")
		shows(shell, false)
	})
}
