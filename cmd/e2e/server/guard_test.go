package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
	"localterm/viewer/socket"
)

// guardedRoutes is a method and a URL for every operation and page that is the owner's alone.
func guardedRoutes(u *e2e.User) (routes [][2]string) {
	for _, pattern := range append(u.Routes(), "GET /", "GET /v1/events", "POST /v1/commands", "GET /no-such-page", "GET /view/../api/health", "GET /view%2F..%2Fapi/health") {
		if method, path, _ := strings.Cut(pattern, " "); !strings.HasPrefix(path, "/api/webhooks/") {
			routes = append(routes, [2]string{method, u.Base() + withUnknownIDs(path)})
		}
	}
	return routes
}

func TestGuardStandsBeforeEveryRoute(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("state/config.json", `{"allowedOrigins":["https://app.example"]}`)
	u.Serve()
	port, bearer := u.StateFile("server.port"), "Bearer "+u.OK("token")
	const crossOrigin, proxy = "403 forbidden: cross-origin", "403 forbidden: a request through a proxy"
	const unauthorized = `401 {"error":"unauthorized"`
	upgrade := []string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA=="}
	for name, c := range map[string]struct {
		headers     []string
		query, want string
	}{
		"a foreign origin":         {[]string{"Origin", "https://evil.example"}, "", crossOrigin},
		"a foreign websocket":      {append(upgrade, "Origin", "https://evil.example"), "", crossOrigin},
		"even with the token":      {[]string{"Origin", "https://evil.example", "Authorization", bearer}, "", crossOrigin},
		"no origin":                {[]string{"Origin", "null"}, "", crossOrigin},
		"another port":             {[]string{"Origin", "http://127.0.0.1:1"}, "", crossOrigin},
		"another loopback address": {append(upgrade, "Origin", "http://[::1]:"+port), "", crossOrigin},
		"a picture in a page":      {[]string{"Sec-Fetch-Site", "same-site"}, "", crossOrigin},
		"a rebinding name":         {[]string{"Host", "evil.example:" + port, "Origin", "http://evil.example:" + port}, "", "403 forbidden: host not allowed"},
		"a lookalike name":         {[]string{"Host", "localhost.evil.example"}, "", "403 forbidden: host not allowed"},
		"X-Forwarded-For":          {[]string{"X-Forwarded-For", "127.0.0.1"}, "", proxy},
		"Forwarded":                {[]string{"Forwarded", "for=127.0.0.1"}, "", proxy},
		"a tunnel":                 {[]string{"Cf-Connecting-Ip", "192.0.2.1"}, "", proxy},
		"a forged cookie":          {[]string{"Via", "1.1 proxy", "Cookie", "localterm_0=0"}, "", proxy},
		"a wrong token":            {[]string{"Authorization", bearer + "x"}, "", unauthorized},
		"a wrong token in the URL": {upgrade, "?token=guess", unauthorized},
		"an empty token":           {nil, "?token=", unauthorized},
		"a listed origin alone":    {[]string{"Origin", "https://app.example"}, "", unauthorized},
	} {
		for _, route := range guardedRoutes(u) {
			reply := u.Fetch(route[0], route[1]+c.query, "{}", c.headers...)
			if got := fmt.Sprint(reply.Status, " ", reply.Body); !strings.HasPrefix(got, c.want) {
				t.Errorf("%s at %s: got %.200s, want %s", name, route, got, c.want)
			}
			if allowed := reply.Header.Get("Access-Control-Allow-Origin"); allowed != "" && allowed != "https://app.example" {
				t.Errorf("%s at %s: %s may read the reply", name, route, allowed)
			}
		}
	}
	e2e.Equal(t, "sessions", u.OK("list", "--json"), "[]")

	for _, headers := range [][]string{
		nil,
		{"Host", "localterm.localhost:" + port, "Origin", "http://localterm.localhost:" + port, "Sec-Fetch-Site", "same-origin"},
		{"Authorization", bearer, "Host", "box.ts.example", "X-Forwarded-For", "192.0.2.1"},
		{"Authorization", bearer, "Origin", "https://app.example", "Sec-Fetch-Site", "cross-site"},
	} {
		e2e.Equal(t, fmt.Sprint(headers), u.Fetch("GET", u.Base()+"/api/health", "", headers...).Status, 200)
	}
	for origin, want := range map[string]int{"https://app.example": 204, "https://evil.example": 403} {
		e2e.Equal(t, "preflight of "+origin, u.Fetch("OPTIONS", u.Base()+"/pty", "", "Origin", origin, "Access-Control-Request-Method", "PUT").Status, want)
	}
	for path, method := range map[string]string{"/view/wrong": "GET", "/kill/wrong": "POST", "/api/webhooks/wrong": "POST"} {
		e2e.Equal(t, path+" goes by its own token", u.Fetch(method, u.Base()+path, "", "X-Forwarded-For", "192.0.2.1").Status, 404)
	}
}

