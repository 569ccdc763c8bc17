package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/watch"
	"localterm/viewer/guard"
)

// These checks try the real thing, in a temporary folder that they remove.

const (
	trialTimeout = 20 * time.Second
	reportIt     = "report it, with the output of `localterm doctor --json` and `uname -a`"
)

// inTemporaryFolder gives the findings of a trial.
func inTemporaryFolder(trial func(dir string) []Finding) []Finding {
	dir, err := os.MkdirTemp("", "localterm-doctor")
	if err != nil {
		return warning("it was not tried: "+err.Error(), "set TMPDIR to a folder that you can write")
	}
	defer os.RemoveAll(dir)
	return trial(dir)
}

func checkSession(ctx context.Context, _ registry.Home) []Finding {
	shell := launch.DefaultShell()
	return inTemporaryFolder(func(dir string) []Finding {
		if err := trySession(ctx, dir, shell); err != nil {
			return failure(fmt.Sprintf("in %s: %v", shell, err), "try another shell with LOCALTERM_SHELL; if none works, "+reportIt)
		}
		return passed("a turn and an exec work in %s", shell)
	})
}

// trySession gives the shell dir for its home, so that it runs none of the user's files and writes to none.
func trySession(ctx context.Context, dir, shell string) (err error) {
	// Without these, zsh offers its first set-up, and fish sets out to read every manual page.
	err = errors.Join(os.WriteFile(filepath.Join(dir, ".zshrc"), nil, 0o600), os.MkdirAll(filepath.Join(dir, "fish", "generated_completions"), 0o700))
	if err != nil {
		return err
	}
	env := []string{"ENV=", "HISTFILE=" + filepath.Join(dir, "history")}
	for _, name := range []string{"HOME", "ZDOTDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "TMPDIR"} {
		env = append(env, name+"="+dir)
	}
	started, err := launch.Start(registry.Home(filepath.Join(dir, "state")), launch.Spec{
		Argv: []string{shell}, Cwd: dir, Env: env, Size: wire.Size{Cols: wire.DefaultCols, Rows: wire.DefaultRows},
		Options: wire.Options{Owner: "doctor"},
	})
	if err != nil {
		return err
	}
	defer func() {
		_, killError := started.Kill(context.WithoutCancel(ctx))
		err = errors.Join(err, killError)
		started.AwaitHostExit() // or it would write to dir while that is removed
	}()
	if err := tryTurn(ctx, started.Session); err != nil {
		return err
	}
	return tryExec(ctx, started.Session)
}

func tryTurn(ctx context.Context, session client.Session) error {
	turn, err := session.Turn(ctx, wire.TurnRequest{
		Input: wire.Input{Text: "echo answered"}, WaitOptions: wire.WaitOptions{TimeoutMS: trialTimeout.Milliseconds()},
	})
	if err != nil {
		return fmt.Errorf("a turn has failed: %w", err)
	}
	if turn.Output != "answered" || turn.Reason == wire.ReasonTimeout {
		return fmt.Errorf("a turn of `echo answered` gave %q, and ended by %s", turn.Output, turn.Reason)
	}
	return nil
}

func tryExec(ctx context.Context, session client.Session) error {
	const command, code = "/bin/sh -c 'echo ran; exit 7'", 7
	result, err := session.Exec(ctx, wire.ExecRequest{Command: []byte(command), TimeoutMS: trialTimeout.Milliseconds()})
	switch {
	case err != nil:
		return fmt.Errorf("an exec has failed: %w", err)
	case result.ExitCode == nil:
		return fmt.Errorf("an exec of `%s` did not end, and gave %q", command, result.Output)
	case *result.ExitCode != code || result.Output != "ran":
		return fmt.Errorf("an exec of `%s` gave %q and the code %d", command, result.Output, *result.ExitCode)
	}
	return nil
}

func checkWatcher(ctx context.Context, _ registry.Home) []Finding {
	return inTemporaryFolder(func(dir string) []Finding {
		if err := tryWatcher(ctx, dir); err != nil {
			return warning(err.Error()+", so watches and new sessions may be noticed late or never", "see to the limits on watches and open files; if those are fine, "+reportIt)
		}
		return passed("a new file is noticed")
	})
}

func tryWatcher(ctx context.Context, dir string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, trialTimeout, errors.New("a new file was not noticed"))
	defer cancel()
	outcome := make(chan error, 1)
	report := func(err error) {
		select {
		case outcome <- err:
		default: // the first one counts
		}
	}
	watcher := watch.New()
	ready, _ := watcher.Add(&watch.Watch{
		Tree:    watch.Tree{Root: dir},
		Changed: func(watch.Change) { report(nil) },
		Problem: func(problem string) {
			if problem != "" {
				report(errors.New(problem))
			}
		},
	})
	go watcher.Run(ctx)
	for {
		select {
		case <-ready:
			ready = nil
			if err := os.WriteFile(filepath.Join(dir, "new"), nil, 0o600); err != nil {
				return err
			}
		case err := <-outcome:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func checkPeer(context.Context, registry.Home) []Finding {
	if !guard.KnowsUsers() {
		return warning("the system does not tell which user a connection is from, so every request needs the token",
			"use `localterm login` for a browser, and `localterm token` for curl")
	}
	return passed("connections of other local users are told from yours")
}
