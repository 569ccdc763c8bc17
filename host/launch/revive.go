package launch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/secret"
)

// Revival is what a revived session is to have in place of what it had.
type Revival struct {
	Cwd string   // empty for its last directory
	Env []string // KEY=VALUE, over the variables that it was given
}

// Revive starts an ended session's command again below its old output, in its last directory and with the variables
// that it was given. adapt may change what is started.
func Revive(s client.Session, revival Revival, adapt func(registry.Meta, *Spec) error) (started Started, err error) {
	meta, err := s.Record()
	if err != nil {
		return started, err
	}
	if meta.Status == registry.Running {
		return started, wire.Errorf(wire.CodeBusy, "session %s is still running, so there is nothing to revive", s.ID())
	}
	if slices.Contains(client.Survivors(meta), meta.ChildPID) {
		return started, wire.Errorf(wire.CodeBusy, "the program of %s (pid %d) has outlived its host: end it first with `localterm kill %[1]s`", s.ID(), meta.ChildPID)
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
	if err := adapt(meta, &spec); err != nil {
		return started, err
	}
	home := s.Dir.Home()
	request, warnings, err := prepare(home, spec)
	if err != nil {
		return started, err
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
