package phone

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"localterm/host/bus"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/atomicfile"
	"localterm/registry/inbox"
)

// A fixture is a server over one ended session, which needs no host. Its requests stay in memory.
type fixture struct {
	t       *testing.T
	dir     registry.Dir
	meta    registry.Meta
	shared  bool
	handler http.Handler
}

func newFixture(t *testing.T) *fixture {
	home := registry.Home(t.TempDir())
	f := &fixture{t: t, dir: home.Dir("calm-otter"), shared: true}
	if err := os.MkdirAll(string(f.dir), 0o700); err != nil {
		t.Fatal(err)
	}
	f.meta = registry.Meta{Cmd: "cat", Status: registry.Exited, ExitCode: new(0), Token: registry.NewToken(), WatchToken: registry.NewToken()}
	f.meta.Version = 1
	f.save()
	f.handler = New(home, bus.New()).Handler(func(registry.Meta) bool { return f.shared })
	return f
}

func (f *fixture) save() {
	f.t.Helper()
	if err := atomicfile.WriteJSON(f.dir.Path("meta.json"), f.meta); err != nil {
		f.t.Fatal(err)
	}
}

// expect makes a request, such as "GET /view/%s", with a token, and returns the reply.
func (f *fixture) expect(status int, route, token, body string) *httptest.ResponseRecorder {
	f.t.Helper()
	method, path, _ := strings.Cut(fmt.Sprintf(route, token), " ")
	w := httptest.NewRecorder()
	f.handler.ServeHTTP(w, httptest.NewRequest(method, path, strings.NewReader(body)))
	if w.Code != status {
		f.t.Errorf("%s: got %d %.200q, want %d", route, w.Code, w.Body, status)
	}
	return w
}

func controlRoutes() []string {
	return []string{"POST /view/%s/input", "POST /view/%s/message", "POST /view/%s/answer", "POST /view/%s/seen", "POST /view/%s/upload", "GET /kill/%s", "POST /kill/%s"}
}

func allRoutes() []string {
	return append(controlRoutes(), "GET /view/%s", "GET /view/%s/manifest.json", "GET /view/%s/socket", "GET /view/%s/history")
}

func TestAWatchTokenOnlyWatches(t *testing.T) {
	f := newFixture(t)
	f.expect(http.StatusOK, "GET /view/%s", f.meta.WatchToken, "")
	f.expect(http.StatusOK, "GET /kill/%s", f.meta.Token, "")
	for _, route := range controlRoutes() {
		f.expect(http.StatusForbidden, route, f.meta.WatchToken, `{"key":"01234567","text":"x"}`)
	}
}

func TestASessionThatIsNotSharedLooksLikeNone(t *testing.T) {
	f := newFixture(t)
	unknown := f.expect(http.StatusNotFound, "GET /view/%s", registry.NewToken(), "").Body.String()
	f.shared = false
	for _, route := range allRoutes() {
		if got := f.expect(http.StatusNotFound, route, f.meta.Token, "").Body.String(); got != unknown {
			t.Errorf("%s: got %q, where an unknown token gets %q", route, got, unknown)
		}
	}
}

func TestANewTokenReplacesTheOldAtOnce(t *testing.T) {
	f := newFixture(t)
	old := f.meta.Token
	f.expect(http.StatusOK, "GET /view/%s", old, "")
	f.meta.Token = registry.NewToken()
	f.save()
	f.expect(http.StatusNotFound, "GET /view/%s", old, "")
	f.expect(http.StatusOK, "GET /view/%s", f.meta.Token, "")
}

func TestAWatcherSeesNoTokenInAName(t *testing.T) {
	f := newFixture(t)
	f.meta.Label = "link " + f.meta.Token
	f.save()
	manifest := f.expect(http.StatusOK, "GET /view/%s/manifest.json", f.meta.WatchToken, "").Body.String()
	if strings.Contains(manifest, f.meta.Token) || !strings.Contains(manifest, "link ***") {
		t.Errorf("got %s", manifest)
	}
}

func TestANameStaysText(t *testing.T) {
	f := newFixture(t)
	f.meta.Label = "<b>{actions}</b>"
	f.save()
	page := f.expect(http.StatusOK, "GET /kill/%s", f.meta.Token, "").Body.String()
	if !strings.Contains(page, "&lt;b&gt;{actions}&lt;/b&gt; has ended") || strings.Contains(page, "<b>") {
		t.Errorf("got %s", page)
	}
}

func TestAPageKeepsItsAddressPrivate(t *testing.T) {
	f := newFixture(t)
	header := f.expect(http.StatusOK, "GET /view/%s", f.meta.Token, "").Header()
	for name, want := range map[string]string{"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "Content-Security-Policy": "default-src 'none'"} {
		if got := header.Get(name); !strings.HasPrefix(got, want) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestBadBodiesAreRefused(t *testing.T) {
	f := newFixture(t)
	withKey := func(key string) string { return `{"text":"x","key":"` + key + `"}` }
	for _, route := range []string{"POST /view/%s/input", "POST /view/%s/message"} {
		for _, body := range []string{"", "[", withKey(""), withKey("0123456"), withKey("0123 4567"), withKey("ABCDEF01"), withKey(strings.Repeat("a", 65))} {
			f.expect(http.StatusBadRequest, route, f.meta.Token, body)
		}
		f.expect(http.StatusRequestEntityTooLarge, route, f.meta.Token, withKey(strings.Repeat("a", maxBodyBytes)))
	}
	f.expect(http.StatusBadRequest, "GET /view/%s/history?before=x", f.meta.Token, "")
}

// The page retries from 500 up, so what can never succeed must stay below that.
func TestStatusOfErrors(t *testing.T) {
	for err, want := range map[error]int{
		fmt.Errorf("open: %w", registry.ErrNoSession): http.StatusNotFound,
		fmt.Errorf("add: %w", inbox.ErrRefused):       http.StatusBadRequest,
		wire.Errorf(wire.CodeExited, "it has ended"):  http.StatusConflict,
		wire.Errorf(wire.CodeBusy, "it is busy"):      http.StatusConflict,
		errors.New("the disk is full"):                http.StatusInternalServerError,
	} {
		w := httptest.NewRecorder()
		refuse(w, httptest.NewRequest(http.MethodPost, "/", nil), err)
		if w.Code != want {
			t.Errorf("%v: got %d, want %d", err, w.Code, want)
		}
	}
}
