package job

import (
	"slices"
	"time"

	"localterm/registry"
)

// How a run stands.
const (
	Running   = "running"
	Completed = "completed"
	Failed    = "failed"
	Skipped   = "skipped"
	Missed    = "missed"   // only in history from the Node localterm
	launched  = "launched" // only in its files, and read as Missed
)

const (
	active   = "active"
	finished = "finished"
	keptRuns = 20
)

// Automation is one as it is stored. Times are epoch milliseconds.
type Automation struct {
	ID string `json:"id"`
	Spec
	RunCount  int    `json:"runCount"`
	Lifecycle string `json:"lifecycle" is:"oneof=active|finished"`
	Runs      []Run  `json:"runs"` // newest first
	CreatedAt int64  `json:"createdAt"`
	UpdatedAt int64  `json:"updatedAt"`

	// ScheduledThrough is the time up to which its schedule, or its watch, has been dealt with.
	ScheduledThrough int64 `json:"scheduledThrough,omitempty"`
	// Pending is set while a run is waiting to start: after a signal, or queued behind another run.
	Pending *Cause `json:"pending,omitempty"`
}

// Cause is why a run starts.
type Cause struct {
	Trigger      string `json:"trigger"`
	ScheduledFor int64  `json:"scheduledFor,omitempty"`
	Queued       bool   `json:"queued,omitempty"` // it came during another run
}

// Run is the record of one run. What it has printed is in an Output, stored apart.
type Run struct {
	RunID             string `json:"runId"`
	Trigger           string `json:"trigger"`
	ScheduledFor      int64  `json:"scheduledFor"`
	StartedAt         *int64 `json:"startedAt"`
	FinishedAt        *int64 `json:"finishedAt"`
	Status            string `json:"status" is:"oneof=running|completed|failed|skipped|missed"`
	ExitCode          *int   `json:"exitCode"`
	CountsTowardLimit bool   `json:"countsTowardLimit"`
	Unread            bool   `json:"unread"`
	SessionID         string `json:"sessionId,omitempty"`
	Reason            string `json:"reason,omitempty" doc:"Why it was skipped, or failed other than by its exit code."`
}

// Output is what a run has left to read.
type Output struct {
	Log          any      `json:"log" doc:"Text, an agent's entries, or null."`
	Findings     *string  `json:"findings"`
	ChangedFiles []string `json:"changedFiles"`
	BaseCommit   string   `json:"baseCommit,omitempty" doc:"The commit at which an agent's run began, if it has changed files."`
}

// isActive says whether its trigger may start runs.
func (a *Automation) isActive() bool { return a.Enabled && a.Lifecycle == active }

func (a *Automation) applyLimit() {
	if a.Limit.Max > 0 && a.RunCount >= a.Limit.Max {
		a.Lifecycle = finished
	}
}

// run is nil once the record has left the history.
func (a *Automation) run(id string) *Run {
	if i := slices.IndexFunc(a.Runs, func(r Run) bool { return r.RunID == id }); i >= 0 {
		return &a.Runs[i]
	}
	return nil
}

// mustKeep says whether a run is under way, or has unread findings. Such a record is never dropped.
func (r Run) mustKeep() bool { return r.Status == Running || r.Unread }

// runsToKeep is what a cleared history keeps.
func runsToKeep(runs []Run) []Run {
	return slices.DeleteFunc(runs, func(r Run) bool { return !r.mustKeep() })
}

// record adds a run, and drops the oldest past keptRuns. It spares those that mustKeep, and the latest
// outcome, which the skips during a long run would push out. Unread runs do not count towards the limit.
func (a *Automation) record(run Run) {
	a.Runs = slices.Insert(a.Runs, 0, run)
	latest := slices.IndexFunc(a.Runs, func(r Run) bool { return r.Status != Running && r.Status != Skipped })
	excess := -keptRuns
	for _, r := range a.Runs {
		if !r.Unread {
			excess++
		}
	}
	for i := len(a.Runs) - 1; i > 0 && excess > 0; i-- {
		if !a.Runs[i].mustKeep() && i != latest {
			a.Runs = slices.Delete(a.Runs, i, i+1)
			excess--
		}
	}
}

func (a *Automation) recordSkip(at time.Time, reason string) {
	ms := at.UnixMilli()
	a.record(Run{RunID: registry.NewUUID(), Trigger: BySchedule, ScheduledFor: ms, FinishedAt: &ms, Status: Skipped, Reason: reason})
}
