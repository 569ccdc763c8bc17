package viewer_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
	"localterm/viewer/socket"
)

func runCat(u *e2e.User, flags ...string) e2e.SessionLinks {
	u.Helper()
	return e2e.Ask[e2e.SessionLinks](u, "run", append(flags, "/bin/cat")...)
}

// watchPage opens a page's socket. The function that it returns waits until the server has closed that.
func watchPage(u *e2e.User, viewURL string) (awaitCut func()) {
	u.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), testkit.Timeout)
	u.Cleanup(cancel)
	conn, _, err := socket.Dial(ctx, viewURL+"/socket", nil)
	u.Must(err)
	return func() {
		u.Helper()
		for err == nil {
			_, _, err = conn.Read(ctx)
		}
		u.Must(ctx.Err())
	}
}

func TestLinksAreOnLoopbackUntilShared(t *testing.T) {
	u := e2e.SharingUser(t)
	e2e.Equal(t, "without a supervisor", runCat(u).SurfaceNames(), "")
	base := u.Serve()
	l := runCat(u)
	e2e.Equal(t, "links", l.ViewURL+" "+l.KillURL, base+"/view/"+l.Token+" "+base+"/kill/"+l.Token)
	e2e.Equal(t, "surfaces", l.SurfaceNames(), "loopback")
	e2e.Equal(t, "the watch link has the control token", strings.Contains(l.WatchURL, l.Token), false)
	e2e.Equal(t, "urls", fmt.Sprint(e2e.Ask[e2e.SessionLinks](u, "urls", l.ID)), fmt.Sprint(l))
	e2e.Equal(t, "the port in status", e2e.Ask[e2e.SessionLinks](u, "status", l.ID).Port, l.Port)
	e2e.Equal(t, "the port in list", e2e.Ask[[]e2e.SessionLinks](u, "list")[0].Port, l.Port)
	e2e.Equal(t, "text", u.OK("urls", l.ID), "loopback:\n  view:  "+l.ViewURL+"\n  watch: "+l.WatchURL+"\n  kill:  "+l.KillURL)
	e2e.Contains(t, "run", onTerminal(u, "run", "/bin/cat"), base+"/view/")
	e2e.Contains(t, "the route", u.API(200, "GET", "/api/sessions/"+l.ID+"/urls", ""), l.WatchURL)
	u.Answers(200, l.WatchURL)
	e2e.Equal(t, "a share listener was opened", strings.Contains(u.StateFile("ports.json"), "lan"), false)

	for line, cause := range map[string]string{
		"share ID": "--lan", "share ID --for 1h": "--lan", "share ID --off --lan": "not both", "share ID --lan --for 0s": "--for",
		"share ID --lan --for soon": "soon", "run --for 1h /bin/cat": "--lan", "urls": "ID",
	} {
		u.Fails(2, cause, strings.Fields(strings.Replace(line, "ID", l.ID, 1))...)
	}
	u.API(400, "PUT", "/api/sessions/"+l.ID+"/share", `{"lan":true,"for_ms":-1}`)
	u.OK("kill", l.ID)
	u.Fails(1, "has ended", "share", l.ID, "--lan")
	u.Answers(200, e2e.Ask[e2e.SessionLinks](u, "urls", l.ID, "--rotate").ViewURL)
}

func TestLANHasOnlyWhatIsShared(t *testing.T) {
	u := e2e.SharingUser(t)
	shared, private := runCat(u, "--lan"), runCat(u)
	e2e.Equal(t, "surfaces", shared.SurfaceNames(), "lan loopback")
	e2e.Equal(t, "view_url", shared.ViewURL, shared.Surfaces[0].ViewURL)
	e2e.Equal(t, "the port in status", e2e.Ask[e2e.SessionLinks](u, "status", shared.ID).Port, shared.Port)
	u.Answers(200, shared.At("/view/"+shared.Token))
	for _, path := range []string{
		"/view/" + private.Token, "/kill/" + private.Token, "/", "/sessions.json", "/login", "/api/health", "/api/webhooks/x",
		"/api/sessions?token=" + u.StateFile("token"), "/view/../api/health", "/view/%2e%2e/api/health",
	} {
		u.Answers(404, shared.At(path))
	}

	awaitCut := watchPage(u, shared.At("/view/"+shared.Token))
	rotated := e2e.Decode[e2e.SessionLinks](u, u.API(200, "POST", "/api/sessions/"+shared.ID+"/urls/rotate", ""))
	awaitCut()
	oldWatch, err := url.Parse(shared.WatchURL)
	u.Must(err)
	u.Answers(404, shared.At("/view/"+shared.Token))
	u.Answers(404, shared.At(oldWatch.Path))

	u.OK("restart")
	u.Answers(200, shared.At("/view/"+rotated.Token))
	u.API(200, "PUT", "/api/sessions/"+private.ID+"/share", `{"lan":true}`)
	awaitCut = watchPage(u, shared.At("/view/"+rotated.Token))
	e2e.Equal(t, "after --off", e2e.Ask[e2e.SessionLinks](u, "share", shared.ID, "--off").SurfaceNames(), "loopback")
	awaitCut()
	u.Answers(404, shared.At("/view/"+rotated.Token))
	u.Answers(200, shared.At("/view/"+private.Token))

	u.OK("kill", private.ID)
	u.AwaitClosedPort(shared.Port)
	e2e.Equal(t, "the port the next time", e2e.Ask[e2e.SessionLinks](u, "share", shared.ID, "--lan").Port, shared.Port)
}

