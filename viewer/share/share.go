// Package share takes sessions beyond this machine: the listeners for the local network and for a
// tunnel, the tunnel itself, and the links that lead there. What is shared stands in the sessions'
// records; all that is here follows from them.
package share

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"sync"
	"time"

	"localterm/host/bus"
	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
)

const (
	// linger keeps a listener open after its last session, so that pages get the last screen.
	linger = 3 * time.Second
	// reconcileEvery notices what sends no event: a new address, and time that passed in sleep, where timers stand still.
	reconcileEvery = 5 * time.Second
	// hostTimeout is how long one stuck host may hold up the others.
	hostTimeout = 2 * time.Second
)

// Pages makes the handler of /view/ and /kill/, to which only the sessions that admit accepts exist.
type Pages func(admit func(registry.Meta) bool) http.Handler

// Manager keeps the listeners and the tunnel open for as long as something wants them.
type Manager struct {
	home        registry.Home
	events      *bus.Subscription
	lan, public *listener // only Run opens and closes them
	tunnel      *tunnel
	proxies     *proxies
	stale       chan struct{}
	requests    chan chan struct{} // each is closed after a reconcile

	mu        sync.Mutex
	shared    map[string]int // the sessions that may be shared, each with a count of its changes
	mounts    []mount
	addresses Addresses
}

// New makes a Manager beside the owner's listener on ownerPort. Nothing opens before Run.
func New(home registry.Home, events *bus.Bus, ownerPort int, pages Pages) *Manager {
	m := &Manager{
		home: home, events: events.Subscribe(), stale: make(chan struct{}, 1), requests: make(chan chan struct{}),
		shared: map[string]int{}, addresses: Addresses{PID: os.Getpid(), Port: ownerPort},
	}
	m.lan = m.newListener(LAN, "", pages)
	m.public = m.newListener(Tunnel, loopback, pages)
	m.tunnel = newTunnel(registry.Home(home.Path("helpers")), func(url, warning string) {
		m.publish(func(a *Addresses) {
			a.Tunnel = url
			a.TunnelWarning = warning
		})
	})
	m.proxies = &proxies{port: ownerPort, requests: make(chan chan struct{}), report: func(tailnet, local string) {
		m.publish(func(a *Addresses) {
			a.Tailnet = tailnet
			a.Local = local
		})
	}}
	return m
}

// Refresh has the Manager ask again what is wanted. It does not wait.
func (m *Manager) Refresh() {
	select {
	case m.stale <- struct{}{}:
	default:
	}
}

