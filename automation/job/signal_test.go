package job

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"localterm/registry/watch"
)

const onExit = `"kind":"event","events":["exit"]`

// A source is an automation whose runs last 10 s, and whose signals the test gives.
type source struct {
	*rig
	View
}

func (r *rig) source(more string) source {
	a := r.add(onExit, "10s", more)
	a, err := r.Update(a.ID, Change{Cwd: new(r.TempDir())})
	r.must(err)
	return source{r, a}
}

// write signals a change to a file, or an event for "".
func (s source) write(name, content string) {
	change := watch.Change{Path: name}
	if name != "" {
		_, err := os.Stat(filepath.Join(s.Cwd, name))
		change.Created = err != nil
		s.must(os.WriteFile(filepath.Join(s.Cwd, name), []byte(content), 0o600))
	}
	s.locked(func() { s.signal(s.ID, s.armed[s.ID], change) })
}

// settle calls during in each run, until no more come, and counts them.
func (s source) settle(during func(run int)) (runs int) {
	for idle := 0; idle < 30 && runs < 50; idle++ {
		seen := s.starts.Load()
		time.Sleep(time.Second)
		synctest.Wait()
		if s.starts.Load() > seen {
			runs++
			idle = 0
			during(runs)
		}
	}
	return runs
}

func (s source) skips() (reasons []string) {
	view, err := s.Get(s.ID)
	s.must(err)
	for _, run := range view.Runs {
		if run.Status == Skipped {
			reasons = append(reasons, run.Reason)
		}
	}
	return reasons
}

func TestSignalsDuringRunsAreFollowedUntilOnlyTheCommandsOwnAreLeft(t *testing.T) {
	unique := func() string { return fmt.Sprint(time.Now().Unix()) }
	for name, c := range map[string]struct {
		first       string
		during      func(s source, run int)
		runs, again int
		reason      string
	}{
		"a quiet command": {"a.c", func(source, int) {}, 1, 1, ""},
		"saves during six builds": {"a.c", func(s source, run int) {
			if run <= 6 {
				s.write("a.c", unique())
			}
		}, 7, 7, ""},
		"a save amid output": {"a.c", func(s source, run int) {
			s.write("log", unique())
			if run == 3 {
				s.write("b.c", unique())
			}
		}, 4, 1, "log changed run after run"},
		"the same output":        {"a.c", func(s source, _ int) { s.write("out", "same") }, 2, 1, "out changed run after run"},
		"output with new names":  {"a.c", func(s source, _ int) { s.write(unique()+".log", "") }, 3, 1, ".log changed run after run"},
		"a formatter":            {"a.c", func(s source, _ int) { s.write("a.c", "tidy") }, 2, 2, "holds what it did before"},
		"appending to its input": {"a.c", func(s source, _ int) { s.write("a.c", unique()) }, 10, 10, "a.c changed run after run"},
		"its own commits":        {"", func(s source, _ int) { s.write("", "") }, 3, 3, "the command seems to cause it"},
		"commits during two runs": {"", func(s source, run int) {
			if run <= 2 {
				s.write("", "")
			}
		}, 3, 3, ""},
		"a scratch file": {"a.c", func(s source, _ int) {
			s.write("tmp", "")
			s.must(os.Remove(filepath.Join(s.Cwd, "tmp")))
		}, 1, 1, "made and removed"},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				s := r.source("")
				for _, want := range []int{c.runs, c.again} {
					s.write(c.first, unique())
					if runs := s.settle(func(run int) { c.during(s, run) }); runs != want {
						r.Errorf("%d runs, want %d", runs, want)
					}
				}
				if skips := s.skips(); (c.reason == "") != (skips == nil) || !strings.Contains(fmt.Sprint(skips), c.reason) {
					r.Errorf("skips: %q, want %q", skips, c.reason)
				}
			})
		})
	}
}

func TestASignalIsFollowedByARunWheneverItComesAndDespiteARestart(t *testing.T) {
	for _, after := range []time.Duration{time.Second, 10400 * time.Millisecond, 11 * time.Second, 11600 * time.Millisecond} {
		for _, restarts := range []bool{false, true} {
			t.Run(fmt.Sprint(after, restarts), func(t *testing.T) {
				withRig(t, func(r *rig) {
					s := r.source("")
					s.write("a", "1")
					time.Sleep(after)
					s.write("a", "2")
					s.write("b", "2")
					if restarts {
						r.restart(time.Second)
					}
					time.Sleep(time.Minute)
					r.expect(s.View, "00:00 completed, 00:00 completed")
				})
			})
		}
	}
}

func TestWhatGetsNoRunLeavesOneRecord(t *testing.T) {
	withRig(t, func(r *rig) {
		skips, disabled, hook := r.source(`,"overlap":"skip"`), r.source(""), r.add(`"kind":"webhook"`, "10s", `,"overlap":"skip"`)
		for range 4 {
			skips.write("", "")
			disabled.write("", "")
			r.must(r.Webhook(hook.Trigger.ID))
			time.Sleep(time.Second)
		}
		_, err := r.Update(disabled.ID, Change{Options: Options{Enabled: new(false)}})
		r.must(err)
		time.Sleep(time.Minute)
		for _, a := range []View{skips.View, disabled.View, hook} {
			r.expect(a, "00:00 skipped, 00:00 completed")
		}
	})
}

func TestSignalsThatNeverPauseFire(t *testing.T) {
	withRig(t, func(r *rig) {
		s, hook := r.source(""), r.add(`"kind":"webhook"`, "10s", "")
		for range 24 {
			s.write("a", "")
			r.must(r.Webhook(hook.Trigger.ID))
			time.Sleep(200 * time.Millisecond)
		}
		r.expect(s.View, "00:00 running")
		r.expect(hook, "00:00 running")
	})
}

// A run may end while no supervisor watches, and be recorded before the next one has looked for changes.
func TestAChangeDuringAnUnwatchedRunIsStillOwedARun(t *testing.T) {
	run := Run{StartedAt: new(int64(1000)), FinishedAt: new(int64(2000)), Status: Completed}
	skip := Run{ScheduledFor: 3000, FinishedAt: new(int64(3000)), Status: Skipped}
	for _, c := range []struct {
		overlap string
		runs    []Run
		want    int64
	}{
		{overlapAuto, []Run{run}, 1001},
		{overlapQueue, []Run{run}, 1001},
		{overlapSkip, []Run{run}, 2001},
		{overlapAuto, []Run{run, skip}, 3001},
	} {
		a := &Automation{Runs: c.runs}
		a.Trigger.Kind = ByWatch
		a.Overlap = c.overlap
		if got := a.watchedThrough().UnixMilli(); got != c.want {
			t.Errorf("%s with %d records: changes count from %d, want %d", c.overlap, len(c.runs), got, c.want)
		}
	}
}

func TestTheEndOfARunDoesNotCoverTheChangesDuringIt(t *testing.T) {
	run := Run{StartedAt: new(int64(1000)), FinishedAt: new(int64(5000))}
	for overlap, want := range map[string]int64{overlapAuto: 1001, overlapSkip: 5001} {
		a := &Automation{Spec: Spec{Overlap: overlap, Trigger: Trigger{Kind: ByWatch}}}
		a.keepWatchedThrough(run)
		if got := a.watchedThrough().UnixMilli(); got != want {
			t.Errorf("with overlap %s, changes count from %d, want %d", overlap, got, want)
		}
	}
}
