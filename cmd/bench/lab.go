package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// caseTimeout ends a case that waits for something that never comes.
const caseTimeout = 5 * time.Minute

// A lab is a scratch folder with a localterm home and a tmux server of its own.
type lab struct {
	ctx context.Context
	dir string
	// binary is a copy. PSS splits a file's pages among all processes that map
	// it, so hosts running elsewhere would make this lab's look smaller.
	binary   string
	tmuxPath string
	env      []string // beyond what every command gets
}

// inLab runs measure in a new lab, and ends whatever it started there.
func inLab(ctx context.Context, binary string, measure func(*lab) ([]result, error)) ([]result, error) {
	tmux, err := exec.LookPath("tmux")
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(binary); err != nil {
		return nil, fmt.Errorf("%w (run scripts/build)", err)
	}
	dir, err := os.MkdirTemp("", "ltbench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, caseTimeout)
	defer cancel()
	l := &lab{ctx: ctx, dir: dir, binary: filepath.Join(dir, "localterm"), tmuxPath: tmux}
	// With cp, as a user would. One large write leaves the file in 2 MB pages, of which a host maps 0.9 MB more.
	if _, err := output(exec.Command("cp", binary, l.binary)); err != nil {
		return nil, err
	}
	results, err := measure(l)
	l.ctx = context.WithoutCancel(ctx)
	_, _ = l.tmux("kill-server") // fails if the case started none
	_, stopErr := l.localterm("stop")
	return results, errors.Join(err, stopErr, l.removeSessions())
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l *lab) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(l.ctx, program, args...)
	cmd.Dir = l.dir
	cmd.Env = []string{
		"HOME=" + l.dir, "LOCALTERM_HOME=" + l.path("state"), "LOCALTERM_PORT=0",
		"PATH=" + os.Getenv("PATH"), "SHELL=/bin/sh", "TERM=xterm-256color", "LANG=C.UTF-8",
	}
	cmd.Env = append(cmd.Env, l.env...)
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}

func (l *lab) localterm(args ...string) (string, error) { return output(l.command(l.binary, args...)) }

func (l *lab) tmux(args ...string) (string, error) {
	return output(l.command(l.tmuxPath, append([]string{"-S", l.path("tmux.sock"), "-f", os.DevNull}, args...)...))
}

// expect returns a check that a command succeeded and printed want.
func expect(want string) func(string, error) error {
	return func(printed string, err error) error {
		if err == nil && !strings.Contains(printed, want) {
			return fmt.Errorf("expected %q in the output %q", want, printed)
		}
		return err
	}
}

// Both sides get the size that is localterm's default.
const cols, rows = 120, 32

func (l *lab) startOurs(name string, argv ...string) error {
	_, err := l.localterm(append([]string{"run", "--name", name, "--"}, argv...)...)
	return err
}

func (l *lab) startTmux(name string, argv ...string) error {
	_, err := l.tmux(append([]string{"new-session", "-d", "-s", name, "-x", fmt.Sprint(cols), "-y", fmt.Sprint(rows)}, argv...)...)
	return err
}

func (l *lab) startBoth(name string, argv ...string) error {
	return errors.Join(l.startOurs(name, argv...), l.startTmux(name, argv...))
}

// pollTmux captures a pane until it shows want.
func (l *lab) pollTmux(name, want string) error {
	for {
		if screen, err := l.tmux("capture-pane", "-p", "-t", name); err != nil || strings.Contains(screen, want) {
			return err
		}
	}
}

type session struct {
	ID  string `json:"id"`
	PID int    `json:"pid"`
}

func (l *lab) sessions() (all []session, err error) {
	listed, err := l.localterm("list", "--json")
	if err == nil {
		err = json.Unmarshal([]byte(listed), &all)
	}
	return all, err
}

func (l *lab) remove(ref string) error {
	_, killErr := l.localterm("kill", ref)
	if _, err := l.localterm("rm", ref); err != nil {
		return errors.Join(killErr, err)
	}
	return nil
}

func (l *lab) removeSessions() error {
	all, err := l.sessions()
	for _, s := range all {
		err = errors.Join(err, l.remove(s.ID))
	}
	return err
}

func (l *lab) pause(d time.Duration) error {
	select {
	case <-l.ctx.Done():
		return l.ctx.Err()
	case <-time.After(d):
		return nil
	}
}
