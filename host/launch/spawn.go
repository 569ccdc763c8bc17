package launch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
)

const launchTimeout = 20 * time.Second

// spawn starts a host in a session of its own, with none of this process's descriptors.
func spawn(dir registry.Dir, request wire.Launch) (meta registry.Meta, gone <-chan struct{}, err error) {
	binary, err := procs.Binary()
	if err != nil {
		return meta, nil, err
	}
	crashLog, err := os.OpenFile(dir.Path("host.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return meta, nil, err
	}
	defer crashLog.Close()
	ours, theirs, err := socketPair()
	if err != nil {
		return meta, nil, fmt.Errorf("start a host: %w", err)
	}
	defer ours.Close()
	procs.CloseInherited()
	// Package os would first start another process, to learn what the kernel can do.
	host, err := syscall.ForkExec(binary, []string{"localterm", wire.HostArg, dir.ID()}, &syscall.ProcAttr{
		Env: hostEnv(), Files: []uintptr{theirs.Fd(), theirs.Fd(), crashLog.Fd()}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	theirs.Close()
	if err != nil {
		return meta, nil, fmt.Errorf("start a host from %s: %w", binary, err)
	}

	request.Dir = []byte(dir)
	var answer wire.Launched
	err = errors.Join(ours.SetDeadline(time.Now().Add(launchTimeout)), json.NewEncoder(ours).Encode(request))
	if err == nil {
		err = json.NewDecoder(ours).Decode(&answer)
	}
	if err == nil && answer.Error == "" {
		exited := make(chan struct{})
		go func() {
			reap(host) // so that a long-lived caller keeps no zombie
			close(exited)
		}()
		return answer.Meta, exited, nil
	}
	_ = syscall.Kill(host, syscall.SIGKILL) // it has most likely left already
	reap(host)
	if err == nil {
		return meta, nil, wire.Errorf(wire.CodeCannotStart, "%s", answer.Error)
	}
	logged, _ := os.ReadFile(crashLog.Name())
	first, _, _ := strings.Cut(string(logged), "\n")
	if first != "" || errors.Is(err, io.EOF) {
		return meta, nil, fmt.Errorf("the host ended as it started: %s", first)
	}
	return meta, nil, fmt.Errorf("the host did not start: %w", err)
}

func reap(pid int) {
	for {
		if _, err := syscall.Wait4(pid, nil, 0, nil); !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	err = syscall.SetNonblock(fds[0], true)
	return os.NewFile(uintptr(fds[0]), "host"), os.NewFile(uintptr(fds[1]), "launcher"), err
}

// withoutPath strips the operation and path from a file error whose message names them already.
func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func bytesOf(list []string) [][]byte {
	out := make([][]byte, len(list))
	for i, item := range list {
		out[i] = []byte(item)
	}
	return out
}
