package main_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"localterm/registry/testkit"
	"localterm/viewer/socket"
)

type surfaceLinks struct {
	Name     string
	ViewURL  string `json:"view_url"`
	WatchURL string `json:"watch_url"`
	KillURL  string `json:"kill_url"`
}

type sessionLinks struct {
	surfaceLinks
	ID, Token string
	Port      int
	PublicURL string `json:"public_url"`
	Surfaces  []surfaceLinks
	Warnings  []string
}

func (l sessionLinks) surfaceNames() string {
	var names []string
	for _, s := range l.Surfaces {
		names = append(names, s.Name)
	}
	return strings.Join(names, " ")
}

// at is a path on the links' port. The tests reach even the LAN's listener over loopback only.
func (l sessionLinks) at(path string) string {
	return fmt.Sprintf("http://127.0.0.1:%d%s", l.Port, path)
}

// sharingUser has only bin on PATH, so that no real tunnel or proxy can be found.
func sharingUser(t *testing.T) *user {
	u := newUser(t)
	u.stopAfterwards()
	return u.with("PATH=" + filepath.Join(u.home, "bin"))
}

func (u *user) runCat(flags ...string) sessionLinks {
	u.Helper()
	return ask[sessionLinks](u, "run", append(flags, "/bin/cat")...)
}

func (u *user) answers(status int, link string) {
	u.Helper()
	equal(u, "GET "+link, u.fetch(http.MethodGet, link, "").status, status)
}

func (u *user) awaitClosedPort(port int) {
	u.Helper()
	testkit.Eventually(u, "the listener to close", func() bool {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			conn.Close()
		}
		return err != nil
	})
}

// watchPage opens a page's socket. The function that it returns waits until the server has closed that.
func (u *user) watchPage(viewURL string) (awaitCut func()) {
	u.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), testkit.WaitOptions)
	u.Cleanup(cancel)
	conn, _, err := socket.Dial(ctx, viewURL+"/socket", nil)
	u.must(err)
	return func() {
		u.Helper()
		for err == nil {
			_, _, err = conn.Read(ctx)
		}
		u.must(ctx.Err())
	}
}

func TestLinksAreOnLoopbackUntilShared(t *testing.T) {
	u := sharingUser(t)
	equal(t, "without a supervisor", u.runCat().surfaceNames(), "")
	base := u.serve()
	l := u.runCat()
	equal(t, "links", l.ViewURL+" "+l.KillURL, base+"/view/"+l.Token+" "+base+"/kill/"+l.Token)
	equal(t, "surfaces", l.surfaceNames(), "loopback")
	equal(t, "the watch link has the control token", strings.Contains(l.WatchURL, l.Token), false)
	equal(t, "urls", fmt.Sprint(ask[sessionLinks](u, "urls", l.ID)), fmt.Sprint(l))
	equal(t, "the port in status", ask[sessionLinks](u, "status", l.ID).Port, l.Port)
	equal(t, "the port in list", ask[[]sessionLinks](u, "list")[0].Port, l.Port)
	equal(t, "text", u.ok("urls", l.ID), "loopback:\n  view:  "+l.ViewURL+"\n  watch: "+l.WatchURL+"\n  kill:  "+l.KillURL)
	contains(t, "run", u.onTerminal("run", "/bin/cat"), base+"/view/")
	contains(t, "the route", u.api(200, "GET", "/api/sessions/"+l.ID+"/urls", ""), l.WatchURL)
	u.answers(200, l.WatchURL)
	equal(t, "a share listener was opened", strings.Contains(u.stateFile("ports.json"), "lan"), false)

	for line, cause := range map[string]string{
		"share ID": "--lan", "share ID --for 1h": "--lan", "share ID --off --lan": "not both", "share ID --lan --for 0s": "--for",
		"share ID --lan --for soon": "soon", "run --for 1h /bin/cat": "--lan", "urls": "ID",
	} {
		u.fails(2, cause, strings.Fields(strings.Replace(line, "ID", l.ID, 1))...)
	}
	u.api(400, "PUT", "/api/sessions/"+l.ID+"/share", `{"lan":true,"for_ms":-1}`)
	u.ok("kill", l.ID)
	u.fails(1, "has ended", "share", l.ID, "--lan")
	u.answers(200, ask[sessionLinks](u, "urls", l.ID, "--rotate").ViewURL)
}

