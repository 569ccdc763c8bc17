// Package bus gathers the events of all sessions and of the supervisor, and hands them to whoever subscribes.
package bus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"localterm/host/wire"
	"localterm/registry"
)

// keptEvents is how far behind a subscriber may be, or come back from.
const keptEvents = 4096

// Event is something that happened in a session, or in the supervisor.
type Event struct {
	// Event is what a session's host has reported. Beside a Payload, only its Time is set.
	wire.Event
	// Payload is nil for a host's event. Otherwise its type says what has happened, as RepoPolled does.
	Payload any

	ID      string // its place in this bus
	Session string
	Owner   string // of the session, as in its record
}

// Bus is the latest events, in order. Publishing never waits for a subscriber.
type Bus struct {
	epoch string // tells this bus's ids from those of an earlier one

	mu     sync.Mutex
	recent []Event
	count  int64
	more   chan struct{} // closed and replaced at each event
}

// New makes an empty bus.
func New() *Bus { return &Bus{epoch: registry.NewToken()[:8], more: make(chan struct{})} }

// Publish adds an event.
func (b *Bus) Publish(event Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.recent) >= keptEvents+keptEvents/4 {
		b.recent = slices.Delete(b.recent, 0, len(b.recent)-keptEvents)
	}
	b.count++
	event.ID = b.id(b.count)
	b.recent = append(b.recent, event)
	close(b.more)
	b.more = make(chan struct{})
}

func (b *Bus) id(position int64) string { return fmt.Sprintf("%s-%d", b.epoch, position) }

// ErrMissed means that events were lost to a subscriber, which should look at the sessions afresh. It can read on.
var ErrMissed = errors.New("events were missed")

// A Subscription reads a bus at its own pace. It holds nothing, so it needs no closing.
type Subscription struct {
	bus      *Bus
	position int64 // negative if it cannot be resumed
}

// Subscribe reads the events from now on.
func (b *Bus) Subscribe() *Subscription {
	b.mu.Lock()
	defer b.mu.Unlock()
	return &Subscription{b, b.count}
}

// Resume reads the events after the one with this id. If those are not all kept, Next first gives ErrMissed.
func (b *Bus) Resume(id string) *Subscription {
	number, ours := strings.CutPrefix(id, b.epoch+"-")
	position, err := strconv.ParseInt(number, 10, 64)
	if !ours || err != nil || position > b.Subscribe().position {
		position = -1
	}
	return &Subscription{b, position}
}

// ID is what Resume takes to go on from here.
func (s *Subscription) ID() string { return s.bus.id(s.position) }

// Next waits for the next event.
func (s *Subscription) Next(ctx context.Context) (Event, error) {
	b := s.bus
	for {
		b.mu.Lock()
		behind := b.count - s.position
		more := b.more
		switch {
		case behind > int64(len(b.recent)):
			s.position = b.count
			b.mu.Unlock()
			return Event{}, ErrMissed
		case behind > 0:
			s.position++
			event := b.recent[int64(len(b.recent))-behind]
			b.mu.Unlock()
			return event, nil
		}
		b.mu.Unlock()
		select {
		case <-more:
		case <-ctx.Done():
			return Event{}, ctx.Err()
		}
	}
}
