package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"localterm/automation/task/github/githubfake"
	"localterm/automation/task/tracker"
)

func TestPollFillsTheCacheAndThenCostsOnly304s(t *testing.T) {
	m := newMachine(t, func(fake *githubfake.Server) http.Handler { fake.Prefix = "/api/v3"; return fake })
	epic := m.fake.Add(shop, issue{Title: "<b>epic</b>", Body: "é\r\n$(x)", Labels: []string{"big"}})
	done := m.fake.Add(shop, issue{Title: "done", Closed: true, Parent: epic})
	outside := m.fake.Add(lib, issue{Title: "outside", Parent: epic})
	blocked := m.fake.Add(shop, issue{Title: "blocked", Parent: epic, BlockedBy: refs{done, outside}})
	merged := m.fake.Add(shop, issue{Title: "merged", Body: "Fixes #2", Pull: &pull{Merged: true}})
	open := m.fake.Add(shop, issue{Title: "open", Body: "closes #3", Pull: &pull{Branch: "fix", Draft: true, Mergeable: new(false), Checks: []string{"success"}}})
	m.fill(110)
	m.add("ACME/Shop", false)

	x, r := m.index(), m.record(epic)
	m.equal("name", m.repo(shop).Name, shop)
	m.equal("records", len(x.All()), 116)
	m.equal("epic", []any{r.Title, r.Body, r.Labels, r.URL}, []any{"<b>epic</b>", "é\r\n$(x)", []string{"big"}, m.server.URL + "/acme/shop/issues/1"})
	m.equal("members", x.Descendants(epic), refs{done, blocked, outside})
	m.equal("blockers", m.record(blocked).BlockedBy, refs{done, outside})
	m.equal("another repository's issue", m.record(outside).Title, "outside")
	m.equal("closer", []any{x.PullRequest(done).Task, x.Done(done), x.Done(blocked)}, []any{merged, true, false})
	r = m.record(open)
	m.equal("pull request", []any{r.Closes, r.Branch, r.Draft, *r.Conflict, r.CI}, []any{refs{blocked}, "fix", true, true, tracker.CIPassing})

	check := m.unchanged(".records.json", ".replies.json")
	m.equal("counted requests", m.sync(), []string(nil))
	check()

	m.fake.Edit(at(110), func(i *issue) { i.Title = "edited" })
	m.equal("requests for an edit", m.sync(), []string{"200 GET /api/v3/repositories/1/issues"})
	m.equal("title", m.record(at(110)).Title, "edited")

	m.fake.Edit(outside, func(i *issue) { i.Closed = true })
	m.fake.Edit(done, func(i *issue) { i.Parent = tracker.Ref{} })
	m.sync()
	m.equal("the other repository's issue", m.record(outside).State, tracker.Closed)
	m.equal("members", m.index().Descendants(epic), refs{blocked, outside})
}

func TestLinksAreCheckedAgainAfterAnHour(t *testing.T) {
	m := newMachine(t)
	outside := m.fake.Add(lib, issue{Title: "old"})
	m.fake.Add(shop, issue{Title: "blocked", BlockedBy: refs{outside}})
	m.add(shop, false)
	m.fake.Edit(outside, func(i *issue) { i.Title = "new" }) // which no count shows
	m.equal("requests", m.sync(), []string(nil))
	replies, err := loadCache(m.client(shop).cachePath())
	m.must(err)
	for address, p := range replies.Pages {
		p.CheckedAt -= recheckGap.Milliseconds()
		replies.put(address, p)
	}
	m.must(replies.save(false))
	m.sync()
	m.equal("title", m.record(outside).Title, "new")
}

func TestNewIssueAfterAFullLastPageIsFound(t *testing.T) {
	m := newMachine(t)
	m.fill(pageSize)
	m.add(shop, false)
	m.equal("counted requests", m.sync(), []string(nil))
	added := m.fill(1)
	m.sync()
	m.record(added)
	m.equal("counted requests", m.sync(), []string(nil))
}

func TestDeletedAndMovedIssues(t *testing.T) {
	m := newMachine(t)
	m.fill(3)
	blocked := m.fake.Add(shop, issue{Title: "blocked", BlockedBy: refs{at(2)}})
	m.add(shop, false)
	m.fake.Delete(at(1))
	moved := m.fake.Transfer(at(2), lib)
	m.fake.Transfer(at(3), "other/tool")
	m.on("/other/tool", refuse(http.StatusNotFound, "Not Found"))
	m.sync()
	m.equal("states", []string{m.record(at(1)).State, m.record(at(2)).State, m.record(at(3)).State, m.record(at(4)).State}, []string{"deleted", "moved", "deleted", "open"})
	m.equal("new place", m.record(at(2)).MovedTo, moved)
	m.equal("blocker", m.record(blocked).BlockedBy, refs{moved})
	m.sync()
	check := m.unchanged(".records.json")
	m.equal("counted requests", m.sync(), []string(nil))
	check()
}

