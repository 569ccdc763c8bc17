package github

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"localterm/automation/task/tracker"
)

func (m *machine) pollDue() (reports []string) {
	PollDue(m.Context(), m.store, func(repo string, err error) { reports = append(reports, fmt.Sprint(repo, " ", err)) })
	return reports
}

// makeDue is as if shop had rested, and its rate limits had lifted.
func (m *machine) makeDue() {
	m.must(m.client(shop).updatePacing(func(p *pacing, api *apiPacing) { clear(p.TriedAt); api.ReserveUntil = 0 }))
	m.must(m.store.UpdateCatalog(func(c *tracker.Catalog) error {
		for i := range c.Repos {
			c.Repos[i].RetryAt = 0
		}
		return nil
	}))
}

// rests checks that after work, PollDue does nothing and asks for its next call after gap.
func (m *machine) rests(gap time.Duration, work func()) {
	m.Helper()
	began := time.Now()
	work()
	m.fake.Requests()
	check := m.unchanged(tracker.ReposFile)
	next := PollDue(m.Context(), m.store, func(repo string, err error) { m.Errorf("%s was polled again: %v", repo, err) })
	if earliest, latest := began.Add(gap-time.Second), time.Now().Add(gap+2*time.Second); next.Before(earliest) || next.After(latest) {
		m.Errorf("the next call is in %s, want %s", time.Until(next), gap)
	}
	m.quiet("a call too early")
	check()
}

func TestPollDueRestsAfterSuccessAndBacksOffAfterFailure(t *testing.T) {
	m := newMachine(t)
	_, err := m.store.AddLocal("local/app", t.TempDir(), tracker.Draft{Title: "local"})
	m.must(err)
	m.equal("without repositories", PollDue(t.Context(), m.store, nil), time.Time{})
	m.list(shop, false)
	m.rests(time.Minute, func() { m.equal("reports", m.pollDue(), []string{shop + " <nil>"}) })
	m.on("", refuse(http.StatusServiceUnavailable, "down"))
	for _, minutes := range []time.Duration{1, 2, 4, 8, 10} {
		m.makeDue()
		m.rests(minutes*time.Minute, func() { m.equal("reports", len(m.pollDue()), 1) })
	}
	m.fake.Intercept(nil)
	m.rests(time.Minute, func() { m.sync() })
}

func TestRateLimitsHoldEveryRepositoryOfTheAPI(t *testing.T) {
	m := newMachine(t)
	m.fill(1)
	m.add(shop, true)
	m.add(lib, false)
	for _, row := range []struct {
		limit func()
		want  time.Duration
	}{
		{func() { m.fake.Throttle(http.StatusForbidden, "300") }, 5 * time.Minute},
		{func() { m.fake.Throttle(http.StatusTooManyRequests, "99999999") }, maxRateLimitWait},
		{func() { m.fake.Throttle(http.StatusForbidden, "") }, time.Minute},
		{func() { m.fake.Throttle(http.StatusTooManyRequests, "") }, 2 * time.Minute},
		{func() { m.fake.SetRemaining(0, 30*time.Minute) }, 30 * time.Minute},
	} {
		m.makeDue()
		m.rests(row.want, func() {
			row.limit()
			m.fails(m.trySync(shop), "rate limit")
			m.fake.Requests()
			m.fails(Claim(t.Context(), tracker.New(m.store.Home), at(1), "key"), "rate limit")
			_, err := CreateIssue(t.Context(), m.store, lib, tracker.Draft{Title: "new"})
			m.fails(err, "rate limit")
			m.must(KeepClaims(t.Context(), m.store, map[tracker.Ref]string{at(1): "key"}))
			m.quiet("a call under a limit")
		})
	}
	m.fake.SetRemaining(4000, time.Hour)
	m.makeDue()
	m.equal("reports", m.pollDue(), []string{shop + " <nil>", lib + " <nil>"})
}

func TestPollsLeaveAReserveThatWritesMayUse(t *testing.T) {
	m := newMachine(t)
	m.fill(pageSize + 1)
	m.list(shop, false)
	m.rests(30*time.Minute, func() {
		m.fake.SetRemaining(1002, 30*time.Minute)
		m.fails(m.trySync(shop), "other tools")
	})
	_, err := CreateIssue(t.Context(), m.store, shop, tracker.Draft{Title: "new"})
	m.must(err)
	m.fake.Requests()
	m.makeDue()
	m.equal("what was left to read", m.sync(), []string{"200 GET /repositories/1/issues"})
}