func TestGuardRefusesAnotherUser(t *testing.T) {
	curl := testkit.Need(t, "curl")
	if os.Getuid() != 0 || runtime.GOOS != "linux" {
		t.Skip("only root can be a second user, and only Linux tells users apart")
	}
	u := e2e.NewUser(t).Unprivileged()
	u.Serve()
	for _, uid := range []uint32{0, 65533} {
		stranger := *u
		stranger.Home, stranger.Account = "/", &syscall.Credential{Uid: uid, Gid: uid}
		var args []string
		for _, route := range guardedRoutes(u) {
			args = append(args, "--next", "-s", "--path-as-is", "-w", " %{http_code}\n", "-X", route[0], route[1])
		}
		const refusal = "forbidden: the connection is not from the owner's user, so it needs the token 403\n"
		e2e.Equal(t, "replies", stranger.Finish(stranger.Command(curl, args[1:]...)).Stdout, strings.Repeat(refusal, len(guardedRoutes(u))))
		e2e.Contains(t, "with the token", stranger.Finish(stranger.Command(curl, "-s", u.Base()+"/api/health?token="+u.OK("token"))).Stdout, `"ok":true`)
	}
	e2e.Contains(t, "the owner", u.Finish(u.Command(curl, "-s", u.Base()+"/api/health")).Stdout, `"ok":true`)
}

func TestTokenAndLoginLink(t *testing.T) {
	u := e2e.NewUser(t)
	base, token := u.Serve(), u.OK("token")
	health := func(headers ...string) int { return u.Fetch("GET", base+"/api/health", "", headers...).Status }
	link := e2e.Decode[struct{ Path string }](u, u.API(200, "POST", "/api/login", "")).Path
	page, code, _ := strings.Cut(link, "#")
	for _, config := range []string{`{"requireToken":tr`, `{"requireToken":true}`} {
		u.Write("state/config.json", config)
		e2e.Equal(t, "no token with "+config, health(), 401)
	}
	e2e.Equal(t, "the token", health("Authorization", "Bearer "+token), 200)
	e2e.Contains(t, "status", u.API(200, "GET", "/api/status?token="+token, ""), `"running":true`)

	e2e.Contains(t, "the page", u.API(200, "GET", page, ""), "location.hash")
	u.API(403, "POST", page, "guess")
	e2e.Equal(t, "a foreign page's login", u.Fetch("POST", base+page, code, "Origin", "https://evil.example").Status, 403)
	cookie, err := http.ParseSetCookie(u.Fetch("POST", base+page, code, "X-Forwarded-Proto", "https").Header.Get("Set-Cookie"))
	u.Must(err)
	e2e.Equal(t, "a guarded cookie", cookie.HttpOnly && cookie.Secure && !strings.Contains(cookie.Value, token), true)
	u.API(403, "POST", page, code)
	browser := slices.Clip([]string{"Cookie", cookie.Name + "=" + cookie.Value, "Host", "box.ts.example", "X-Forwarded-For", "192.0.2.1"})
	e2e.Equal(t, "logged in", health(append(browser, "Origin", "https://box.ts.example")...), 200)
	e2e.Equal(t, "another site's request", health(append(browser, "Sec-Fetch-Site", "cross-site")...), 403)

	rotated := u.OK("token", "--rotate")
	e2e.Equal(t, "after rotation", fmt.Sprint(health(browser...), health("Authorization", "Bearer "+token), health("Authorization", "Bearer "+rotated)), "403 401 200")
	for _, secret := range []string{token, rotated, code} {
		e2e.Equal(t, "a token in the log", strings.Contains(u.StateFile("server.log"), secret), false)
	}
}

func TestRotationClosesWhatTheOldTokenOpened(t *testing.T) {
	u := e2e.NewUser(t)
	base, token, id := u.Serve(), u.OK("token"), u.Start("cat")
	page, code, _ := strings.Cut(e2e.Decode[struct{ Path string }](u, u.API(200, "POST", "/api/login", "")).Path, "#")
	cookie, _, _ := strings.Cut(u.Fetch("POST", base+page, code).Header.Get("Set-Cookie"), ";")
	ctx, cancel := context.WithTimeout(context.Background(), 2*testkit.Timeout)
	defer cancel()

	var untilClosed []func()
	for _, header := range []http.Header{{"Authorization": {"Bearer " + token}}, {"Cookie": {cookie}}} {
		for _, path := range []string{"/pty/" + id + "/connect", "/api/sessions/" + id + "/terminal", "/api/desktop/events"} {
			conn, _, err := socket.Dial(ctx, base+path, header)
			u.Must(err)
			defer conn.Drop()
			untilClosed = append(untilClosed, func() {
				for err == nil {
					_, _, err = conn.Read(ctx)
				}
			})
		}
		for _, path := range []string{"/api/events", "/v1/events"} {
			request, err := http.NewRequestWithContext(ctx, "GET", base+path, nil)
			u.Must(err)
			request.Header = header
			reply, err := http.DefaultClient.Do(request) //nolint:bodyclose // it is deferred
			u.Must(err)
			defer reply.Body.Close()
			e2e.Equal(t, path, reply.StatusCode, 200)
			untilClosed = append(untilClosed, func() { _, _ = io.Copy(io.Discard, reply.Body) })
		}
	}
	local := u.ConnectPTY(id)
	u.OK("token", "--rotate")
	for i, wait := range untilClosed {
		wait()
		if ctx.Err() != nil {
			t.Fatalf("stream %d stays open", i)
		}
	}
	local.Press("still here")
	local.Await("still here")
}
