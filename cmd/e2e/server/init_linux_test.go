package server_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// container runs script as process 1 of a PID namespace, and returns its pid out here.
// The pids in its sessions' records mean nothing outside, so whatever signals must run inside.
func container(u *e2e.User, script string) (pid int, cmd *exec.Cmd) {
	u.Helper()
	flags := []string{"--pid", "--fork", "--mount-proc", "--kill-child"}
	if os.Getuid() != 0 {
		flags = append(flags, "--map-root-user")
	}
	unshare := testkit.Need(u, "unshare")
	if out, err := u.Command(unshare, append(flags, "true")...).CombinedOutput(); err != nil {
		u.Skipf("the kernel allows no PID namespace: %v: %s", err, out)
	}
	cmd = u.Command(unshare, append(flags, "sh", "-c", script)...)
	cmd.Cancel, cmd.WaitDelay = nil, 0 // it lasts as long as the test, however long that is
	u.Must(cmd.Start())
	u.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
		testkit.Eventually(u, "the container's end", func() bool { return !strings.Contains(u.OK("list"), "running") })
	})
	testkit.Eventually(u, "process 1", func() bool {
		children, _ := exec.Command("pgrep", "-P", fmt.Sprint(cmd.Process.Pid)).Output()
		pid, _ = strconv.Atoi(strings.TrimSpace(string(children)))
		return pid != 0
	})
	return pid, cmd
}

func TestSupervisorAsProcessOneReapsAndPassesSignalsOn(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("daemon", "#!/bin/sh\ntrap 'echo told > daemon.log; exit' TERM\necho up > daemon.log\nwhile :; do sleep 0.05; done\n")
	u.Write("program", "#!/bin/sh\ntrap 'echo told > program.log; exit' TERM HUP\necho up\nwhile :; do sleep 0.05; done\n")
	pid, container := container(u, "(sleep 600 & echo $! >orphan); ./daemon & localterm run --name work sh && localterm run --name program ./program && exec localterm start --foreground")
	supervisorPID := func() string { return u.FileText("state/server.pid") }
	serving := func(other string) {
		testkit.Eventually(t, "a supervisor", func() bool { return supervisorPID() != other && u.FileText("state/server.port") != "" })
	}
	serving("")
	inside := func(command string) string { return u.OK("session", "exec", "work", command) }

	// The orphan is from outside any session, since a host adopts its own. A zombie would stay in /proc.
	orphan := fmt.Sprint(u.AwaitPID("orphan"))
	e2e.Equal(t, "the orphan's parent", strings.TrimSpace(inside("ps -o ppid= -p "+orphan)), "1")
	inside(fmt.Sprintf("kill %s; while [ -e /proc/%[1]s ]; do sleep 0.01; done", orphan))

	crashed := supervisorPID()
	inside("kill -KILL " + crashed)
	serving(crashed)
	e2e.Contains(t, "restart", inside("localterm restart"), "is running")
	u.AwaitText("program", "up")
	testkit.Eventually(t, "the daemon", func() bool { return u.FileText("daemon.log") == "up\n" })

	u.Must(syscall.Kill(pid, syscall.SIGTERM))
	u.Must(container.Wait())
	e2e.Equal(t, "the daemon", u.FileText("daemon.log"), "told\n")
	e2e.Equal(t, "the session's program", u.FileText("program.log"), "told\n")
	e2e.Equal(t, "the session", u.Status("program").Reason, "lost")
	e2e.Equal(t, "the supervisor's file, which it removes when it stops", supervisorPID(), "")
}

func TestSupervisorAsProcessOneFailsItsContainerIfItCannotServe(t *testing.T) {
	u := e2e.NewUser(t)
	u.Must(os.MkdirAll(filepath.Join(u.State, "server.lock", "in the way"), 0o700))
	_, container := container(u, "until [ -e go ]; do sleep 0.01; done; exec localterm start --foreground 2> said")
	u.Write("go", "")
	_ = container.Wait() // the code says it
	e2e.Equal(t, "exit code", container.ProcessState.ExitCode(), 1)
	e2e.Contains(t, "error", u.FileText("said"), "server.lock")
}
