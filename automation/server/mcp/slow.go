package mcp

import (
	"context"
	"fmt"
	"sync"
	"time"

	"localterm/registry"
)

// maxSlowCalls bounds the calls that are running, or whose result nobody has fetched.
const maxSlowCalls = 256

// slowCalls runs work apart from the tool call that asked for it, so that the call can return before the client's timeout.
type slowCalls struct {
	ctx         context.Context // ends all work
	replyWithin time.Duration
	running     sync.WaitGroup

	mu    sync.Mutex
	calls map[string]*slowCall
}

type slowCall struct {
	done   chan struct{}
	result any
	err    error
}

// onFetch is a result of work that is finished only by the call that fetches it, since none may ever come.
type onFetch func(context.Context) (any, error)

func newSlowCalls(ctx context.Context, replyWithin time.Duration) *slowCalls {
	return &slowCalls{ctx: ctx, replyWithin: replyWithin, calls: map[string]*slowCall{}}
}

// start begins work, and gives its result, or after replyWithin a handle for resume.
func (s *slowCalls) start(ctx context.Context, work func(context.Context) (any, error)) (any, error) {
	handle, call := "call-"+registry.NewToken()[:8], &slowCall{done: make(chan struct{})}
	if !s.admit(handle, call) {
		return nil, fmt.Errorf("%d calls are still running, which is the limit", maxSlowCalls)
	}
	working, cancel := context.WithCancel(s.ctx)
	s.running.Go(func() {
		defer cancel()
		call.result, call.err = work(working)
		close(call.done)
	})
	result, err := s.resume(ctx, handle)
	if ctx.Err() != nil { // the client has cancelled, so it never learns the handle
		cancel()
	}
	return result, err
}

// admit makes room for a call, at the cost of results that nobody has fetched.
func (s *slowCalls) admit(handle string, call *slowCall) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for old, other := range s.calls {
		if len(s.calls) >= maxSlowCalls && other.isDone() {
			delete(s.calls, old)
		}
	}
	if len(s.calls) >= maxSlowCalls {
		return false
	}
	s.calls[handle] = call
	return true
}

func (c *slowCall) isDone() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// resume waits some more for a call. Its result is given once.
func (s *slowCalls) resume(ctx context.Context, handle string) (any, error) {
	s.mu.Lock()
	call := s.calls[handle]
	s.mu.Unlock()
	if call == nil {
		return nil, fmt.Errorf("there is no call %.100q: a result is given once, by the server that gave the handle", handle)
	}
	select {
	case <-call.done:
		s.mu.Lock()
		delete(s.calls, handle)
		s.mu.Unlock()
		if finish, ok := call.result.(onFetch); ok {
			return finish(ctx)
		}
		return call.result, call.err
	case <-time.After(s.replyWithin):
	case <-ctx.Done():
	}
	return object{"status": "still running", "handle": handle, "next": "call wait with this handle"}, nil
}
