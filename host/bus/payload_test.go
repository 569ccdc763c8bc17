package bus

import (
	"errors"
	"testing"

	"localterm/host/wire"
)

func TestClientsGetPayloadsFlatAndNoPrivateOnes(t *testing.T) {
	type private struct{}
	for _, c := range []struct {
		payload any
		want    wire.Event
	}{
		{AppearanceChanged{}, wire.Event{Type: "appearance"}},
		{AutomationsChanged{}, wire.Event{Type: "automations"}},
		{TasksChanged{}, wire.Event{Type: "epics"}},
		{RepoPolled{Repo: "a/b"}, wire.Event{Type: "polled", Title: "a/b"}},
		{RepoPolled{Repo: "a/b", Err: errors.New("refused")}, wire.Event{Type: "polled", Title: "a/b", Text: "refused"}},
		{RequestReplied{RequestID: "r1"}, wire.Event{Type: "request_replied", MessageID: "r1"}},
		{SnippetDelivered{Key: "review"}, wire.Event{Type: "snippet_delivered", Text: "review"}},
	} {
		b := New()
		subscription := b.Subscribe()
		b.Announce(private{})
		b.AnnounceFor("s", c.payload)
		got, err := subscription.NextForClients(t.Context())
		c.want.Time = got.Time
		if err != nil || got.Event != c.want || got.Session != "s" || got.Time == 0 {
			t.Errorf("%T: got %+v and %v, want %+v", c.payload, got, err, c.want)
		}
	}
}
