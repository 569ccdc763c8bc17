package github

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"localterm/automation/task/github/githubfake"
	"localterm/automation/task/tracker"
)

func TestCreateIssueLinksItAndCachesIt(t *testing.T) {
	m := newMachine(t)
	parent, blocker := m.fake.Add(lib, issue{Title: "epic"}), m.fill(1)
	m.add(shop, false)
	m.add(lib, false)
	began := time.Now()
	r, err := CreateIssue(t.Context(), m.store, "Acme/Shop", tracker.Draft{Title: " new ", Body: "text", Parent: parent, BlockedBy: refs{blocker, blocker}})
	m.must(err)
	if writes := m.fake.Requests(); len(writes) != 3 || writes[2].At.Sub(began) < 2*(writeGap-time.Millisecond) {
		t.Errorf("want three writes with gaps since %s, got %v", began, writes)
	}
	m.equal("on the server", m.fake.Get(r.Task), issue{Title: "new", Body: "text", Parent: parent, BlockedBy: refs{blocker}})
	for range 2 {
		m.equal("links in the cache", []any{m.record(r.Task).Parent, m.record(r.Task).BlockedBy}, []any{parent, refs{blocker}})
		m.sync()
	}
}

func TestCreateIssueRefusesBeforeAnyWrite(t *testing.T) {
	m := newMachine(t)
	pr, foreign := m.fake.Add(shop, issue{Title: "pull", Pull: &pull{}}), m.fake.Add("other/tool", issue{Title: "foreign"})
	m.add(shop, false)
	m.add("other/tool", false)
	local, err := m.store.AddLocal("local/app", t.TempDir(), tracker.Draft{Title: "local"})
	m.must(err)
	for cause, draft := range map[string]tracker.Draft{
		"needs a title":    {},
		"not in the cache": {Title: "x", Parent: at(7)},
		"a local task":     {Title: "x", BlockedBy: refs{local.Task}},
		"a pull request":   {Title: "x", Parent: pr},
		"another owner":    {Title: "x", Parent: foreign},
	} {
		_, err := CreateIssue(t.Context(), m.store, shop, draft)
		m.fails(err, cause)
	}
	m.quiet("a refused draft")
}

func TestCreateIssueThatFailsHalfWayNamesIt(t *testing.T) {
	m := newMachine(t)
	m.fill(3)
	m.add(shop, false)
	m.fake.FailWrite(3, http.StatusInternalServerError)
	r, err := CreateIssue(t.Context(), m.store, shop, tracker.Draft{Title: "new", Parent: at(1), BlockedBy: refs{at(2), at(3)}})
	m.fails(err, "acme/shop#4 was created, but: it lacks its blocker acme/shop#2, its blocker acme/shop#3")
	m.equal("cached links", []any{m.record(r.Task).Parent, m.record(r.Task).BlockedBy}, []any{at(1), refs(nil)})
}

func TestCreateIssueNeverTriesTwice(t *testing.T) {
	m := newMachine(t, func(fake *githubfake.Server) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				fake.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			}
			fake.ServeHTTP(w, r)
		})
	})
	m.add(shop, false)
	r, err := CreateIssue(t.Context(), m.store, shop, tracker.Draft{Title: "new"})
	m.fails(err, "may have been created")
	m.equal("the record and the issues", []any{r.Task, m.fake.Count(shop)}, []any{tracker.Ref{}, 1})
}

func TestWritesDuringAPollOutliveIt(t *testing.T) {
	m := newMachine(t)
	m.fake.Add(shop, issue{Title: "pull", Pull: &pull{}})
	m.add(shop, true)
	m.on("/reviews", func(http.ResponseWriter, *http.Request) bool { // the listing has been read
		time.Sleep(2 * time.Millisecond) // the cache's times are in milliseconds
		_, err := CreateIssue(t.Context(), m.store, shop, tracker.Draft{Title: "new"})
		m.equal("the writes' error", errors.Join(err, Claim(t.Context(), m.store, at(1), "key")), nil)
		return false
	})
	m.sync()
	m.equal("the cache", []any{len(m.record(at(1)).Labels), m.record(at(2)).Title}, []any{1, "new"})
}

func label(device, key string, left time.Duration) string {
	return tracker.Claim{Device: device, Session: sessionOf(key), ExpiresAt: time.Now().Add(left).UnixMilli()}.Label()
}

func (m *machine) setLabels(ref tracker.Ref, labels ...string) {
	m.fake.Edit(ref, func(i *issue) { i.Labels = labels })
}

