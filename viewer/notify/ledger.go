package notify

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"localterm/registry"
)

const (
	// PublicHost is the public ntfy server. It takes publicDailyLimit messages a day, and begins to count anew at midnight UTC.
	PublicHost       = "ntfy.sh"
	publicDailyLimit = 250
	// failureLifetime is how long failures are still shown once deliveries work again.
	failureLifetime = 24 * time.Hour
)

// A ledger counts a day's notifications and remembers failures. It is stored, so that a restart forgets neither.
type ledger struct {
	Day    string `json:"day"` // in UTC
	Server string `json:"server"`
	Sent   int    `json:"sent"`
	Held   int    `json:"held"` // not sent, to leave room for questions

	Destination string    `json:"destination"` // a hash of the settings that the failures belong to
	Failures    int       `json:"failures"`
	FailedAt    time.Time `json:"failedAt,omitzero"`
	Cause       string    `json:"cause,omitempty"`
}

func ledgerFile(home registry.Home) registry.File[ledger] {
	return registry.File[ledger]{Path: home.Path("server.notifications"), Version: 1}
}

// Problems says which notifications have not arrived, a sentence for each cause.
func Problems(home registry.Home) []string {
	config, _ := home.Config() // a damaged file sets nothing up
	if config.Notify == nil {
		return nil
	}
	l, err := ledgerFile(home).Read()
	if err != nil {
		return []string{"notifications are not counted: " + err.Error()}
	}
	l.dropOutdated(*config.Notify, time.Now())
	return l.problems(*config.Notify)
}

// updateLedger applies change. If the file cannot be used, notifications go on without it.
func (n *Notifier) updateLedger(settings registry.Notify, change func(*ledger)) {
	err := ledgerFile(n.home).Update(func(l *ledger) error {
		l.dropOutdated(settings, time.Now())
		before := *l
		change(l)
		if *l == before {
			return registry.ErrUnchanged
		}
		return nil
	})
	if err != nil {
		slog.Warn("a notification is not counted", "err", err)
	}
}

// dropOutdated forgets what belongs to another day or another receiver.
func (l *ledger) dropOutdated(settings registry.Notify, now time.Time) {
	day := now.UTC().Format(time.DateOnly)
	if l.Day != day || l.Server != serverOf(settings) {
		l.Day = day
		l.Server = serverOf(settings)
		l.Sent = 0
		l.Held = 0
	}
	destination := fmt.Sprintf("%.8x", sha256.Sum256([]byte(settings.URL+" "+settings.Token)))
	if l.Destination != destination {
		l.Destination = destination
		l.clearFailures()
	}
}

func (l *ledger) clearFailures() {
	l.Failures = 0
	l.FailedAt = time.Time{}
	l.Cause = ""
}

// admit counts a notification that is about to be sent, or holds it back. A question always goes, and the server decides.
func (l *ledger) admit(settings registry.Notify, event string) bool {
	if l.isFull(settings) && !isQuestion(event) && event != testEvent {
		l.Held++
		return false
	}
	l.Sent++
	return true
}

// isFull says whether all but the last fifth of the day's allowance is used.
func (l *ledger) isFull(settings registry.Notify) bool {
	limit := dailyLimit(settings)
	return limit > 0 && l.Sent >= limit-limit/5
}

// settle records how the delivery of an admitted notification has ended.
func (l *ledger) settle(event string, err error, now time.Time) {
	switch {
	case err != nil:
		l.Sent = max(l.Sent-1, 0)
		l.Failures++
		l.FailedAt = now
		l.Cause = err.Error()
	case event == testEvent, now.Sub(l.FailedAt) > failureLifetime:
		l.clearFailures()
	}
}

func (l *ledger) problems(settings registry.Notify) (problems []string) {
	if l.Failures > 0 {
		problems = append(problems, fmt.Sprintf("notifications have failed (%d, the last at %s): %s",
			l.Failures, l.FailedAt.Local().Format(time.DateTime), l.Cause))
	}
	if l.isFull(settings) {
		problems = append(problems, fmt.Sprintf("%d of the day's %d notifications are used, so until midnight UTC only questions are sent (%d others were dropped)",
			l.Sent, dailyLimit(settings), l.Held))
	}
	return problems
}

// isQuestion says whether work stands still until the owner has heard of this event.
func isQuestion(event string) bool {
	return event == onQuestion || event == onReply || event == onPassword || event == onBlocked
}

func dailyLimit(settings registry.Notify) int {
	switch {
	case settings.DailyLimit != nil:
		return *settings.DailyLimit
	case serverOf(settings) == PublicHost:
		return publicDailyLimit
	}
	return 0
}

func serverOf(settings registry.Notify) string {
	address, err := url.Parse(settings.URL)
	if err != nil {
		return ""
	}
	return strings.ToLower(address.Hostname())
}
