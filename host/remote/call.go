package remote

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"localterm/host/wire"
)

// Recovery is what a call does when its link drops.
type Recovery int

const (
	// GiveUp is for a verb that must not run twice. Once it has sent a mark, from which it can go on, it repeats.
	GiveUp Recovery = iota
	// Repeat runs it again, if the link is back within repeatLimit.
	Repeat
	// Resume runs it again from its last mark, however long the link takes.
	Resume
)

// repeatLimit is how long a call that repeats goes on without a healthy link. Tests shorten it.
var repeatLimit = time.Minute

// A Call is a command line to run on a remote.
type Call struct {
	Args           []string
	Stdin          []byte
	Stdout, Stderr io.Writer
	Recovery       Recovery
	// Connected, if set, is called at each greeting, when the transport is done prompting.
	Connected func()
}

// Outcome is how a call has ended.
type Outcome struct {
	Status  int
	Session string // the id that its ID stood for
}

// A run is a call under way, over one link after another.
type run struct {
	Call
	request Request
	// held is the output since the last mark, which a repeat would bring again.
	held    []heldOutput
	status  int
	healthy bool // the link has lasted for a heartbeat
}

type heldOutput struct {
	to   io.Writer
	data []byte
}

// Run runs a call to its end. A remote that cannot be reached at first is an error at once.
func (r Remote) Run(ctx context.Context, call Call) (Outcome, error) {
	l, err := r.dial(ctx)
	if err != nil {
		return Outcome{}, err
	}
	c := run{Call: call, request: r.request(call.Args)}
	c.request.Stdin = call.Stdin
	var retry backoff
	firstSent := time.Now()
	for {
		c.request.AgeMS = time.Since(firstSent).Milliseconds()
		broken, err := c.runOn(l)
		if broken == nil {
			l.hangUp()
			return Outcome{c.status, c.request.Session}, err
		}
		broken = l.drop(broken)
		switch {
		case ctx.Err() != nil:
			return Outcome{}, fmt.Errorf("%s: %w", r.Name, context.Cause(ctx))
		case c.Recovery == GiveUp:
			return Outcome{}, r.errOutcomeUnknown(broken)
		case c.healthy || retry.since.IsZero():
			fmt.Fprintf(call.Stderr, "note: the link to %s dropped (%v); reconnecting\n", r.Name, broken)
			retry = backoff{since: time.Now()}
			if c.Recovery == Repeat {
				retry.limit = repeatLimit
			}
		}
		c.request.Repeated = true
		l, err = r.redial(ctx, retry, broken)
		if err != nil {
			return Outcome{}, r.errOutcomeUnknown(err)
		}
	}
}

// Probe checks that the remote runs a command line, and returns the version of its localterm.
func (r Remote) Probe(ctx context.Context) (version string, err error) {
	l, err := r.dial(ctx)
	if err != nil {
		return "", err
	}
	var stderr tailBuffer
	c := run{Call: Call{Stdout: io.Discard, Stderr: &stderr}, request: r.request([]string{"--help"})}
	if broken, _ := c.runOn(l); broken != nil { // neither writer fails
		return "", fmt.Errorf("the link to %s dropped (%w)", r.Name, l.drop(broken))
	}
	l.hangUp()
	if c.status != 0 {
		return "", fmt.Errorf("%s runs no command: %s", r.Name, strings.TrimPrefix(stderr.String(), "error: "))
	}
	return l.build, nil
}

func (r Remote) errOutcomeUnknown(cause error) error {
	return fmt.Errorf("the link to %s dropped (%w): its sessions go on, and the command may or may not have taken effect, so look before you repeat it", r.Name, cause)
}

// runOn runs the call on one link, until it ends, the link is broken, or output cannot be written.
func (c *run) runOn(l *link) (broken, err error) {
	if c.Connected != nil {
		c.Connected()
	}
	c.held = nil
	c.healthy = false
	l.sendRequest(c.request)
	for err == nil {
		kind, payload, broken := wire.ReadFrame(l.frames)
		if broken != nil {
			return broken, nil
		}
		switch kind {
		case frameStdout:
			c.held = append(c.held, heldOutput{c.Stdout, payload})
			if c.Recovery == GiveUp {
				err = c.flushHeld()
			}
		case frameStderr: // it waits only to keep its place after output
			c.held = append(c.held, heldOutput{c.Stderr, payload})
			if len(c.held) == 1 {
				err = c.flushHeld()
			}
		case frameFound:
			c.request.Session = string(payload)
		case frameMark:
			c.request.Since = string(payload)
			err = c.flushHeld()
			if c.Recovery == GiveUp {
				c.Recovery = Repeat
			}
		case frameReceipt:
			err = c.flushHeld()
			if err == nil {
				_ = l.send(frameReceipt, nil) // a broken link shows at the next read
			}
		case frameHeartbeat:
			c.healthy = true
		case frameExit:
			c.status, broken = strconv.Atoi(string(payload))
			if broken != nil {
				return broken, nil
			}
			return nil, c.flushHeld()
		}
	}
	return nil, err
}

func (c *run) flushHeld() error {
	for _, p := range c.held {
		if _, err := p.to.Write(p.data); err != nil {
			return err
		}
	}
	c.held = nil
	return nil
}

// A backoff spaces the tries to get a link back.
type backoff struct {
	since time.Time     // of the drop
	limit time.Duration // 0 for none
}

// redial tries until there is a link, or time is up. Then it returns the last failure.
func (r Remote) redial(ctx context.Context, b backoff, failure error) (l *link, _ error) {
	const shortestPause, longestPause = 50 * time.Millisecond, 5 * time.Second
	for b.limit == 0 || time.Since(b.since) < b.limit {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(min(shortestPause+time.Since(b.since)/2, longestPause)):
		}
		l, failure = r.dial(ctx)
		if failure == nil {
			return l, nil
		}
	}
	return nil, failure
}
