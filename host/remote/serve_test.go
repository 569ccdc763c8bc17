package remote

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"localterm/host/wire"
)

// serveSilence serves a caller that sends its request and no more, and returns what is said to it after the greeting.
func serveSilence(t *testing.T, protocol int, verb func(context.Context, *Caller) int) (said *bufio.Reader, ended <-chan error) {
	in, toFarEnd := io.Pipe()
	fromFarEnd, out := io.Pipe()
	t.Cleanup(func() { toFarEnd.Close() })
	done := make(chan error, 1)
	go func() {
		done <- Serve(t.Context(), in, out, verb)
		out.Close()
	}()
	request, _ := json.Marshal(Request{Protocol: protocol})
	go wire.WriteFrame(toFarEnd, frameRequest, request) //nolint:errcheck // the verb would not run
	said = bufio.NewReader(fromFarEnd)
	for range 2 {
		if _, err := said.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
	}
	return said, done
}

func TestSilentCallerEndsTheVerbAndGetsNoResult(t *testing.T) {
	shorten(t, &silenceLimit, 500*time.Millisecond)
	for name, verb := range map[string]func(context.Context, *Caller){
		"waits":            func(ctx context.Context, _ *Caller) { <-ctx.Done() },
		"awaits a receipt": func(_ context.Context, c *Caller) { _ = c.AwaitReceipt() },
		"is stuck writing": func(_ context.Context, c *Caller) { _, _ = c.Stdout().Write(make([]byte, 1<<20)) },
	} {
		said, ended := serveSilence(t, Protocol, func(ctx context.Context, c *Caller) int {
			verb(ctx, c)
			fmt.Fprint(c.Stderr(), "error: cancelled")
			return 1
		})
		if err := <-ended; !errors.Is(err, errCallerGone) {
			t.Errorf("a verb that %s: %v", name, err)
		}
		// So a caller that was only stopped reconnects.
		for kind, payload, err := wire.ReadFrame(said); err == nil; kind, payload, err = wire.ReadFrame(said) {
			if kind == frameExit || kind == frameStderr {
				t.Errorf("a verb that %s has sent %c %q", name, kind, payload)
			}
		}
	}
}

func TestCallerTooOldToPulseIsWaitedFor(t *testing.T) {
	shorten(t, &silenceLimit, 500*time.Millisecond)
	said, ended := serveSilence(t, callersPulse-1, func(ctx context.Context, _ *Caller) int {
		select {
		case <-ctx.Done():
			return 1
		case <-time.After(2 * silenceLimit):
			return 0
		}
	})
	if rest, _ := io.ReadAll(said); <-ended != nil || !strings.HasSuffix(string(rest), "x\x00\x00\x00\x010") {
		t.Errorf("it has said %q", rest)
	}
}
