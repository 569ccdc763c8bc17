// Package launch starts sessions: it builds the environment, enforces the limits, and spawns the host.
package launch

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"localterm/host/client"
	"localterm/host/shell"
	"localterm/host/wire"
	"localterm/registry"
)

// Spec says what a new session runs.
type Spec struct {
	// Name must be free. Label is a title, which becomes the name too where it can.
	Name  string
	Argv  []string // empty for a shell
	Shell string   // that shell; empty for the user's
	Cwd   string   // empty for this process's
	Env   []string // KEY=VALUE, over this process's environment
	Size  wire.Size
	wire.Options
}

// Started is a session that has just begun.
type Started struct {
	client.Session
	Meta     registry.Meta
	Warnings []string        // about what did not keep it from starting
	gone     <-chan struct{} // closed when its host has exited
}

// AwaitHostExit is for a session that has ended, whose host writes to the home until it exits. It is false if that takes too long.
func (s Started) AwaitHostExit() bool {
	select {
	case <-s.gone:
		return true
	case <-time.After(client.CleanupTimeout):
		return false
	}
}

// Start makes a session and returns once its program runs. A failure leaves nothing behind.
func Start(home registry.Home, spec Spec) (started Started, err error) {
	request, warnings, err := prepare(home, spec)
	if err != nil {
		return started, err
	}
	if err := home.Create(); err != nil {
		return started, err
	}
	if spec.Owner == "" && spec.Spawn == nil { // or else the variables are localterm's own, such as granted secrets
		warnings = append(warnings, sealEnv(home, &request, spec.Env)...)
	}
	started.Warnings = warnings
	wouldBeName := spec.Label
	if spec.Owner != "" { // names are the user's
		wouldBeName = ""
	}
	err = admit(home, spec.Name, wouldBeName, func(name string) error {
		started.Dir, err = home.NewDir()
		if err != nil {
			return err
		}
		request.Name = name
		started.Meta, started.gone, err = spawn(started.Dir, request)
		if err != nil {
			os.RemoveAll(string(started.Dir))
		}
		return err
	})
	return started, err
}

// admit runs start if there is room for another session and its name is free. Nobody else can take either meanwhile.
func admit(home registry.Home, name, label string, start func(name string) error) error {
	const headroom = 100 // with room for this many more, no count is needed
	config, _ := home.Config()
	ids, err := home.MaybeRunning()
	if err != nil {
		return err
	}
	nearLimit := len(ids)+headroom > config.MaxSessions
	if name == "" && label == "" && !nearLimit {
		return start("")
	}
	return home.WithNames(func() error {
		if name != "" {
			if err := client.CheckFreeName(home, name, ""); err != nil {
				return err
			}
		} else if label != "" && client.CheckFreeName(home, label, "") == nil {
			name = label
		}
		if nearLimit {
			if err := evictIfFull(home, config.MaxSessions); err != nil {
				return err
			}
		}
		return start(name)
	})
}

func prepare(home registry.Home, spec Spec) (request wire.Launch, warnings []string, err error) {
	if err := cmp.Or(spec.Size.Check(), wire.CheckCommand(spec.Command), client.CheckLabel(spec.Label), client.CheckNote(spec.Note)); err != nil {
		return request, nil, err
	}
	cwd, err := filepath.Abs(spec.Cwd)
	if err == nil {
		err = checkDirectory(cwd)
	}
	if err != nil {
		return request, nil, wire.Errorf(wire.CodeInvalidCwd, "cannot work in %q: %v (give an existing directory)", cwd, withoutPath(err))
	}
	env := append(inheritedEnv(home), "PWD="+cwd)
	env = append(env, spec.Env...)
	env, warnings = withHookEnv(home, cwd, env)
	env = withShims(home, env)
	env = withLocale(env)
	isAutomation := spec.Owner != "" && spec.Command != ""
	if isAutomation { // its variables are the secrets that it was granted, and win over the rc files
		env = append(env, shell.Pin(spec.Env)...)
	}
	failure := wire.CodeCannotStart
	if len(spec.Argv) == 0 {
		spec.Argv = []string{cmp.Or(spec.Shell, DefaultShell())}
		spec.Login = true
		failure = wire.CodeInvalidShell
	}
	path, err := findProgram(spec.Argv[0], cwd, shell.Getenv(env, "PATH"))
	if err != nil {
		return request, nil, wire.Errorf(failure, "cannot start %q: %v", spec.Argv[0], err)
	}
	request = wire.Launch{Path: []byte(path), Argv: bytesOf(spec.Argv), Env: bytesOf(env), Cwd: []byte(cwd), Size: spec.Size, Options: spec.Options}
	return request, warnings, nil
}
