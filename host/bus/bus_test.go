package bus

import (
	"context"
	"errors"
	"strconv"
	"testing"

	"localterm/registry/testkit"
)

func publishNumbers(b *Bus, from, to int) {
	for n := from; n <= to; n++ {
		b.Publish(Event{Session: strconv.Itoa(n)})
	}
}

// expectNext takes "missed" for ErrMissed.
func expectNext(t *testing.T, s *Subscription, want string) Event {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Timeout)
	defer cancel()
	event, err := s.Next(ctx)
	if event.Session != want && (want != "missed" || !errors.Is(err, ErrMissed)) {
		t.Fatalf("got %q and %v, want %s", event.Session, err, want)
	}
	return event
}

func TestSubscribersReadInOrderAndResume(t *testing.T) {
	b := New()
	publishNumbers(b, 0, 0)
	s := b.Subscribe()
	go publishNumbers(b, 1, keptEvents)
	first := expectNext(t, s, "1")
	for n := 2; n <= keptEvents; n++ {
		expectNext(t, s, strconv.Itoa(n))
	}
	expectNext(t, b.Resume(first.ID), "2")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := b.Resume(s.ID()).Next(ended); !errors.Is(err, context.Canceled) {
		t.Errorf("after the last event: %v", err)
	}
}

func TestMissedEventsAreReportedOnce(t *testing.T) {
	b := New()
	slow := b.Subscribe()
	behind := []*Subscription{slow}
	for _, id := range []string{"", "nonsense", New().Subscribe().ID(), b.id(-5), b.id(1)} {
		behind = append(behind, b.Resume(id))
	}
	for _, s := range behind[1:] {
		expectNext(t, s, "missed")
	}
	publishNumbers(b, 1, 3*keptEvents)
	expectNext(t, slow, "missed")
	publishNumbers(b, 7, 7)
	expectNext(t, slow, "7")
	if len(b.recent) > 2*keptEvents {
		t.Errorf("%d events are kept", len(b.recent))
	}
}
