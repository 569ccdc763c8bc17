package phone

import (
	"context"
	"sync"
	"time"

	"localterm/host/bus"
	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/appearance"
	"localterm/registry/inbox"
)

const (
	// recentRows is the history that comes with the screen. The page asks for more as it is scrolled.
	recentRows     = 100
	recentMessages = 200

	// The screen is read at most once in framePause, or in floodPause after floodBytes of output.
	framePause = 20 * time.Millisecond
	floodPause = 140 * time.Millisecond
	floodBytes = 8 << 10

	// recheck covers what makes no event: an ended session's files, a revival, a program that falls silent.
	recheck = 2 * time.Second
)

// A snapshot is what a feed knows at one time. Its parts are replaced, never changed.
type snapshot struct {
	rows *wire.RowsReply
	// run is the pid of the host that numbered the rows. A revived session has a new one.
	run      int
	meta     *registry.Meta
	summary  summary
	messages []inbox.Message
	colors   colorsFrame
}

// A feed reads one session for all its viewers, so that their number costs the host nothing.
type feed struct {
	session client.Session
	viewers int // under Server.mu
	stop    context.CancelFunc
	reading sync.WaitGroup

	mu      sync.Mutex
	latest  snapshot
	changed chan struct{} // closed when latest is replaced
}

// join returns the session's feed, which runs until its last viewer leaves.
func (s *Server) join(session client.Session) (f *feed, leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f = s.feeds[session.Dir]
	if f == nil {
		f = startFeed(session, s.events.Subscribe())
		s.feeds[session.Dir] = f
	}
	f.viewers++
	return f, func() {
		s.mu.Lock()
		f.viewers--
		last := f.viewers == 0
		if last {
			delete(s.feeds, session.Dir)
		}
		s.mu.Unlock()
		if last {
			f.stop()
			f.reading.Wait()
		}
	}
}

func startFeed(session client.Session, events *bus.Subscription) *feed {
	ctx, stop := context.WithCancel(context.Background())
	f := &feed{session: session, stop: stop, changed: make(chan struct{})}
	f.reading.Go(func() { f.followScreen(ctx) })
	f.reading.Go(func() { f.followRecord(ctx, events) })
	return f
}

// current returns the latest snapshot, and a channel that closes when there is a later one.
func (f *feed) current() (snapshot, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.latest, f.changed
}

func (f *feed) update(change func(*snapshot)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.latest)
	close(f.changed)
	f.changed = make(chan struct{})
}

// A phase is a session's run, while it lasts or after it has ended.
type phase struct {
	run    int
	status string
}

func (f *feed) phase() phase {
	meta, _ := f.session.Dir.Meta() // a missing record is a phase too
	return phase{meta.PID, meta.Status}
}

func (f *feed) followScreen(ctx context.Context) {
	for output := int64(0); ctx.Err() == nil; {
		began := f.phase()
		rows, err := f.session.Rows(ctx, wire.RowsRequest{History: recentRows})
		if err != nil {
			pause(ctx, recheck)
			continue
		}
		f.update(func(p *snapshot) {
			p.rows = &rows
			p.run = began.run
		})
		delay := framePause
		if output > 0 && rows.Mark.Output-output > floodBytes {
			delay = floodPause
		}
		output = rows.Mark.Output
		pause(ctx, delay)
		ended, err := f.session.AwaitChange(ctx, rows.Mark)
		if ended {
			// Wait until the end is recorded, and on the next round until a revival.
			for f.phase() == began && pause(ctx, recheck/4) {
			}
		} else if err != nil {
			pause(ctx, recheck)
		}
	}
}

func (f *feed) followRecord(ctx context.Context, events *bus.Subscription) {
	for ctx.Err() == nil {
		f.readRecord(ctx)
		pause(ctx, framePause)
		f.awaitEvent(ctx, events)
	}
}

func (f *feed) readRecord(ctx context.Context) {
	status, err := f.session.Status(ctx)
	if err != nil {
		return // the viewers find out for themselves that the session is gone
	}
	messages, err := f.session.Messages()
	messages = messages[max(len(messages)-recentMessages, 0):]
	colors := chosenColors(appearance.Store{Home: f.session.Dir.Home()})
	current := summarizeWithCard(f.session, status)
	f.update(func(p *snapshot) {
		p.meta = &status.Meta
		p.summary = current
		p.colors = colors
		if err == nil {
			p.messages = messages
		}
	})
}

// awaitEvent returns after the session's next event and any that are queued behind it, or after recheck.
func (f *feed) awaitEvent(ctx context.Context, events *bus.Subscription) {
	ctx, cancel := context.WithTimeout(ctx, recheck)
	defer cancel()
	var soon *time.Timer
	for {
		event, err := events.Next(ctx)
		if err != nil {
			return
		}
		_, restyled := event.Payload.(bus.AppearanceChanged)
		if (event.Session == f.session.ID() || restyled) && soon == nil {
			soon = time.AfterFunc(time.Millisecond, cancel)
		}
	}
}
