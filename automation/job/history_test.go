package job

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestUnreadFindingsAndRunsUnderWayAreKept(t *testing.T) {
	withRig(t, func(r *rig) {
		a := r.add(`"kind":"webhook"`, "0s", "")
		run := func(count int, length string) {
			_, err := r.Update(a.ID, Change{Runner: &Runner{Kind: ShellRunner, Command: length}})
			r.must(err)
			for range count {
				_, err = r.RunNow(a.ID)
				r.must(err)
				synctest.Wait()
			}
		}
		expect := func(when string, records, findings int) {
			r.Helper()
			view, err := r.Get(a.ID)
			r.must(err)
			found := 0
			for _, run := range view.Runs {
				if run.Unread && run.Findings != nil {
					found++
				}
			}
			if len(view.Runs) != records || found != findings {
				r.Errorf("%s: %d records and %d findings, want %d and %d", when, len(view.Runs), found, records, findings)
			}
		}
		run(25, reportsFindings)
		run(1, "1h")
		run(25, "0s")
		expect("after many runs", 25+keptRuns, 25)
		r.must(r.ClearHistory(""))
		expect("after clearing", 26, 25)
		_, err := r.Reset(a.ID, true)
		r.must(err)
		time.Sleep(2 * time.Hour)
		expect("after a reset", 26, 25)
		r.must(r.MarkAllRead())
		run(1, "0s")
		expect("once they are read", keptRuns, 0)
	})
}
