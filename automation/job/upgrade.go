package job

import (
	"cmp"
	"encoding/json"
	"os"
	"time"

	"localterm/automation/job/trigger"
)

// anyRecord is an automation of any format version. The Node localterm's differ in these ways:
// up to 4 runs hold their output, up to 3 there is a command and no runner, up to 2 a schedule
// and no trigger, and 1 has only the last run.
type anyRecord struct {
	Automation
	Runs []struct {
		Run
		Output
	} `json:"runs"`
	Command  string            `json:"command"`
	Schedule *trigger.Schedule `json:"schedule"`
	LastRun  *struct {
		Run
		At int64 `json:"at"`
	} `json:"lastRun"`
}

// readRecord brings a stored automation to today's format. outputs is what its runs had in them, by run.
func readRecord(data []byte, lastAlive int64) (a *Automation, outputs map[string]Output, err error) {
	record := anyRecord{Automation: Automation{Spec: Spec{Enabled: true}, Lifecycle: active}}
	if err := json.Unmarshal(data, &record); err != nil {
		return nil, nil, err
	}
	a = &record.Automation
	outputs = map[string]Output{}
	if a.Runner.Kind == "" && record.Command != "" {
		a.Runner = Runner{Kind: ShellRunner, Command: record.Command}
	}
	if a.Trigger.Kind == "" && record.Schedule != nil {
		a.Trigger = Trigger{Kind: BySchedule, Schedule: record.Schedule}
	}
	a.Runs = []Run{}
	if last := record.LastRun; last != nil && record.Runs == nil {
		last.Trigger = BySchedule
		last.ScheduledFor = last.At
		last.StartedAt = &last.At
		last.FinishedAt = &last.At
		a.Runs = append(a.Runs, last.Run)
	}
	for _, run := range record.Runs {
		a.Runs = append(a.Runs, run.Run)
		if run.Log != nil || run.Findings != nil || len(run.ChangedFiles) > 0 {
			outputs[run.RunID] = run.Output
		}
	}
	a.ScheduledThrough = cmp.Or(a.ScheduledThrough, max(lastAlive, a.UpdatedAt))
	a.fillDefaults()
	return a, outputs, checkStored(a)
}

// lastAlive is when the Node localterm last ran, if it has left a heartbeat file, or else now.
func (st store) lastAlive() int64 {
	var heartbeat struct{ LastAliveAt int64 }
	if data, err := os.ReadFile(st.home.Path("daemon-heartbeat.json")); err == nil {
		_ = json.Unmarshal(data, &heartbeat) // a damaged one says nothing
	}
	return cmp.Or(heartbeat.LastAliveAt, time.Now().UnixMilli())
}
