package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"localterm/host/procs"
	"localterm/registry"
)

const (
	// initGrace is how long processes get to end, within the 10 s after which docker kills them.
	initGrace    = 8 * time.Second
	restartPause = time.Second
	// everyProcess is, to process 1 of a container, all the others in it.
	everyProcess = -1
)

// IsInit says whether this is a container's first process, whose end is that of all the others.
func IsInit() bool { return os.Getpid() == 1 }

// Init does the duties of process 1, and runs the supervisor's command line as its child: within one
// process, reaping orphans would take the exit statuses that the supervisor waits for.
// It returns the status to exit with. Sessions outlive the supervisor here too, so only a signal ends them.
func Init(home registry.Home, argv []string) (status int, err error) {
	children := make(chan os.Signal, 1)
	stops := make(chan os.Signal, 1)
	signal.Notify(children, syscall.SIGCHLD)
	signal.Notify(stops, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	var child int
	var deadline <-chan time.Time // set once a signal has come
	start := time.After(0)
	for {
		select {
		case <-start:
			child, err = startChild(argv)
			if err != nil {
				return 1, err
			}
		case <-stops:
			if deadline == nil {
				start = nil
				deadline = time.After(initGrace)
				go endAll(home)
			}
		case <-deadline:
			return 0, nil
		case <-children:
		}
		ended, alone := reap(child)
		if ended != nil {
			child = 0
		}
		switch {
		case deadline != nil && alone:
			return 0, nil
		case deadline != nil || ended == nil || ended.ExitStatus() == 0: // it was stopped, or replaced by `restart`
		case alone:
			return max(ended.ExitStatus(), 1), nil
		default:
			fmt.Fprintln(os.Stderr, "warning: the supervisor has failed, and is started again")
			start = time.After(restartPause)
		}
	}
}

// endAll tells the hosts first, so that each ends its program and records a session that `revive --all` brings back.
func endAll(home registry.Home) {
	ctx, cancel := context.WithTimeout(context.Background(), initGrace/2)
	defer cancel()
	metas, _, _ := home.List() // a host that is missed here gets the signal below
	for _, meta := range metas {
		if meta.Status == registry.Running && meta.PID > 1 {
			_ = syscall.Kill(meta.PID, syscall.SIGTERM) // it may have ended since
		}
	}
	for _, meta := range metas {
		_ = home.Dir(meta.ID).AwaitEnd(ctx) // the others are not kept waiting for long
	}
	_ = syscall.Kill(everyProcess, syscall.SIGTERM) // there may be none
}

func startChild(argv []string) (pid int, err error) {
	binary, err := procs.Binary()
	if err == nil {
		pid, err = syscall.ForkExec(binary, argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
	}
	if err != nil {
		return 0, fmt.Errorf("start the supervisor: %w", err)
	}
	return pid, nil
}

// reap collects every child that has ended. It returns child's status if that is among them, and whether none is left.
func reap(child int) (ended *syscall.WaitStatus, alone bool) {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil); {
		case errors.Is(err, syscall.EINTR):
		case pid <= 0:
			return ended, errors.Is(err, syscall.ECHILD)
		case pid == child:
			ended = &status
		}
	}
}
