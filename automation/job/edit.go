package job

import (
	"slices"
	"time"

	"localterm/host/wire"
	"localterm/registry"
)

// MaxAutomations limits how many there can be.
const MaxAutomations = 100

// Create adds an automation.
func (e *Engine) Create(draft Draft) (View, error) {
	change := draft.asChange()
	now := time.Now().UnixMilli()
	if err := change.checkFields(); err != nil {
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
		return change.checkReferences(e.Secrets)
	})
	e.mu.Unlock()
	if err != nil {
		return View{}, err
	}
	return e.viewOnceArmed(a.ID)
}

// Update changes an automation, whatever its fields hold.
func (e *Engine) Update(id string, change Change) (View, error) {
	if err := change.checkFields(); err != nil {
		return View{}, err
	}
	if err := change.checkReferences(e.Secrets); err != nil {
		return View{}, err
	}
	return e.edit(id, func(a *Automation) error { return a.apply(change) })
}

// Reset starts an automation's count again, and enables it.
func (e *Engine) Reset(id string, clearHistory bool) (View, error) {
	return e.edit(id, func(a *Automation) error {
		a.UpdatedAt = time.Now().UnixMilli()
		if !a.isActive() {
			a.ScheduledThrough = max(a.ScheduledThrough, a.UpdatedAt)
			a.Pending = nil
		}
		a.RunCount = 0
		a.Lifecycle = active
		a.Enabled = true
		if clearHistory {
			a.Runs = runsToKeep(a.Runs)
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
		deleted = *a
		s.Automations = slices.DeleteFunc(s.Automations, func(other *Automation) bool { return other == a })
		return nil
	})
	e.mu.Unlock()
	if err == nil {
		e.Deleted(deleted)
		e.sweep()
	}
	return err
}

// DropUnknownSecrets takes the names of deleted secrets out of all automations, so that a later secret of that name is not given to them.
func (e *Engine) DropUnknownSecrets() {
	e.mu.Lock()
	defer e.mu.Unlock()
	known, err := e.Secrets()
	unknown := func(name string) bool { return !slices.Contains(known, name) }
	requestsUnknown := func(a *Automation) bool { return slices.ContainsFunc(a.RequestedSecrets, unknown) }
	if err != nil || !slices.ContainsFunc(e.state.Automations, requestsUnknown) {
		return
	}
	logFailure("drop deleted secrets", e.commit(func(s *state) error {
		for _, a := range s.Automations {
			a.RequestedSecrets = slices.DeleteFunc(slices.Clone(a.RequestedSecrets), unknown)
		}
		return nil
	}))
}

// edit changes one automation. It returns once a new watch is set up, so that the caller's next change to a file is seen.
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
	return e.viewOnceArmed(id)
}

// viewOnceArmed announces a change, and gives the automation once its folders are watched.
func (e *Engine) viewOnceArmed(id string) (View, error) {
	const timeout = 5 * time.Second // a huge tree is finished afterwards
	var ready <-chan struct{}
	e.locked(func() {
		if t := e.armed[id]; t != nil {
			ready = t.ready
		}
	})
	if ready != nil {
		select {
		case <-ready:
		case <-time.After(timeout):
		}
	}
	return e.Get(id)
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

// noteEdit stamps an edit. If the trigger has changed from oldKey, it keeps the new one from firing for the past.
func (a *Automation) noteEdit(oldKey string) {
	a.UpdatedAt = time.Now().UnixMilli()
	if armKey(a) != oldKey {
		a.ScheduledThrough = max(a.ScheduledThrough, a.UpdatedAt)
		a.dropPending("the automation was disabled, or its trigger, folder or limit changed, before the run began")
	}
}
