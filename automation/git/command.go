// Package git follows repositories and describes their changes, through the user's git. It only
// reads: it takes no lock in a repository, and runs no program that one configures.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	// timeLimit bounds one call into this package, however many commands it takes.
	timeLimit = time.Minute
	// maxListing bounds the output that is kept whole: lists of names, never patches.
	maxListing = 32 << 20
)

var (
	// ErrNoGit is the error when git is not installed.
	ErrNoGit = errors.New("git is not on the supervisor's PATH: install it, or restart the supervisor where it is")

	errNoRepository = errors.New("not in a git work tree")
	errTooMany      = fmt.Errorf("git lists more than %d MiB of names", maxListing>>20)
)

// A runner runs git in one folder.
type runner struct {
	dir    string
	config []string // name=value
	env    []string
}

// environment is ours without what would point git at another repository, as in a process started by a hook.
func environment() []string {
	kept := []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "GIT_") && !slices.Contains(kept, name)
	})
	// With no protocol allowed, a partial clone cannot start a helper to fetch what it lacks.
	return append(env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_ALLOW_PROTOCOL=none")
}

// stream runs git and hands its output to read.
func (r runner) stream(ctx context.Context, read func(*bufio.Reader) error, args ...string) error {
	var options []string
	for _, setting := range append([]string{"core.fsmonitor=", "core.hooksPath=" + os.DevNull, "core.quotePath=false"}, r.config...) {
		options = append(options, "-c", setting)
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(running, "git", append(options, args...)...)
	var stderr stderrTail
	cmd.Dir = r.dir
	cmd.Env = append(environment(), r.env...)
	cmd.Stderr = &stderr
	cmd.WaitDelay = 5 * time.Second
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return ErrNoGit
	} else if err != nil {
		return fmt.Errorf("run git in %s: %w", r.dir, err)
	}
	readErr := read(bufio.NewReaderSize(out, 64<<10))
	if readErr != nil {
		stop()
	}
	err = cmd.Wait()
	message := strings.TrimSpace(string(stderr))
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("git %s in %s did not finish: %w", args[0], r.dir, ctx.Err())
	case readErr != nil || err == nil:
		return readErr
	case strings.Contains(message, "not a git repository"), strings.Contains(message, "must be run in a work tree"):
		return errNoRepository
	}
	return fmt.Errorf("git %s in %s: %w: %s", args[0], r.dir, err, message)
}

// stderrTail keeps the end of git's stderr, where the fatal error is.
type stderrTail []byte

func (c *stderrTail) Write(text []byte) (int, error) {
	all := append(*c, text...)
	*c = all[max(0, len(all)-2000):]
	return len(text), nil
}

// text is git's output without its last newline.
func (r runner) text(ctx context.Context, args ...string) (string, error) {
	var out []byte
	err := r.stream(ctx, func(from *bufio.Reader) (err error) {
		out, err = io.ReadAll(io.LimitReader(from, maxListing))
		if len(out) == maxListing {
			return errTooMany
		}
		return err
	}, args...)
	return string(bytes.TrimSuffix(out, []byte("\n"))), err
}

// lookUp is text for the commands that exit with 1 when there is no answer.
func (r runner) lookUp(ctx context.Context, args ...string) (string, error) {
	answer, err := r.text(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return answer, err
}

// names splits the output of a command run with -z.
func names(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}
