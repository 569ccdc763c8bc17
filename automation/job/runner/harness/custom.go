package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// printed is what a script has left.
type printed struct {
	stdout, stderr string
	exitCode       *int // nil after a signal
}

// runScript fails unless the script ends by itself with status 0.
func (c Call) runScript(ctx context.Context, script string, env ...string) (printed, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout := &capture{overflow: stop}
	stderr := &capture{overflow: stop}
	env = slices.Concat(c.Secrets, env, []string{"LOCALTERM_AGENT_SESSION_FILE=" + c.Thread})
	cmd := command(c.Cwd, env, "/bin/sh", "-c", script)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	child, err := start(cmd)
	if err != nil {
		return printed{stderr: err.Error(), exitCode: new(1)}, err
	}
	err = cmp.Or(child.wait(ctx), context.Cause(ctx))
	redactor := NewRedactor(c.Secrets)
	out := printed{stdout: stdout.text(redactor), stderr: stderr.text(redactor)}
	if err == nil && cmd.ProcessState.Exited() {
		out.exitCode = new(cmd.ProcessState.ExitCode())
	}
	if err == nil && !cmd.ProcessState.Success() {
		err = withDetail(fmt.Errorf("the harness has ended with %v", cmd.ProcessState), "stderr", out.stderr)
	}
	if err == nil && !isText(string(stdout.kept)) {
		err = errors.New("the harness has printed something that is not text")
	}
	return out, err
}

func (c Call) runCustom(ctx context.Context) Result {
	r := c.Runner
	out, err := c.runScript(ctx, r.Harness.Command,
		"LOCALTERM_AGENT_PROMPT="+r.Prompt,
		"LOCALTERM_AGENT_SESSION_MODE="+r.SessionMode,
		"LOCALTERM_AGENT_MODEL="+r.Model,
		"LOCALTERM_AGENT_THINKING="+r.Thinking)
	result := Result{Failure: err, ExitCode: out.exitCode, Findings: cmp.Or(out.stdout, out.stderr)}
	log := out.stdout
	if out.stderr != "" {
		log += "\n--- stderr ---\n" + out.stderr
	}
	if log != "" {
		result.Log = clip(log, maxLog, "\n…[log truncated]")
	}
	return result
}

func (c Call) compactCustom(ctx context.Context) error {
	if c.Runner.Harness.CompactCommand == "" {
		return errors.New("the custom harness has no compactCommand")
	}
	_, err := c.runScript(ctx, c.Runner.Harness.CompactCommand)
	return err
}
