package remote

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	"localterm/host/wire"
)

// serveSilence serves a caller that sends its request and no more, and returns what is said to it after the greeting.
func serveSilence(t *testing.T, verb func(context.Context, *Caller) int) (replies *bufio.Reader, ended <-chan error) {
	in, toFarEnd := io.Pipe()
	fromFarEnd, out := io.Pipe()
	t.Cleanup(func() { toFarEnd.Close() })
	done := make(chan error, 1)
	go func() {
		done <- Serve(t.Context(), in, out, verb)
		out.Close()
	}()
	request, _ := json.Marshal(Request{Protocol: Protocol})
	go wire.WriteFrame(toFarEnd, frameRequest, request) //nolint:errcheck // the verb would not run
	replies = bufio.NewReader(fromFarEnd)
	for range 2 {
		if _, err := replies.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
	}
	return replies, done
}

func TestSilentCallerEndsTheVerbAndGetsNoResult(t *testing.T) {
	shorten(t, &silenceLimit, 500*time.Millisecond)
	for name, verb := range map[string]func(context.Context, *Caller){
		"waits":            func(ctx context.Context, _ *Caller) { <-ctx.Done() },
		"awaits a receipt": func(_ context.Context, c *Caller) { _ = c.AwaitReceipt() },
		"is stuck writing": func(_ context.Context, c *Caller) { _, _ = c.Stdout().Write(make([]byte, 1<<20)) },
	} {
		replies, ended := serveSilence(t, func(ctx context.Context, c *Caller) int {
			verb(ctx, c)
			fmt.Fprint(c.Stderr(), "error: cancelled")
			return 1
		})
		if err := <-ended; !errors.Is(err, errCallerGone) {
			t.Errorf("a verb that %s: %v", name, err)
		}
		// So a caller that was only stopped reconnects.
		for kind, payload, err := wire.ReadFrame(replies); err == nil; kind, payload, err = wire.ReadFrame(replies) {
			if kind == frameExit || kind == frameStderr {
				t.Errorf("a verb that %s has sent %c %q", name, kind, payload)
			}
		}
	}
}
