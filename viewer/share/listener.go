package share

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"localterm/registry"
)

const loopback = "127.0.0.1"

// A listener serves the LAN or the tunnel. It knows only the sessions that are shared on its surface.
type listener struct {
	home          registry.Home
	surface, host string
	handler       http.Handler

	port    int // 0 while it is closed
	err     error
	closeAt time.Time // set while it lingers
	stop    func()
}

type mount struct {
	prefix  string
	handler http.Handler
	wanted  func() registry.Share
}

// Mount puts handler on the listeners, for the paths that start with prefix, and keeps those open
// that wanted names. Call Refresh when its answer changes.
func (m *Manager) Mount(prefix string, handler http.Handler, wanted func() registry.Share) {
	m.mu.Lock()
	m.mounts = append(m.mounts, mount{prefix, handler, wanted})
	m.mu.Unlock()
	m.Refresh()
}

func (m *Manager) mounted() []mount {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clip(m.mounts)
}

func (m *Manager) newListener(surface, host string, pages Pages) *listener {
	sessions := pages(func(meta registry.Meta) bool { return covers(meta.Share, surface) })
	find := func(r *http.Request) http.Handler {
		// Match the path as it was sent, and refuse one that a router could resolve to another.
		under := func(prefix string) bool {
			return strings.HasPrefix(r.URL.EscapedPath(), prefix) && !strings.Contains(r.URL.Path, "..")
		}
		if under("/view/") || under("/kill/") {
			return sessions
		}
		for _, mount := range m.mounted() {
			if under(mount.prefix) {
				return mount.handler
			}
		}
		return http.NotFoundHandler()
	}
	return &listener{home: m.home, surface: surface, host: host, handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("X-Robots-Tag", "noindex")
		w.Header().Set("Cache-Control", "no-store")
		find(r).ServeHTTP(w, r)
	})}
}

// openOrClose opens a wanted listener, and closes one that has not been wanted for a while.
func (l *listener) openOrClose(ctx context.Context, wanted bool) {
	l.err = nil
	switch {
	case wanted:
		l.closeAt = time.Time{}
		if l.port == 0 {
			l.err = l.open(ctx)
		}
	case l.port == 0:
	case l.closeAt.IsZero():
		l.closeAt = time.Now().Add(linger)
	case !time.Now().Before(l.closeAt):
		l.close()
	}
}

// open tries the last port first, so that old links and a running tunnel go on working.
func (l *listener) open(ctx context.Context) error {
	socket, err := net.Listen("tcp", net.JoinHostPort(l.host, strconv.Itoa(l.home.LastPort(l.surface))))
	if err != nil {
		socket, err = net.Listen("tcp", net.JoinHostPort(l.host, "0"))
	}
	if err != nil {
		return fmt.Errorf("the %s listener cannot open: %w", l.surface, err)
	}
	l.port = socket.Addr().(*net.TCPAddr).Port
	if err := l.home.SetLastPorts(map[string]int{l.surface: l.port}); err != nil {
		slog.Warn("the port is not remembered", "err", err)
	}
	ctx, cancel := context.WithCancel(ctx) // it ends the websockets, which the server no longer knows of
	server := &http.Server{
		Handler: l.handler, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	served := make(chan error)
	go func() { served <- server.Serve(socket) }()
	l.stop = func() {
		cancel()
		server.Close()
		<-served
	}
	slog.Info("sharing", "surface", l.surface, "port", l.port)
	return nil
}

func (l *listener) close() {
	if l.port != 0 {
		l.stop()
		l.port = 0
		l.closeAt = time.Time{}
		slog.Info("no longer sharing", "surface", l.surface)
	}
}
