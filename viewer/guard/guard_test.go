package guard

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"localterm/registry"
)

const (
	ownerOrigin = "http://127.0.0.1:3417"
	unknownUser = -1
)

type headers = map[string]string

// A fixture is a guard over a fresh home. Its requests stay in memory.
type fixture struct {
	*Guard
	t     *testing.T
	token string
}

func newFixture(t *testing.T, config string) *fixture {
	t.Helper()
	home := registry.Home(t.TempDir())
	token, err := home.Token(false)
	if err != nil {
		t.Fatal(err)
	}
	if config != "" {
		if err := os.WriteFile(home.Path("config.json"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return &fixture{Guard: &Guard{home: home}, t: t, token: token}
}

// newRequest makes a request from a connection of the user with this uid.
func newRequest(method, path, body string, uid int, header headers) *http.Request {
	lookUp := func() (int, error) {
		if uid == unknownUser {
			return 0, errNoPeer
		}
		return uid, nil
	}
	ctx := context.WithValue(context.Background(), peerKey{}, lookUp)
	r := httptest.NewRequestWithContext(ctx, method, ownerOrigin+path, strings.NewReader(body))
	for name, value := range header {
		r.Header.Set(name, value)
	}
	if host, ok := header["Host"]; ok {
		r.Host = host
	}
	return r
}

func reply(text string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) })
}

func (f *fixture) serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	f.Wrap(reply("let in"), "/view/").ServeHTTP(w, r)
	return w
}

func (f *fixture) useLink(link string, header headers) *httptest.ResponseRecorder {
	path, code, _ := strings.Cut(link, "#")
	return f.serve(newRequest(http.MethodPost, path, code, unknownUser, header))
}

// logIn returns the Cookie header of a browser that has used a login link.
func (f *fixture) logIn() string {
	f.t.Helper()
	cookie, err := http.ParseSetCookie(f.useLink(f.NewLogin(), nil).Header().Get("Set-Cookie"))
	if err != nil || !cookie.HttpOnly {
		f.t.Fatalf("a login gives the cookie %v (%v)", cookie, err)
	}
	return cookie.Name + "=" + cookie.Value
}

func TestWhoGetsIn(t *testing.T) {
	const (
		required = `{"version":1,"requireToken":true}`
		listed   = `{"version":1,"allowedOrigins":["https://App.example/","null"]}`
		bearer   = "Bearer TOKEN"
	)
	owner := os.Geteuid()
	other := owner + 1
	for _, c := range []struct {
		name, config, path string
		uid                int
		header             headers // TOKEN and COOKIE stand for the real ones, as in path
		want               int
	}{
		{name: "the owner's curl", uid: owner, want: 200},
		{name: "the owner's page", uid: owner, header: headers{"Origin": ownerOrigin, "Sec-Fetch-Site": "same-origin"}, want: 200},
		{name: "a name under localhost", uid: owner, header: headers{"Host": "localterm.localhost:3417"}, want: 200},
		{name: "another user", uid: other, want: 403},
		{name: "a user who cannot be found", uid: unknownUser, want: 403},
		{name: "another host name", uid: owner, header: headers{"Host": "localhost.example"}, want: 403},
		{name: "another site's page", uid: owner, header: headers{"Origin": "https://site.example"}, want: 403},
		{name: "a page on another port", uid: owner, header: headers{"Origin": "http://127.0.0.1:8080"}, want: 403},
		{name: "a sandboxed page", uid: owner, header: headers{"Origin": "null"}, want: 403},
		{name: "another site's image", uid: owner, header: headers{"Sec-Fetch-Site": "cross-site"}, want: 403},
		{name: "a proxy", uid: owner, header: headers{"X-Forwarded-For": "192.0.2.1"}, want: 403},
		{name: "a tunnel", uid: owner, header: headers{"Cf-Ray": "1"}, want: 403},

		{name: "another user with the token", uid: other, header: headers{"Authorization": bearer}, want: 200},
		{name: "the token in the query", path: "/api?token=TOKEN", uid: other, want: 200},
		{name: "a proxy with the token", uid: other, header: headers{"Authorization": bearer, "Host": "pc.example", "Via": "proxy"}, want: 200},
		{name: "another site with the token", uid: owner, header: headers{"Authorization": bearer, "Origin": "https://site.example"}, want: 403},
		{name: "the owner with a wrong token", uid: owner, header: headers{"Authorization": "Bearer wrong"}, want: 401},
		{name: "an empty token", path: "/api?token=", uid: owner, want: 401},
		{name: "another scheme", uid: owner, header: headers{"Authorization": "Basic TOKEN"}, want: 401},

		{name: "a login through a proxy", uid: other, header: headers{"Cookie": "COOKIE", "Host": "pc.example", "Via": "proxy"}, want: 200},
		{name: "a login from another site", uid: owner, header: headers{"Cookie": "COOKIE", "Sec-Fetch-Site": "same-site"}, want: 403},
		{name: "a wrong cookie", uid: other, header: headers{"Cookie": "localterm_1=wrong"}, want: 403},

		{name: "required and missing", config: required, uid: owner, want: 401},
		{name: "required and given", config: required, uid: owner, header: headers{"Authorization": bearer}, want: 200},
		{name: "required and logged in", config: required, uid: owner, header: headers{"Cookie": "COOKIE"}, want: 200},
		{name: "damaged settings", config: "{", uid: owner, want: 401},

		{name: "a listed site with the token", config: listed, header: headers{"Authorization": bearer, "Origin": "https://app.example"}, want: 200},
		{name: "a listed site with a login", config: listed, uid: owner, header: headers{"Cookie": "COOKIE", "Origin": "https://app.example"}, want: 401},
		{name: "null cannot be listed", config: listed, header: headers{"Authorization": bearer, "Origin": "null"}, want: 403},

		{name: "a path with its own token", config: required, path: "/view/abc", uid: other, want: 200},
		{name: "a path that leaves it", path: "/view/../api", uid: other, want: 403},
		{name: "an escaped path that leaves it", path: "/view/%2e%2e/api", uid: other, want: 403},
		{name: "an escaped slash", path: "/view%2Fabc", uid: other, want: 403},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, c.config)
			fill := strings.NewReplacer("TOKEN", f.token, "COOKIE", f.logIn()).Replace
			header := headers{}
			for name, value := range c.header {
				header[name] = fill(value)
			}
			w := f.serve(newRequest(http.MethodGet, fill(c.path), "", c.uid, header))
			wasLetIn := strings.Contains(w.Body.String(), "let in")
			if w.Code != c.want || wasLetIn != (c.want == http.StatusOK) {
				t.Errorf("got %d %q, want %d", w.Code, w.Body, c.want)
			}
		})
	}
}

