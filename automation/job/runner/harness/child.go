package harness

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry/plaintext"
)

const (
	killGrace = 3 * time.Second
	// outputGrace is how long a job that a harness has left behind may keep its output open.
	outputGrace = 2 * time.Second
	// maxOutput is how much unusable output makes a harness a runaway.
	maxOutput = 64 << 20
	// keptOutput has room for a log of the widest characters.
	keptOutput = 5 * maxLog
)

// A child is a running harness.
type child struct {
	cmd    *exec.Cmd
	exited chan struct{} // closed when its output is read, too
}

// command prepares a program, with the supervisor's environment and then env.
func command(cwd string, env []string, argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = cwd
	cmd.WaitDelay = outputGrace
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// The supervisor may have been started in a session, which a harness is not in.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "LOCALTERM=") })
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

func start(cmd *exec.Cmd) (*child, error) {
	if _, err := os.Stat(cmd.Dir); err != nil { // exec would blame the program
		return nil, fmt.Errorf("the harness cannot start in its directory: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("the harness cannot start: %w", err)
	}
	c := &child{cmd, make(chan struct{})}
	go func() {
		_ = cmd.Wait() // callers read ProcessState
		close(c.exited)
	}()
	return c, nil
}

// wait returns when the child has ended. If ctx ends first, it ends the child and all its jobs, and returns the cause.
func (c *child) wait(ctx context.Context) error {
	select {
	case <-c.exited:
		return nil
	case <-ctx.Done():
	}
	if err := procs.End(c.cmd.Process.Pid, killGrace, wire.IsDetached); err != nil {
		slog.Warn("a harness has left a process behind", "err", err)
	}
	<-c.exited
	return context.Cause(ctx)
}

// A capture keeps the start of some output, and calls overflow when there is far too much of it.
type capture struct {
	overflow context.CancelCauseFunc
	kept     []byte
	total    int
}

func (c *capture) Write(data []byte) (int, error) {
	room := keptOutput - len(c.kept)
	c.kept = append(c.kept, data[:min(len(data), room)]...)
	wasWithinLimit := c.total <= maxOutput
	c.total += len(data)
	if wasWithinLimit && c.total > maxOutput {
		c.overflow(fmt.Errorf("the harness was stopped, as it printed more than %d MiB", maxOutput>>20))
	}
	return len(data), nil
}

func (c *capture) text(r Redactor) string {
	if c.total > len(c.kept) {
		return plaintext.Repair(r.start(string(c.kept))) + "…"
	}
	return string([]rune(r.Text(string(c.kept)))) // which makes it UTF-8
}

// eachLine visits every line, with its LF. One over limit comes in pieces, which are not whole.
func eachLine(source io.Reader, limit int, visit func(line []byte, whole bool)) error {
	reader := bufio.NewReaderSize(source, 64<<10)
	var line []byte
	for whole := true; ; {
		piece, err := reader.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		line = append(line, piece...)
		whole = whole && len(line) <= limit
		if len(line) > 0 && (!more || !whole) {
			visit(line, whole)
			line = line[:0]
			whole = !more
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !more:
			return err
		case !more:
			whole = true
		}
	}
}
