package job

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"localterm/host/bus"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/watch"
)

// MaxAutomations limits how many there can be.
const MaxAutomations = 100

// Parts is what an Engine works with.
type Parts struct {
	Home      registry.Home
	Events    *bus.Bus
	Folders   *watch.Watcher
	Executors map[string]Executor // by the kind of runner
	Secrets   func() (names []string, err error)
	// Finished hears of each run's end, Changed of each change to an automation, and Deleted of each that is gone.
	Finished func(Task, Outcome)
	Changed  func()
	Deleted  func(Automation)
}

// Engine keeps the automations, and fires them. What it has confirmed is on disk.
type Engine struct {
	Parts
	store   store
	life    context.Context
	end     context.CancelFunc
	working sync.WaitGroup
	retime  chan struct{} // wakes the clock

	mu        sync.Mutex
	state     *state
	broken    error // why the file cannot be used; it is then left as it is
	armed     map[string]*armed
	inherited []Task // from an earlier supervisor
}

// Open reads the stored automations, and takes up the runs that were under way.
func Open(parts Parts) *Engine {
	e := &Engine{Parts: parts, store: store{parts.Home}, retime: make(chan struct{}, 1), armed: map[string]*armed{}}
	e.life, e.end = context.WithCancel(context.Background())
	e.mu.Lock()
	defer e.mu.Unlock()
	e.state, e.broken = e.store.load()
	if e.broken != nil {
		e.state = &state{}
	}
	for _, warning := range e.warnings() {
		slog.Warn(warning)
	}
	for _, a := range e.state.Automations {
		for i := range a.Runs {
			run := &a.Runs[i]
			if (run.Status == Running || run.Status == launched) && !slices.ContainsFunc(e.state.Tasks, func(t Task) bool { return t.RunID == run.RunID }) {
				run.Status = Missed
			}
		}
	}
	e.store.removeDiscarded(e.state)
	e.inherited = e.state.Tasks
	e.rearm()
	return e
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
	e.keepTime(ctx)
	e.locked(e.end)
	e.working.Wait()
}

func (e *Engine) locked(work func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	work()
}

// commit stores what edit makes of the state. If either fails, nothing has changed. The caller holds mu.
func (e *Engine) commit(edit func(*state) error) error {
	if e.broken != nil {
		return wire.Errorf(CodeUnreadable, "%v; mend or move the file, then run `localterm restart`", e.broken)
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
	e.state = after
	e.store.removeDiscarded(after)
	e.rearm()
	return nil
}

// edit changes one automation. Its view comes back once a new watch stands, so that the caller's next change to a file is seen.
func (e *Engine) edit(id string, change func(*Automation) error) (View, error) {
	e.mu.Lock()
	err := e.commit(func(s *state) error {
		if a := s.find(id); a != nil {
			return change(a)
		}
		return errNoSuch(id)
	})
	e.mu.Unlock()
	if err != nil {
		return View{}, err
	}
	return e.settled(id)
}

func (e *Engine) settled(id string) (View, error) {
	const patience = 5 * time.Second // a huge tree is finished afterwards
	var ready <-chan struct{}
	e.locked(func() {
		if t := e.armed[id]; t != nil {
			ready = t.ready
		}
	})
	e.Changed()
	if ready != nil {
		select {
		case <-ready:
		case <-time.After(patience):
		}
	}
	return e.Get(id)
}

// Create adds an automation.
func (e *Engine) Create(draft Draft) (View, error) {
	change, now := draft.asChange(), time.Now().UnixMilli()
	if err := change.checkBody(); err != nil {
		return View{}, err
	}
	a := &Automation{ID: registry.NewUUID(), Spec: Spec{Enabled: true}, Lifecycle: active, Runs: []Run{}, CreatedAt: now, UpdatedAt: now, ScheduledThrough: now}
	change.applyTo(&a.Spec)
	e.mu.Lock()
	err := e.commit(func(s *state) error {
		s.Automations = append(s.Automations, a)
		if len(s.Automations) > MaxAutomations {
			return wire.Errorf(CodeTooMany, "there are %d automations, which is the limit: delete one first", MaxAutomations)
		}
		return change.checkWorld(e.Secrets)
	})
	e.mu.Unlock()
	if err != nil {
		return View{}, err
	}
	return e.settled(a.ID)
}

// Update changes an automation, whatever its fields hold.
func (e *Engine) Update(id string, change Change) (View, error) {
	if err := change.checkBody(); err != nil {
		return View{}, err
	}
	if err := change.checkWorld(e.Secrets); err != nil {
		return View{}, err
	}
	return e.edit(id, func(a *Automation) error { return a.apply(change) })
}

func (a *Automation) apply(change Change) error {
	if a.Lifecycle == finished && change.Enabled != nil && *change.Enabled {
		return wire.Errorf(CodeFinished, "the automation has reached its limit: reset it instead")
	}
	before := armKey(a)
	change.applyTo(&a.Spec)
	a.applyLimit()
	a.noteEdit(before)
	return nil
}

// noteEdit keeps a trigger that is no longer the one of oldKey from firing for the past.
func (a *Automation) noteEdit(oldKey string) {
	a.UpdatedAt = time.Now().UnixMilli()
	if armKey(a) != oldKey {
		a.ScheduledThrough = max(a.ScheduledThrough, a.UpdatedAt)
		a.dropPending("the automation was disabled, or its trigger, folder or limit changed, before the run began")
	}
}

// Reset starts an automation's count again, and enables it.
func (e *Engine) Reset(id string, clearHistory bool) (View, error) {
	return e.edit(id, func(a *Automation) error {
		a.UpdatedAt = time.Now().UnixMilli()
		if !a.fires() {
			a.ScheduledThrough, a.Pending = max(a.ScheduledThrough, a.UpdatedAt), nil
		}
		a.RunCount = 0
		a.Lifecycle = active
		a.Enabled = true
		if clearHistory {
			a.Runs = awaitedRuns(a.Runs)
		}
		return nil
	})
}

// Delete removes an automation and its runs' sessions. A run under way goes on, and its session goes afterwards.
func (e *Engine) Delete(id string) error {
	var deleted Automation
	e.mu.Lock()
	err := e.commit(func(s *state) error {
		a := s.find(id)
		if a == nil {
			return errNoSuch(id)
		}
		deleted, s.Automations = *a, slices.DeleteFunc(s.Automations, func(other *Automation) bool { return other == a })
		return nil
	})
	e.mu.Unlock()
	if err == nil {
		e.Deleted(deleted)
		e.Changed()
		e.sweep()
	}
	return err
}

// DropUnknownSecrets takes the names of deleted secrets out of all automations, so that a later secret of that name is not theirs.
func (e *Engine) DropUnknownSecrets() {
	e.mu.Lock()
	defer e.mu.Unlock()
	known, err := e.Secrets()
	unknown := func(name string) bool { return !slices.Contains(known, name) }
	if err != nil || !slices.ContainsFunc(e.state.Automations, func(a *Automation) bool { return slices.ContainsFunc(a.RequestedSecrets, unknown) }) {
		return
	}
	logFailure("drop deleted secrets", e.commit(func(s *state) error {
		for _, a := range s.Automations {
			a.RequestedSecrets = slices.DeleteFunc(slices.Clone(a.RequestedSecrets), unknown)
		}
		return nil
	}))
}

// warnings says what is wrong with the file. The caller holds mu.
func (e *Engine) warnings() (warnings []string) {
	if e.broken != nil {
		warnings = append(warnings, fmt.Sprintf("no automation runs: %v", e.broken))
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
