//go:build linux

package main

import (
	"slices"
	"sync"
	"time"
)

// A period is a stretch of time.
type period struct{ from, to time.Time }

func since(then time.Time) period { return period{then, time.Now()} }

// periods records when a fault was in effect. Only one is open at a time.
type periods struct {
	mu  sync.Mutex
	all []period
}

func (p *periods) begin() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.all = append(p.all, period{time.Now(), time.Now().Add(time.Hour)})
}

// end closes the open period, once its aftermath has passed.
func (p *periods) end(aftermath time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.all[len(p.all)-1].to = time.Now().Add(aftermath)
}

// overlap says whether any of them shares some time with other.
func (p *periods) overlap(other period) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.all, func(own period) bool { return !own.from.After(other.to) && !other.from.After(own.to) })
}
