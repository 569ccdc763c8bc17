package job

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"localterm/host/bus"
	"localterm/registry"
	"localterm/registry/schema"
)

// A rig is an engine on synctest's clock, which starts at midnight UTC. Each of its runs lasts as long as its command says.
type rig struct {
	*testing.T
	*Engine
	home   registry.Home
	starts atomic.Int32
	stop   func()
}

func (r *rig) Start(Task) (string, error) { r.starts.Add(1); return "session", nil }

// reportsFindings is a command that ends at once, and leaves something to read.
const reportsFindings = "findings"

func (r *rig) Await(ctx context.Context, task Task) Outcome {
	if task.Spec.Runner.Command == reportsFindings {
		return Outcome{Completed: true, Output: Output{Findings: new("a bug")}}
	}
	length, _ := time.ParseDuration(task.Spec.Runner.Command)
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(time.UnixMilli(task.StartedAt).Add(length))):
	}
	return Outcome{Completed: true}
}

func (*rig) Tidy(Task, func(string) bool) {}

func withRig(t *testing.T, test func(*rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, home: registry.Home(t.TempDir()), stop: func() {}}
		defer func() { r.stop() }()
		r.restart(0)
		test(r)
	})
}

func (r *rig) restart(downtime time.Duration) {
	r.stop()
	time.Sleep(downtime)
	r.Engine = Open(Parts{
		Home: r.home, Events: bus.New(), Executors: map[string]Executor{ShellRunner: r}, Secrets: func() ([]string, error) { return nil, nil },
		Finished: func(Task, Outcome) {}, Changed: func() {}, Deleted: func(Automation) {},
	})
	ctx, cancel := context.WithCancel(context.Background())
	ended, engine := make(chan struct{}), r.Engine
	go func() { engine.Run(ctx); close(ended) }()
	r.stop = func() { cancel(); <-ended }
	synctest.Wait()
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) add(trigger, length, more string) View {
	r.Helper()
	var draft Draft
	r.must(schema.Decode(fmt.Appendf(nil, `{"name":"a","cwd":"/","trigger":{%s},"runner":{"kind":"shell","command":%q}%s}`, trigger, length, more), &draft))
	view, err := r.Create(draft)
	r.must(err)
	return view
}

func every(cron string) string { return `"kind":"schedule","timezone":"UTC","schedule":"` + cron + `"` }

// expect checks a history, oldest first.
func (r *rig) expect(a View, want string) {
	r.Helper()
	synctest.Wait()
	view, err := r.Get(a.ID)
	r.must(err)
	got := ""
	for _, run := range view.Runs {
		got = time.UnixMilli(run.ScheduledFor).UTC().Format("15:04 ") + run.Status + ", " + got
	}
	got = strings.TrimSuffix(got, ", ")
	if got != want {
		r.Errorf("at %s:\n got %s\nwant %s", time.Now().UTC().Format(time.TimeOnly), got, want)
	}
}

func (r *rig) file(name string) string {
	r.Helper()
	data, err := os.ReadFile(r.home.Path(name))
	r.must(err)
	return string(data)
}

func TestAScheduleFiresOnceForEachMinuteAcrossRestarts(t *testing.T) {
	withRig(t, func(r *rig) {
		a := r.add(every("* * * * *"), "1s", `,"limit":{"kind":"count","max":3}`)
		time.Sleep(time.Minute)
		r.expect(a, "00:01 running")
		r.restart(0)
		r.restart(10 * time.Second)
		r.expect(a, "00:01 completed")
		r.restart(time.Minute) // which leaves it 10 s late
		r.expect(a, "00:01 completed, 00:02 running")
		time.Sleep(time.Hour)
		r.expect(a, "00:01 completed, 00:02 completed, 00:03 completed")
		_, err := r.Reset(a.ID, true)
		r.must(err)
		time.Sleep(time.Minute)
		r.expect(a, "01:03 completed")
	})
}

func TestDowntimeIsRecordedOrCaughtUp(t *testing.T) {
	withRig(t, func(r *rig) {
		skips, catches := r.add(every("@hourly"), "0s", ""), r.add(every("@hourly")+`,"catchUp":true`, "0s", "")
		off, often := r.add(every("@hourly"), "0s", `,"enabled":false`), r.add(every("* * * * *"), "0s", "")
		r.restart(3*time.Hour + 30*time.Minute)
		r.restart(0)
		r.expect(skips, "01:00 skipped, 02:00 skipped, 03:00 skipped")
		r.expect(catches, "03:00 completed")
		_, err := r.Update(off.ID, Change{Options: Options{Enabled: new(true)}})
		r.must(err)
		r.expect(off, "")
		if view, _ := r.Get(often.ID); len(view.Runs) != recordedSkips+1 || view.RunCount != 1 {
			r.Errorf("%d records and a count of %d", len(view.Runs), view.RunCount)
		}
	})
}

