package notify

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// One source, which is one kind of event in one session, cannot use up what all may send.
const (
	sourceBurst, sourceEvery = 5, time.Minute
	totalBurst, totalEvery   = 20, 10 * time.Second
)

type limits struct {
	mu      sync.Mutex
	total   *rate.Limiter
	sources map[string]*rate.Limiter
	dropped int
}

// allow says whether source may send now, and if so how many were dropped since the last that was sent.
func (l *limits) allow(source string) (dropped int, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.total == nil {
		l.total = rate.NewLimiter(rate.Every(totalEvery), totalBurst)
		l.sources = map[string]*rate.Limiter{}
	}
	if l.sources[source] == nil {
		maps.DeleteFunc(l.sources, func(_ string, limiter *rate.Limiter) bool { return limiter.Tokens() >= sourceBurst })
		l.sources[source] = rate.NewLimiter(rate.Every(sourceEvery), sourceBurst)
	}
	if !l.sources[source].Allow() || !l.total.Allow() {
		l.dropped++
		return 0, false
	}
	dropped = l.dropped
	l.dropped = 0
	return dropped, true
}
