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
	// heartbeat is the longest time between two frames. The page takes a longer silence for a broken connection.
	heartbeat = 5 * time.Second
	// pageTimeout is how long a page may take to read a frame or to answer a ping.
	pageTimeout = 30 * time.Second

	// A page gets bytesPerSecond in the long run, and may be burst ahead of that.
	bytesPerSecond = 80_000
	burst          = 400 * time.Millisecond
)

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request, a access) error {
	conn, err := socket.Accept(w, r)
	if err != nil {
		return nil //nolint:nilerr // Accept has answered
	}
	defer conn.Drop()
	f, leave := s.join(a.session)
	defer leave()

	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	workers.Go(func() {
		defer cancel()
		readFitRequests(ctx, conn, a)
	})
	workers.Go(func() {
		defer cancel()
		for pause(ctx, heartbeat) {
			if !a.stillAllowed() || withPageTimeout(ctx, conn.Ping) != nil {
				return
			}
		}
	})
	workers.Go(func() {
		a.session.Attend(ctx)
		for pause(ctx, heartbeat) {
			a.session.Attend(ctx) // the session may have been revived
		}
	})
	s.push(ctx, conn, f, a)
	return nil
}

func withPageTimeout(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	return work(ctx)
}

// push keeps a page up to date until it leaves or loses its access. One that lags skips to the latest snapshot.
func (s *Server) push(ctx context.Context, conn *socket.Conn, f *feed, a access) {
	var budgetUsedUntil time.Time
	quiet := time.NewTimer(heartbeat)
	defer quiet.Stop()
	send := func(next *frame) bool {
		data, _ := json.Marshal(next) // a frame always encodes
		if withPageTimeout(ctx, func(ctx context.Context) error { return conn.WriteText(ctx, data) }) != nil {
			return false
		}
		quiet.Reset(heartbeat)
		cost := time.Duration(len(data)) * time.Second / bytesPerSecond
		owed := max(time.Until(budgetUsedUntil), 0) + cost
		budgetUsedUntil = time.Now().Add(owed)
		return pause(ctx, min(owed-burst, heartbeat))
	}
	filter := watcherFilter{server: s}
	d := differ{role: a.role}
	for {
		now, changed := f.current()
		hasNewRecord := now.meta != nil && now.meta != d.sent.meta
		if hasNewRecord && a.roleIn(*now.meta) != a.role && !a.stillAllowed() {
			return
		}
		if a.role == watcher {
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
