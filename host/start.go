package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"localterm/host/ready"
	"localterm/host/scrollback"
	"localterm/host/vt"
	"localterm/host/wire"
	"localterm/registry"
)

// Main is a host process: it reads a wire.Launch, answers with a wire.Launched, and returns
// its exit status when the session is over.
func Main() int {
	// Catching these also gives the program their default actions, whatever the launcher ignored.
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGPIPE,
		syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU, syscall.SIGXFSZ)

	var launch wire.Launch
	if err := json.NewDecoder(os.Stdin).Decode(&launch); err != nil {
		fmt.Fprintln(os.Stderr, "error: a host is started by `localterm run`:", err)
		return 2
	}
	h, listener, err := start(launch)
	if err != nil {
		_ = json.NewEncoder(os.Stdout).Encode(wire.Launched{Error: err.Error()}) // the launcher may be gone
		return 1
	}
	_ = json.NewEncoder(os.Stdout).Encode(wire.Launched{Meta: h.meta}) // the session goes on without it
	go func() {
		<-stop // as at a shutdown, so the session counts as lost rather than as killed on purpose
		h.kill(registry.ReasonLost)
	}()
	h.run(listener)
	return 0
}

// start returns once the program runs and its record is on disk. After a failure the process
// exits, which frees all that it holds, and the launcher removes the folder.
func start(launch wire.Launch) (h *Host, listener net.Listener, err error) {
	h = &Host{dir: registry.Dir(launch.Dir), turns: newQueue(), killed: make(chan error, 1), lastChange: time.Now()}
	h.running, h.end = context.WithCancelCause(context.Background())
	if h.claim, err = h.dir.Claim(); err != nil {
		return nil, nil, err
	}
	if err := h.claim.Reserve(); err != nil {
		return nil, nil, err
	}
	if listener, err = listen(h.dir); err != nil {
		return nil, nil, err
	}
	if h.terminal, err = openTerminal(launch.Size); err != nil {
		return nil, nil, err
	}
	h.screen = vt.New(launch.Cols, launch.Rows)
	if h.log, err = scrollback.NewWriter(h.dir, h.screen, scrollback.DefaultKeep); err != nil {
		return nil, nil, err
	}

	argv := stringsOf(launch.Argv)
	slave := h.terminal.slave.Fd()
	child, err := syscall.ForkExec(string(launch.Path), argv, &syscall.ProcAttr{
		Dir:   string(launch.Cwd),
		Env:   programEnv(stringsOf(launch.Env), h.dir),
		Files: []uintptr{slave, slave, slave},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: true},
	})
	if err != nil {
		return nil, nil, explainExec(string(launch.Path), err)
	}
	h.prober = ready.New(h.terminal.masterFd, int(slave), child)
	h.keyboard = newKeyboard(h.running, h.terminal, h.prober)
	h.screen.Reply = h.keyboard.reply

	now := time.Now().UnixMilli()
	h.meta = registry.Meta{
		Protocol: wire.Protocol, ID: h.dir.ID(), Name: launch.Name, Token: registry.NewToken(),
		Cmd: argv[0], Args: argv[1:], Cwd: string(launch.Cwd), PID: os.Getpid(), ChildPID: child,
		StartedAt: now, LastByteAt: now, Status: registry.Running, Cols: launch.Cols, Rows: launch.Rows,
	}
	if err := h.claim.Write(h.meta); err != nil {
		_ = syscall.Kill(-child, syscall.SIGKILL) // it may be gone already
		return nil, nil, err
	}
	return h, listener, nil
}

// listen binds the socket by a relative path, as the whole one may be past the limit of a socket's address.
func listen(dir registry.Dir) (net.Listener, error) {
	if err := os.Chdir(string(dir)); err != nil {
		return nil, err
	}
	os.Remove(registry.SocketFile)
	listener, err := net.Listen("unix", registry.SocketFile)
	if err != nil {
		return nil, fmt.Errorf("open the session's socket in %s: %w", dir, err)
	}
	return listener, os.Chmod(registry.SocketFile, 0o600)
}

func explainExec(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot start %s: its interpreter is missing (check the #! line, and that it does not end in CR)", path)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("cannot start %s: %w (a script needs a #! line)", path, err)
	}
	return fmt.Errorf("cannot start %s: %w", path, err)
}

func stringsOf(list [][]byte) []string {
	out := make([]string, len(list))
	for i, item := range list {
		out[i] = string(item)
	}
	return out
}
