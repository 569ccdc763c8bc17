package phone

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"localterm/viewer/socket"
)

const (
	// heartbeat is how often a page hears something at least. The page counts on it.
	heartbeat = 5 * time.Second
	// patience is how long a page may take to read a frame or to answer a ping.
	patience = 30 * time.Second

	// A page gets bytesPerSecond in the long run, and may be burst ahead of that.
	bytesPerSecond = 80_000
	burst          = 400 * time.Millisecond
)

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request, v visit) error {
	conn, err := socket.Accept(w, r)
	if err != nil {
		return nil //nolint:nilerr // Accept has answered
	}
	defer conn.Drop()
	f, leave := s.join(v.session)
	defer leave()

	var beside sync.WaitGroup
	defer beside.Wait()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	beside.Go(func() {
		defer cancel()
		conn.Limit(1024)
		_, _, _ = conn.Read(ctx) // a page says nothing, so this lasts until it leaves
	})
	beside.Go(func() {
		defer cancel()
		for pause(ctx, heartbeat) && v.stillWelcome() && patiently(ctx, conn.Ping) == nil {
		}
	})
	beside.Go(func() {
		for v.session.Attend(ctx); pause(ctx, heartbeat); v.session.Attend(ctx) { // again, in case it is revived
		}
	})
	s.push(ctx, conn, f, v)
	return nil
}

func patiently(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return work(ctx)
}

// push keeps a page up to date until it leaves or is no longer welcome. One that lags skips to the latest picture.
func (s *Server) push(ctx context.Context, conn *socket.Conn, f *feed, v visit) {
	var paidUntil time.Time
	quiet := time.NewTimer(heartbeat)
	defer quiet.Stop()
	send := func(next *frame) bool {
		data, _ := json.Marshal(next) // a frame always encodes
		if patiently(ctx, func(ctx context.Context) error { return conn.WriteText(ctx, data) }) != nil {
			return false
		}
		quiet.Reset(heartbeat)
		paidUntil = time.Now().Add(max(time.Until(paidUntil), 0) + time.Duration(len(data))*time.Second/bytesPerSecond)
		return pause(ctx, min(time.Until(paidUntil)-burst, heartbeat))
	}
	filter := watcherFilter{server: s}
	for d := (differ{role: v.role}); ; {
		now, changed := f.look()
		if now.meta != nil && now.meta != d.sent.meta && v.roleIn(*now.meta) != v.role && !v.stillWelcome() {
			return
		}
		if v.role == watcher {
			var err error
			now, err = filter.apply(ctx, now)
			if err != nil {
				return // the page connects again
			}
		}
		if next := d.next(now); next != nil && !send(next) {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		case <-quiet.C:
			if !send(&frame{}) {
				return
			}
		}
	}
}
