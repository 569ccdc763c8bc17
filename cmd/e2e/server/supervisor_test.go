package server_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestSupervisorStartsAndStops(t *testing.T) {
	u := e2e.NewUser(t)
	e2e.Contains(t, "status", u.OK("status"), "not running")
	e2e.Contains(t, "stop", u.OK("stop"), "not running")
	taken := u.OccupyPort()
	u.Fails(1, "in use", "start", "--port", taken)
	u.Fails(2, "--port", "start", "--port", "70000")
	u.With("LOCALTERM_PORT=high").Fails(1, "LOCALTERM_PORT", "start")

	u = u.With("LOCALTERM_PORT=" + taken)
	u.Write("state/server.log", strings.Repeat("\n", 5<<20))
	u.Start("cat")
	u.Serve()
	first := u.Supervisor()
	e2e.Equal(t, "files", u.StateFile("server.pid")+" "+u.StateFile("server.port"), fmt.Sprint(first.PID, first.Port))
	e2e.Equal(t, "sessions", first.Sessions, 1)
	e2e.Contains(t, "status", u.OK("status"), u.OwnerOrigin()+" (loopback)")
	e2e.Contains(t, "start again", u.OK("start"), "already running")
	e2e.Contains(t, "start in the foreground", u.OK("start", "--foreground"), "already running")
	e2e.Equal(t, "the old log", len(u.StateFile("server.log.1")), 5<<20)
	record, _, _ := strings.Cut(u.StateFile("server.log"), "\n")
	e2e.Equal(t, "the log has a level", e2e.Decode[struct{ Level string }](u, record).Level != "", true)

	u.OK("restart")
	e2e.Equal(t, "the same pid", u.Supervisor().PID == first.PID, false)
	e2e.Equal(t, "port", u.Supervisor().Port, first.Port)
	u.Must(syscall.Kill(u.Supervisor().PID, syscall.SIGSTOP))
	u.OK("stop")
	e2e.Equal(t, "status", u.Supervisor(), e2e.SupervisorStatus{Sessions: 1, Version: first.Version})
	e2e.Equal(t, "files left", u.HomeFile("state/server.pid")+u.HomeFile("state/server.port"), "")

	foreground := u.Background("start", "--foreground")
	testkit.Eventually(t, "the foreground supervisor", func() bool { return u.Supervisor().PID == foreground.Cmd.Process.Pid })
	u.Must(foreground.Cmd.Process.Signal(syscall.SIGINT))
	_, code := foreground.Wait()
	e2e.Equal(t, "exit code", code, 0)
}

func TestRacingStartsGiveOneSupervisor(t *testing.T) {
	u := e2e.NewUser(t)
	u.StopAfterwards()
	bystander := u.Status(u.Start("cat")).ChildPID
	u.Write("state/server.pid", strconv.Itoa(bystander)) // as a crash leaves them
	u.Write("state/server.port", u.OccupyPort())
	e2e.Contains(t, "stop", u.OK("stop"), "not running")
	results := u.AtOnce(20, func(int) []string { return []string{"start"} })
	for _, r := range results {
		e2e.Contains(t, r.String(), r.Stdout, fmt.Sprintf("(pid %s)", u.StateFile("server.pid")))
	}
	e2e.Equal(t, "supervisors", strings.Count(u.StateFile("server.log"), `"msg":"serving"`), 1)
	u.OK("stop")
	e2e.Equal(t, "running", u.Supervisor().Running, false)
	e2e.Equal(t, "the bystander lives", u.Alive(bystander), true)
}

func TestRunStartsASupervisorWithoutItsKeys(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_AUTOSTART=on", "API_KEY=hush", "LC_TIME=C")
	u.StopAfterwards()
	r := u.With("LOCALTERM_PORT=high").Try("run", "cat")
	e2e.Equal(t, "the session without a supervisor", u.Status(strings.TrimSpace(r.Stdout)).Status, "running")
	e2e.Contains(t, "warning", r.Stderr, "warning")
	testkit.Eventually(t, "the failed supervisor's end", func() bool { return u.HomeFile("state/server.pid") == "" })

	u.AwaitText(u.Script("echo $API_KEY; exec cat"), "hush")
	testkit.Eventually(t, "the supervisor", func() bool { return u.Supervisor().Running })
	e2e.Equal(t, "environment", u.PostExec("/api", `echo "[$API_KEY] $LC_TIME"`).Output, "[] C")
	if cwd, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", u.Supervisor().PID)); err == nil {
		e2e.Equal(t, "cwd", cwd, "/")
	}
}

