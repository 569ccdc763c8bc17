package remote

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// Tests shorten these.
var (
	// heartbeatInterval is how often each end shows that it is there.
	heartbeatInterval = 2 * time.Second
	// silenceLimit is when a link without a heartbeat counts as dropped.
	silenceLimit = 15 * time.Second
)

var errSilent = errors.New("no answer")

// sendHeartbeats sends heartbeats until that fails, or the link is over.
func sendHeartbeats(interval time.Duration, over <-chan struct{}, send func(kind byte, payload []byte) error) {
	for {
		select {
		case <-over:
			return
		case <-time.After(interval):
			if send(frameHeartbeat, nil) != nil {
				return
			}
		}
	}
}

// A timeoutReader gives up on the other end once that has fallen silent.
type timeoutReader struct {
	pipe interface {
		io.Reader
		SetReadDeadline(time.Time) error
	}
	timeout time.Duration // of each read
}

func (w *timeoutReader) Read(p []byte) (n int, err error) {
	// Twice, since the time also runs out if it is this process that was held up.
	for _, timeout := range []time.Duration{w.timeout, 100 * time.Millisecond} {
		_ = w.pipe.SetReadDeadline(time.Now().Add(timeout)) // a closed pipe fails the read too
		n, err = w.pipe.Read(p)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
	}
	return 0, fmt.Errorf("%w for %v", errSilent, w.timeout)
}
