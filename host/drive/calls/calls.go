// Package calls runs work that types, apart from the connection that asked for it: once for each
// key, and only while somebody still wants it.
package calls

import (
	"context"
	"slices"
	"sync"
	"time"

	"localterm/host/wire"
)

// What a host remembers. A retry gets the first try's result while that is kept, and a refusal while its key is.
const (
	keptResults     = 256
	keptResultBytes = 2 << 20
	keptChosenKeys  = 16384
	keptMadeUpKeys  = 4096
)

var (
	// ErrGone refuses to type for callers who have all hung up.
	ErrGone = wire.Errorf(wire.CodeBusy, "nothing was typed: the caller has hung up")
	// ErrLate refuses to type after the deadline. It is a context.DeadlineExceeded too.
	ErrLate error = lateError{wire.Errorf(wire.CodeBusy, "nothing was typed: the time ran out first")}

	errOtherContent = wire.Errorf(wire.CodeInvalid, "nothing was typed: this key was used before, with another text, verb or options "+
		"(a key is for repeats of one call: give this one a new key)")
	errSpent = wire.Errorf(wire.CodeInvalid, "nothing was typed now: this key was used before, so its text may have run, but the result "+
		"is no longer kept (look with `localterm tail`, and give a new key to type it again)")
)

type lateError struct{ error }

func (e lateError) Unwrap() []error { return []error{e.error, context.DeadlineExceeded} }

// Caller is all that a verb knows of who asked for it.
type Caller interface {
	// Gone says whether every caller has hung up.
	Gone() bool
	// BeforeTyping is called right before the first byte is typed. It refuses after the deadline
	// and when every caller has hung up. Otherwise it notes that the key is spent.
	BeforeTyping() error
	// OnRetry has a function called if a later try gets the result, which the callers who have gone did not.
	OnRetry(func())
}

// Request is one try at a call.
type Request struct {
	Key      string    // "" is a call that nobody can join
	Content  uint64    // the Fingerprint of what it types
	Deadline time.Time // for the first byte; zero is none
	HungUp   func() bool
}

// Result is how a call has ended.
type Result struct {
	Reply any
	Bytes int // what it costs to keep Reply
	Err   error
}

// Table holds a session's calls.
type Table struct {
	mu             sync.Mutex // also guards the calls
	keyed          []*call    // oldest first
	chosen, madeUp usedKeys
}

// NewTable keeps the keys that callers chose in the file at path, where a later host finds them.
func NewTable(path string) *Table {
	return &Table{chosen: usedKeys{path: path, limit: keptChosenKeys}, madeUp: usedKeys{limit: keptMadeUpKeys}}
}

// Join adds a try to the call with its key, or makes a new call, which the try must then Run. Either way it must Leave.
func (t *Table) Join(request Request) (*Try, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.find(request.Key)
	if c != nil && !c.used && c.gone() { // it will never type, as nobody can join it any more
		t.forget(c)
		c = nil
	}
	if c != nil && c.content != request.Content {
		return nil, errOtherContent
	}
	first := c == nil
	if first {
		if err := t.refuseUsed(request.Key); err != nil {
			return nil, err
		}
		c = &call{table: t, key: request.Key, content: request.Content, done: make(chan struct{})}
	}
	if first && request.Key != "" {
		t.keyed = append(t.keyed, c)
	}
	try := &Try{First: first, call: c, request: request}
	c.tries = append(c.tries, try)
	return try, nil
}

func (t *Table) find(key string) *call {
	for _, c := range t.keyed {
		if c.key == key {
			return c
		}
	}
	return nil
}

func (t *Table) forget(c *call) {
	t.keyed = slices.DeleteFunc(t.keyed, func(other *call) bool { return other == c })
}

func (t *Table) usedKeysFor(key string) *usedKeys {
	if wire.IsMadeUpKey(key) {
		return &t.madeUp
	}
	return &t.chosen
}

func (t *Table) refuseUsed(key string) error {
	if key == "" {
		return nil
	}
	used, err := t.usedKeysFor(key).has(key)
	if err != nil {
		return wire.Errorf(wire.CodeInternal, "nothing was typed: cannot tell whether this key was used before: %v", err)
	}
	if used {
		return errSpent
	}
	return nil
}

// trim drops the oldest results, and the oldest large ones. That of latest stays, however large.
func (t *Table) trim(latest *call) {
	count, bytes := 1, latest.result.Bytes
	for i := len(t.keyed) - 1; i >= 0; i-- {
		c := t.keyed[i]
		if !c.finished || c == latest {
			continue
		}
		count++
		bytes += c.result.Bytes
		tooLarge := bytes > keptResultBytes && c.result.Bytes > 0
		if count > keptResults || tooLarge {
			t.keyed = slices.Delete(t.keyed, i, i+1)
		}
	}
}
