package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"localterm/automation/job"
	"localterm/automation/job/runner/harness"
	"localterm/host/procs"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/atomicfile"
	"localterm/registry/secret"
)

// The files of an agent's run, in its folder.
const (
	runLockFile    = "run.lock" // held for as long as its process lives
	runLogFile     = "run.log"
	unstartedFile  = "unstarted" // exists until a process has accepted the run
	outcomeFile    = "outcome.json"
	outcomeVersion = 1
)

const (
	// threadLockFD follows the run's own lock among the descriptors that its process inherits.
	threadLockFD    = 4
	maxChangedFiles = 64
)

// Agent runs a harness under a detached process, which records the outcome.
type Agent struct{ Home registry.Home }

// runRequest is what a run's process is told. It holds the secrets, so it goes through a pipe.
type runRequest struct {
	harness.Call
	Dir     string
	Timeout time.Duration
}

type storedOutcome struct {
	atomicfile.Versioned
	job.Outcome
}

func callOf(home registry.Home, automationID string, spec job.Spec) (call harness.Call, err error) {
	call = harness.Call{Home: home, Runner: spec.Runner, Cwd: spec.Cwd}
	if spec.Runner.SessionMode == "thread" {
		call.Thread = threadOf(home, automationID).path()
	}
	call.Secrets, err = secret.Open(home).Env(spec.RequestedSecrets)
	if err != nil {
		err = fmt.Errorf("read the secrets: %w", err)
	}
	return call, err
}

// Start hands the run's lock to a new process, so that it is held without a gap.
func (a Agent) Start(task job.Task) (sessionID string, err error) {
	runLock, err := claimRun(task.Dir)
	if runLock == nil {
		return "", err
	}
	defer runLock.Close()
	call, err := callOf(a.Home, task.AutomationID, task.Spec)
	if err != nil {
		return "", err
	}
	binary, err := procs.Binary()
	if err != nil {
		return "", err
	}
	log, err := os.OpenFile(filepath.Join(task.Dir, runLogFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	defer log.Close()
	cmd := &exec.Cmd{
		Path:        binary,
		Args:        []string{"localterm", wire.AgentRunArg, task.RunID},
		Dir:         "/",
		Env:         os.Environ(),
		Stderr:      log,
		ExtraFiles:  []*os.File{runLock},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if call.Thread != "" {
		threadLock, err := openLock(threadOf(a.Home, task.AutomationID).lockPath())
		if err != nil {
			return "", err
		}
		defer threadLock.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, threadLock)
	}
	return "", startAgentRun(cmd, runRequest{call, task.Dir, timeoutOf(task)})
}

func startAgentRun(cmd *exec.Cmd, o runRequest) error {
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start the run's process: %w", err)
	}
	err = errors.Join(json.NewEncoder(stdin).Encode(o), stdin.Close())
	go func() { _ = cmd.Wait() }() // only to reap it
	return err
}

// Await waits until the run's process has let go of its lock.
func (Agent) Await(ctx context.Context, task job.Task) job.Outcome {
	ended := make(chan struct{})
	go func() { // a wait for a lock cannot be cancelled, but ctx ends only with the supervisor
		defer close(ended)
		if runLock, err := os.Open(filepath.Join(task.Dir, runLockFile)); err == nil {
			defer runLock.Close()
			_ = lock(runLock, syscall.LOCK_SH) // a failure shows as a missing outcome
		}
	}()
	select {
	case <-ended:
	case <-ctx.Done():
	}
	var stored storedOutcome
	if err := atomicfile.ReadJSON(filepath.Join(task.Dir, outcomeFile), &stored, outcomeVersion); err != nil {
		reason := fmt.Sprintf("the run's process has ended without recording an outcome (see %s)", filepath.Join(task.Dir, runLogFile))
		return job.Outcome{Reason: reason, Output: job.Output{Findings: &reason}}
	}
	return stored.Outcome
}

// Tidy removes the outcome's file, since the engine has stored the outcome by now.
func (Agent) Tidy(task job.Task, _ func(string) bool) {
	os.Remove(filepath.Join(task.Dir, outcomeFile))
}
