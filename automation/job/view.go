package job

import (
	"cmp"
	"time"

	"localterm/registry/schema"
)

// View is an automation as callers see it.
type View struct {
	ID string `json:"id"`
	Spec
	RunCount  int       `json:"runCount"`
	Lifecycle string    `json:"lifecycle" is:"oneof=active|finished"`
	Runs      []RunView `json:"runs"`
	CreatedAt int64     `json:"createdAt"`
	UpdatedAt int64     `json:"updatedAt"`
	Cron      *string   `json:"cron"`
	NextRunAt *int64    `json:"nextRunAt"`
	NextRuns  []int64   `json:"nextRuns" doc:"The next three firings of its schedule."`
	LastRun   *LastRun  `json:"lastRun"`
	Problem   *string   `json:"problem" doc:"Why its trigger cannot fire at present."`
}

// RunView is a run with its output.
type RunView struct {
	Run
	Output
}

// LastRun is the newest run in short.
type LastRun struct {
	RunID    string `json:"runId"`
	At       int64  `json:"at"`
	Status   string `json:"status"`
	ExitCode *int   `json:"exitCode"`
}

// Get shows one automation.
func (e *Engine) Get(id string) (View, error) {
	e.mu.Lock()
	a := e.state.find(id)
	if a == nil {
		e.mu.Unlock()
		return View{}, errNoSuch(id)
	}
	view := e.view(a)
	e.mu.Unlock()
	e.addOutputs(view, true)
	return view, nil
}

// List shows all automations, oldest first, and says what is wrong with their file.
func (e *Engine) List(withLogs bool) (views []View, warnings []string) {
	views = []View{}
	e.locked(func() {
		e.reload()
		for _, a := range e.state.Automations {
			views = append(views, e.view(a))
		}
		warnings = e.warnings()
	})
	for _, view := range views {
		e.addOutputs(view, withLogs)
	}
	return views, warnings
}

// view lacks the runs' output. The caller holds mu.
func (e *Engine) view(a *Automation) View {
	v := View{ID: a.ID, Spec: a.Spec, RunCount: a.RunCount, Lifecycle: a.Lifecycle, Runs: []RunView{}, NextRuns: []int64{}, CreatedAt: a.CreatedAt, UpdatedAt: a.UpdatedAt}
	for _, run := range a.Runs {
		v.Runs = append(v.Runs, RunView{Run: run})
	}
	if len(a.Runs) > 0 {
		r := a.Runs[0]
		v.LastRun = &LastRun{r.RunID, *cmp.Or(r.FinishedAt, r.StartedAt, &r.ScheduledFor), r.Status, r.ExitCode}
	}
	if a.Trigger.Kind == BySchedule {
		v.Cron = &a.Trigger.Schedule.Crons()[0]
	}
	if t := e.armed[a.ID]; t != nil {
		for _, next := range t.timetable.Upcoming(3, time.Now()) {
			v.NextRuns = append(v.NextRuns, next.UnixMilli())
		}
		if len(v.NextRuns) > 0 {
			v.NextRunAt = &v.NextRuns[0]
		}
		if t.problem != "" {
			v.Problem = new(t.problem)
		}
	}
	return v
}

func (e *Engine) addOutputs(view View, withLogs bool) {
	for i := range view.Runs {
		run := &view.Runs[i]
		if run.Status != Running && run.Status != Skipped {
			run.Output = e.store.readOutput(run.RunID)
		}
		run.ChangedFiles = schema.OrEmpty(run.ChangedFiles)
		if !withLogs {
			run.Log = nil
		}
	}
}
