package launch

import (
	"context"
	"os"
	"time"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
)

// ExecOnce runs a command in a new shell, and leaves no process or folder, also if ctx ends first.
// Only a command that asks for something keeps its session, until it ends or its timeout passes.
func ExecOnce(ctx context.Context, home registry.Home, spec Spec, request wire.ExecRequest) (result client.Exec, warnings []string, err error) {
	if err := request.Check(); err != nil {
		return result, nil, err
	}
	began := time.Now()
	spec.OneShot = true
	spec.Owner = registry.OneShotOwner
	started, err := Start(home, spec)
	if err != nil {
		return result, nil, err
	}
	result, err = started.Exec(ctx, request)
	result.Earlier = "" // a new shell's greeting
	if result.WaitingForInput {
		return result, started.Warnings, err
	}
	shellEnded := err != nil && ctx.Err() == nil && wire.CodeOf(err) != wire.CodeBusy && wire.CodeOf(err) != wire.CodeUnresponsive
	if err != nil {
		_, _ = started.Kill(context.WithoutCancel(ctx)) // the exec may never have reached it
	}
	if started.AwaitHostExit() {
		os.RemoveAll(string(started.Dir)) // if the host was killed before it could
	}
	_, metaError := started.Dir.Meta()
	if shellEnded && metaError != nil {
		err = wire.Errorf(wire.CodeInvalidShell, "the shell %q ended before the command did: check it and its start-up files", started.Meta.Cmd)
	}
	result.DurationMS = time.Since(began).Milliseconds()
	result.SessionEnded = false
	return result, started.Warnings, err
}
