package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"localterm/automation/git"
	"localterm/automation/job"
	"localterm/automation/job/runner/harness"
	"localterm/host/procs"
	"localterm/registry/atomicfile"
)

// AgentMain is the process of one run. It returns its exit status.
func AgentMain() int {
	procs.CloseInherited() // a job that the harness leaves behind must hold no lock
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	var o runRequest
	err := json.NewDecoder(os.Stdin).Decode(&o)
	if err == nil {
		err = os.Remove(filepath.Join(o.Dir, unstartedFile))
	}
	if err == nil {
		err = o.execute(ctx)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "agent run:", err)
		return 1
	}
	return 0
}

func (o runRequest) execute(ctx context.Context) error {
	if o.Thread != "" {
		threadLock := os.NewFile(threadLockFD, "the thread's lock")
		if err := awaitLock(ctx, threadLock); err != nil {
			return o.record(ctx, job.Outcome{Reason: "it was waiting for the thread: " + err.Error(), EndedAt: time.Now().UnixMilli()})
		}
		defer threadLock.Close()
		defer threadAt(o.Thread).removeIfDeleted()
	}
	before := git.Snapshot(ctx, o.Cwd)
	limited, cancel := harness.WithLimit(ctx, o.Timeout)
	defer cancel()
	result := o.Run(limited)

	outcome := job.Outcome{Completed: result.Failure == nil, ExitCode: result.ExitCode, Output: job.Output{Log: result.Log}}
	if result.Failure != nil {
		outcome.Reason = result.Failure.Error()
	}
	if result.Findings != "" {
		outcome.Findings = &result.Findings
	}
	changed := before.Changed(context.WithoutCancel(ctx))
	redactor := harness.NewRedactor(o.Secrets)
	for _, path := range changed[:min(len(changed), maxChangedFiles)] {
		outcome.ChangedFiles = append(outcome.ChangedFiles, redactor.Text(path))
	}
	if len(changed) > 0 {
		outcome.BaseCommit = before.Head
	}
	outcome.EndedAt = time.Now().UnixMilli()
	return o.record(ctx, outcome)
}

// record waits for room on the disk, since the outcome is nowhere else.
func (o runRequest) record(ctx context.Context, outcome job.Outcome) error {
	stored := storedOutcome{Versioned: atomicfile.Versioned{Version: outcomeVersion}, Outcome: outcome}
	for first := true; ; first = false {
		err := atomicfile.WriteJSON(filepath.Join(o.Dir, outcomeFile), stored)
		if !isDiskFull(err) || ctx.Err() != nil {
			return err
		}
		if first {
			fmt.Fprintln(os.Stderr, "agent run: waiting for room:", err)
		}
		time.Sleep(time.Second)
	}
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}
