package launch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"localterm/host/client"
	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/secret"
)

// Revival is what a revived session is to have in place of what it had.
type Revival struct {
	Cwd string   // empty for its last directory
	Env []string // KEY=VALUE, over the variables that it was given
	// Restart kills the session first if it runs, and repeats the command that its shell was started with.
	Restart bool
}

// Revive starts an ended session's command again below its old output, in its last directory and with the variables
// that it was given. adapt may change what is started.
func Revive(s client.Session, revival Revival, adapt func(registry.Meta, *Spec) error) (started Started, err error) {
	meta, err := s.Record()
	if err != nil {
		return started, err
	}
	if err := checkRevivable(meta, revival); err != nil {
		return started, err
	}
	if err := checkDirectory(meta.Cwd); err != nil && revival.Cwd == "" {
		return started, wire.Errorf(wire.CodeInvalidCwd, "cannot work in %q, where %s last was: %v (make that directory again, or give another: `localterm revive %[2]s --cwd DIR`)", meta.Cwd, s.ID(), withoutPath(err))
	}
	env, err := revivedEnv(s, meta.EnvNames, revival.Env)
	if err != nil {
		return started, err
	}
	spec := Spec{
		Argv: append([]string{meta.Cmd}, meta.Args...), Cwd: cmp.Or(revival.Cwd, meta.Cwd),
		Env: slices.Clone(env), Size: wire.Size{Cols: meta.Cols, Rows: meta.Rows},
	}
	if strings.Contains(meta.Cmd, "/") { // it may have been relative to the first directory
		spec.Argv[0] = cmp.Or(meta.Path, meta.Cmd)
	}
	if revival.Restart {
		spec.Command = meta.StartCommand
	}
	if err := adapt(meta, &spec); err != nil {
		return started, err
	}
	home := s.Dir.Home()
	request, warnings, err := prepare(home, spec)
	if err != nil {
		return started, err
	}
	if revival.Restart { // only now, so that a restart which cannot work leaves the session running
		killed, err := s.Kill(context.Background())
		if err != nil {
			return started, err
		}
		if killed.Warning != "" {
			warnings = append(warnings, killed.Warning)
		}
	}
	request.Revive = true
	request.Login = meta.Login
	warnings = append(warnings, sealEnv(home, &request, env)...)
	started = Started{Session: s, Warnings: warnings}
	err = admit(home, meta.Name, "", func(string) error {
		started.Meta, started.gone, err = spawn(s.Dir, request)
		return err
	})
	return started, err
}

func checkRevivable(meta registry.Meta, revival Revival) error {
	if revival.Restart && runsInside(meta) {
		return wire.Errorf(wire.CodeBusy, "session %s cannot be restarted from inside, as that would end this call too", meta.ID)
	}
	if revival.Restart {
		return nil
	}
	if meta.Status == registry.Running {
		return wire.Errorf(wire.CodeBusy, "session %s is still running, so there is nothing to revive: `localterm revive %[1]s --restart` ends it first", meta.ID)
	}
	if slices.Contains(client.Survivors(meta), meta.ChildPID) {
		return wire.Errorf(wire.CodeBusy, "the program of %s (pid %d) has outlived its host: end it first with `localterm kill %[1]s`", meta.ID, meta.ChildPID)
	}
	return nil
}

// runsInside says whether killing the session would kill this process.
func runsInside(meta registry.Meta) bool {
	if meta.Status != registry.Running || wire.IsDetached(os.Args) {
		return false
	}
	return slices.Contains(procs.Members(meta.ChildPID, wire.IsDetached), os.Getppid())
}

// revivedEnv has a value for each of names, and all that is given. It never falls back on this process's own.
func revivedEnv(s client.Session, names, given []string) ([]string, error) {
	replaced := namesOf(given)
	needed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(replaced, name) })
	if len(needed) == 0 {
		return given, nil
	}
	stored, err := secret.SessionEnv(s.Dir)
	if err != nil {
		return nil, wire.Errorf(wire.CodeCannotStart, "session %s was started with values for %s, which cannot be read back: %v (give each again: `localterm revive %[1]s --env NAME=VALUE`)",
			s.ID(), strings.Join(needed, ", "), err)
	}
	stored = slices.DeleteFunc(stored, func(entry string) bool { return slices.Contains(replaced, nameOf(entry)) })
	return append(stored, given...), nil
}

// sealEnv has the host store env for a revival. A failure keeps nothing from starting: the revival will ask for the values.
func sealEnv(home registry.Home, request *wire.Launch, env []string) (warnings []string) {
	if len(env) == 0 {
		return nil
	}
	sealed, err := secret.SealEnv(home, env)
	request.EnvNames = namesOf(env)
	request.SealedEnv = sealed
	if err != nil {
		return []string{fmt.Sprintf("`revive` will need the values of %s again, as they cannot be stored: %v", strings.Join(request.EnvNames, ", "), err)}
	}
	return nil
}

func nameOf(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return name
}

func namesOf(env []string) (names []string) {
	for _, entry := range env {
		names = append(names, nameOf(entry))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
