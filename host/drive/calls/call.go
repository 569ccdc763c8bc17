package calls

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"localterm/host/wire"
)

// A call is the work for one key. It is its verb's Caller.
type call struct {
	table   *Table
	key     string
	content uint64
	done    chan struct{}

	// Under the table's lock.
	tries    []*Try // that have not left
	accepted bool   // it goes on with no caller and no deadline
	used     bool   // it has begun to type
	finished bool
	result   Result
	onRetry  func() // may be nil
}

func (c *call) Gone() bool {
	c.table.mu.Lock()
	defer c.table.mu.Unlock()
	return c.gone()
}

func (c *call) gone() bool {
	waits := func(try *Try) bool { return !try.request.HungUp() }
	return !c.accepted && !slices.ContainsFunc(c.tries, waits)
}

func (c *call) BeforeTyping() error {
	c.table.mu.Lock()
	defer c.table.mu.Unlock()
	if c.used {
		return nil
	}
	if err := c.refusal(); err != nil {
		c.table.forget(c)
		return err
	}
	c.used = true
	if c.key != "" {
		c.table.usedKeysFor(c.key).add(c.key)
	}
	return nil
}

func (c *call) OnRetry(do func()) {
	c.table.mu.Lock()
	defer c.table.mu.Unlock()
	c.onRetry = do
}

// refusal is nil while somebody wants the call.
func (c *call) refusal() error {
	wants := func(try *Try) bool { return try.refusal() == nil }
	switch {
	case c.accepted || slices.ContainsFunc(c.tries, wants):
		return nil
	case c.gone():
		return ErrGone
	}
	return ErrLate
}

func (c *call) finish(result Result) {
	c.table.mu.Lock()
	defer c.table.mu.Unlock()
	c.result = result
	c.finished = true
	if c.used {
		c.table.trim(c)
	} else {
		c.table.forget(c) // so that a retry starts afresh
	}
	close(c.done)
}

// A Try is one caller's part in a call.
type Try struct {
	First   bool // it has made the call
	call    *call
	request Request
}

// Run starts the call's work, which may outlast the try.
func (t *Try) Run(work func(Caller) Result) {
	go func() { t.call.finish(work(t.call)) }()
}

func (t *Try) refusal() error {
	if t.request.HungUp() {
		return ErrGone
	}
	if !t.request.Deadline.IsZero() && time.Now().After(t.request.Deadline) {
		return ErrLate
	}
	return nil
}

// Accept lets the call go on alone, for a caller who is about to be told so. It refuses as BeforeTyping does.
func (t *Try) Accept() error {
	t.call.table.mu.Lock()
	defer t.call.table.mu.Unlock()
	if t.call.used {
		return nil
	}
	if err := t.refusal(); err != nil {
		return err
	}
	t.call.accepted = true
	return nil
}

// Leave ends the try.
func (t *Try) Leave() {
	t.call.table.mu.Lock()
	defer t.call.table.mu.Unlock()
	t.call.tries = slices.DeleteFunc(t.call.tries, func(other *Try) bool { return other == t })
}

// Done is closed when the call has ended.
func (t *Try) Done() <-chan struct{} { return t.call.done }

// Await waits for the call's reply.
func Await[Reply any](ctx context.Context, try *Try) (reply Reply, err error) {
	select {
	case <-try.Done():
	case <-ctx.Done():
		return reply, ctx.Err()
	}
	if try.call.onRetry != nil && !try.request.HungUp() {
		try.call.onRetry()
	}
	result := try.call.result
	reply, _ = result.Reply.(Reply)
	if result.Err != nil && try.call.used && !try.First {
		code := cmp.Or(wire.CodeOf(result.Err), wire.CodeInternal)
		return reply, wire.Errorf(code, "nothing was typed now: the first call with this key began to type, so its text may have run, and then failed: %v", result.Err)
	}
	return reply, result.Err
}

// seed never leaves the process, so nothing can be guessed from a fingerprint.
var seed = maphash.MakeSeed()

// Fingerprint stands for what a verb types, with the options that change that.
func Fingerprint(verb string, text []byte, options ...bool) uint64 {
	var hash maphash.Hash
	hash.SetSeed(seed)
	fmt.Fprintln(&hash, verb, options)
	_, _ = hash.Write(text) // it never fails
	return hash.Sum64()
}
