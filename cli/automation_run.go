package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"localterm/automation/job"
	"localterm/automation/server/api"
	"localterm/automation/server/route"
)

func runAutomation(s automations, a job.View) error {
	var begun api.RunReply
	if err := s.call(http.MethodPost, "/"+a.ID+"/run", nil, &begun); err != nil {
		return err
	}
	switch {
	case !s.c.Bool("wait") && s.c.Bool("json"):
		return s.c.printJSON(begun)
	case !s.c.Bool("wait"):
		return s.c.printLines(begun.RunID)
	}
	run, err := s.awaitRun(a.ID, begun.RunID)
	if err == nil {
		err = s.printRun(run)
	}
	switch {
	case err != nil || run.Status == job.Completed:
		return err
	case run.ExitCode == nil || *run.ExitCode == 0:
		return errors.New("the run has failed: " + cmp.Or(run.Reason, "see its log"))
	}
	return programStatus(run.ExitCode)
}

// awaitRun asks until the run has ended, through restarts of the supervisor.
func (s automations) awaitRun(id, runID string) (run job.RunView, err error) {
	for pause := 10 * time.Millisecond; ; pause = min(pause+pause/2, 500*time.Millisecond) {
		a, err := s.get(id)
		if _, refused := errors.AsType[*route.Error](err); err != nil && !refused {
			time.Sleep(time.Second) // whoever has stopped it may be starting it
			s, err = openAutomations(s.c)
			if err == nil {
				continue
			}
		}
		if err == nil {
			run, err = pickRun(a, runID)
		}
		if err != nil || run.Status != job.Running {
			return run, err
		}
		time.Sleep(pause)
	}
}

// pickRun is the newest run whose id starts with prefix. With none given, skipped ones do not count.
func pickRun(a job.View, prefix string) (job.RunView, error) {
	i := slices.IndexFunc(a.Runs, func(run job.RunView) bool {
		return strings.HasPrefix(run.RunID, prefix) && (prefix != "" || run.Status != job.Skipped)
	})
	if i < 0 {
		return job.RunView{}, fmt.Errorf("%q has no %s in its history (see `localterm automation show %s`)", a.Name, strings.TrimSpace("run "+prefix), shortID(a.ID))
	}
	return a.Runs[i], nil
}

func printRunLog(s automations, a job.View) error {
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

func (s automations) printRun(run job.RunView) error {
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
		lines = append(lines, plain(strings.TrimSpace(fmt.Sprintf("[%s] %s", cmp.Or(entry.Name, entry.Type), entry.Input))+"\n"+entry.Text))
	}
	return s.c.printLines(lines...)
}
