// Package harness drives the program behind an agent run: pi, or a command of the user's.
// All the text that it hands back is redacted, and of bounded size.
package harness

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"localterm/automation/job"
	"localterm/registry"
)

const (
	maxFindings    = 8000
	maxLog         = 65536
	compactTimeout = time.Minute
)

// A Call is one use of a harness.
type Call struct {
	Home    registry.Home
	Runner  job.Runner
	Cwd     string
	Thread  string   // the thread's file, which the caller has locked; "" for a fresh run
	Secrets []string // as VAR=value
}

// Result is how a run has gone.
type Result struct {
	Failure  error // nil if it has completed
	ExitCode *int
	Findings string
	Log      any // nil, a string or []Entry
}

func (c Call) isCustom() bool { return c.Runner.Harness.Kind == "custom" }

// Run gives the harness its prompt, and waits for its end. If ctx ends first, so does the harness, and the cause is the failure.
func (c Call) Run(ctx context.Context) Result {
	defer c.redactThread()
	redactor := NewRedactor(c.Secrets)
	run := c.runPi
	if c.isCustom() {
		run = c.runCustom
	}
	result := run(ctx)
	result.Findings = clip(result.Findings, maxFindings, "\n…[truncated]")
	result.Failure = redactor.error(result.Failure)
	return result
}

// Compact has the harness shorten the thread.
func (c Call) Compact(ctx context.Context) error {
	defer c.redactThread()
	ctx, cancel := WithLimit(ctx, compactTimeout)
	defer cancel()
	compact := c.compactPi
	if c.isCustom() {
		compact = c.compactCustom
	}
	return NewRedactor(c.Secrets).error(compact(ctx))
}

func (c Call) redactThread() {
	if c.Thread == "" || len(c.Secrets) == 0 {
		return
	}
	if err := NewRedactor(c.Secrets).file(c.Thread); err != nil {
		slog.Warn("a thread's file was not redacted", "err", err)
	}
}

// WithLimit is a context whose cause names its time limit.
func WithLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("it was stopped at its time limit of %v", limit))
}

// withDetail adds the end of what a program has printed to an error.
func withDetail(err error, label, printed string) error {
	printed = lastOf(printed, 500)
	if printed == "" {
		return err
	}
	return errors.Join(err, fmt.Errorf("%s: %s", label, printed))
}