func TestShareEndsOnTime(t *testing.T) {
	u := e2e.SharingUser(t)
	lasting, brief := runCat(u, "--lan"), runCat(u, "--lan", "--for", "1h")
	awaitCut := watchPage(u, brief.At("/view/"+brief.Token))
	u.OK("share", brief.ID, "--for", "1s")
	awaitCut()
	u.Answers(404, brief.At("/view/"+brief.Token))
	u.Answers(200, lasting.At("/view/"+lasting.Token))

	u.OK("share", lasting.ID, "--for", "2s")
	u.OK("restart")
	u.AwaitClosedPort(lasting.Port)
	e2e.Equal(t, "surfaces", e2e.Ask[e2e.SessionLinks](u, "urls", lasting.ID).SurfaceNames(), "loopback")
}

// scan decodes the QR code in text, where blocks are light, as a phone would.
func scan(u *e2e.User, text string) string {
	u.Helper()
	const scale = 4
	picture, row := image.NewGray(image.Rect(0, 0, 80*scale, 80*scale)), 0
	for line := range strings.Lines(text) {
		line = strings.NewReplacer("\x1b[38;5;231;48;5;16m", "", "\x1b[0m", "").Replace(line)
		if !strings.HasPrefix(line, "█") {
			continue
		}
		for column, cell := range []rune(line) {
			for i := range 2 * scale * scale {
				x, y := i%scale, i/scale
				if cell == '█' || cell == '▀' && y < scale || cell == '▄' && y >= scale {
					picture.SetGray(column*scale+x, row*2*scale+y, color.Gray{Y: 255})
				}
			}
		}
		row++
	}
	file, err := os.Create(filepath.Join(u.Home, "code.png"))
	u.Must(err)
	defer file.Close()
	u.Must(png.Encode(file, picture))
	return strings.TrimSpace(u.Finish(u.Command(testkit.Need(u, "zbarimg"), "--quiet", "--raw", file.Name())).Stdout)
}

// onTerminal is what a verb shows on one.
func onTerminal(u *e2e.User, args ...string) string {
	u.Helper()
	cmd := u.Command(e2e.Binary, args...)
	terminal, err := pty.Start(cmd)
	u.Must(err)
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // its end is an error on Linux
	u.Must(cmd.Wait())
	return string(shown)
}

func TestQRCodeHoldsTheLinkForAPhone(t *testing.T) {
	u := e2e.SharingUser(t)
	shared, private := runCat(u, "--lan"), runCat(u)
	e2e.Equal(t, "a code in a pipe", strings.Contains(u.OK("urls", shared.ID), "█"), false)
	e2e.Equal(t, "a code for loopback", strings.Contains(onTerminal(u, "urls", private.ID), "█"), false)
	e2e.Equal(t, "on a terminal", scan(u, onTerminal(u, "urls", shared.ID)), shared.ViewURL)
	e2e.Equal(t, "colours with NO_COLOR", strings.Contains(onTerminal(u.With("NO_COLOR=1"), "urls", shared.ID), "\x1b"), false)
	forced := u.Try("urls", private.ID, "--qr", "--json")
	e2e.Equal(t, "with --qr", scan(u, forced.Stderr), e2e.Decode[e2e.SessionLinks](u, forced.Stdout).ViewURL)
	e2e.Contains(t, "the note", forced.Stderr, "this machine only")
}

func TestLoginLinkWorksOnce(t *testing.T) {
	u := e2e.SharingUser(t)
	origin, code, _ := strings.Cut(u.OK("login"), "/login#")
	e2e.Equal(t, "origin", origin, u.OwnerOrigin())
	cookie, _, _ := strings.Cut(u.Fetch("POST", u.Base()+"/login", code).Header.Get("Set-Cookie"), ";")
	e2e.Equal(t, "through a proxy", u.Fetch("GET", u.Base()+"/api/health", "", "X-Forwarded-For", "100.64.0.1", "Cookie", cookie).Status, 200)
	e2e.Equal(t, "again", u.Fetch("POST", u.Base()+"/login", code).Status, 403)
}

func TestPortlessAliasIsTheLocalURL(t *testing.T) {
	t.Parallel()
	for scheme, serve := range map[string]func(http.Handler) *httptest.Server{"https": httptest.NewTLSServer, "http": httptest.NewServer} {
		t.Run(scheme, func(t *testing.T) {
			u := e2e.SharingUser(t)
			proxy := serve(http.NotFoundHandler())
			defer proxy.Close()
			_, port, _ := net.SplitHostPort(proxy.Listener.Addr().String())
			u.Write(".portless/proxy.port", port)
			u.Write("bin/portless", "#!/bin/sh\necho \"$@\" >>~/calls\n")
			u.Serve()
			local := scheme + "://localterm.localhost:" + port + " (local)"
			testkit.Eventually(t, local, func() bool { return strings.Contains(u.OK("status"), local) })
			e2e.Equal(t, "calls", u.HomeFile("calls"), "alias localterm "+u.StateFile("server.port")+" --force\n")
			e2e.Equal(t, "surfaces", runCat(u).SurfaceNames(), "local loopback")
			proxy.Close()
			testkit.Eventually(t, "the loopback URL", func() bool { return strings.Contains(u.OK("status"), "(loopback)") })
		})
	}
}
