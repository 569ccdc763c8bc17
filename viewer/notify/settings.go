package notify

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"localterm/registry"
)

// Formats of a notification.
const (
	Ntfy    = "ntfy"
	Webhook = "webhook"
)

// Where a notification's link leads.
const (
	LinkOwner = "owner" // the owner's page, which needs a login; it has no token
	LinkWatch = "watch"
	LinkView  = "view"
)

// What a notification can be about.
const (
	onProgram  = "program" // OSC 9 or 777
	onReply    = "reply"   // or a question
	onExit     = "exit"
	onPassword = "password"
	onQuestion = "question" // of any other program
	onWaiting  = "waiting"
	onBlocked  = "blocked" // a coding agent waits for an answer
	onDone     = "done"    // its turn has ended
)

// DefaultWorkSeconds is how long a program must have worked before its wait for input is notified.
const DefaultWorkSeconds = 60

// Events is all that can be chosen.
func Events() []string {
	return []string{onProgram, onReply, onExit, onPassword, onQuestion, onWaiting, onBlocked, onDone}
}

// Check says what is wrong with settings. It never quotes the URL, which may be a secret.
func Check(settings registry.Notify) error {
	address, err := url.Parse(settings.URL)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("the URL must start with http:// or https:// and name a host")
	case settings.Format != Ntfy && settings.Format != Webhook:
		return fmt.Errorf("the format must be %s or %s, not %q", Ntfy, Webhook, settings.Format)
	case settings.Format == Ntfy && !isTopic(path.Base(address.Path)):
		return errors.New("an ntfy URL must end in a topic: 1 to 64 letters, digits, - or _")
	case !slices.Contains([]string{"", LinkOwner, LinkWatch, LinkView}, settings.Link):
		return fmt.Errorf("the link must be %s, %s or %s, not %q", LinkOwner, LinkWatch, LinkView, settings.Link)
	case dailyLimit(settings) < 0:
		return errors.New("the daily limit must be a number of notifications, or 0 for none")
	case strings.ContainsFunc(settings.Token, unicode.IsControl):
		return errors.New("the token must be one line of text")
	}
	for _, event := range settings.Events {
		if !slices.Contains(Events(), event) {
			return fmt.Errorf("there is no event %q: choose among %s", event, strings.Join(Events(), ", "))
		}
	}
	return nil
}

func isTopic(name string) bool {
	return len(name) <= 64 && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}