func TestIssueThatSlipsBetweenPagesIsKept(t *testing.T) {
	m := newMachine(t)
	m.fill(pageSize + 2)
	m.add(shop, false)
	m.on("&page=2", func(http.ResponseWriter, *http.Request) bool { m.fake.Delete(at(1)); return false })
	if requests := m.sync(); !slices.Contains(requests, "200 GET /issues/101") {
		t.Errorf("nobody asked for it: %v", requests)
	}
	m.equal("state", m.record(at(101)).State, tracker.Open)
}

func TestRenamedRepositoryKeepsItsRecords(t *testing.T) {
	m := newMachine(t)
	child := m.fake.Add(shop, issue{Title: "child", Parent: m.fill(1)})
	m.add(shop, false)
	m.fake.Rename(shop, "acme/store")
	m.sync()
	m.equal("names", []any{m.repo(shop).Name, m.repo(shop).Aliases}, []any{"acme/store", []string{shop}})
	m.equal("child", []string{m.record(child).Task.String(), m.record(child).Parent.String()}, []string{"acme/store#2", "acme/store#1"})
	m.equal("counted requests", m.sync(), []string{"200 GET /repos/acme/store"})

	other := m.another()
	other.add(shop, false)
	other.add("acme/store", false)
	m.equal("repositories added by both names", len(other.index().Repos), 1)

	m.fake.Rename("acme/store", "local/store")
	m.fails(m.trySync(shop), "reserved")
}

func TestServersWithoutSummaries(t *testing.T) {
	for _, noLinks := range []bool{false, true} {
		t.Run(fmt.Sprint("no links ", noLinks), func(t *testing.T) {
			m := newMachine(t, func(fake *githubfake.Server) http.Handler {
				fake.NoSummaries, fake.NoLinks = true, noLinks
				return fake
			})
			child := m.fake.Add(shop, issue{Title: "child", Parent: m.fill(1), BlockedBy: refs{m.fill(5)}})
			m.list(shop, false)
			requests := m.sync()
			r := m.record(child)
			if noLinks {
				m.equal("404s", strings.Count(fmt.Sprint(requests), "404"), 2)
			} else {
				m.equal("links", []any{r.Parent, r.BlockedBy}, []any{at(1), refs{at(6)}})
			}
			m.makeDue()
			m.equal("polled", m.pollDue(), []string{shop + " <nil>"})
			m.equal("counted requests", m.counted(), []string(nil))
		})
	}
}

func TestChecksAndReviews(t *testing.T) {
	m := newMachine(t)
	reviews := func(states ...string) (all []githubfake.Review) { // of two users in turn
		for i, state := range states {
			all = append(all, githubfake.Review{User: 1 + i%2, State: state})
		}
		return all
	}
	rows := []struct {
		pull       pull
		ci, review string
	}{
		{pull{}, "none", ""},
		{pull{Checks: []string{"success", "skipped", "neutral"}, Reviews: reviews("APPROVED", "COMMENTED", "COMMENTED")}, "success", "approved"},
		{pull{Checks: []string{"success", ""}, Reviews: reviews("CHANGES_REQUESTED", "APPROVED")}, "pending", "changes_requested"},
		{pull{Checks: []string{"", "timed_out"}, Reviews: reviews("CHANGES_REQUESTED", "COMMENTED", "APPROVED")}, "failure", "approved"},
		{pull{Checks: []string{"success"}, Statuses: []string{"error"}, Reviews: reviews("APPROVED", "COMMENTED", "DISMISSED")}, "failure", ""},
		{pull{Statuses: []string{"success"}}, "success", ""},
		{pull{Checks: slices.Repeat([]string{"success"}, pageSize)}, "success", ""},
	}
	for _, row := range rows {
		m.fake.Add(shop, issue{Title: "pull", Pull: &row.pull})
	}
	m.add(shop, false)
	for i, row := range rows {
		r := m.record(at(i + 1))
		m.equal(r.Task.String(), []any{r.CI, r.Review, r.Conflict == nil}, []any{row.ci, row.review, true})
	}
	m.fake.Edit(at(len(rows)), func(i *issue) { i.Pull.Checks = append(i.Pull.Checks, "failure") })
	m.sync()
	m.equal("with a failure on a second page", m.record(at(len(rows))).CI, tracker.CIFailing)

	m.on("/check-runs", refuse(http.StatusForbidden, "Resource not accessible by personal access token"))
	m.equal("requests without the right", len(m.sync()), 1)
	m.equal("without the right", []string{m.record(at(2)).CI, m.record(at(2)).Review}, []string{"", "approved"})
	m.fake.Intercept(nil)
	m.sync()
	m.equal("with the right again", m.record(at(2)).CI, tracker.CIPassing)
}

