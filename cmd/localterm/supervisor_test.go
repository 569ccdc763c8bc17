package main_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

// occupyPort listens on a free port until the test ends.
func (u *user) occupyPort() string {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	u.must(err)
	u.Cleanup(func() { listener.Close() })
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func TestSupervisorStartsAndStops(t *testing.T) {
	u := newUser(t)
	contains(t, "status", u.ok("status"), "not running")
	contains(t, "stop", u.ok("stop"), "not running")
	taken := u.occupyPort()
	u.fails(1, "in use", "start", "--port", taken)
	u.fails(2, "--port", "start", "--port", "70000")
	u.with("LOCALTERM_PORT=high").fails(1, "LOCALTERM_PORT", "start")

	u = u.with("LOCALTERM_PORT=" + taken)
	u.write("state/server.log", strings.Repeat("\n", 5<<20))
	u.start("cat")
	u.serve()
	first := u.supervisor()
	equal(t, "files", u.stateFile("server.pid")+" "+u.stateFile("server.port"), fmt.Sprint(first.PID, first.Port))
	equal(t, "sessions", first.Sessions, 1)
	contains(t, "status", u.ok("status"), fmt.Sprintf("http://localterm.localhost:%d (loopback)", first.Port))
	contains(t, "start again", u.ok("start"), "already running")
	contains(t, "start in the foreground", u.ok("start", "--foreground"), "already running")
	equal(t, "the old log", len(u.stateFile("server.log.1")), 5<<20)
	record, _, _ := strings.Cut(u.stateFile("server.log"), "\n")
	equal(t, "the log has a level", decode[struct{ Level string }](u, record).Level != "", true)

	u.ok("restart")
	equal(t, "the same pid", u.supervisor().PID == first.PID, false)
	equal(t, "port", u.supervisor().Port, first.Port)
	u.must(syscall.Kill(u.supervisor().PID, syscall.SIGSTOP))
	u.ok("stop")
	equal(t, "status", u.supervisor(), supervisorStatus{Sessions: 1, Version: first.Version})
	equal(t, "files left", u.homeFile("state/server.pid")+u.homeFile("state/server.port"), "")

	foreground := u.background("start", "--foreground")
	testkit.Eventually(t, "the foreground supervisor", func() bool { return u.supervisor().PID == foreground.cmd.Process.Pid })
	u.must(foreground.cmd.Process.Signal(syscall.SIGINT))
	_, code := foreground.wait()
	equal(t, "exit code", code, 0)
}

func TestRacingStartsGiveOneSupervisor(t *testing.T) {
	u := newUser(t)
	u.stopAfterwards()
	bystander := u.status(u.start("cat")).ChildPID
	u.write("state/server.pid", strconv.Itoa(bystander)) // as a crash leaves them
	u.write("state/server.port", u.occupyPort())
	contains(t, "stop", u.ok("stop"), "not running")
	results := u.atOnce(20, func(int) []string { return []string{"start"} })
	for _, r := range results {
		contains(t, r.String(), r.stdout, fmt.Sprintf("(pid %s)", u.stateFile("server.pid")))
	}
	equal(t, "supervisors", strings.Count(u.stateFile("server.log"), `"msg":"serving"`), 1)
	u.ok("stop")
	equal(t, "running", u.supervisor().Running, false)
	equal(t, "the bystander lives", u.alive(bystander), true)
}

func TestRunStartsASupervisorWithoutItsKeys(t *testing.T) {
	u := newUser(t, "LOCALTERM_AUTOSTART=on", "API_KEY=hush", "LC_TIME=C")
	u.stopAfterwards()
	r := u.with("LOCALTERM_PORT=high").try("run", "cat")
	equal(t, "the session without a supervisor", u.status(strings.TrimSpace(r.stdout)).Status, "running")
	contains(t, "warning", r.stderr, "warning")
	testkit.Eventually(t, "the failed supervisor's end", func() bool { return u.homeFile("state/server.pid") == "" })

	u.awaitText(u.script("echo $API_KEY; exec cat"), "hush")
	testkit.Eventually(t, "the supervisor", func() bool { return u.supervisor().Running })
	equal(t, "environment", u.postExec("/api", `echo "[$API_KEY] $LC_TIME"`).Output, "[] C")
	if cwd, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", u.supervisor().PID)); err == nil {
		equal(t, "cwd", cwd, "/")
	}
}

