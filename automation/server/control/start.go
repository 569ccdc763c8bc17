package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"localterm/automation/install/service"
	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
)

const (
	// StartTimeout is how long a verb that needs the supervisor waits for it.
	StartTimeout = 10 * time.Second
	// AutostartTimeout is how long a verb waits that also works without it.
	AutostartTimeout = time.Second

	pollInterval = 2 * time.Millisecond
)

// Start starts the service, or else a detached supervisor with env, unless one runs, and returns when it serves.
// A port of 0 leaves it the choice. The service has a port and an environment of its own.
func Start(ctx context.Context, home registry.Home, port int, env []string) (s Supervisor, started bool, err error) {
	if s, ok := Find(home); ok {
		return s, false, nil
	}
	if err := home.Create(); err != nil {
		return s, false, err
	}
	// Starters take turns, so that a race leaves no loser around to take over after a stop.
	startLock := flock.New(home.Path("start.lock"))
	defer startLock.Close()
	_, err = startLock.TryLockContext(ctx, pollInterval)
	if err == nil {
		s, started, err = startLocked(ctx, home, port, env)
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded) {
		err = notServing(home)
	}
	return s, started, err
}

// startLocked is Start for the holder of start.lock.
func startLocked(ctx context.Context, home registry.Home, port int, env []string) (Supervisor, bool, error) {
	spawned := false
	for {
		if s, ok := Find(home); ok {
			return s, spawned, nil
		}
		switch {
		case isAlive(home): // one is starting or stopping
			time.Sleep(pollInterval)
		case spawned:
			return Supervisor{}, false, fmt.Errorf("the supervisor ended as it started (see %s)", home.Path(LogFile))
		default:
			installed, ok := service.Find(home)
			if ok && installed.TryStart(ctx) {
				s, err := Await(ctx, home)
				return s, err == nil, err
			}
			if err := spawn(ctx, home, port, env); err != nil {
				return Supervisor{}, false, err
			}
			spawned = true
		}
		if ctx.Err() != nil {
			return Supervisor{}, false, ctx.Err()
		}
	}
}

// Await waits for a supervisor that another process starts.
func Await(ctx context.Context, home registry.Home) (Supervisor, error) {
	for ; ctx.Err() == nil; time.Sleep(pollInterval) {
		if s, ok := Find(home); ok {
			return s, nil
		}
	}
	return Supervisor{}, notServing(home)
}

func notServing(home registry.Home) error {
	return fmt.Errorf("the supervisor is not serving yet (see %s)", home.Path(LogFile))
}

// Ensure is Start for a verb that needs the supervisor. The caller may be an agent with keys in
// its environment, which the supervisor would hand to every later session, so it gets only the basics.
func Ensure(ctx context.Context, home registry.Home, timeout time.Duration) (Supervisor, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	s, _, err := Start(ctx, home, 0, BasicEnv())
	return s, err
}

// BasicEnv is the part of this process's environment that says who and where the user is.
func BasicEnv() []string {
	allowed := strings.Fields(`HOME USER LOGNAME SHELL PATH LANG LANGUAGE TZ TMPDIR ZDOTDIR BROWSER DISPLAY WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS
		SSL_CERT_FILE SSL_CERT_DIR GORACE GOCOVERDIR LOCALTERM_PORT LOCALTERM_SHELL LOCALTERM_PROBE LOCALTERM_SECRET_STORE LOCALTERM_DISABLE_CDP_TABS`)
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(allowed, name) && !strings.HasPrefix(name, "LC_") && !strings.HasPrefix(name, "XDG_")
	})
}

// spawn returns when the new process has closed its standard output, on which it says only why it cannot serve.
func spawn(ctx context.Context, home registry.Home, port int, env []string) error {
	binary, err := procs.Binary()
	if err != nil {
		return err
	}
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	ours, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ours.Close()
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "LOCALTERM_HOME" || name == "LOCALTERM_SESSION_ID" || name == "LOCALTERM_API_TOKEN"
	})
	procs.CloseInherited()
	process, err := os.StartProcess(binary, []string{"localterm", wire.SupervisorArg, strconv.Itoa(port)}, &os.ProcAttr{
		Dir:   "/",
		Env:   append(env, "LOCALTERM_HOME="+string(home)),
		Files: []*os.File{null, theirs, theirs},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	theirs.Close()
	if err != nil {
		return fmt.Errorf("start the supervisor: %w", err)
	}
	_ = process.Release() // it outlives this one
	deadline, _ := ctx.Deadline()
	_ = ours.SetReadDeadline(deadline) // pipes support deadlines
	message, err := io.ReadAll(ours)
	if len(message) > 0 && !isAlive(home) {
		return errors.New(strings.TrimSpace(string(message)))
	}
	return err
}
