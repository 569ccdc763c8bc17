package harness

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const loginShellTimeout = 10 * time.Second

// findPi returns pi and the PATH to give it. Shims are left out, so that a run has only the secrets that it names.
func (c Call) findPi(ctx context.Context) (program, path string, err error) {
	for _, source := range []func() string{func() string { return os.Getenv("PATH") }, func() string { return loginPath(ctx) }} {
		dirs := slices.DeleteFunc(c.Home.WithoutShims(source()), func(dir string) bool { return !filepath.IsAbs(dir) })
		for _, dir := range dirs {
			if program, err := exec.LookPath(filepath.Join(dir, "pi")); err == nil {
				return program, strings.Join(dirs, ":"), nil
			}
		}
	}
	return "", "", cmp.Or(context.Cause(ctx), errors.New("pi not found on PATH, nor on a login shell's (its npm package is @earendil-works/pi-coding-agent)"))
}

// loginPath is the PATH that the user's rc files make, where version managers put Node's programs.
func loginPath(ctx context.Context) string {
	const mark = "the PATH:\n"
	ctx, cancel := context.WithTimeout(ctx, loginShellTimeout)
	defer cancel()
	out := &capture{overflow: func(error) { cancel() }}
	cmd := command("/", nil, cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-l", "-i", "-c", "echo the PATH:; printenv PATH")
	cmd.Stdout = out
	if shell, err := start(cmd); err != nil || shell.wait(ctx) != nil {
		return ""
	}
	_, after, _ := strings.Cut(string(out.kept), mark)
	path, _, _ := strings.Cut(after, "\n")
	return path
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