func TestLANHasOnlyWhatIsShared(t *testing.T) {
	u := sharingUser(t)
	shared, private := u.runCat("--lan"), u.runCat()
	equal(t, "surfaces", shared.surfaceNames(), "lan loopback")
	equal(t, "view_url", shared.ViewURL, shared.Surfaces[0].ViewURL)
	equal(t, "the port in status", ask[sessionLinks](u, "status", shared.ID).Port, shared.Port)
	u.answers(200, shared.at("/view/"+shared.Token))
	for _, path := range []string{
		"/view/" + private.Token, "/kill/" + private.Token, "/", "/sessions.json", "/login", "/api/health", "/api/webhooks/x",
		"/api/sessions?token=" + u.stateFile("token"), "/view/../api/health", "/view/%2e%2e/api/health",
	} {
		u.answers(404, shared.at(path))
	}

	awaitCut := u.watchPage(shared.at("/view/" + shared.Token))
	rotated := decode[sessionLinks](u, u.api(200, "POST", "/api/sessions/"+shared.ID+"/urls/rotate", ""))
	awaitCut()
	oldWatch, err := url.Parse(shared.WatchURL)
	u.must(err)
	u.answers(404, shared.at("/view/"+shared.Token))
	u.answers(404, shared.at(oldWatch.Path))

	u.ok("restart")
	u.answers(200, shared.at("/view/"+rotated.Token))
	u.api(200, "PUT", "/api/sessions/"+private.ID+"/share", `{"lan":true}`)
	awaitCut = u.watchPage(shared.at("/view/" + rotated.Token))
	equal(t, "after --off", ask[sessionLinks](u, "share", shared.ID, "--off").surfaceNames(), "loopback")
	awaitCut()
	u.answers(404, shared.at("/view/"+rotated.Token))
	u.answers(200, shared.at("/view/"+private.Token))

	u.ok("kill", private.ID)
	u.awaitClosedPort(shared.Port)
	equal(t, "the port the next time", ask[sessionLinks](u, "share", shared.ID, "--lan").Port, shared.Port)
}

func TestShareEndsOnTime(t *testing.T) {
	u := sharingUser(t)
	lasting, brief := u.runCat("--lan"), u.runCat("--lan", "--for", "1h")
	awaitCut := u.watchPage(brief.at("/view/" + brief.Token))
	u.ok("share", brief.ID, "--for", "1s")
	awaitCut()
	u.answers(404, brief.at("/view/"+brief.Token))
	u.answers(200, lasting.at("/view/"+lasting.Token))

	u.ok("share", lasting.ID, "--for", "2s")
	u.ok("restart")
	u.awaitClosedPort(lasting.Port)
	equal(t, "surfaces", ask[sessionLinks](u, "urls", lasting.ID).surfaceNames(), "loopback")
}

// scan decodes the QR code in text, where blocks are light, as a phone would.
func (u *user) scan(text string) string {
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
				if x, y := i%scale, i/scale; cell == '█' || cell == '▀' && y < scale || cell == '▄' && y >= scale {
					picture.SetGray(column*scale+x, row*2*scale+y, color.Gray{Y: 255})
				}
			}
		}
		row++
	}
	file, err := os.Create(filepath.Join(u.home, "code.png"))
	u.must(err)
	defer file.Close()
	u.must(png.Encode(file, picture))
	return strings.TrimSpace(u.finish(u.command(testkit.Need(u, "zbarimg"), "--quiet", "--raw", file.Name())).stdout)
}

// onTerminal is what a verb shows on one.
func (u *user) onTerminal(args ...string) string {
	u.Helper()
	cmd := u.command(binary, args...)
	terminal, err := pty.Start(cmd)
	u.must(err)
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // its end is an error on Linux
	u.must(cmd.Wait())
	return string(shown)
}

func TestQRCodeHoldsTheLinkForAPhone(t *testing.T) {
	u := sharingUser(t)
	shared, private := u.runCat("--lan"), u.runCat()
	equal(t, "a code in a pipe", strings.Contains(u.ok("urls", shared.ID), "█"), false)
	equal(t, "a code for loopback", strings.Contains(u.onTerminal("urls", private.ID), "█"), false)
	equal(t, "on a terminal", u.scan(u.onTerminal("urls", shared.ID)), shared.ViewURL)
	equal(t, "colours with NO_COLOR", strings.Contains(u.with("NO_COLOR=1").onTerminal("urls", shared.ID), "\x1b"), false)
	forced := u.try("urls", private.ID, "--qr", "--json")
	equal(t, "with --qr", u.scan(forced.stderr), decode[sessionLinks](u, forced.stdout).ViewURL)
	contains(t, "the note", forced.stderr, "this machine only")
}

func TestLoginLinkWorksOnce(t *testing.T) {
	u := sharingUser(t)
	origin, code, _ := strings.Cut(u.ok("login"), "/login#")
	equal(t, "origin", origin, "http://localterm.localhost:"+u.stateFile("server.port"))
	cookie, _, _ := strings.Cut(u.fetch("POST", u.base()+"/login", code).header.Get("Set-Cookie"), ";")
	equal(t, "through a proxy", u.fetch("GET", u.base()+"/api/health", "", "X-Forwarded-For", "100.64.0.1", "Cookie", cookie).status, 200)
	equal(t, "again", u.fetch("POST", u.base()+"/login", code).status, 403)
}

func TestPortlessAliasIsTheLocalURL(t *testing.T) {
	u := sharingUser(t)
	proxy, err := net.Listen("tcp", "127.0.0.1:0")
	u.must(err)
	defer proxy.Close()
	_, port, _ := net.SplitHostPort(proxy.Addr().String())
	u.write(".portless/proxy.port", port)
	u.write("bin/portless", "#!/bin/sh\necho \"$@\" >>~/calls\n")
	u.serve()
	testkit.Eventually(t, "the local URL", func() bool { return strings.Contains(u.ok("status"), "https://localterm.localhost:"+port+" (local)") })
	equal(t, "calls", u.homeFile("calls"), "alias localterm "+u.stateFile("server.port")+" --force\n")
	equal(t, "surfaces", u.runCat().surfaceNames(), "local loopback")
	proxy.Close()
	testkit.Eventually(t, "the loopback URL", func() bool { return strings.Contains(u.ok("status"), "(loopback)") })
}
