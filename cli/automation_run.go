package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"localterm/automation/job"
	"localterm/automation/server/api"
	"localterm/automation/server/route"
)

func runAutomation(s automationClient, a job.View) error {
	var started api.RunReply
	if err := s.call(http.MethodPost, "/"+a.ID+"/run", nil, &started); err != nil {
		return err
	}
	if !s.c.Bool("wait") {
		if s.c.Bool("json") {
			return s.c.printJSON(started)
		}
		return s.c.printLines(started.RunID)
	}
	run, err := s.awaitRun(a.ID, started.RunID)
	if err != nil {
		return err
	}
	if err := s.printRun(run); err != nil {
		return err
	}
	switch {
	case run.Status == job.Completed:
		return nil
	case run.ExitCode == nil || *run.ExitCode == 0:
		return errors.New("the run has failed: " + cmp.Or(run.Reason, "see its log"))
	}
	return programStatus(run.ExitCode)
}

// awaitRun polls until the run has ended, through restarts of the supervisor.
func (s automationClient) awaitRun(id, runID string) (job.RunView, error) {
	const longestPause = 500 * time.Millisecond
	for pause := 10 * time.Millisecond; ; pause = min(pause+pause/2, longestPause) {
		a, err := s.get(id)
		if _, refused := errors.AsType[*route.Error](err); refused {
			return job.RunView{}, err
		}
		if err != nil {
			time.Sleep(time.Second) // whoever has stopped the supervisor may be starting it again
			s, err = openAutomations(s.c)
			if err != nil {
				return job.RunView{}, err
			}
			continue
		}
		run, err := pickRun(a, runID)
		if err != nil || run.Status != job.Running {
			return run, err
		}
		time.Sleep(pause)
	}
}

// pickRun is the newest run whose id starts with prefix. With none given, skipped ones do not count.
func pickRun(a job.View, prefix string) (job.RunView, error) {
	for _, run := range a.Runs {
		if prefix == "" && run.Status == job.Skipped {
			continue
		}
		if strings.HasPrefix(run.RunID, prefix) {
			return run, nil
		}
	}
	wanted := strings.TrimSpace("run " + prefix)
	return job.RunView{}, fmt.Errorf("%q has no %s in its history (see `localterm automation show %s`)", a.Name, wanted, shortID(a.ID))
}

func printRunLog(s automationClient, a job.View) error {
	a, err := s.get(a.ID)
	if err != nil {
		return err
	}
	run, err := pickRun(a, s.c.String("run"))
	if err != nil {
		return err
	}
	if run.Status == job.Running && run.SessionID != "" {
		defer s.c.note("note: its log comes at its end; follow it with `localterm tail -f %s`", run.SessionID)
	}
	return s.printRun(run)
}

func (s automationClient) printRun(run job.RunView) error {
	if s.c.Bool("json") {
		return s.c.printJSON(run)
	}
	s.c.note("run %s: %s", shortID(run.RunID), runInWords(run.Run))
	if text, isText := run.Log.(string); isText {
		return s.c.printLines(strings.TrimSuffix(text, "\n"))
	}
	var entries []struct{ Type, Name, Input, Text string }
	data, _ := json.Marshal(run.Log) // it came from JSON
	_ = json.Unmarshal(data, &entries)
	var lines []string
	for _, entry := range entries {
		heading := fmt.Sprintf("[%s] %s", cmp.Or(entry.Name, entry.Type), entry.Input)
		lines = append(lines, strings.TrimSpace(heading), entry.Text)
	}
	return s.c.printLines(lines...)
}
