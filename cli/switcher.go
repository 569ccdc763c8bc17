package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"localterm/host/client"
	"localterm/host/vt"
	"localterm/registry"
)

const (
	listInterval    = time.Second
	previewInterval = 250 * time.Millisecond
	// escapeDelay is how long the rest of a key's sequence may take, before its start counts as Esc.
	escapeDelay = 50 * time.Millisecond
)

// A switcher is `attach` with no ID: a list of the running sessions, from which one attaches and to which one comes back.
type switcher struct {
	c        *invocation
	home     registry.Home
	terminal *userTerminal
	list     switcherList
	preview  preview
	notice   string   // how the last attachment has ended, until the next key
	drawn    []string // the rows that the terminal shows
}

// A preview is the screen of a session, or nil if it has none to give.
type preview struct {
	id     string
	screen *vt.Terminal
}

func switchSessions(c *invocation, home registry.Home) error {
	entries, err := loadEntries(c.Context, home)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return errors.New("there is no session to attach to: start one with `localterm run --attach`")
	}
	if !supportsEscapes(os.Stdout) {
		return usagef(c, "ID is missing, and this terminal cannot show the switcher")
	}
	terminal, err := takeTerminal()
	if err != nil {
		return err
	}
	defer terminal.release()
	s := &switcher{c: c, home: home, terminal: terminal}
	s.list.replace(entries)
	for {
		id, err := s.choose()
		if id == "" {
			return err
		}
		err = s.attach(client.Session{Dir: home.Dir(id)})
		if _, isSignal := errors.AsType[exitStatus](err); isSignal {
			return err
		}
		if err != nil {
			s.notice = err.Error()
		}
		s.list.clearFilter()
	}
}

func (s *switcher) attach(session client.Session) error {
	attached, err := openAttachment(s.c, session, false)
	if err != nil {
		s.terminal.takeUnread() // it was meant for the session
		return err
	}
	defer attached.close()
	title := sessionTitle(attached.meta)
	left, err := s.terminal.relay(attached, title)
	if left.ended != nil {
		s.notice = fmt.Sprintf("%s has ended: %s", title, client.Outcome(*left.ended))
		s.list.remove(session.ID())
	}
	return err
}

// choose shows the list until the user picks a session. The id is empty if they leave instead.
func (s *switcher) choose() (id string, err error) {
	ctx, cancel := context.WithCancel(s.c.Context)
	defer cancel()
	s.enterScreen()
	defer s.leaveScreen()
	lists := make(chan []switcherEntry)
	go followEntries(ctx, s.home, lists)
	previews := newPreviewer(s.home)
	keys := keyReader{pending: s.terminal.takeUnread()}
	for {
		if id, done := s.pressAll(&keys); done {
			return id, nil
		}
		previews.follow(ctx, s.list.chosenID())
		s.draw()
		var escapeIsDue <-chan time.Time
		if keys.isUnsure() {
			escapeIsDue = time.After(escapeDelay)
		}
		select {
		case input, open := <-s.terminal.input:
			if !open {
				return "", nil
			}
			keys.add(input)
		case <-escapeIsDue:
			keys.nothingFollows = true
		case entries := <-lists:
			s.list.replace(entries)
		case s.preview = <-previews.screens:
		case received := <-s.terminal.signals:
			if err := exitFor(received); err != nil {
				return "", err
			}
			s.drawn = nil
		}
	}
}

// pressAll acts on the keys that have come. Those after the Enter are left for the session.
func (s *switcher) pressAll(keys *keyReader) (id string, done bool) {
	for key, found := keys.next(); found; key, found = keys.next() {
		s.notice = ""
		leaves := key.action == keyQuit || key.action == keyEscape && s.list.filter == ""
		switch {
		case leaves:
			return "", true
		case key.action == keyEnter && s.list.chosenID() != "":
			s.terminal.unread = keys.pending
			return s.list.chosenID(), true
		}
		s.list.press(key, s.layout().listRows)
	}
	return "", false
}

// followEntries sends the list again and again. Among very many sessions it pauses for longer, so as not to keep the machine busy.
func followEntries(ctx context.Context, home registry.Home, lists chan<- []switcherEntry) {
	const idleShare = 10
	for ctx.Err() == nil {
		began := time.Now()
		entries, err := loadEntries(ctx, home)
		pause := max(listInterval, idleShare*time.Since(began))
		if err == nil { // or else the last list stays
			sendUnlessDone(ctx, lists, entries)
		}
		sleepUnlessDone(ctx, pause)
	}
}

// A previewer polls the screen of one session. A stream would count as a person who watches it.
type previewer struct {
	home    registry.Home
	screens chan preview
	id      string
	stop    context.CancelFunc
}

func newPreviewer(home registry.Home) *previewer {
	return &previewer{home: home, screens: make(chan preview), stop: func() {}}
}

// follow turns to another session, or to none.
func (p *previewer) follow(ctx context.Context, id string) {
	if id == p.id {
		return
	}
	p.stop()
	p.id = id
	ctx, p.stop = context.WithCancel(ctx)
	go func() {
		for id != "" && ctx.Err() == nil {
			screen, err := client.Session{Dir: p.home.Dir(id)}.Screen(ctx, 0)
			if err != nil {
				screen = nil
			}
			sendUnlessDone(ctx, p.screens, preview{id, screen})
			sleepUnlessDone(ctx, previewInterval)
		}
	}()
}

func sendUnlessDone[T any](ctx context.Context, to chan<- T, value T) {
	if ctx.Err() != nil { // the value may be that of a cancelled call
		return
	}
	select {
	case to <- value:
	case <-ctx.Done():
	}
}

func sleepUnlessDone(ctx context.Context, pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}