// requestRefresh has the goroutine that reads requests refresh its addresses, and waits for that.
func requestRefresh(ctx context.Context, requests chan<- chan struct{}) error {
	done := make(chan struct{})
	select {
	case requests <- done:
	case <-ctx.Done():
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Set says where a session is shared. path, if given, is the PATH on which the tunnel's program is looked up.
func (m *Manager) Set(ctx context.Context, session client.Session, where registry.Share, path string) error {
	if where.Tunnel {
		m.tunnel.retry(path)
	}
	_, err := session.SetAccess(ctx, wire.UpdateRequest{Share: &where})
	m.markChanged(session.ID())
	return err
}

// Links is a session's links, once the surfaces that it is shared on are up or have failed.
func (m *Manager) Links(ctx context.Context, session client.Session) (Links, error) {
	meta, err := session.Dir.Meta()
	if err == nil {
		err = requestRefresh(ctx, m.requests)
	}
	if err == nil && covers(meta.Share, Tunnel) {
		err = m.tunnel.await(ctx)
	}
	return m.Addresses().Links(meta), err
}

// Run works until ctx ends. The tunnel's program goes on after that, for the next supervisor to find.
func (m *Manager) Run(ctx context.Context) {
	var working sync.WaitGroup
	defer os.Remove(m.home.Path(addressFile))
	defer working.Wait()
	defer m.lan.close()
	defer m.public.close()
	m.markAllChanged()
	working.Go(func() { m.follow(ctx) })
	working.Go(func() { m.proxies.run(ctx) })
	due := m.reconcile(ctx)
	working.Go(func() { m.tunnel.run(ctx) }) // only now does it know whether to keep a tunnel that it finds
	for {
		select {
		case <-ctx.Done():
			return
		case done := <-m.requests:
			due = m.reconcile(ctx)
			close(done)
		case <-m.stale:
			due = m.reconcile(ctx)
		case <-due:
			due = m.reconcile(ctx)
		}
	}
}

func (m *Manager) follow(ctx context.Context) {
	for {
		event, err := m.events.Next(ctx)
		switch {
		case errors.Is(err, bus.ErrMissed):
			m.markAllChanged()
		case err != nil:
			return
		case event.Type == wire.EventCreated, event.Type == wire.EventUpdated, event.Type == wire.EventExited:
			m.markChanged(event.Session)
		}
	}
}

func (m *Manager) markAllChanged() {
	ids, _ := m.home.IDs() // a folder that cannot be read shares nothing
	m.markChanged(ids...)
}

// markChanged has these sessions' records read at the next reconcile.
func (m *Manager) markChanged(ids ...string) {
	m.mu.Lock()
	for _, id := range ids {
		m.shared[id]++
	}
	m.mu.Unlock()
	m.Refresh()
}

// reconcile opens and closes what must be, and says when to look again.
func (m *Manager) reconcile(ctx context.Context) (due <-chan time.Time) {
	shares := m.sessionShares(ctx)
	for _, mount := range m.mounted() {
		shares = append(shares, mount.wanted())
	}
	var next time.Time
	sooner := func(at time.Time) {
		if at.After(time.Now()) && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	for _, l := range []*listener{m.lan, m.public} {
		wanted := false
		for _, share := range shares {
			if covers(share, l.surface) {
				wanted = true
				sooner(time.UnixMilli(share.Until))
			}
		}
		l.openOrClose(ctx, wanted)
		if wanted || l.port != 0 {
			sooner(time.Now().Add(reconcileEvery))
			sooner(l.closeAt)
		}
	}
	m.tunnel.setPort(m.public.port)
	origin, warning := lanOrigin(m.lan)
	m.publish(func(a *Addresses) {
		a.LAN = origin
		a.LANPort = m.lan.port
		a.LANWarning = warning
		if m.public.err != nil {
			a.TunnelWarning = m.public.err.Error()
		}
	})
	if next.IsZero() {
		return nil
	}
	return time.After(time.Until(next))
}

// sessionShares is where the running sessions are shared. It also ends the shares whose time is up.
func (m *Manager) sessionShares(ctx context.Context) (shares []registry.Share) {
	m.mu.Lock()
	shared := maps.Clone(m.shared)
	m.mu.Unlock()
	for id, changes := range shared {
		session := client.Session{Dir: m.home.Dir(id)}
		meta, err := session.Dir.Meta()
		switch {
		case err != nil || meta.Share == registry.Share{}:
		case Expired(meta.Share):
			expire(ctx, session)
		case meta.Status == registry.Running:
			shares = append(shares, meta.Share)
			continue
		}
		m.mu.Lock()
		if m.shared[id] == changes {
			delete(m.shared, id)
		}
		m.mu.Unlock()
	}
	return shares
}

// expire tells the session's open pages. New requests go by the clock, whether or not this works.
func expire(ctx context.Context, session client.Session) {
	ctx, cancel := context.WithTimeout(ctx, hostTimeout)
	defer cancel()
	if _, err := session.SetAccess(ctx, wire.UpdateRequest{Share: &registry.Share{}}); err != nil {
		slog.Warn("the end of a share is not recorded", "session", session.ID(), "err", err)
	}
}

// Expired says whether a share's time is up, by the wall clock.
func Expired(s registry.Share) bool { return s.Until != 0 && time.Now().UnixMilli() >= s.Until }

// IsShared says whether a session can be reached beyond this machine at this moment.
func IsShared(meta registry.Meta) bool {
	return covers(meta.Share, LAN) || covers(meta.Share, Tunnel)
}

// covers says whether a share includes a surface at this moment.
func covers(s registry.Share, surface string) bool {
	includes := (surface == LAN && s.LAN) || (surface == Tunnel && s.Tunnel)
	return includes && !Expired(s)
}
