package host

import (
	"context"
	"sync"
	"sync/atomic"

	"localterm/host/wire"
)

// What a host remembers, so that a retry gets the first try's result.
const (
	keptCalls     = 256
	keptCallBytes = 2 << 20
)

var errForgotten = &wire.Error{Code: wire.CodeInvalid, Message: "this key was used before, and its result is no longer kept (see `localterm tail`)"}

// calls runs work that types, apart from the connection that asked for it, and once for each key.
type calls struct {
	mu    sync.Mutex
	keyed []*call // oldest first
}

type call struct {
	key     string
	waiting atomic.Int32 // callers that are still there
	done    chan struct{}
	result  any
	err     error
	// forget is set by work that gave up before it typed, so that a retry may start afresh.
	forget bool
	bytes  int // of result, set by work
}

// start joins the call with this key, or begins one. The caller leaves it when it stops waiting.
func (c *calls) start(key string, work func(*call) (any, error)) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, known := range c.keyed {
		if known.key == key {
			known.waiting.Add(1)
			return known
		}
	}
	fresh := &call{key: key, done: make(chan struct{})}
	fresh.waiting.Add(1)
	if key != "" {
		c.keyed = append(c.keyed, fresh)
	}
	go func() {
		fresh.result, fresh.err = work(fresh)
		c.mu.Lock()
		defer c.mu.Unlock()
		close(fresh.done)
		c.trim()
	}()
	return fresh
}

// trim drops the finished calls that typed nothing, the oldest ones, and the oldest large results.
func (c *calls) trim() {
	count, bytes := 0, 0
	for i := len(c.keyed) - 1; i >= 0; i-- {
		known := c.keyed[i]
		select {
		case <-known.done:
		default:
			continue
		}
		if count++; known.forget || count > keptCalls {
			c.keyed = append(c.keyed[:i], c.keyed[i+1:]...)
		} else if bytes += known.bytes; bytes > keptCallBytes && count > 1 && known.bytes > 0 {
			c.keyed[i] = &call{key: known.key, done: known.done, err: errForgotten}
		}
	}
}

func (c *call) leave() { c.waiting.Add(-1) }

// abandoned says whether every caller has hung up.
func (c *call) abandoned() bool { return c.waiting.Load() == 0 }

// join waits for a call's result for as long as the caller stays.
func join[Result any](ctx context.Context, c *call) (result Result, err error) {
	defer c.leave()
	select {
	case <-c.done:
		result, _ = c.result.(Result)
		return result, c.err
	case <-ctx.Done():
		return result, ctx.Err()
	}
}
