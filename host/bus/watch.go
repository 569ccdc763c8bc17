package bus

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/watch"
)

const keptEnded = 1000

// A Finder feeds a bus. It watches only the folder that holds the sessions, which a host touches
// once it runs, and takes each session's events from its socket.
type Finder struct {
	bus   *Bus
	home  registry.Home
	began int64

	following sync.WaitGroup
	mu        sync.Mutex
	sessions  map[string]*sessionState
	ended     []string // ids in sessions, in the order of their ends
	// publishedUntil is the time before which every end has been published, or came before the finder.
	publishedUntil atomic.Int64
}

// sessionState is how far one session's events have been published. While active is set, a goroutine follows the
// session, and only that one uses the fields below recheck.
type sessionState struct {
	active    bool
	recheck   bool  // the folder changed while the session was being followed
	startedAt int64 // tells a revived session from the run before it
	seq       int64
	lastAt    int64 // the time of its last event
	ended     bool
}

// NewFinder notes the time: what happens from now on reaches the bus, once Run is called.
func NewFinder(bus *Bus, home registry.Home) *Finder {
	f := &Finder{bus: bus, home: home, began: time.Now().UnixMilli(), sessions: map[string]*sessionState{}}
	f.publishedUntil.Store(f.began)
	return f
}

// Run follows all sessions until ctx ends.
func (f *Finder) Run(ctx context.Context) {
	defer f.following.Wait()
	watch.Follow(ctx, []string{f.home.SessionsPath()}, func(id string) {
		if id == "" {
			f.scan(ctx)
		} else {
			f.check(ctx, id)
		}
	})
}

func (f *Finder) scan(ctx context.Context) {
	ids, _ := f.home.IDs() // the next change tries again
	for _, id := range ids {
		f.check(ctx, id)
	}
}

// check follows a session. If a goroutine does so already, that one looks again when it is done.
func (f *Finder) check(ctx context.Context, id string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sessions[id] == nil {
		f.sessions[id] = &sessionState{}
	}
	state := f.sessions[id]
	if state.active {
		state.recheck = true
		return
	}
	state.active = true
	f.following.Go(func() {
		for {
			f.follow(ctx, f.home.Dir(id), state)
			if recheck := f.finishFollowing(id, state); !recheck {
				return
			}
		}
	})
}

// finishFollowing marks a session as not followed, unless it must be looked at again.
func (f *Finder) finishFollowing(id string, state *sessionState) (recheck bool) {
	_, err := os.Stat(string(f.home.Dir(id)))
	isRemoved := errors.Is(err, fs.ErrNotExist)
	f.mu.Lock()
	defer f.mu.Unlock()
	if state.recheck {
		state.recheck = false
		return true
	}
	state.active = false
	if isRemoved {
		delete(f.sessions, id)
	} else if state.ended {
		f.noteEnded(id)
	}
	return false
}

// noteEnded forgets the oldest of the ended sessions once there are many, so that memory does not grow with them. The caller holds mu.
func (f *Finder) noteEnded(id string) {
	f.ended = append(f.ended, id)
	if len(f.ended) <= keptEnded {
		return
	}
	if oldest := f.sessions[f.ended[0]]; oldest != nil && !oldest.active && oldest.ended {
		f.publishedUntil.Store(max(f.publishedUntil.Load(), oldest.lastAt+1))
		delete(f.sessions, f.ended[0])
	}
	f.ended = f.ended[1:]
}

// follow publishes one run of a session, up to its end.
func (f *Finder) follow(ctx context.Context, dir registry.Dir, state *sessionState) {
	meta, err := dir.Meta()
	alreadyPublished := meta.StartedAt == state.startedAt && state.ended
	if err != nil || meta.Owner == registry.OneShotOwner || alreadyPublished {
		return
	}
	state.startedAt = meta.StartedAt
	state.ended = meta.Status != registry.Running && max(meta.StartedAt, meta.EndedAt) < f.publishedUntil.Load()
	if state.ended {
		return
	}
	publish := func(event wire.Event) {
		if event.Seq != 0 && event.Seq <= state.seq {
			return
		}
		state.seq = max(state.seq, event.Seq)
		if event.Time >= max(f.began, meta.StartedAt) {
			state.ended = state.ended || event.Type == wire.EventExited
			state.lastAt = event.Time
			f.bus.Publish(Event{Event: event, Session: meta.ID, Owner: meta.Owner})
		}
	}
	publish(wire.Event{Type: wire.EventCreated, Time: meta.StartedAt, Cwd: meta.Cwd})
	pause := time.Millisecond
	for !state.ended && ctx.Err() == nil && dir.Alive() {
		_ = client.Session{Dir: dir}.FollowEvents(ctx, state.seq, publish) // if the host is still alive, the loop reconnects
		wait, cancel := context.WithTimeout(ctx, pause)
		_ = dir.AwaitEnd(wait)
		cancel()
		pause = min(2*pause, 5*time.Second)
	}
	if state.ended || ctx.Err() != nil {
		return
	}
	for _, event := range wire.StoredEvents(dir) {
		publish(event)
	}
	if !state.ended {
		last, _ := dir.Meta()
		if last.Status != registry.Exited {
			last = registry.Meta{Reason: registry.ReasonLost}
		}
		publish(wire.Event{Type: wire.EventExited, Time: time.Now().UnixMilli(), Cwd: last.Cwd, ExitCode: last.ExitCode, Reason: last.Reason})
	}
}
