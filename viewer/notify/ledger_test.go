package notify

import (
	"errors"
	"strings"
	"testing"
	"time"

	"localterm/registry"
)

func TestThePublicServersAllowanceKeepsRoomForQuestions(t *testing.T) {
	none := 0
	for _, c := range []struct {
		settings registry.Notify
		want     int
	}{
		{registry.Notify{URL: "https://ntfy.sh/topic"}, 200},
		{registry.Notify{URL: "https://ntfy.sh/topic", DailyLimit: &none}, 300},
		{registry.Notify{URL: "https://ntfy.example.org/topic"}, 300},
	} {
		var l ledger
		now := time.Date(2026, 1, 1, 23, 59, 0, 0, time.UTC)
		l.dropOutdated(c.settings, now)
		for range 300 {
			l.admit(c.settings, onDone)
		}
		if l.Sent != c.want || l.Held != 300-c.want {
			t.Errorf("%+v: %+v", c.settings, l)
		}
		for _, question := range []string{onQuestion, onReply, onPassword, onBlocked} {
			if !l.admit(c.settings, question) {
				t.Errorf("%+v: %s was held back", c.settings, question)
			}
		}
		l.dropOutdated(c.settings, now.Add(time.Minute))
		if !l.admit(c.settings, onDone) || l.problems(c.settings) != nil {
			t.Errorf("%+v on the next day: %+v", c.settings, l)
		}
	}
}

func TestAFailureOutlastsTheNextDelivery(t *testing.T) {
	var l ledger
	var settings registry.Notify
	now := time.Now()
	l.settle(onBlocked, errors.New("answered 429"), now)
	l.settle(onDone, nil, now.Add(time.Hour))
	if got := strings.Join(l.problems(settings), ""); !strings.Contains(got, "answered 429") {
		t.Errorf("an hour later: %q", got)
	}
	l.settle(onDone, nil, now.Add(25*time.Hour))
	if got := l.problems(settings); got != nil {
		t.Errorf("a day later: %q", got)
	}
}
