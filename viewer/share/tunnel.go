package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
)

const (
	// connectTimeout is how long a provider has to come up.
	connectTimeout = 20 * time.Second
	firstBackOff   = time.Second
	lastBackOff    = 2 * time.Minute
)

// A tunnel keeps one provider running, as a host in a state folder of its own, while it has a port to point at.
type tunnel struct {
	home   registry.Home
	report func(origin, warning string)

	mu         sync.Mutex
	port       int // 0 while none is wanted
	path       string
	cancel     context.CancelFunc // ends the work for the port before
	up         bool
	retryAsked bool          // somebody has asked for the tunnel since this attempt began
	settled    chan struct{} // closed while the tunnel is up, unwanted or between attempts
	retryNow   chan struct{}
}

func newTunnel(home registry.Home, report func(origin, warning string)) *tunnel {
	t := &tunnel{home: home, report: report, cancel: func() {}, settled: make(chan struct{}), retryNow: make(chan struct{}, 1)}
	close(t.settled)
	return t
}

// setSettled is called with mu held.
func (t *tunnel) setSettled(settled bool) {
	select {
	case <-t.settled:
		if !settled {
			t.settled = make(chan struct{})
		}
	default:
		if settled {
			close(t.settled)
		}
	}
}

// setPort says which port the tunnel is for, or 0 for none.
func (t *tunnel) setPort(port int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if port != t.port {
		t.port = port
		t.up = false
		t.cancel()
		t.setSettled(port == 0)
		t.report("", "")
	}
}

// retry has a tunnel that is down tried again at once, with the programs on path.
func (t *tunnel) retry(path string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.path = cmp.Or(path, t.path)
	if t.port != 0 && !t.up {
		t.retryAsked = true
		t.setSettled(false)
		select {
		case t.retryNow <- struct{}{}:
		default:
		}
	}
}

func (t *tunnel) await(ctx context.Context) error {
	t.mu.Lock()
	settled := t.settled
	t.mu.Unlock()
	select {
	case <-settled:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// reportAttempt tells how an attempt went, unless the port has changed since.
func (t *tunnel) reportAttempt(portCtx context.Context, origin, warning string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if portCtx.Err() == nil {
		t.report(origin, warning)
		t.up = origin != ""
		t.setSettled(t.up || !t.retryAsked)
	}
}

func (t *tunnel) run(ctx context.Context) {
	for ctx.Err() == nil {
		portCtx, cancel := context.WithCancel(ctx)
		t.mu.Lock()
		port := t.port
		t.cancel = cancel
		t.mu.Unlock()
		if port == 0 {
			t.removeHosts(ctx, 0)
		} else {
			t.keepUp(portCtx, port)
		}
		<-portCtx.Done()
	}
}

func (t *tunnel) keepUp(ctx context.Context, port int) {
	for backOff := firstBackOff; ctx.Err() == nil; backOff = min(2*backOff, lastBackOff) {
		host, origin, failures := t.connect(ctx, port)
		warning := ""
		if origin == "" {
			warning = "there is no tunnel (" + strings.Join(failures, "; ") + "): install cloudflared or check the network, " +
				"then run `localterm share ID --tunnel`; --lan needs neither"
		} else if len(failures) > 0 {
			warning = "the tunnel goes through Pinggy, whose links last an hour and show this machine's IP address (" + strings.Join(failures, "; ") + ")"
		}
		t.reportAttempt(ctx, origin, warning)
		if origin != "" {
			began := time.Now()
			awaitEnd(ctx, host)
			if time.Since(began) > lastBackOff {
				backOff = firstBackOff
			}
			warning = "the tunnel has ended, and comes back under a new name: run `localterm urls` again in a moment"
			t.reportAttempt(ctx, "", warning)
		}
		if ctx.Err() == nil {
			slog.Warn(warning, "retry", backOff)
		}
		select {
		case <-ctx.Done():
		case <-t.retryNow:
		case <-time.After(backOff):
		}
	}
}

// connect takes over the tunnel that an earlier supervisor has left, or else starts the first that works.
func (t *tunnel) connect(ctx context.Context, port int) (host client.Session, origin string, failures []string) {
	left := t.removeHosts(ctx, port)
	t.mu.Lock()
	if t.path == "" && left.Path != "" { // whoever asked for it found it there
		t.path = filepath.Dir(left.Path) + string(filepath.ListSeparator) + os.Getenv("PATH")
	}
	path := cmp.Or(t.path, os.Getenv("PATH"))
	t.retryAsked = false
	t.mu.Unlock()
	for _, p := range providers() {
		host = client.Session{Dir: t.home.Dir(left.ID)}
		if filepath.Base(left.Cmd) == p.program {
			if origin, err := readOrigin(ctx, host, p); err == nil {
				return host, origin, nil
			}
		}
	}
	for _, p := range providers() {
		t.removeHosts(ctx, 0)
		if ctx.Err() != nil {
			break
		}
		host, err := p.start(t.home, path, port)
		if err == nil {
			origin, err = readOrigin(ctx, host, p)
		}
		if err == nil {
			select {
			case <-ctx.Done():
			case <-time.After(p.dnsLag):
			}
			return host, origin, failures
		}
		failures = append(failures, fmt.Sprintf("%s: %v", p.program, err))
	}
	t.removeHosts(ctx, 0)
	return host, "", failures
}

// removeHosts ends and removes the tunnel's hosts, except one that runs and points at port, which it returns.
// Once ctx has ended it removes none, so that the next supervisor finds them.
func (t *tunnel) removeHosts(ctx context.Context, port int) (kept registry.Meta) {
	metas, _, _ := t.home.List() // there may be no folder yet
	for _, meta := range metas {
		pointsThere := slices.ContainsFunc(meta.Args, func(arg string) bool { return strings.HasSuffix(arg, target(port)) })
		if pointsThere && meta.Status == registry.Running && kept.ID == "" {
			kept = meta
		} else if ctx.Err() == nil {
			host := client.Session{Dir: t.home.Dir(meta.ID)}
			_, err := host.Kill(ctx)
			if err := cmp.Or(err, host.Remove()); err != nil {
				slog.Warn("a tunnel is not cleared away", "folder", host.Dir, "err", err)
			}
		}
	}
	return kept
}

// readOrigin reads a provider's output from its start, until that has an origin that works.
func readOrigin(ctx context.Context, host client.Session, p provider) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	outputParser := newOutputParser(p)
	works := errors.New("it works") // ends Follow
	err := host.Follow(ctx, client.TailQuery{}, func(tail client.Tail) error {
		if outputParser.read(tail.Lines) && !tail.Ended {
			return works
		}
		return nil
	})
	printed := cmp.Or(outputParser.last, "it printed nothing")
	switch {
	case errors.Is(err, works):
		return outputParser.found, nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("not connected after %v: %.300s", connectTimeout, printed)
	}
	return "", cmp.Or(err, fmt.Errorf("it ended: %.300s", printed))
}

func awaitEnd(ctx context.Context, host client.Session) {
	for ctx.Err() == nil && host.Dir.Alive() {
		_ = host.FollowEvents(ctx, 0, func(wire.Event) {}) // returns when the connection ends; Alive then says whether the host did
		pause, cancel := context.WithTimeout(ctx, time.Second)
		_ = host.Dir.AwaitEnd(pause)
		cancel()
	}
}
