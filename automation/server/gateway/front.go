package gateway

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"localterm/automation/server/control"
	"localterm/registry"
	"localterm/viewer/desktop"
	"localterm/viewer/guard"
)

// What configures a Front.
const (
	TokenVariable   = "LOCALTERM_API_TOKEN"
	AddressVariable = "LOCALTERM_API_ADDR"
	DefaultAddress  = "127.0.0.1:8787"
)

// Listen binds an address for a Front. It has no TLS, so that must be a loopback one.
func Listen(address string) (net.Listener, error) {
	if port, ok := strings.CutPrefix(address, "localhost:"); ok {
		address = "127.0.0.1:" + port
	}
	parsed, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, fmt.Errorf("%.200q is not a loopback address with a port, such as %s", address, DefaultAddress)
	}
	if !parsed.Addr().IsLoopback() {
		return nil, fmt.Errorf("%s is not a loopback address, and the gateway has no TLS: reach it through `ssh -L`", parsed.Addr())
	}
	return net.Listen("tcp", parsed.String())
}

// A Front serves the web-control page, and passes /v1 on to the supervisor as the owner. It keeps
// no state, so either can be restarted without the other.
type Front struct {
	Home  registry.Home
	Token string // "" lets everyone in
}

// Serve answers on listener until ctx ends.
func (f Front) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: f, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute}
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (f Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer allowDuplex(w, r)()
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	var err error
	switch foreign := guard.Foreign(r); {
	case foreign != "":
		err = refuse(http.StatusForbidden, "forbidden: %s", foreign)
	case r.URL.Path == "/" && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		desktop.ServeControl(w)
	case !f.isAuthorized(r):
		w.Header().Set("WWW-Authenticate", "Bearer")
		err = refuse(http.StatusUnauthorized, "the bearer token is missing or wrong: it is the gateway's %s", TokenVariable)
	case !strings.HasPrefix(r.URL.Path, Path) || strings.Contains(r.URL.Path, ".."):
		err = refuse(http.StatusNotFound, "only / and %s are served here", Path)
	default:
		err = f.proxy(w, r)
	}
	if err != nil {
		writeError(w, err)
	}
}

func (f Front) isAuthorized(r *http.Request) bool {
	scheme, shown, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	matches := subtle.ConstantTimeCompare([]byte(strings.TrimSpace(shown)), []byte(f.Token)) == 1
	return f.Token == "" || (strings.EqualFold(scheme, "Bearer") && matches)
}

func (f Front) proxy(w http.ResponseWriter, r *http.Request) (failure error) {
	supervisor, err := control.Ensure(r.Context(), f.Home, control.StartTimeout)
	token, tokenError := f.Home.Token(false)
	if err := cmp.Or(err, tokenError); err != nil {
		return refuse(http.StatusServiceUnavailable, "%v", err)
	}
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL = &url.URL{Scheme: "http", Host: fmt.Sprint(control.Address, ":", supervisor.Port), Path: r.URL.Path}
			p.Out.Host = ""
			p.Out.Header = http.Header{"Authorization": {"Bearer " + token}}
			p.Out.Header.Set(versionHeader, r.Header.Get(versionHeader))
		},
		ModifyResponse: func(reply *http.Response) error {
			for name := range w.Header() { // or they would be there twice
				reply.Header.Del(name)
			}
			return nil
		},
		Transport:     &http.Transport{DisableKeepAlives: true},
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0), // of streams that break, which their clients see
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) {
			failure = refuse(http.StatusBadGateway, "the supervisor does not answer: %v", err)
		},
	}
	passed := r.WithContext(r.Context())
	passed.Body = io.NopCloser(r.Body) // closing it would wait for a client that has more to send
	proxy.ServeHTTP(w, passed)
	return failure
}
