package share

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"localterm/host/bus"
	"localterm/registry"
	"localterm/registry/testkit"
)

func TestMountKeepsAListenerOpenWhileWanted(t *testing.T) {
	t.Setenv("PATH", t.TempDir()) // no proxy's program is asked
	m := New(registry.Home(t.TempDir()), bus.New(), 1, func(func(registry.Meta) bool) http.Handler { return http.NotFoundHandler() })
	var wanted atomic.Pointer[registry.Share]
	wanted.Store(&registry.Share{})
	m.Mount("/hooks/", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), func() registry.Share { return *wanted.Load() })
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { m.Run(ctx) })
	defer running.Wait()
	defer cancel()

	settle := func() (lan string) {
		if err := cmp.Or(requestRefresh(ctx, m.requests), m.tunnel.await(ctx)); err != nil {
			t.Fatal(err)
		}
		lan = m.Addresses().LAN
		return lan
	}
	answers := func(path string, want int) {
		t.Helper()
		reply, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d%s", m.Addresses().LANPort, path))
		if err != nil {
			t.Fatal(err)
		}
		reply.Body.Close()
		if reply.StatusCode != want {
			t.Errorf("%s: got %d, want %d", path, reply.StatusCode, want)
		}
	}
	if lan := settle(); lan != "" {
		t.Fatalf("%s is open unasked", lan)
	}
	wanted.Store(&registry.Share{LAN: true})
	if settle() == "" {
		t.Fatal("no listener is open")
	}
	answers("/hooks/a", 200)
	answers("/hooks/%2e%2e/a", 404)
	answers("/a", 404)
	wanted.Store(&registry.Share{})
	m.Refresh()
	testkit.Eventually(t, "the listener to close", func() bool { return m.Addresses().LANPort == 0 })
}

func TestBannerTakesOnlyAnOriginThatWorks(t *testing.T) {
	const registered = "INF Registered tunnel connection"
	cloudflared, ssh := providers()[0], providers()[1]
	for _, test := range []struct {
		provider
		lines []string
		want  string
	}{
		{cloudflared, []string{"|  https://a-b-c.trycloudflare.com  |", registered}, "https://a-b-c.trycloudflare.com"},
		{cloudflared, []string{"|  https://a-b-c.trycloudflare.com  |"}, ""},
		{cloudflared, []string{`Post "https://api.trycloudflare.com/tunnel"`, registered}, ""},
		{ssh, []string{"https://dashboard.pinggy.io", "http://a.free.pinggy.net", "https://a.free.pinggy.net"}, "https://a.free.pinggy.net"},
		{ssh, []string{"https://r-1-2-3-4.a.free.pinggy.link"}, "https://r-1-2-3-4.a.free.pinggy.link"},
		{ssh, []string{"https://a.pinggy.link.example.org"}, ""},
	} {
		got, b := "", newOutputParser(test.provider)
		if b.read(test.lines) {
			got = b.found
		}
		if got != test.want {
			t.Errorf("%q: got %q, want %q", test.lines, got, test.want)
		}
	}
}