func TestKilledSupervisorLosesNothing(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	const script = `read go; i=0; while [ ! -e enough ]; do seq $((i*1000+1)) $((i*1000+1000)); i=$((i+1)); [ $i -lt 40 ] || sleep 0.1; done; echo over; exec cat`
	id := e2e.Decode[terminalItem](u, u.API(200, "POST", "/pty", `{"args":["-c","`+script+`"]}`)).ID
	_, shell := postSession(u, `{}`)
	u.PostExec(shell, "KEPT=yes")
	link := u.ConnectPTY(id)
	link.Press("\r")
	link.Await("000")
	u.Must(syscall.Kill(u.Supervisor().PID, syscall.SIGKILL))
	testkit.Eventually(t, "the supervisor's end", func() bool { return strings.Contains(u.Try("status").Stdout, "not running") })
	u.Serve()
	u.Write("enough", "")
	u.ConnectPTY(id).Await("over")
	lines := strings.Fields(u.OK("tail", id, "--lines", "99999999"))
	e2e.Equal(t, "output is whole", strings.Join(lines, "\n") == e2e.Numbered("%d", len(lines)-1)+"\nover" && len(lines)%1000 == 1, true)
	e2e.Equal(t, "the shell", u.PostExec(shell, "echo $KEPT").Output, "yes")
}

func TestSupervisorOutlivesItsBinary(t *testing.T) {
	u := e2e.NewUser(t)
	u.StopAfterwards()
	sh := func(script string) {
		e2e.Equal(t, script, u.Finish(u.Command("sh", "-ec", script, e2e.Binary)).Code, 0)
	}
	sh(`cp "$0" copy; ./copy start; ./copy run --name old sh; cp "$0" new; mv new copy`)
	e2e.Equal(t, "a host of the new binary", u.PostExec("/api", "echo new").Output, "new")
	if _, err := os.Stat("/proc/self/exe"); err == nil {
		u.Must(os.Remove(filepath.Join(u.Home, "copy")))
		e2e.Equal(t, "a host without a binary", u.PostExec("/api", "echo none").Output, "none")
	}
	u.Must(syscall.Kill(u.Supervisor().PID, syscall.SIGKILL))
	u.OK("restart")
	e2e.Equal(t, "the old host", u.PostExec("/api/sessions/old", "echo old").Output, "old")
}

// openRequest sends a request, and leaves its reply unread.
func openRequest(u *e2e.User, path, body string) net.Conn {
	conn, err := net.Dial("tcp", "127.0.0.1:"+u.StateFile("server.port"))
	u.Must(err)
	u.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
	u.Must(err)
	return conn
}

func TestHangingUpEndsWhatWasAsked(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	conn := openRequest(u, "/api/exec", `{"command":"sh -c 'echo $$ >pid; exec sleep 999'"}`)
	pid := 0
	testkit.Eventually(t, "the command", func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(u.HomeFile("pid")))
		return pid != 0
	})
	conn.Close()
	testkit.Eventually(t, "the command's end", func() bool { return !u.Alive(pid) && u.OK("list", "--json") == "[]" })

	path := "/api/sessions/" + u.Start("sh")
	conn = openRequest(u, path+"/turn", `{"text":"echo one >typed","until":"never","timeoutMs":9999999}`)
	testkit.Eventually(t, "the turn", func() bool { return u.HomeFile("typed") != "" })
	conn.Close()
	e2e.Contains(t, "the next turn", u.API(200, "POST", path+"/turn", `{"text":"echo two"}`), `"output":"two"`)
}

func TestStalledPeersHoldNobodyUp(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	stopped := u.Status(u.Start("cat"))
	u.Must(syscall.Kill(stopped.PID, syscall.SIGSTOP))
	openRequest(u, "/api/sessions/"+stopped.ID+"/input", `{"data":"x"}`)
	e2e.Contains(t, "rename", u.API(503, "PATCH", "/api/sessions/"+stopped.ID, `{"name":"x"}`), "kill -CONT")

	const floodBytes = 16 << 20 // more than the sockets and the host's ring hold
	id := u.Script(fmt.Sprintf("read go; yes %s | head -c %d; echo over; exec cat", strings.Repeat("y", 99), floodBytes))
	deaf, lively := u.ConnectPTY(id), u.ConnectPTY(id)
	lively.Press("\r")
	lively.Await("over")
	e2e.Equal(t, "sessions", len(apiSessions(u)), 2)
	deaf.Await("over")
	e2e.Equal(t, "the whole flood was kept for a socket that did not read", len(deaf.Text) >= floodBytes, false)
	u.API(200, "DELETE", "/api/sessions/"+stopped.ID, "")
}
