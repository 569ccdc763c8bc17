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
)

// command prepares the CLI, with an environment that points only into the scratch folder.
func (r *round) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.path("localterm"), args...)
	cmd.Dir, cmd.SysProcAttr = r.dir, &syscall.SysProcAttr{Setsid: true} // Ctrl-C is for the round alone
	cmd.Env = []string{
		"HOME=" + r.dir, "TMPDIR=" + r.path("tmp"), "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "TERM=xterm-256color",
		"LOCALTERM_HOME=" + string(r.home), "LOCALTERM_PORT=0", "LOCALTERM_SHELL=/bin/sh", "LOCALTERM_SECRET_STORE=file",
	}
	return cmd
}

// A result is how a call of the CLI has ended.
type result struct {
	stdout, stderr string
	ok, killed     bool
}

// into decodes what a call that has succeeded printed.
func (c result) into(value any) bool { return c.ok && json.Unmarshal([]byte(c.stdout), value) == nil }

// call runs the CLI once, within reach of the faults.
func (r *round) call(args ...string) result {
	ctx, cancel := context.WithTimeout(context.Background(), r.patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Start()
	if err == nil {
		r.locked(func() { r.calls[cmd.Process] = true })
		err = cmd.Wait()
		r.locked(func() { delete(r.calls, cmd.Process) })
	}
	c := result{stdout.String(), stderr.String(), err == nil, err != nil && cmd.ProcessState.ExitCode() < 0}
	r.refuseCrash(fmt.Sprint(args), c.stderr)
	if ctx.Err() != nil {
		r.found(checkProgress, "%.80q hung for %v", args, r.patience)
	} else if err != nil {
		r.log("%.40q: %v: %s", args, err, strings.TrimSpace(c.stderr))
	}
	return c
}

// must repeats a call until it succeeds.
func (r *round) must(args ...string) (c result) {
	if !r.await(checkProgress, fmt.Sprintf("%.80q", args), func() bool { c = r.call(args...); return c.ok }) {
		r.found(checkProgress, "its last words: %s", c.stderr)
	}
	return c
}

func (r *round) refuseCrash(source, said string) {
	for _, sign := range []string{"WARNING: DATA RACE", "panic: ", "panic serving", "fatal error: "} {
		if i := strings.Index(said, sign); i >= 0 {
			r.found(checkProgress, "%.200s crashed: %s", source, said[i:])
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

// processes is the arguments of the round's processes, by pid.
func (r *round) processes() map[int][]string {
	all := map[int][]string{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && r.owns(pid) {
			all[pid] = procs.Args(pid)
		}
	}
	return all
}

// runErrands makes the short calls that create and remove things, so that the faults hit those too.
func (r *round) runErrands() {
	for n := 0; r.rest(150 * time.Millisecond); n++ {
		if word := fmt.Sprint("errand-", n); n%2 == 0 {
			if c := r.call("exec", "echo "+word); c.ok && strings.TrimSpace(c.stdout) != word {
				r.found(checkLines, "echo %s printed %q", word, c.stdout)
			}
		} else if c := r.call("run", "true"); c.ok {
			r.call("kill", strings.TrimSpace(c.stdout))
			r.call("rm", strings.TrimSpace(c.stdout))
			r.call("list")
		}
		r.count("errands", 1)
	}
}
