package client

import (
	"cmp"
	"os"
	"path/filepath"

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
	Session
	Meta     registry.Meta
	Warnings []string        // about what did not keep it from starting
	gone     <-chan struct{} // closed when its host has exited
}

// Start makes a session and returns once its program runs. A failure leaves nothing behind.
func Start(home registry.Home, spec Spec) (started Started, err error) {
	launch, warnings, err := prepare(home, spec)
	if err != nil {
		return started, err
	}
	if err := home.Create(); err != nil {
		return started, err
	}
	if spec.Owner == "" && spec.Spawn == nil { // or else the variables are localterm's own, such as granted secrets
		warnings = append(warnings, keepEnv(home, &launch, spec.Env)...)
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
		launch.Name = name
		started.Meta, started.gone, err = spawn(started.Dir, launch)
		if err != nil {
			os.RemoveAll(string(started.Dir))
		}
		return err
	})
	return started, err
}

// admit runs start if there is room for another session and its name is free. Nobody else can take either meanwhile.
func admit(home registry.Home, name, label string, start func(name string) error) error {
	const racers = 100 // with room for this many more, no count is needed
	config, _ := home.Config()
	ids, err := home.MaybeRunning()
	if err != nil {
		return err
	}
	crowded := len(ids)+racers > config.MaxSessions
	if name == "" && label == "" && !crowded {
		return start("")
	}
	return home.WithNames(func() error {
		if name != "" {
			if err := checkFreeName(home, name, ""); err != nil {
				return err
			}
		} else if label != "" && checkFreeName(home, label, "") == nil {
			name = label
		}
		if crowded {
			if err := makeRoom(home, config.MaxSessions); err != nil {
				return err
			}
		}
		return start(name)
	})
}

// checkFreeName says why the session with this id, if any, cannot have the name.
func checkFreeName(home registry.Home, name, id string) error {
	if err := registry.CheckName(name); err != nil {
		return wire.Errorf(wire.CodeInvalid, "%v", err)
	}
	running, err := home.Named(name)
	if err == nil && len(running) > 0 && running[0] != id {
		return wire.Errorf(wire.CodeNameTaken, "the name %q is in use by %s: choose another, or `localterm kill %s`", name, running[0], running[0])
	}
	return err
}

func prepare(home registry.Home, spec Spec) (launch wire.Launch, warnings []string, err error) {
	if err := cmp.Or(spec.Size.Check(), wire.CheckCommand(spec.Command), checkLabel(spec.Label)); err != nil {
		return launch, nil, err
	}
	cwd, err := filepath.Abs(spec.Cwd)
	if err == nil {
		err = checkDirectory(cwd)
	}
	if err != nil {
		return launch, nil, wire.Errorf(wire.CodeInvalidCwd, "cannot work in %q: %v (give an existing directory)", cwd, cause(err))
	}
	env := append(append(inheritedEnv(), "PWD="+cwd), spec.Env...)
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
		return launch, nil, wire.Errorf(failure, "cannot start %q: %v", spec.Argv[0], err)
	}
	launch = wire.Launch{Path: []byte(path), Argv: bytesOf(spec.Argv), Env: bytesOf(env), Cwd: []byte(cwd), Size: spec.Size, Options: spec.Options}
	return launch, warnings, nil
}

func checkLabel(label string) error {
	if count := len([]rune(label)); count > registry.MaxNameBytes {
		return wire.Errorf(wire.CodeInvalid, "the name has %d characters, and the limit is %d", count, registry.MaxNameBytes)
	}
	return nil
}
