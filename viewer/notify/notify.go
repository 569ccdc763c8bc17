// Package notify tells the owner, through ntfy or a webhook, when a session wants them.
package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"localterm/host/bus"
	"localterm/host/client"
	"localterm/host/text"
	"localterm/registry"
	"localterm/viewer/share"
)

// Errors that callers tell apart.
var (
	ErrNotSetUp    = errors.New("notifications are not set up (see `localterm notify setup`)")
	ErrRateLimited = errors.New("too many notifications: this one was dropped")
)

// screenLines is how much of the screen a notification shows, if it shows any.
const screenLines = 5

const testEvent = "test"

// Notice is something to tell the owner. With a SessionID it leads to that session, whose name is the default title.
type Notice struct {
	Title, Text, SessionID string
}

// Notifier sends notices. It reads the settings for each, so a change holds at once.
type Notifier struct {
	home      registry.Home
	events    *bus.Subscription
	addresses func() share.Addresses
	limits    limits
}

// New makes a Notifier. Once it runs, it tells of the sessions' events.
func New(home registry.Home, events *bus.Bus, addresses func() share.Addresses) *Notifier {
	return &Notifier{home: home, events: events.Subscribe(), addresses: addresses}
}

// Send delivers a notice, and does nothing if notifications are not set up.
func (n *Notifier) Send(ctx context.Context, notice Notice) error {
	config, err := n.home.Config()
	if config.Notify == nil {
		return err
	}
	message, ok := n.composeIfAllowed(ctx, *config.Notify, "notice", notice)
	if !ok {
		return ErrRateLimited
	}
	return n.deliverAndCount(ctx, *config.Notify, message, deliver)
}

// Test sends a notice that no limit holds back.
func (n *Notifier) Test(ctx context.Context) error {
	config, err := n.home.Config()
	if config.Notify == nil {
		return cmp.Or(err, ErrNotSetUp)
	}
	message := n.compose(ctx, *config.Notify, testEvent, Notice{Text: "Notifications work."})
	return n.deliverAndCount(ctx, *config.Notify, message, deliver)
}

// deliverAndCount sends a message if the day's allowance has room for it, and records the outcome.
func (n *Notifier) deliverAndCount(ctx context.Context, settings registry.Notify, m message, send func(context.Context, registry.Notify, message) error) error {
	admitted := true
	n.updateLedger(settings, func(l *ledger) {
		wasFull := l.isFull(settings)
		admitted = l.admit(settings, m.Event)
		if !wasFull && l.isFull(settings) {
			m.Text += "\n(The day's allowance is nearly used. Until midnight UTC, only questions are sent.)"
		}
	})
	if !admitted {
		return ErrRateLimited
	}
	err := send(ctx, settings, m)
	n.updateLedger(settings, func(l *ledger) { l.settle(m.Event, err, time.Now()) })
	return err
}

// composeIfAllowed makes the message for a notice, unless there have been too many.
func (n *Notifier) composeIfAllowed(ctx context.Context, settings registry.Notify, event string, notice Notice) (m message, ok bool) {
	dropped, ok := n.limits.allow(event + " " + cmp.Or(notice.SessionID, notice.Title))
	if !ok {
		return m, false
	}
	m = n.compose(ctx, settings, event, notice)
	if dropped > 0 {
		m.Text += fmt.Sprintf("\n(%d earlier notifications were dropped)", dropped)
	}
	return m, true
}

func (n *Notifier) compose(ctx context.Context, settings registry.Notify, event string, notice Notice) message {
	addresses := n.addresses()
	origin, _ := addresses.Owner()
	m := message{Event: event, Title: notice.Title, Text: text.Shorten(notice.Text, maxTextBytes), Session: notice.SessionID, URL: origin + "/"}
	session := client.Session{Dir: n.home.Dir(notice.SessionID)}
	if meta, err := session.Dir.Meta(); err == nil {
		// The command's arguments and the terminal's title may hold what is not for a third party.
		m.Title = cmp.Or(m.Title, fmt.Sprintf("%s (%s)", cmp.Or(meta.Name, meta.ID), filepath.Base(meta.Cmd)))
		best := addresses.Links(meta).Surfaces[0]
		switch settings.Link {
		case LinkView:
			m.URL = best.ViewURL
		case LinkWatch:
			m.URL = best.WatchURL
		default:
			m.URL += "?sid=" + url.QueryEscape(meta.ID)
		}
		if settings.Screen {
			m.Text += "\n\n" + text.Shorten(lastLines(ctx, session), maxTextBytes)
		}
	}
	m.Title = text.Shorten(cmp.Or(m.Title, "localterm"), maxTitleBytes)
	return m
}

func lastLines(ctx context.Context, session client.Session) string {
	screen, _, _ := session.Pane(ctx, 0, false) // without it, the notice still goes
	lines := strings.Split(strings.TrimSpace(screen), "\n")
	return strings.Join(client.LastOf(lines, screenLines), "\n")
}
