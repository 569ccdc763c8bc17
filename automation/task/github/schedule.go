package github

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/gofrs/flock"

	"localterm/automation/task/tracker"
)

const (
	// DefaultPollSeconds is the time between two polls of a repository.
	DefaultPollSeconds = 60
	// maxRetryGap bounds how far failures stretch that.
	maxRetryGap = 10 * time.Minute
)

// PollDue polls each repository that is due, and returns when the next one is: zero if there are none.
// report is called with each poll's result. A call before that time makes no request and writes nothing.
func PollDue(ctx context.Context, store *tracker.Store, report func(repo string, err error)) (next time.Time) {
	catalog, err := store.Catalog()
	if err != nil {
		report("", err)
		return time.Now().Add(DefaultPollSeconds * time.Second)
	}
	for _, repo := range catalog.Repos {
		if tracker.IsLocal(repo.Name) {
			continue
		}
		c := &client{store: store, repo: repo}
		due, err := c.dueAt()
		polls := err == nil && !due.After(time.Now()) && ctx.Err() == nil
		if polls {
			err = c.sync(ctx, false)
			due, _ = c.dueAt() // the next call reports what is wrong with that
		}
		if (polls || err != nil) && ctx.Err() == nil {
			report(c.repo.Name, err)
		}
		if err != nil && !due.After(time.Now()) { // not even the failure could be stored
			due = time.Now().Add(DefaultPollSeconds * time.Second)
		}
		if next.IsZero() || due.Before(next) {
			next = due
		}
	}
	return next
}

// Sync polls a repository now, unless a rate limit holds.
func Sync(ctx context.Context, store *tracker.Store, repo string) error {
	c, err := open(store, repo)
	if err != nil {
		return err
	}
	return c.sync(ctx, true)
}

func (c *client) dueAt() (time.Time, error) {
	paced, err := pacingFile(c.store).Read()
	tried := time.UnixMilli(paced.TriedAt[c.repo.Key])
	if tried.After(time.Now()) { // the clock was set back
		tried = time.UnixMilli(0)
	}
	gap := time.Duration(cmp.Or(c.repo.PollSeconds, DefaultPollSeconds)) * time.Second
	if c.repo.Failures > 1 {
		gap = max(gap, min(gap<<min(c.repo.Failures-1, 10), maxRetryGap))
	}
	return time.UnixMilli(max(tried.Add(gap).UnixMilli(), c.repo.RetryAt, paced.APIs[c.repo.APIURL].ReserveUntil)), err
}

func (c *client) lockPath() string { return c.store.Home.Path(tracker.Folder, c.repo.Key+".lock") }

// locked runs work while nobody else polls the repository.
func (c *client) locked(ctx context.Context, work func() error) error {
	lock := flock.New(c.lockPath())
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	return work()
}

// sync polls, and stores how that went. Unless a person asked, it does nothing if another poll has just finished.
func (c *client) sync(ctx context.Context, asked bool) error {
	return c.locked(ctx, func() error {
		if err := c.reload(); err != nil {
			return err
		}
		if due, err := c.dueAt(); err != nil || !asked && due.After(time.Now()) {
			return err
		}
		p := &poll{client: c, began: time.Now().UnixMilli(), records: map[int]*tracker.Record{}, linked: map[tracker.Ref]tracker.Record{}}
		paced, err := pacingFile(c.store).Read()
		p.reserveUntil = paced.APIs[c.repo.APIURL].ReserveUntil
		if err == nil {
			p.cache, err = loadCache(c.cachePath())
		}
		if err == nil {
			if asked && len(p.cache.Denied) > 0 { // the token may have been given more rights
				p.cache.Denied = map[string]int64{}
				p.cache.changed = true
			}
			err = p.run(ctx)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return errors.Join(err, p.recordOutcome(err))
	})
}

// recordOutcome stores the time first: the change to the catalog calls PollDue, which must find nothing due.
func (p *poll) recordOutcome(failure error) error {
	err := p.updatePacing(func(paced *pacing, api *apiPacing) {
		paced.TriedAt[p.repo.Key] = time.Now().UnixMilli()
		api.ReserveUntil = max(api.ReserveUntil, p.reserveUntil)
	})
	if err != nil {
		return err
	}
	return p.updateRepo(func(_ *tracker.Catalog, repo *tracker.Repo) error {
		if failure != nil {
			repo.Problem = failure.Error()
			repo.Failures++
			return nil //nolint:nilerr // the failure is what is being stored
		}
		repo.PolledAt = p.began
		repo.Problem = ""
		repo.Failures = 0
		if repo.RetryAt < p.began {
			repo.RetryAt = 0
		}
		return nil
	})
}
