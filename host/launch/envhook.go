package launch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"localterm/registry"
	"localterm/registry/plaintext"
)

const (
	hookTimeout  = 2 * time.Second
	maxHookBytes = 128 << 10
)

// withHookEnv adds what the executables in hooks/shell-env.d print, in the order of their names.
// A hook that fails adds nothing but a warning.
func withHookEnv(home registry.Home, cwd string, env []string) (merged, warnings []string) {
	folder := home.Path("hooks", "shell-env.d")
	entries, _ := os.ReadDir(folder) // there is usually none
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		isHiddenOrBackup := strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(path, "~")
		if isHiddenOrBackup || checkExecutable(path) != nil {
			continue
		}
		output, err := runHook(path, cwd, env)
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("the hook %s was left out: %v", path, err))
			continue
		}
		for i, line := range strings.Split(plaintext.Decode(output), "\n") {
			line = strings.TrimLeft(line, " \t")
			line = strings.TrimSuffix(line, "\r")
			line = strings.TrimPrefix(line, "export ")
			name, _, isPair := strings.Cut(line, "=")
			hasName := name != "" && !strings.ContainsAny(name, " \t")
			switch {
			case line == "" || line[0] == '#':
			case isPair && hasName && !strings.Contains(line, "\x00"):
				env = append(env, line)
			default: // the line may hold a secret, so it is not shown
				warnings = append(warnings, fmt.Sprintf("line %d from the hook %s is not KEY=VALUE", i+1, path))
			}
		}
	}
	return env, warnings
}

func runHook(path, cwd string, env []string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	var output boundedBuffer
	hook := exec.CommandContext(ctx, path, cwd)
	hook.Dir = cwd
	hook.Env = env
	hook.Stdout = &output
	hook.WaitDelay = 100 * time.Millisecond
	hook.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	hook.Cancel = func() error { return syscall.Kill(-hook.Process.Pid, syscall.SIGKILL) }
	err := hook.Run()
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("it took more than %v", hookTimeout)
	case output.full:
		return "", errHookTooLong
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // an agent that it started may keep the pipe
		return "", withoutPath(err)
	}
	return output.kept.String(), nil
}

var errHookTooLong = errors.New("it printed more than 128 KiB")

type boundedBuffer struct {
	kept bytes.Buffer
	full bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.full = b.kept.Len()+len(p) > maxHookBytes
	if b.full {
		return 0, errHookTooLong
	}
	return b.kept.Write(p)
}
