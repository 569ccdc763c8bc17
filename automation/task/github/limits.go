package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"localterm/automation/task/tracker"
	"localterm/registry"
)

// Together these stay under GitHub's 900 points a minute, where a read costs 1 and a write 5.
var (
	readsPerSecond = rate.Limit(8)
	writeGap       = time.Second
)

const (
	readBurst = 100
	// Polls leave one part in reserveParts of the hourly limit to the user's other tools.
	reserveParts = 5
	// maxRateLimitWait bounds what a server can ask for: its limits are hourly.
	maxRateLimitWait = 65 * time.Minute
)

var readLimiters sync.Map // of *rate.Limiter, by API

// pacing is what all processes share beside Repo.RetryAt. Times are epoch milliseconds.
type pacing struct {
	TriedAt map[string]int64     `json:"tried_at"` // when a poll last ended, well or not, by repository key
	APIs    map[string]apiPacing `json:"apis"`
}

type apiPacing struct {
	WriteAt      int64 `json:"write_at,omitempty"`      // the last turn that a write was given
	ReserveUntil int64 `json:"reserve_until,omitempty"` // polls pause until then
	BackoffMS    int64 `json:"backoff_ms,omitempty"`    // the last wait for a limit that named no time
	BackoffUntil int64 `json:"backoff_until,omitempty"`
}

func pacingFile(store *tracker.Store) registry.File[pacing] {
	return registry.File[pacing]{Path: store.Home.Path(tracker.Folder, "github.json"), Version: 1}
}

func (c *client) updatePacing(edit func(*pacing, *apiPacing)) error {
	return pacingFile(c.store).Update(func(p *pacing) error {
		if p.TriedAt == nil || p.APIs == nil {
			*p = pacing{map[string]int64{}, map[string]apiPacing{}}
		}
		api := p.APIs[c.repo.APIURL]
		edit(p, &api)
		p.APIs[c.repo.APIURL] = api
		return nil
	})
}

func formatTime(epochMS int64) string { return time.UnixMilli(epochMS).Format("15:04:05 MST") }

func (c *client) errLimited(until int64) error {
	return fmt.Errorf("the rate limit of %s holds until %s", c.repo.APIURL, formatTime(until))
}

func (c *client) errReserve(until int64) error {
	return fmt.Errorf("polls rest until %s, to leave the rest of the hourly rate limit of %s to other tools", formatTime(until), c.repo.APIURL)
}

// waitForRateLimit waits until a request may go out. It fails while a rate limit holds, and for a repository that has been removed.
func (c *client) waitForRateLimit(ctx context.Context, method string) error {
	if err := c.checkCatalog(); err != nil {
		return err
	}
	if method == http.MethodGet {
		limiter, _ := readLimiters.LoadOrStore(c.repo.APIURL, rate.NewLimiter(readsPerSecond, readBurst))
		return limiter.(*rate.Limiter).Wait(ctx)
	}
	var wait time.Duration
	err := c.updatePacing(func(_ *pacing, api *apiPacing) {
		wait = time.Until(time.UnixMilli(api.WriteAt).Add(writeGap))
		if wait < 0 || wait > 2*time.Minute { // the clock was set back
			wait = 0
		}
		api.WriteAt = time.Now().Add(wait).UnixMilli()
	})
	if err != nil {
		return err
	}
	select {
	case <-time.After(wait):
		return c.checkCatalog()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *client) checkCatalog() error {
	catalog, err := c.store.Catalog()
	if err != nil {
		return err
	} else if c.repo.Key != "" && byKey(&catalog, c.repo.Key) == nil {
		return tracker.ErrNoRepo(c.repo.Name)
	}
	for _, repo := range catalog.Repos {
		if repo.APIURL == c.repo.APIURL && repo.RetryAt > time.Now().UnixMilli() {
			return c.errLimited(repo.RetryAt)
		}
	}
	return nil
}

func headerNumber(header http.Header, name string) (int64, bool) {
	n, err := strconv.ParseUint(header.Get(name), 10, 32)
	return int64(n), err == nil
}

func (r reply) isRateLimit(message string) bool {
	if r.status != http.StatusForbidden {
		return r.status == http.StatusTooManyRequests
	}
	return r.header.Get("Retry-After") != "" ||
		r.header.Get("X-Ratelimit-Remaining") == "0" ||
		strings.Contains(strings.ToLower(message), "rate limit")
}

// untilReset goes by the server's clock, as ours may differ.
func untilReset(header http.Header) (time.Duration, bool) {
	reset, ok := headerNumber(header, "X-Ratelimit-Reset")
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return time.Unix(reset, 0).Sub(now), ok
}

func retryTime(wait time.Duration) int64 {
	return time.Now().Add(min(max(wait, time.Second), maxRateLimitWait)).UnixMilli()
}

// recordRateLimit makes every process obey the rate limit that a reply tells of, and returns that as an error.
func (c *client) recordRateLimit(header http.Header) error {
	var until int64
	var err error
	if seconds, ok := headerNumber(header, "Retry-After"); ok {
		until = retryTime(time.Duration(seconds) * time.Second)
	} else if wait, ok := untilReset(header); ok && header.Get("X-Ratelimit-Remaining") == "0" {
		until = retryTime(wait)
	} else {
		until, err = c.backOff()
	}
	return errors.Join(c.errLimited(until), err, c.store.UpdateCatalog(func(catalog *tracker.Catalog) error {
		for i := range catalog.Repos {
			if repo := &catalog.Repos[i]; repo.APIURL == c.repo.APIURL {
				repo.RetryAt = max(repo.RetryAt, until)
			}
		}
		return nil
	}))
}

// backOff gives a minute, and twice as much each time that the limit is soon met again.
func (c *client) backOff() (until int64, err error) {
	until = retryTime(time.Minute)
	err = c.updatePacing(func(_ *pacing, api *apiPacing) {
		wait := time.Minute
		if time.Since(time.UnixMilli(api.BackoffUntil)) < 2*maxRetryGap {
			wait = min(2*time.Duration(api.BackoffMS)*time.Millisecond, maxRateLimitWait)
		}
		until = retryTime(wait)
		api.BackoffMS = wait.Milliseconds()
		api.BackoffUntil = until
	})
	return until, err
}

// reserveUntil is 0 unless this reply was counted, and left no more than the reserve.
func (r reply) reserveUntil() int64 {
	limit, hasLimit := headerNumber(r.header, "X-Ratelimit-Limit")
	remaining, hasRemaining := headerNumber(r.header, "X-Ratelimit-Remaining")
	wait, hasReset := untilReset(r.header)
	wasCounted := hasReset && hasLimit && hasRemaining && r.status != http.StatusNotModified
	if wasCounted && remaining <= limit/reserveParts {
		return retryTime(wait)
	}
	return 0
}