func TestTheClockJumps(t *testing.T) {
	withRig(t, func(r *rig) {
		a, midnight := r.add(every("@hourly"), "0s", ""), time.Now()
		r.stop() // so that only this test reads the clock; runs then stay as they were recorded
		at := func(d time.Duration, want string) {
			r.Helper()
			r.tick(midnight.Add(d))
			r.expect(a, want)
			r.state.find(a.ID).Runs = nil
			r.state.Tasks = nil
		}
		at(2*time.Hour+5*time.Minute, "01:00 skipped, 02:00 skipped")
		at(time.Hour+59*time.Minute, "")
		at(2*time.Hour, "")
		at(5*time.Hour, "03:00 skipped, 04:00 skipped, 05:00 running")
		at(30*time.Minute, "") // so far back that the clock was wrong
		at(time.Hour, "01:00 running")
	})
}

func TestAScheduleDuringItsOwnRun(t *testing.T) {
	withRig(t, func(r *rig) {
		skips, queues := r.add(every("* * * * *"), "150s", ""), r.add(every("* * * * *"), "150s", `,"overlap":"queue"`)
		time.Sleep(3*time.Minute + 40*time.Second)
		r.expect(skips, "00:01 completed, 00:02 skipped, 00:03 skipped")
		r.expect(queues, "00:01 completed, 00:03 skipped, 00:02 running")
	})
}

func TestALongRunStaysInAFullHistory(t *testing.T) {
	withRig(t, func(r *rig) {
		a := r.add(every("* * * * *"), "1h", "")
		time.Sleep(30*time.Minute + time.Second)
		if view, _ := r.Get(a.ID); len(view.Runs) != keptRuns || view.Runs[keptRuns-1].Status != Running {
			r.Errorf("history: %+v", view.Runs)
		}
		time.Sleep(time.Hour)
		if view, _ := r.Get(a.ID); len(view.Runs) != keptRuns || view.Runs[keptRuns-1].Status != Completed {
			r.Errorf("history during the next run: %+v", view.Runs)
		}
	})
}

func TestAQueuedRunStartsOnceAfterARestart(t *testing.T) {
	withRig(t, func(r *rig) {
		a := r.add(`"kind":"webhook"`, "10s", `,"overlap":"queue"`)
		for range 2 {
			r.must(r.Webhook(a.Trigger.ID))
			time.Sleep(time.Second)
		}
		r.restart(time.Minute)
		time.Sleep(time.Minute)
		r.expect(a, "00:00 completed, 00:01 completed")
	})
}

func TestAWebhookFiresAfterTheLastCallOfABurst(t *testing.T) {
	withRig(t, func(r *rig) {
		a := r.add(`"kind":"webhook"`, "0s", "")
		for range 5 {
			r.must(r.Webhook(a.Trigger.ID))
			time.Sleep(debounceTime - time.Millisecond)
		}
		r.expect(a, "")
		time.Sleep(time.Millisecond)
		r.expect(a, "00:00 completed")
		r.must(r.Webhook(a.Trigger.ID)) // webhooks have no grace
		r.restart(time.Hour)
		time.Sleep(time.Second)
		r.expect(a, "00:00 completed, 01:00 completed")
	})
}

func TestWhatCannotBeStoredDoesNotHappen(t *testing.T) {
	withRig(t, func(r *rig) {
		hook, timed := r.add(`"kind":"webhook"`, "0s", ""), r.add(every("* * * * *"), "0s", "")
		away := string(r.home) + ".away"
		r.must(os.Rename(string(r.home), away))
		r.must(os.WriteFile(string(r.home), nil, 0o600))
		if r.Webhook(hook.Trigger.ID) == nil || r.Delete(hook.ID) == nil {
			r.Error("a change was confirmed")
		}
		time.Sleep(72 * time.Second)
		if r.starts.Load() != 0 {
			r.Error("a run has started")
		}
		r.must(os.Remove(string(r.home)))
		r.must(os.Rename(away, string(r.home)))
		time.Sleep(2 * storeRetry)
		r.expect(hook, "")
		r.expect(timed, "00:01 completed")
	})
}

func TestAnAcceptedWebhookWaitsForRoomOnTheDisk(t *testing.T) {
	withRig(t, func(r *rig) {
		a := r.add(`"kind":"webhook"`, "0s", "")
		r.must(r.Webhook(a.Trigger.ID))
		away := string(r.home) + ".away"
		r.must(os.Rename(string(r.home), away))
		time.Sleep(time.Minute)
		r.expect(a, "")
		r.must(os.Rename(away, string(r.home)))
		time.Sleep(time.Hour)
		r.expect(a, "00:01 completed")
	})
}

func TestFoldersThatACrashKeptFromBeingRemovedGoAtTheNextStart(t *testing.T) {
	withRig(t, func(r *rig) {
		a := r.add(`"kind":"webhook"`, "0s", "")
		id, err := r.RunNow(a.ID)
		r.must(err)
		r.expect(a, "00:00 completed")
		r.must(r.Delete(a.ID))
		r.must(os.Mkdir(r.store.runDir(id), 0o700))
		r.restart(0)
		if _, err := os.Stat(r.store.runDir(id)); err == nil {
			r.Error("the folder is left")
		}
	})
}
