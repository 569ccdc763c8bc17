package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"localterm/automation/task/github/githubfake"
	"localterm/automation/task/tracker"
	"localterm/registry"
)

const (
	token = "made-up-token"
	shop  = "acme/shop"
	lib   = "acme/lib"
)

type (
	issue = githubfake.Issue
	pull  = githubfake.Pull
	refs  = []tracker.Ref
)

func TestMain(m *testing.M) {
	os.Setenv("GH_ENTERPRISE_TOKEN", token) // outranks any token of the person who runs the tests
	readsPerSecond, writeGap = rate.Inf, 20*time.Millisecond
	os.Exit(m.Run())
}

// A machine is a state folder that talks to a fake.
type machine struct {
	*testing.T
	fake   *githubfake.Server
	server *httptest.Server
	store  *tracker.Store
}

// newMachine makes the test parallel. serve may set the fake up, and wrap it.
func newMachine(t *testing.T, serve ...func(*githubfake.Server) http.Handler) *machine {
	t.Parallel()
	m := &machine{T: t, fake: githubfake.New(token, shop, lib, "other/tool")}
	var handler http.Handler = m.fake
	for _, wrap := range serve {
		handler = wrap(m.fake)
	}
	m.server = httptest.NewUnstartedServer(handler)
	m.server.Config.SetKeepAlivesEnabled(false) // closing one test's server drops the idle connections of all
	m.server.Start()
	t.Cleanup(m.server.Close)
	return m.another()
}

// another is a second state folder at the same fake.
func (m *machine) another() *machine {
	return &machine{m.T, m.fake, m.server, tracker.New(registry.Home(m.TempDir()))}
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) fails(err error, cause string) {
	m.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), token) {
		m.Fatalf("got the error %v, want one with %q and without the token", err, cause)
	}
}

func (m *machine) equal(what string, got, want any) {
	m.Helper()
	if !reflect.DeepEqual(got, want) {
		m.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (m *machine) list(name string, claims bool) {
	m.Helper()
	_, err := Add(m.Context(), m.store, name, func(r *tracker.Repo) { r.APIURL, r.Claims = m.server.URL+m.fake.Prefix, claims })
	m.must(err)
}

// add lists and polls a repository, and empties the log.
func (m *machine) add(name string, claims bool) {
	m.Helper()
	m.list(name, claims)
	m.must(m.trySync(name))
	m.fake.Requests()
}

func (m *machine) trySync(name string) error { return Sync(m.Context(), m.store, name) }

// sync polls shop, and returns the requests since the last look that were no 304.
func (m *machine) sync() []string {
	m.Helper()
	m.must(m.trySync(shop))
	return m.counted()
}

func (m *machine) counted() (requests []string) {
	for _, r := range m.fake.Requests() {
		if r.Status != http.StatusNotModified {
			path, _, _ := strings.Cut(r.URL, "?")
			requests = append(requests, fmt.Sprint(r.Status, " ", r.Method, " ", strings.TrimPrefix(path, "/repos/"+shop)))
		}
	}
	return requests
}

func (m *machine) quiet(what string) {
	m.Helper()
	if requests := m.fake.Requests(); len(requests) > 0 {
		m.Errorf("%s made requests: %v", what, requests)
	}
}

func (m *machine) index() *tracker.Index {
	m.Helper()
	x, err := m.store.Index()
	m.must(err)
	return x
}

func (m *machine) record(ref tracker.Ref) tracker.Record {
	m.Helper()
	r := m.index().Get(ref)
	if r == nil {
		m.Fatalf("%s is not in the cache", ref)
	}
	return *r
}

func (m *machine) repo(name string) tracker.Repo { return *m.index().Repo(name) }

func (m *machine) client(name string) *client { return &client{store: m.store, repo: m.repo(name)} }

func (m *machine) fill(count int) (last tracker.Ref) {
	for i := range count {
		last = m.fake.Add(shop, issue{Title: fmt.Sprint("issue ", i)})
	}
	return last
}

// on has answer serve the requests whose URL contains part. If that returns false, the fake does.
func (m *machine) on(part string, answer func(http.ResponseWriter, *http.Request) bool) {
	m.fake.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		return strings.Contains(r.Method+" "+r.URL.RequestURI(), part) && answer(w, r)
	})
}

func refuse(status int, message string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		githubfake.Refuse(w, status, message)
		return true
	}
}

// unchanged returns a check that the files with these endings have not been replaced since.
func (m *machine) unchanged(endings ...string) (check func()) {
	before := map[string]os.FileInfo{}
	for _, ending := range endings {
		if ending[0] == '.' {
			ending = m.repo(shop).Key + ending
		}
		path := m.store.Home.Path(tracker.Folder, ending)
		info, err := os.Stat(path)
		m.must(err)
		before[path] = info
	}
	return func() {
		m.Helper()
		for path, old := range before {
			if now, err := os.Stat(path); err != nil || !os.SameFile(old, now) || !old.ModTime().Equal(now.ModTime()) {
				m.Errorf("%s was written again (%v)", path, err)
			}
		}
	}
}

func at(number int) tracker.Ref { return tracker.Ref{Repo: shop, Number: number} }
