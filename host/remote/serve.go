package remote

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
)

// A Caller is whoever has sent a request, as the far end sees them.
type Caller struct {
	Request
	// Resumed says that the call had found its session over an earlier link.
	Resumed bool

	receipts chan struct{}
	gone     <-chan struct{}
	keyboard atomic.Pointer[client.Stream]

	mu       sync.Mutex // keeps frames whole
	out      *bufio.Writer
	flushDue bool
}

var errCallerGone = errors.New("the caller has hung up")

// Serve greets, and has run answer one request. run's context ends when the caller hangs up or falls silent.
func Serve(ctx context.Context, in io.Reader, out io.Writer, run func(context.Context, *Caller) (status int)) error {
	// The first newline ends whatever a start-up file has left unfinished.
	if _, err := fmt.Fprintf(out, "\n%s%d %s\n", greeting, Protocol, registry.Version()); err != nil {
		return err
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	// Standard input and output cannot be interrupted, so each gets a pipe that can.
	requests, fromCaller := net.Pipe()
	defer requests.Close()
	go func() {
		_, _ = io.Copy(fromCaller, in) // however it ends, the caller has hung up
		fromCaller.Close()
	}()
	toCaller, replies := io.Pipe()
	done := make(chan error, 2)
	go func() {
		_, err := io.Copy(out, toCaller)
		toCaller.CloseWithError(err)
		hangUp()
		done <- err
	}()

	c := &Caller{out: bufio.NewWriterSize(replies, 32<<10), receipts: make(chan struct{}, 1), gone: ctx.Done()}
	go sendHeartbeats(heartbeatInterval, c.gone, c.send)
	reader := &timeoutReader{requests, silenceLimit}
	frames := bufio.NewReader(reader)
	status := 1
	if err := c.readRequest(frames); err != nil {
		fmt.Fprintf(c.Stderr(), "error: no request has reached the remote (%v): the transport must pass standard input on, as with docker's -i and without ssh's -n\n", err)
	} else {
		c.Resumed = c.Session != ""
		go func() {
			if err := c.listen(frames); errors.Is(err, errSilent) {
				// A caller that was only stopped must find a dropped link, and not the error of a cancelled verb.
				toCaller.CloseWithError(errCallerGone)
				done <- errCallerGone
			}
			hangUp()
		}()
		status = run(ctx, c)
	}
	err := c.send(frameExit, []byte(strconv.Itoa(status)))
	replies.Close()
	return cmp.Or(<-done, err)
}

func (c *Caller) readRequest(frames io.Reader) error {
	for {
		kind, payload, err := wire.ReadFrame(frames)
		if err != nil {
			return err
		}
		if kind == frameRequest {
			return json.Unmarshal(payload, &c.Request)
		}
	}
}

// listen returns when the caller has hung up or fallen silent.
func (c *Caller) listen(frames io.Reader) error {
	for {
		kind, payload, err := wire.ReadFrame(frames)
		stream := c.keyboard.Load()
		switch {
		case err != nil:
			return err
		case kind == frameReceipt && len(c.receipts) == 0:
			c.receipts <- struct{}{}
		case kind == wire.FrameInput && stream != nil:
			_ = stream.Type(payload) // a broken stream shows in Relay
		case kind == wire.FrameResize && stream != nil:
			size, _ := wire.CutSize(payload)
			_ = stream.Resize(size) // likewise
		}
	}
}

func (c *Caller) send(kind byte, payload []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return cmp.Or(wire.WriteFrame(c.out, kind, payload), c.out.Flush())
}

// sendSoon lets a quick verb's whole answer leave as one packet. Without a terminal, ssh holds a
// second small packet back until the first is acknowledged, which would cost a round trip.
func (c *Caller) sendSoon(kind byte, payload []byte) error {
	const delay = 50 * time.Millisecond
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.flushDue {
		c.flushDue = true
		time.AfterFunc(delay, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.flushDue = false
			_ = c.out.Flush() // the next write fails too
		})
	}
	return wire.WriteFrame(c.out, kind, payload)
}

// Argv is the command line to run.
func (c *Caller) Argv() []string {
	argv := []string{"localterm"}
	for _, arg := range c.Args {
		argv = append(argv, string(arg))
	}
	return argv
}

// Stdout is the caller's standard output.
func (c *Caller) Stdout() io.Writer { return channel{c, frameStdout} }

// Stderr is the caller's standard error.
func (c *Caller) Stderr() io.Writer { return channel{c, frameStderr} }

type channel struct {
	caller *Caller
	kind   byte
}

func (c channel) Write(p []byte) (int, error) {
	if err := c.caller.sendSoon(c.kind, p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Found tells the caller which session the verb is about.
func (c *Caller) Found(id string) error {
	c.Session = id
	return c.sendSoon(frameFound, []byte(id))
}

// Mark lets the caller show the output so far, and gives it the cursor to go on from after a drop.
func (c *Caller) Mark(cursor string) error { return c.send(frameMark, []byte(cursor)) }

// AwaitReceipt returns once the caller has written the output so far.
func (c *Caller) AwaitReceipt() error {
	if err := c.send(frameReceipt, nil); err != nil {
		return err
	}
	select {
	case <-c.receipts:
	case <-c.gone:
		if len(c.receipts) == 0 {
			return errCallerGone
		}
	}
	return nil
}
