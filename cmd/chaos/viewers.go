//go:build linux

package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"sync"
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

// viewers is all that watch one session, from its start or from a reboot on.
type viewers struct {
	all       []viewer
	started   time.Time
	followed  bytes.Buffer
	processes sync.WaitGroup
	cancel    context.CancelFunc
}

// startViewers gives a session a follower, a terminal, a phone, a watch-only phone and a raw websocket.
func (s *session) startViewers() {
	ctx, cancel := context.WithCancel(context.Background())
	v := &viewers{started: time.Now(), cancel: cancel}
	s.betweenReboots(func() {
		s.startFollower(ctx, v)
		s.startTerminal(ctx, v)
	})
	pages := []*pageViewer{
		{path: "/view/" + s.token + "/socket"},
		{path: "/view/" + s.watchToken + "/socket", onFrame: s.checkWatcherFrame},
		{path: "/pty/" + s.id + "/connect"},
	}
	for _, page := range pages {
		v.all = append(v.all, page)
		go page.read(ctx, s.round)
	}
	s.viewers.Store(v)
}

func (s *session) startFollower(ctx context.Context, v *viewers) {
	follower := s.cli(ctx, "tail", "--follow", "--since", "0", s.id)
	follower.Stdout = &v.followed
	if !s.succeeded(follower.Start()) {
		return
	}
	v.all = append(v.all, processViewer{follower})
	v.processes.Go(func() { _ = follower.Wait() }) // its lines tell how it has fared
}

func (s *session) startTerminal(ctx context.Context, v *viewers) {
	attach := s.cli(ctx, "attach", s.id)
	terminal, err := pty.StartWithSize(attach, &pty.Winsize{Cols: 120, Rows: 32})
	if !s.succeeded(err) {
		return
	}
	v.all = append(v.all, processViewer{attach})
	attached, detach := context.WithCancel(ctx)
	v.processes.Go(func() {
		defer terminal.Close()
		defer detach()
		if awaitText(terminal, "count$") && s.hasPerson {
			v.processes.Go(func() { s.typeAsPerson(attached, terminal) })
		}
		_, _ = io.Copy(io.Discard, terminal) // it ends with an error, when the viewer does
		_ = attach.Wait()
	})
}

// awaitText reads until a terminal has got text.
func awaitText(terminal *os.File, text string) (found bool) {
	var got []byte
	buffer := make([]byte, 4096)
	for !bytes.Contains(got, []byte(text)) {
		n, err := terminal.Read(buffer)
		if err != nil {
			return false
		}
		got = append(got, buffer[:n]...)
	}
	return true
}

func (s *session) stopViewers() {
	v := s.viewers.Load()
	v.cancel()
	v.processes.Wait()
}

// awaitViewers expects them to end by themselves, as their session has.
func (s *session) awaitViewers() {
	v := s.viewers.Load()
	defer v.cancel()
	timeout := time.AfterFunc(s.timeout, v.cancel)
	v.processes.Wait()
	if !timeout.Stop() {
		s.fail(checkLeftovers, "a viewer has outlived %s", s.id)
	}
}

type processViewer struct{ *exec.Cmd }

func (v processViewer) stop(length time.Duration) bool {
	err := v.Process.Signal(syscall.SIGSTOP)
	time.AfterFunc(length, func() { _ = v.Process.Signal(syscall.SIGCONT) }) // it may have ended
	return err == nil
}

// A pageViewer is a websocket through the supervisor, which comes back whenever that does.
type pageViewer struct {
	path         string
	onFrame      func([]byte) // may be nil
	stoppedUntil atomic.Int64
}

func (v *pageViewer) stop(length time.Duration) bool {
	v.stoppedUntil.Store(time.Now().Add(length).UnixMilli())
	return true
}

func (v *pageViewer) read(ctx context.Context, r *round) {
	for sleep(ctx, 200*time.Millisecond) {
		supervisor, ok := control.Find(r.home)
		if !ok {
			continue
		}
		conn, _, err := socket.Dial(ctx, supervisor.URL()+v.path, nil)
		if err != nil {
			continue
		}
		r.count("websockets opened", 1)
		v.readFrames(ctx, conn)
	}
}

func (v *pageViewer) readFrames(ctx context.Context, conn *socket.Conn) {
	defer conn.Drop()
	conn.Limit(64 << 20)
	for {
		time.Sleep(time.Until(time.UnixMilli(v.stoppedUntil.Load())))
		frame, _, err := conn.Read(ctx)
		if err != nil {
			return
		}
		if v.onFrame != nil {
			v.onFrame(frame)
		}
	}
}
