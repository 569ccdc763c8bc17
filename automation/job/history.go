package job

import (
	"slices"

	"localterm/host/wire"
)

// MarkRead marks one run's findings as read.
func (e *Engine) MarkRead(id, runID string) error {
	return e.editRuns(id, func(runs []Run) ([]Run, error) {
		i := slices.IndexFunc(runs, func(run Run) bool { return run.RunID == runID })
		if i < 0 {
			return nil, wire.Errorf(CodeNotFound, "the automation has no run %.100q in its history", runID)
		}
		runs[i].Unread = false
		return runs, nil
	})
}

// MarkAllRead marks the findings of every automation as read.
func (e *Engine) MarkAllRead() error {
	return e.editRuns("", func(runs []Run) ([]Run, error) {
		for i := range runs {
			runs[i].Unread = false
		}
		return runs, nil
	})
}

// ClearHistory forgets the runs of one automation, or of all for "", except those that are under way or unread.
func (e *Engine) ClearHistory(id string) error {
	return e.editRuns(id, func(runs []Run) ([]Run, error) { return runsToKeep(runs), nil })
}

// editRuns changes the history of one automation, or of all for "".
func (e *Engine) editRuns(id string, edit func([]Run) ([]Run, error)) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.commit(func(s *state) (err error) {
		if id != "" && s.find(id) == nil {
			return errNoSuch(id)
		}
		for _, a := range s.Automations {
			if err == nil && (id == "" || id == a.ID) {
				a.Runs, err = edit(a.Runs)
			}
		}
		return err
	})
}
