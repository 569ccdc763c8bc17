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
	"time"

	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry"
)

const (
	// fewSessions is how many a list asks one by one. Beyond that it takes the word that resting hosts have left,
	// which is as true, but does not show that a host was stopped.
	fewSessions = 50
	// askers bounds the open descriptors.
	askers = 64
)

// List is the status of all sessions, oldest first. It also collects those that ended long ago.
func List(ctx context.Context, home registry.Home) (statuses []wire.Status, unreadable []error, err error) {
	ids, err := home.IDs()
	statuses, problems := make([]wire.Status, len(ids)), make([]error, len(ids))
	todo := make(chan int, len(ids))
	for i := range ids {
		todo <- i
	}
	close(todo)
	var asking sync.WaitGroup
	for range min(askers, len(ids)) {
		asking.Go(func() {
			for i := range todo {
				statuses[i], problems[i] = Session{home.Dir(ids[i])}.listed(ctx, len(ids) > fewSessions)
			}
		})
	}
	asking.Wait()

	var ended []registry.Meta
	gone := map[string]bool{"": true} // that id is of those which could not be read
	for i, status := range statuses {
		if problems[i] != nil && !errors.Is(problems[i], fs.ErrNotExist) { // a folder with no record is starting or being removed
			unreadable = append(unreadable, problems[i])
		} else if status.Status == registry.Exited {
			ended, gone[status.ID] = append(ended, status.Meta), true
		}
	}
	for _, meta := range home.Collect(ended, time.Now()) {
		gone[meta.ID] = false
	}
	statuses = slices.DeleteFunc(statuses, func(s wire.Status) bool { return gone[s.ID] })
	slices.SortStableFunc(statuses, func(a, b wire.Status) int { return cmp.Compare(a.StartedAt, b.StartedAt) })
	return statuses, unreadable, err
}

func (s Session) listed(ctx context.Context, inCrowd bool) (wire.Status, error) {
	if inCrowd {
		var note wire.Resting
		if data, err := os.ReadFile(s.Dir.Path(wire.RestingFile)); err == nil && json.Unmarshal(data, &note) == nil && s.Dir.Alive() && note.Still.Holds() {
			return note.Status, nil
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