func TestClosingKeywords(t *testing.T) {
	for body, want := range map[string]string{
		"Closes #1, FIXED: #2 and resolve acme/lib#3. closes #1": "[acme/shop#1 acme/shop#2 acme/lib#3]",
		"fixes https://example.com/acme/lib/issues/4 fix GH-5":   "[acme/lib#4 acme/shop#5]",
		"Closes #1, #2": "[acme/shop#1]",
		"`closes #1` ``fixes ` #2`` <!-- fixes #3\n--> fixes #4":         "[acme/shop#4]",
		"```sh\r\ncloses #1\r\n```\r\nfixes #2\r\n~~~\r\ncloses #3":      "[acme/shop#2]",
		"````\n```\ncloses #1\n```\n````\n\n    closes #2\n\ncloses #3":  "[acme/shop#3]",
		"fixes `x` #1, discloses #2, fixes #3rd, see #4, fixes\n#5":      "[]",
		"fixes https://elsewhere.test/acme/lib/issues/4":                 "[]",
		"closes local/app#1 closes ../..#2 closes #0 closes #9999999999": "[]",
		"closes #9": "[]",
	} {
		if got := fmt.Sprint(closes(&tracker.Record{Task: at(9), Body: body, URL: "https://example.com/acme/shop/pull/9"})); got != want {
			t.Errorf("%q closes %s, want %s", body, got, want)
		}
	}
}

func TestFailedPollPublishesNothingAndIsResumed(t *testing.T) {
	m := newMachine(t)
	m.fill(pageSize + 1)
	m.add(shop, false)
	polledAt := m.repo(shop).PolledAt
	m.fake.Edit(at(1), func(i *issue) { i.Title = "edited" })
	m.on("&page=2", refuse(http.StatusBadGateway, "try later, "+token))
	m.fails(m.trySync(shop), "502")
	m.equal("title", m.record(at(1)).Title, "issue 0")
	m.equal("time", m.repo(shop).PolledAt, polledAt)
	m.fails(errors.New(m.repo(shop).Warning(time.Now())), "try later")

	m.fake.Intercept(nil)
	m.fake.Requests()
	m.equal("counted requests", m.sync(), []string(nil))
	m.equal("afterwards", []any{m.record(at(1)).Title, m.repo(shop).Problem, m.repo(shop).Failures}, []any{"edited", "", 0})

	m.on("", refuse(http.StatusNotFound, "Not Found"))
	m.fails(m.trySync(shop), "no access")
	m.equal("state without access", m.record(at(1)).State, tracker.Open)
}

func TestOddRepliesFailThePollAndSpareTheCache(t *testing.T) {
	m := newMachine(t)
	m.fill(1)
	m.add(shop, false)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another origin got a request") }))
	defer elsewhere.Close()
	for _, row := range []struct {
		status                     int
		header, value, body, cause string
	}{
		{200, "Link", "<" + elsewhere.URL + `/x>; rel="next"`, "[]", "another origin"},
		{301, "Location", elsewhere.URL, "", "another origin"},
		{301, "Location", "/repos/acme/shop/issues?again", "", "301"},
		{200, "Link", "<" + m.server.URL + `/repos/acme/shop/issues?again>; rel="next"`, "[]", "limit"},
		{200, "Content-Type", "text/html", "<html>Sign in to this network", "reads like GitHub's"},
		{200, "ETag", `"x"`, `[{"number":1,"state":"open","repository_url":"x/repos/a b/c"}]`, "no issue"},
		{200, "Content-Length", "100", "[", "in full"},
	} {
		check := m.unchanged(".records.json")
		m.on("/issues?", func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set(row.header, row.value)
			w.WriteHeader(row.status)
			fmt.Fprint(w, row.body)
			return true
		})
		m.fails(m.trySync(shop), row.cause)
		check()
	}
	m.fake.Intercept(nil)
	m.sync()
	m.equal("state", m.record(at(1)).State, tracker.Open)
}

func TestUnreadableFilesAreNeverOverwritten(t *testing.T) {
	m := newMachine(t)
	m.fill(1)
	m.add(shop, false)
	m.fill(1)
	for _, name := range []string{m.repo(shop).Key + ".replies.json", m.repo(shop).Key + ".records.json", "github.json"} {
		path := m.store.Home.Path(tracker.Folder, name)
		for _, content := range []string{`{"version":1,`, `{"version":99}`} {
			m.must(os.WriteFile(path, []byte(content), 0o600))
			check := m.unchanged(name)
			m.fails(m.trySync(shop), path)
			check()
		}
		m.must(os.Remove(path))
		m.sync()
		m.record(at(2))
	}
}

func TestRemoveLeavesNoFiles(t *testing.T) {
	m := newMachine(t)
	m.fill(1)
	m.add(shop, false)
	repo := m.repo(shop)
	m.must(Remove(t.Context(), m.store, repo))
	files, err := os.ReadDir(m.store.Home.Path(tracker.Folder))
	m.must(err)
	for _, file := range files {
		if strings.Contains(file.Name(), repo.Key) {
			t.Errorf("%s is left", file.Name())
		}
	}
	m.fails(m.trySync(shop), "is not polled")
}