func (m *machine) claimed(err error) {
	m.Helper()
	if !errors.Is(err, ErrClaimed) {
		m.Errorf("got %v, want ErrClaimed", err)
	}
}

func TestOnlyOneMachineClaimsATask(t *testing.T) {
	m := newMachine(t)
	task, other := m.fill(1), m.another()
	m.add(shop, false)
	m.must(Claim(t.Context(), m.store, task, "key"))
	m.must(KeepClaims(t.Context(), m.store, map[tracker.Ref]string{task: "key"}))
	m.quiet("a repository without claims")

	m.setLabels(task, label("lapsed", "key", -time.Minute))
	m.add(shop, true)
	other.add(shop, true)
	for range 2 {
		m.must(Claim(t.Context(), m.store, task, "key"))
	}
	m.equal("requests", m.counted(), []string{"200 GET /issues/1", "200 POST /issues/1/labels", "200 GET /issues/1"})
	other.claimed(Claim(t.Context(), other.store, task, "key"))
	m.equal("the other's requests", m.counted(), []string{"200 GET /issues/1"})
	m.equal("the cache", m.record(task).Labels, m.fake.Get(task).Labels)
	m.equal("the other's cache", other.record(task).Labels, m.fake.Get(task).Labels)
}

func TestClaimGivesWayToOneThatCameMeanwhile(t *testing.T) {
	m := newMachine(t)
	task, rival := m.fill(1), label("rival", "key", time.Hour)
	m.add(shop, true)
	m.on("POST", func(http.ResponseWriter, *http.Request) bool { m.setLabels(task, rival); return false })
	m.claimed(Claim(t.Context(), m.store, task, "key"))
	m.equal("labels", [][]string{m.fake.Get(task).Labels, m.fake.Labels(shop), m.record(task).Labels}, [][]string{{rival}, {rival}, {rival}})
}

func TestWritesFollowARenameButNoTransfer(t *testing.T) {
	m := newMachine(t)
	m.fill(2)
	m.add(shop, true)
	moved := m.fake.Transfer(at(2), lib)
	m.fails(KeepClaims(t.Context(), m.store, map[tracker.Ref]string{at(2): "key"}), "301")
	m.fake.Rename(shop, "acme/store")
	r, err := CreateIssue(t.Context(), m.store, shop, tracker.Draft{Title: "new", Parent: at(1)})
	m.must(errors.Join(err, Claim(t.Context(), m.store, r.Task, "key")))
	m.fails(Claim(t.Context(), m.store, at(2), "key"), "moved to acme/lib#1")
	m.equal("labels", []int{len(m.fake.Get(r.Task).Labels), len(m.fake.Get(moved).Labels)}, []int{1, 0})
}

func TestKeepClaims(t *testing.T) {
	m := newMachine(t)
	m.fill(7)
	m.add(shop, true)
	device := m.index().Device
	fresh, old, rival := label(device, "b", 40*time.Minute), label(device, "c", 29*time.Minute), label("rival", "e", time.Hour)
	m.setLabels(at(2), fresh)
	m.setLabels(at(3), old)
	m.setLabels(at(4), "bug", label(device, "ended", time.Hour), fresh)
	m.setLabels(at(5), rival, label(device, "e", -time.Minute))
	m.setLabels(at(6), label("rival", "f", -time.Minute), "localterm:w:a/../b?:c #:007", rival)
	m.sync()
	working := map[tracker.Ref]string{at(1): "a", at(2): "b", at(3): "c", at(5): "e"}
	m.must(KeepClaims(t.Context(), m.store, working))

	var renewed []string
	for _, task := range (refs{at(1), at(3)}) {
		r := m.record(task)
		if claims := r.Claims(); len(claims) != 1 || claims[0].Session != sessionOf(working[task]) || claims[0].Expired(time.Now().Add(40*time.Minute)) {
			t.Errorf("%s has the claims %v", task, claims)
		}
		renewed = append(renewed, r.Labels[0])
	}
	for i, want := range [][]string{{renewed[0]}, {fresh}, {renewed[1]}, {"bug"}, {rival}, {rival}, nil} {
		m.equal(at(i+1).String(), [][]string{m.fake.Get(at(i + 1)).Labels, m.record(at(i + 1)).Labels}, [][]string{want, want})
	}
	m.equal("the repository's labels", slices.Sorted(slices.Values(m.fake.Labels(shop))), slices.Sorted(slices.Values(append(renewed, fresh, "bug", rival))))
	m.sync()
	m.must(KeepClaims(t.Context(), m.store, working))
	m.quiet("a call with nothing due")
}
