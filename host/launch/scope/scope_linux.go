// Package scope gives a host a systemd scope of its own. A process that only detaches stays in its
// starter's cgroup, and ends with that login, terminal window or service.
package scope

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"localterm/host/procs"
	"localterm/host/shell"
)

const (
	callLimit = 5 * time.Second
	// sweeps is how often to look for processes that were forked during the move.
	sweeps = 3
)

// Enter moves this process and its descendants, where env leads to a user manager that will last. Elsewhere it does nothing.
func Enter(id string, env []string) error {
	runtimeDir := shell.Getenv(env, "XDG_RUNTIME_DIR")
	_, err := os.Stat(filepath.Join(runtimeDir, "systemd"))
	if err != nil || !filepath.IsAbs(runtimeDir) {
		return nil //nolint:nilerr // there is no manager
	}
	self := os.Getpid()
	origin := cgroupOf(self)
	// Without lingering, the manager ends at the last logout. By default a login's own scope does not.
	if !strings.Contains(origin, "/user@") {
		if state, _ := run(env, "loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Linger"); state != "Linger=yes" {
			return nil
		}
	}
	unit := fmt.Sprintf("localterm-%s-%d.scope", id, self) // a revived session's old scope may linger
	properties := "4 Description s localterm-" + id + " CollectMode s inactive-or-failed Delegate b true PIDs au "
	start := func() error {
		return call(env, "StartTransientUnit ssa(sv)a(sa(sv)) "+unit+" fail "+properties+array(pidsIn(origin, self))+" 0")
	}
	if start() != nil { // as when one of the processes has just ended
		if err := start(); err != nil {
			return err
		}
	}
	for pause := time.Millisecond; cgroupOf(self) == origin; pause *= 2 {
		if pause > time.Second {
			return fmt.Errorf("systemd has not started %s", unit)
		}
		time.Sleep(pause)
	}
	for range sweeps {
		if left := pidsIn(origin, self); len(left) > 0 {
			_ = call(env, "AttachProcessesToUnit ssau "+unit+" / "+array(left)) // the next sweep tries again
		}
	}
	return nil
}

func cgroupOf(pid int) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid))
	return string(text)
}

// pidsIn lists those of a process and its descendants that are alive in a cgroup.
func pidsIn(cgroup string, pid int) (found []string) {
	if cgroupOf(pid) == cgroup && procs.Args(pid) != nil {
		found = append(found, strconv.Itoa(pid))
	}
	for _, child := range procs.Children(pid) {
		found = append(found, pidsIn(cgroup, child)...)
	}
	return found
}

// array is a list as busctl takes it.
func array(items []string) string { return fmt.Sprint(len(items), " ", strings.Join(items, " ")) }

func call(env []string, words string) error {
	const manager = "--user call org.freedesktop.systemd1 /org/freedesktop/systemd1 org.freedesktop.systemd1.Manager "
	if output, err := run(env, "busctl", strings.Fields(manager+words)...); err != nil {
		return fmt.Errorf("busctl: %w: %s", err, output)
	}
	return nil
}

// run goes through env(1), since a host has no PATH of its own.
func run(env []string, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/usr/bin/env", append([]string{program}, args...)...)
	cmd.Env = env
	cmd.WaitDelay = time.Second
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}
