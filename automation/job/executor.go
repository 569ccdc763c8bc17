package job

import (
	"context"
)

// A Task is a run under way, with all that is needed to take it up after a restart.
type Task struct {
	AutomationID string `json:"automationId"`
	RunID        string `json:"runId"`
	Cause
	Spec      Spec   `json:"spec"` // as it stood at the start
	StartedAt int64  `json:"startedAt"`
	SessionID string `json:"sessionId,omitempty"`
	// Dir is the run's own folder, which an executor may create. It goes with the run's record.
	Dir string `json:"-"`
}

// Outcome is how a run has ended.
type Outcome struct {
	Output
	Completed bool
	ExitCode  *int
	Reason    string // for a failure that the exit code does not explain
	EndedAt   int64  // 0 for now
}

// An Executor runs one kind of runner, in a process that outlives the supervisor.
type Executor interface {
	// Start begins a run, unless an earlier supervisor has. It names the session that the run is in, if any.
	Start(task Task) (sessionID string, err error)
	// Await waits for a run that this supervisor, or an earlier one, has begun.
	// If ctx ends first, its result is ignored.
	Await(ctx context.Context, task Task) Outcome
	// Tidy is called once the outcome is stored. underWay says whether a run is.
	Tidy(task Task, underWay func(runID string) bool)
}

// A Sweeper is an Executor that keeps something of finished runs outside their folders.
type Sweeper interface {
	// Sweep removes what is left of the runs that are not in use.
	Sweep(inUse func(automationID, runID string) bool)
}