func TestOnlyAListedOriginPassesAPreflight(t *testing.T) {
	f := newFixture(t, `{"version":1,"allowedOrigins":["https://app.example"]}`)
	for origin, want := range map[string]int{"https://app.example": 204, "https://site.example": 403} {
		header := headers{"Origin": origin, "Access-Control-Request-Method": "POST"}
		w := f.serve(newRequest(http.MethodOptions, "/api", "", os.Geteuid(), header))
		allowed := w.Header().Get("Access-Control-Allow-Origin") == origin
		if w.Code != want || allowed != (want == http.StatusNoContent) {
			t.Errorf("%s: got %d with %v, want %d", origin, w.Code, w.Header(), want)
		}
	}
}

func TestALoginLinkWorksOnce(t *testing.T) {
	f := newFixture(t, "")
	expect := func(what, link string, header headers, want int) {
		t.Helper()
		if got := f.useLink(link, header).Code; got != want {
			t.Errorf("%s: got %d, want %d", what, got, want)
		}
	}
	link := f.NewLogin()
	expect("a wrong code", link+"0", nil, http.StatusForbidden)
	expect("another site", link, headers{"Origin": "https://site.example"}, http.StatusForbidden)
	expect("the first use", link, nil, http.StatusNoContent)
	expect("the second use", link, nil, http.StatusForbidden)

	link = f.NewLogin()
	for hash, unused := range f.logins.links {
		unused.expires = time.Now().Add(-time.Second)
		f.logins.links[hash] = unused
	}
	expect("an expired link", link, nil, http.StatusForbidden)
}

func TestRotationEndsWhatTheOldTokenOpened(t *testing.T) {
	f := newFixture(t, "")
	oldBearer := headers{"Authorization": "Bearer " + f.token}
	oldLogin := headers{"Cookie": f.logIn()}
	cancelled := false
	stream := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, err := f.home.Token(true); err != nil {
			t.Fatal(err)
		}
		for _, header := range []headers{oldBearer, oldLogin} {
			if w := f.serve(newRequest(http.MethodGet, "/api", "", unknownUser, header)); w.Code == http.StatusOK {
				t.Errorf("%v still gets in", header)
			}
		}
		select {
		case <-r.Context().Done():
			cancelled = true
		case <-time.After(time.Minute):
		}
	})
	f.Wrap(stream).ServeHTTP(httptest.NewRecorder(), newRequest(http.MethodGet, "/api", "", unknownUser, oldBearer))
	if !cancelled {
		t.Error("a request that began with the old token was not cancelled")
	}
}

func TestByUser(t *testing.T) {
	f := newFixture(t, "")
	other := os.Geteuid() + 1
	for name, c := range map[string]struct {
		uid    int
		header headers
		want   string
	}{
		"the owner":                   {os.Geteuid(), nil, "own"},
		"a proxy that runs as root":   {rootUID, nil, "own"},
		"another user":                {other, nil, "others"},
		"a user who cannot be found":  {unknownUser, nil, "others"},
		"another user with the token": {other, headers{"Authorization": "Bearer " + f.token}, "own"},
		"another user with a login":   {other, headers{"Cookie": f.logIn()}, "own"},
		"a wrong token":               {other, headers{"Authorization": "Bearer wrong"}, "others"},
	} {
		w := httptest.NewRecorder()
		f.ByUser(reply("own"), reply("others")).ServeHTTP(w, newRequest(http.MethodGet, "/view/abc", "", c.uid, c.header))
		if got := w.Body.String(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
