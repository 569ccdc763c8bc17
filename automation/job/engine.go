package job

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"localterm/host/bus"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/watch"
)

// Parts is what an Engine works with.
type Parts struct {
	Home      registry.Home
	Events    *bus.Bus
	Folders   *watch.Watcher
	Executors map[string]Executor // by the kind of runner
	Secrets   func() (names []string, err error)
	// Finished is called at each run's end, and Deleted for each deleted automation.
	Finished func(Task, Outcome)
	Deleted  func(Automation)
	// Changed is called after each change to an automation or its runs. The engine is locked meanwhile, so it must not block.
	Changed func()
}

// Engine keeps the automations, and fires them. What it has confirmed is on disk.
type Engine struct {
	Parts
	store     store
	ctx       context.Context // ends when Run does
	cancel    context.CancelFunc
	working   sync.WaitGroup
	wakeClock chan struct{} // makes runClock look at the schedules again

	mu        sync.Mutex // guards the fields below
	state     *state
	loadErr   error // why the file cannot be used; it is then left as it is
	armed     map[string]*armedTrigger
	inherited []Task // from an earlier supervisor

	knownFile os.FileInfo // the file as it was last read or written
	editErr   error       // why an edit by hand cannot be read; nothing is stored until it is mended
}

// Open reads the stored automations, and takes up the runs that were under way.
func Open(parts Parts) *Engine {
	e := &Engine{Parts: parts, store: store{parts.Home}, wakeClock: make(chan struct{}, 1), armed: map[string]*armedTrigger{}}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.mu.Lock()
	defer e.mu.Unlock()
	e.knownFile = e.store.stat()
	e.state, e.loadErr = e.store.load()
	if e.loadErr != nil {
		e.state = &state{}
	}
	for _, warning := range e.warnings() {
		slog.Warn(warning)
	}
	e.state.markMissedRuns()
	e.store.removeDiscarded(e.state)
	e.inherited = e.state.Tasks
	e.rearm()
	return e
}

// markMissedRuns closes the records of runs that began, but have no task to resume.
func (s *state) markMissedRuns() {
	for _, a := range s.Automations {
		for i := range a.Runs {
			run := &a.Runs[i]
			unfinished := run.Status == Running || run.Status == launched
			if unfinished && !s.hasTask(run.RunID) {
				run.Status = Missed
			}
		}
	}
}

// Run fires the automations until ctx ends. Runs under way go on without it.
func (e *Engine) Run(ctx context.Context) {
	events := e.Events.Subscribe()
	e.DropUnknownSecrets()
	e.locked(e.resume)
	e.working.Go(func() { e.followSessions(events) })
	if _, err := os.Stat(e.Home.Path(storeFile)); err == nil { // a supervisor may have died in the midst of a deletion
		e.working.Go(e.sweep)
	}
	e.runClock(ctx)
	e.locked(e.cancel)
	e.working.Wait()
}

func (e *Engine) locked(work func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	work()
}

// commit stores what edit makes of the state. If either fails, nothing has changed. The caller holds mu.
func (e *Engine) commit(edit func(*state) error) error {
	if e.loadErr != nil {
		return wire.Errorf(CodeUnreadable, "%v; mend or move the file, then run `localterm restart`", e.loadErr)
	}
	e.reload()
	if e.editErr != nil {
		return wire.Errorf(CodeUnreadable, "%v; mend or move the file", e.editErr)
	}
	before, after := e.state, e.state.clone()
	if err := edit(after); err != nil {
		return err
	}
	kept := after.runIDs()
	for id := range before.runIDs() {
		if !kept[id] {
			after.Discarded = append(after.Discarded, id)
		}
	}
	if err := e.store.save(after); err != nil {
		return err
	}
	e.knownFile = e.store.stat()
	e.state = after
	e.store.removeDiscarded(after)
	e.rearm()
	e.Changed()
	return nil
}

// warnings says what is wrong with the file. The caller holds mu.
func (e *Engine) warnings() (warnings []string) {
	if e.loadErr != nil {
		warnings = append(warnings, fmt.Sprintf("no automation runs: %v", e.loadErr))
	}
	if e.editErr != nil {
		warnings = append(warnings, fmt.Sprintf("no run starts until the file is mended: %v", e.editErr))
	}
	for _, record := range e.state.SetAside {
		warnings = append(warnings, fmt.Sprintf("a record in %s is set aside: %s", e.Home.Path(storeFile), record.Problem))
	}
	return warnings
}

func logFailure(what string, err error) {
	if err != nil {
		slog.Error("cannot "+what, "err", err)
	}
}
