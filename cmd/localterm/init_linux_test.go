package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

// container runs script as process 1 of a PID namespace, and returns its pid out here.
// The pids in its sessions' records mean nothing outside, so whatever signals must run inside.
func (u *user) container(script string) (pid int, cmd *exec.Cmd) {
	u.Helper()
	flags := []string{"--pid", "--fork", "--mount-proc", "--kill-child"}
	if os.Getuid() != 0 {
		flags = append(flags, "--map-root-user")
	}
	unshare := testkit.Need(u, "unshare")
	if out, err := u.command(unshare, append(flags, "true")...).CombinedOutput(); err != nil {
		u.Skipf("the kernel allows no PID namespace: %v: %s", err, out)
	}
	cmd = u.command(unshare, append(flags, "sh", "-c", script)...)
	cmd.Cancel, cmd.WaitDelay = nil, 0 // it lasts as long as the test, however long that is
	u.must(cmd.Start())
	u.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
		testkit.Eventually(u, "the container's end", func() bool { return !strings.Contains(u.ok("list"), "running") })
	})
	testkit.Eventually(u, "process 1", func() bool {
		children, _ := exec.Command("pgrep", "-P", fmt.Sprint(cmd.Process.Pid)).Output()
		pid, _ = strconv.Atoi(strings.TrimSpace(string(children)))
		return pid != 0
	})
	return pid, cmd
}

func TestSupervisorAsProcessOneReapsAndPassesSignalsOn(t *testing.T) {
	u := newUser(t)
	u.write("daemon", "#!/bin/sh\ntrap 'echo told > daemon.log; exit' TERM\necho up > daemon.log\nwhile :; do sleep 0.05; done\n")
	u.write("program", "#!/bin/sh\ntrap 'echo told > program.log; exit' TERM HUP\necho up\nwhile :; do sleep 0.05; done\n")
	pid, container := u.container("./daemon & localterm run --name work sh && localterm run --name program ./program && exec localterm start --foreground")
	supervisorPID := func() string { return u.fileText("state/server.pid") }
	serving := func(other string) {
		testkit.Eventually(t, "a supervisor", func() bool { return supervisorPID() != other && u.fileText("state/server.port") != "" })
	}
	serving("")
	inside := func(command string) string { return u.ok("session", "exec", "work", command) }

	// A zombie would stay in /proc.
	orphan := inside(`sh -c 'sleep 600 & echo $!'`)
	equal(t, "the orphan's parent", strings.TrimSpace(inside("ps -o ppid= -p "+orphan)), "1")
	inside(fmt.Sprintf("kill %s; while [ -e /proc/%[1]s ]; do sleep 0.01; done", orphan))

	crashed := supervisorPID()
	inside("kill -KILL " + crashed)
	serving(crashed)
	contains(t, "restart", inside("localterm restart"), "is running")
	u.awaitText("program", "up")
	testkit.Eventually(t, "the daemon", func() bool { return u.fileText("daemon.log") == "up\n" })

	u.must(syscall.Kill(pid, syscall.SIGTERM))
	u.must(container.Wait())
	equal(t, "the daemon", u.fileText("daemon.log"), "told\n")
	equal(t, "the session's program", u.fileText("program.log"), "told\n")
	equal(t, "the session", u.status("program").Reason, "lost")
	equal(t, "the supervisor's file, which it removes when it stops", supervisorPID(), "")
}

func TestSupervisorAsProcessOneFailsItsContainerIfItCannotServe(t *testing.T) {
	u := newUser(t)
	u.must(os.MkdirAll(filepath.Join(u.state, "server.lock", "in the way"), 0o700))
	_, container := u.container("until [ -e go ]; do sleep 0.01; done; exec localterm start --foreground 2> said")
	u.write("go", "")
	_ = container.Wait() // the code says it
	equal(t, "exit code", container.ProcessState.ExitCode(), 1)
	contains(t, "error", u.fileText("said"), "server.lock")
}
