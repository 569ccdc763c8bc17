package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/inbox"
)

const (
	// fewSessions is how many a list asks one by one. Beyond that it reads the statuses that idle hosts have stored,
	// which are as accurate, but do not show that a host was stopped.
	fewSessions = 50
	// parallelRequests bounds the open descriptors.
	parallelRequests = 64
)

// List is the status of all sessions, oldest first. It also collects those that ended long ago.
func List(ctx context.Context, home registry.Home) (statuses []wire.Status, unreadable []error, err error) {
	ids, err := home.IDs()
	statuses, unreadable = statusesOf(ctx, home, ids)
	var ended []registry.Meta
	collected := map[string]bool{}
	for _, status := range statuses {
		if status.Status == registry.Exited {
			ended = append(ended, status.Meta)
			collected[status.ID] = true
		}
	}
	if len(ended) > fewSessions && !home.CollectionIsDue(time.Now()) { // checking them costs more than listing them
		return statuses, unreadable, err
	}
	for _, kept := range home.Collect(ended, time.Now(), inbox.HasUnread) {
		delete(collected, kept.ID)
	}
	return slices.DeleteFunc(statuses, func(s wire.Status) bool { return collected[s.ID] }), unreadable, err
}

// ListRunning is the status of the running sessions, oldest first.
func ListRunning(ctx context.Context, home registry.Home) ([]wire.Status, error) {
	ids, err := home.MaybeRunning()
	statuses, _ := statusesOf(ctx, home, ids)
	return Running(statuses), err
}

func statusesOf(ctx context.Context, home registry.Home, ids []string) (statuses []wire.Status, unreadable []error) {
	statuses = make([]wire.Status, len(ids))
	unreadable = make([]error, len(ids))
	var next atomic.Int64
	ask := func() {
		for i := int(next.Add(1) - 1); i < len(ids); i = int(next.Add(1) - 1) {
			statuses[i], unreadable[i] = Session{home.Dir(ids[i])}.statusForList(ctx, len(ids) > fewSessions)
		}
	}
	var asking sync.WaitGroup
	for range min(parallelRequests, len(ids)) - 1 {
		asking.Go(ask)
	}
	ask()
	asking.Wait()
	statuses = slices.DeleteFunc(statuses, func(s wire.Status) bool { return s.ID == "" })
	slices.SortStableFunc(statuses, func(a, b wire.Status) int { return cmp.Compare(a.StartedAt, b.StartedAt) })
	// A folder with no record is starting or being removed.
	return statuses, slices.DeleteFunc(unreadable, func(err error) bool { return err == nil || errors.Is(err, fs.ErrNotExist) })
}

// idleStatus is the status that an idle host has stored, if it is still true.
func (s Session) idleStatus() (status wire.Status, ok bool) {
	data, err := os.ReadFile(s.Dir.Path(wire.IdleStatusFile))
	if err != nil {
		return status, false
	}
	var stored wire.IdleStatus
	if err := json.Unmarshal(data, &stored); err != nil {
		return status, false
	}
	return stored.Status, s.Dir.Alive() && stored.Threads.Unchanged()
}

func (s Session) statusForList(ctx context.Context, useIdleStatus bool) (wire.Status, error) {
	if useIdleStatus {
		if status, ok := s.idleStatus(); ok {
			return status, nil
		}
	}
	meta, err := s.Dir.Meta()
	if err != nil {
		return wire.Status{}, err
	}
	if meta.Status == registry.Running {
		if status, err := s.Status(ctx); err == nil {
			return status, nil
		}
	}
	return wire.Status{Meta: meta, Ready: ready.Unknown}, nil
}
