//go:build linux

package main

import (
	"context"
	"io"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/creack/pty"

	"localterm/automation/server/control"
	"localterm/viewer/socket"
)

// A viewer watches a session until that ends.
type viewer interface {
	// stop makes it read nothing for a while.
	stop(length time.Duration) (hit bool)
}

type processViewer struct{ *exec.Cmd }

func (v processViewer) stop(length time.Duration) bool {
	time.AfterFunc(length, func() { _ = v.Process.Signal(syscall.SIGCONT) }) // it may have ended
	return v.Process != nil && v.Process.Signal(syscall.SIGSTOP) == nil
}

// watch gives a session a follower whose lines are checked, a terminal, a phone and a raw websocket.
func (s *session) watch(ctx context.Context, token string) {
	follower, attached := s.command(ctx, "tail", "--follow", "--since", "0", s.id), s.command(ctx, "attach", "--read-only", s.id)
	follower.Stdout = &s.followed
	if s.manages(follower.Start()) {
		s.viewers = append(s.viewers, processViewer{follower})
		s.watching.Go(func() { _ = follower.Wait() }) // its lines tell how it has fared
	}
	if terminal, err := pty.StartWithSize(attached, &pty.Winsize{Cols: 120, Rows: 32}); s.manages(err) {
		s.viewers = append(s.viewers, processViewer{attached})
		s.watching.Go(func() {
			defer terminal.Close()
			_, _ = io.Copy(io.Discard, terminal) // it ends with an error, when the viewer does
			_ = attached.Wait()
		})
	}
	for _, path := range []string{"/view/" + token + "/socket", "/pty/" + s.id + "/connect"} {
		page := &pageViewer{}
		s.viewers = append(s.viewers, page)
		go page.read(ctx, s.round, path)
	}
}

// A pageViewer is a websocket through the supervisor, which comes back whenever that does.
type pageViewer struct{ stoppedUntil atomic.Int64 }

func (v *pageViewer) stop(length time.Duration) bool {
	v.stoppedUntil.Store(time.Now().Add(length).UnixMilli())
	return true
}

func (v *pageViewer) read(ctx context.Context, r *round, path string) {
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		supervisor, ok := control.Find(r.home)
		if !ok {
			continue
		}
		conn, _, err := socket.Dial(ctx, supervisor.URL()+path, nil)
		if err != nil {
			continue
		}
		r.count("websockets opened", 1)
		for conn.Limit(64 << 20); err == nil; _, _, err = conn.Read(ctx) {
			time.Sleep(time.Until(time.UnixMilli(v.stoppedUntil.Load())))
		}
		conn.Drop()
	}
}
