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
	sessions  map[string]*followed
	ended     []string // ids in sessions, in the order of their ends
	// publishedThrough is the time before which every end has been published, or came before the finder.
	publishedThrough atomic.Int64
}

// followed is where one session's events stand. Its fields are its follower's while active is set.
type followed struct {
	active    bool  // a goroutine follows the session
	again     bool  // its folder has changed meanwhile, so that goroutine must look once more
	startedAt int64 // tells a revived session from the run before it
	seq       int64
	lastAt    int64 // the time of its last event
	ended     bool
}

// NewFinder notes the time: what happens from now on reaches the bus, once Run is called.
func NewFinder(bus *Bus, home registry.Home) *Finder {
	f := &Finder{bus: bus, home: home, began: time.Now().UnixMilli(), sessions: map[string]*followed{}}
	f.publishedThrough.Store(f.began)
	return f
}

// Run follows all sessions until ctx ends.
func (f *Finder) Run(ctx context.Context) {
	defer f.following.Wait()
	watch.Follow(ctx, []string{f.home.SessionsPath()}, func(id string) {
		if id == "" {
			f.scan(ctx)
		} else {
			f.adopt(ctx, id)
		}
	})
}

func (f *Finder) scan(ctx context.Context) {
	ids, _ := f.home.IDs() // the next change tries again
	for _, id := range ids {
		f.adopt(ctx, id)
	}
}

// adopt starts following a session, or has its current follower look again.
func (f *Finder) adopt(ctx context.Context, id string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sessions[id] == nil {
		f.sessions[id] = &followed{}
	}
	state := f.sessions[id]
	state.again = state.active
	if state.active {
		return
	}
	state.active = true
	f.following.Go(func() {
		for again := true; again; {
			f.follow(ctx, f.home.Dir(id), state)
			_, err := os.Stat(string(f.home.Dir(id)))
			f.mu.Lock()
			again = state.again
			state.active = again
			state.again = false
			if !again && errors.Is(err, fs.ErrNotExist) {
				delete(f.sessions, id)
			} else if !again && state.ended {
				f.retire(id)
			}
			f.mu.Unlock()
		}
	})
}

// retire forgets the oldest of the ended sessions once there are many, so that memory does not grow with them. The caller holds mu.
func (f *Finder) retire(id string) {
	f.ended = append(f.ended, id)
	if len(f.ended) <= keptEnded {
		return
	}
	if oldest := f.sessions[f.ended[0]]; oldest != nil && !oldest.active && oldest.ended {
		f.publishedThrough.Store(max(f.publishedThrough.Load(), oldest.lastAt+1))
		delete(f.sessions, f.ended[0])
	}
	f.ended = f.ended[1:]
}

// follow publishes one run of a session, up to its end.
func (f *Finder) follow(ctx context.Context, dir registry.Dir, state *followed) {
	meta, err := dir.Meta()
	alreadyPublished := meta.StartedAt == state.startedAt && state.ended
	if err != nil || meta.Owner == registry.OneShotOwner || alreadyPublished {
		return
	}
	state.startedAt = meta.StartedAt
	state.ended = meta.Status != registry.Running && max(meta.StartedAt, meta.EndedAt) < f.publishedThrough.Load()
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
	for pause := time.Millisecond; !state.ended && ctx.Err() == nil && dir.Alive(); pause = min(2*pause, 5*time.Second) {
		_ = client.Session{Dir: dir}.FollowEvents(ctx, state.seq, publish) // the lock tells what a break means
		wait, cancel := context.WithTimeout(ctx, pause)
		_ = dir.AwaitEnd(wait)
		cancel()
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