func TestKilledSupervisorLosesNothing(t *testing.T) {
	u := newUser(t)
	u.serve()
	const script = `read go; i=0; while [ ! -e enough ]; do seq $((i*1000+1)) $((i*1000+1000)); i=$((i+1)); [ $i -lt 40 ] || sleep 0.1; done; echo over; exec cat`
	id := decode[terminalItem](u, u.api(200, "POST", "/pty", `{"args":["-c","`+script+`"]}`)).ID
	_, shell := u.postSession(`{}`)
	u.postExec(shell, "KEPT=yes")
	link := u.connectPTY(id)
	link.press("\r")
	link.await("000")
	u.must(syscall.Kill(u.supervisor().PID, syscall.SIGKILL))
	testkit.Eventually(t, "the supervisor's end", func() bool { return strings.Contains(u.try("status").stdout, "not running") })
	u.serve()
	u.write("enough", "")
	u.connectPTY(id).await("over")
	lines := strings.Fields(u.ok("tail", id, "--lines", "99999999"))
	equal(t, "output is whole", strings.Join(lines, "\n") == numbered("%d", len(lines)-1)+"\nover" && len(lines)%1000 == 1, true)
	equal(t, "the shell", u.postExec(shell, "echo $KEPT").Output, "yes")
}

func TestSupervisorOutlivesItsBinary(t *testing.T) {
	u := newUser(t)
	u.stopAfterwards()
	sh := func(script string) { equal(t, script, u.finish(u.command("sh", "-ec", script, binary)).code, 0) }
	sh(`cp "$0" copy; ./copy start; ./copy run --name old sh; cp "$0" new; mv new copy`)
	equal(t, "a host of the new binary", u.postExec("/api", "echo new").Output, "new")
	if _, err := os.Stat("/proc/self/exe"); err == nil {
		u.must(os.Remove(filepath.Join(u.home, "copy")))
		equal(t, "a host without a binary", u.postExec("/api", "echo none").Output, "none")
	}
	u.must(syscall.Kill(u.supervisor().PID, syscall.SIGKILL))
	u.ok("restart")
	equal(t, "the old host", u.postExec("/api/sessions/old", "echo old").Output, "old")
}

// openRequest sends a request, and leaves its reply unread.
func (u *user) openRequest(path, body string) net.Conn {
	conn, err := net.Dial("tcp", "127.0.0.1:"+u.stateFile("server.port"))
	u.must(err)
	u.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
	u.must(err)
	return conn
}

func TestHangingUpEndsWhatWasAsked(t *testing.T) {
	u := newUser(t)
	u.serve()
	conn := u.openRequest("/api/exec", `{"command":"sh -c 'echo $$ >pid; exec sleep 999'"}`)
	pid := 0
	testkit.Eventually(t, "the command", func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(u.homeFile("pid")))
		return pid != 0
	})
	conn.Close()
	testkit.Eventually(t, "the command's end", func() bool { return !u.alive(pid) && u.ok("list", "--json") == "[]" })

	path := "/api/sessions/" + u.start("sh")
	conn = u.openRequest(path+"/turn", `{"text":"echo one >typed","until":"never","timeoutMs":9999999}`)
	testkit.Eventually(t, "the turn", func() bool { return u.homeFile("typed") != "" })
	conn.Close()
	contains(t, "the next turn", u.api(200, "POST", path+"/turn", `{"text":"echo two"}`), `"output":"two"`)
}

func TestStalledPeersHoldNobodyUp(t *testing.T) {
	u := newUser(t)
	u.serve()
	stopped := u.status(u.start("cat"))
	u.must(syscall.Kill(stopped.PID, syscall.SIGSTOP))
	u.openRequest("/api/sessions/"+stopped.ID+"/input", `{"data":"x"}`)
	contains(t, "rename", u.api(503, "PATCH", "/api/sessions/"+stopped.ID, `{"name":"x"}`), "kill -CONT")

	const floodBytes = 16 << 20 // more than the sockets and the host's ring hold
	id := u.script(fmt.Sprintf("read go; yes %s | head -c %d; echo over; exec cat", strings.Repeat("y", 99), floodBytes))
	deaf, lively := u.connectPTY(id), u.connectPTY(id)
	lively.press("\r")
	lively.await("over")
	equal(t, "sessions", len(u.apiSessions()), 2)
	deaf.await("over")
	equal(t, "the whole flood was kept for a socket that did not read", len(deaf.text) >= floodBytes, false)
	u.api(200, "DELETE", "/api/sessions/"+stopped.ID, "")
}
