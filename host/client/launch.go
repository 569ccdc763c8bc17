package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
)

const launchTimeout = 20 * time.Second

// Spec says what a new session runs.
type Spec struct {
	Name string
	Argv []string // empty for the user's shell
	Cwd  string   // empty for this process's
	Env  []string // KEY=VALUE, over this process's environment
	Size wire.Size
}

// Start makes a session and returns once its program runs. A failure leaves nothing behind.
func Start(home registry.Home, spec Spec) (session Session, meta registry.Meta, err error) {
	launch, err := prepare(spec)
	if err != nil {
		return session, meta, err
	}
	if err := home.Create(); err != nil {
		return session, meta, err
	}
	start := func() error {
		if session.Dir, err = home.NewDir(); err != nil {
			return err
		}
		if meta, err = spawn(session.Dir, launch); err != nil {
			os.RemoveAll(string(session.Dir))
		}
		return err
	}
	if spec.Name == "" {
		err = start()
	} else {
		err = withFreeName(home, spec.Name, start)
	}
	return session, meta, err
}

// withFreeName runs claim while no running session has the name, and none can take it.
func withFreeName(home registry.Home, name string, claim func() error) error {
	if err := registry.CheckName(name); err != nil {
		return wire.Errorf(wire.CodeInvalid, "%v", err)
	}
	return registry.WithLock(home.Path("names.lock"), func() error {
		if running, _, err := home.Named(name); err != nil {
			return err
		} else if len(running) > 0 {
			return wire.Errorf(wire.CodeNameTaken, "the name %q is in use by %s: choose another, or `localterm kill %s`", name, running[0], running[0])
		}
		return claim()
	})
}

func prepare(spec Spec) (launch wire.Launch, err error) {
	if err := spec.Size.Check(); err != nil {
		return launch, err
	}
	cwd, err := filepath.Abs(spec.Cwd)
	if err == nil {
		err = checkDirectory(cwd)
	}
	if err != nil {
		return launch, wire.Errorf(wire.CodeInvalidCwd, "cannot work in %q: %v (give an existing directory)", cwd, cause(err))
	}
	env := append(append(inheritedEnv(), "PWD="+cwd), spec.Env...)
	if len(spec.Argv) == 0 {
		spec.Argv = []string{DefaultShell()}
	}
	path, err := findProgram(spec.Argv[0], cwd, lookup(env, "PATH"))
	if err != nil {
		return launch, wire.Errorf(wire.CodeCannotStart, "cannot start %q: %v", spec.Argv[0], err)
	}
	return wire.Launch{Name: spec.Name, Path: []byte(path), Argv: bytesOf(spec.Argv), Env: bytesOf(env), Cwd: []byte(cwd), Size: spec.Size}, nil
}

// spawn starts a host in a session of its own, with none of this process's descriptors.
func spawn(dir registry.Dir, launch wire.Launch) (meta registry.Meta, err error) {
	binary, err := os.Executable()
	if err != nil {
		return meta, fmt.Errorf("find the localterm binary: %w", err)
	}
	crashLog, err := os.OpenFile(dir.Path("host.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return meta, err
	}
	defer crashLog.Close()
	ours, theirs, err := socketPair()
	if err != nil {
		return meta, fmt.Errorf("start a host: %w", err)
	}
	defer ours.Close()
	procs.CloseInherited()
	host, err := os.StartProcess(binary, []string{"localterm", wire.HostArg, dir.ID()}, &os.ProcAttr{
		Env: hostEnv(), Files: []*os.File{theirs, theirs, crashLog}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	theirs.Close()
	if err != nil {
		return meta, fmt.Errorf("start a host: %w", err)
	}

	launch.Dir = []byte(dir)
	var answer wire.Launched
	err = errors.Join(ours.SetDeadline(time.Now().Add(launchTimeout)), json.NewEncoder(ours).Encode(launch))
	if err == nil {
		err = json.NewDecoder(ours).Decode(&answer)
	}
	if err == nil && answer.Error == "" {
		go host.Wait() //nolint:errcheck // only so that a long-lived caller keeps no zombie
		return answer.Meta, nil
	}
	_ = host.Kill() // it has most likely left already
	_, _ = host.Wait()
	if err == nil {
		return meta, wire.Errorf(wire.CodeCannotStart, "%s", answer.Error)
	}
	said, _ := os.ReadFile(crashLog.Name())
	if first, _, _ := strings.Cut(string(said), "\n"); first != "" || errors.Is(err, io.EOF) {
		return meta, fmt.Errorf("the host ended as it started: %s", first)
	}
	return meta, fmt.Errorf("the host did not start: %w", err)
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

// cause strips the operation and path from a file error whose message names them already.
func cause(err error) error {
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
