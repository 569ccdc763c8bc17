//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"localterm/host/procs"
	"localterm/registry"
)

// command prepares a program, with an environment that points only into the scratch folder.
func (r *round) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = r.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C is for the round alone
	cmd.Env = []string{
		"HOME=" + r.dir, "TMPDIR=" + r.path("tmp"), "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "TERM=xterm-256color",
		"LOCALTERM_HOME=" + string(r.home), "LOCALTERM_PORT=0", "LOCALTERM_SHELL=/bin/sh", "LOCALTERM_SECRET_STORE=file",
	}
	return cmd
}

func (r *round) cli(ctx context.Context, args ...string) *exec.Cmd {
	return r.command(ctx, r.path("localterm"), args...)
}

// A result is how a call of the CLI has ended.
type result struct {
	stdout, stderr string
	ok, killed     bool
}

// decode reads what a call that has succeeded printed.
func (c result) decode(value any) bool { return c.ok && json.Unmarshal([]byte(c.stdout), value) == nil }

// call runs the CLI once, within reach of the faults.
func (r *round) call(args ...string) result {
	var stdout, stderr bytes.Buffer
	cmd := r.cli(context.Background(), args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	var err error
	r.betweenReboots(func() { err = cmd.Start() })
	if !r.succeeded(err) {
		return result{}
	}
	began := time.Now()
	hang := time.AfterFunc(r.timeout, func() { _ = cmd.Process.Kill() }) // it may just have ended
	r.locked(func() { r.calls[cmd.Process] = true })
	err = cmd.Wait()
	r.locked(func() { delete(r.calls, cmd.Process) })

	c := result{stdout: stdout.String(), stderr: stderr.String(), ok: err == nil}
	r.checkForCrash(fmt.Sprint(args), c.stderr)
	if !hang.Stop() {
		r.fail(checkProgress, "%.80q hung for %v", args, r.timeout)
	}
	if err != nil {
		c.killed = cmd.ProcessState.ExitCode() < 0 || r.reboots.overlap(since(began)) // it may have caught SIGTERM
		r.log("%.40q: %v: %s", args, err, strings.TrimSpace(c.stderr))
	}
	return c
}

// mustCall repeats a call until it succeeds.
func (r *round) mustCall(args ...string) (c result) {
	succeeded := r.await(checkProgress, fmt.Sprintf("%.80q", args), func() bool {
		c = r.call(args...)
		return c.ok
	})
	if !succeeded {
		r.fail(checkProgress, "its last error: %s", c.stderr)
	}
	return c
}

// start runs a session under a name. What a killed call has started is ended first, as nobody was told of it.
func (r *round) start(name string, argv ...string) (meta registry.Meta) {
	r.await(checkProgress, "the start of "+name, func() bool {
		c := r.call(append([]string{"run", "--json", "--name", name, "--"}, argv...)...)
		if strings.Contains(c.stderr, "is in use") {
			r.call("kill", name)
		}
		return c.decode(&meta)
	})
	meta, err := r.home.Dir(meta.ID).Meta()
	r.succeeded(err)
	r.addTokens(meta.Token, meta.WatchToken)
	return meta
}

// isAlive waits for a reboot to be over before it looks.
func (r *round) isAlive(id string) (alive bool) {
	r.betweenReboots(func() { alive = r.home.Dir(id).Alive() })
	return alive
}

func (r *round) checkForCrash(source, said string) {
	for _, sign := range []string{"WARNING: DATA RACE", "panic: ", "panic serving", "fatal error: "} {
		if i := strings.Index(said, sign); i >= 0 {
			r.fail(checkProgress, "%.200s crashed: %s", source, said[i:])
			return
		}
	}
}

// owns says whether a process runs the round's copy of the binary, or works in its folder.
func (r *round) owns(pid int) bool {
	binary, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	cwd, _ := procs.Cwd(pid)
	return strings.HasPrefix(binary, r.dir+"/") || strings.HasPrefix(cwd+"/", r.dir+"/")
}

// signal reaches only the round's own processes. The handle comes before the look, so a reused pid is safe.
func (r *round) signal(pid int, sig syscall.Signal) (sent bool) {
	if pid <= 1 {
		return false
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // it only closes the handle
	return r.owns(pid) && process.Signal(sig) == nil
}

// processes is the pids of the round's processes.
func (r *round) processes() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && r.owns(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// killAll kills the round's processes, and says how many there were.
func (r *round) killAll() int {
	pids := r.processes()
	for _, pid := range pids {
		r.signal(pid, syscall.SIGKILL)
	}
	return len(pids)
}
