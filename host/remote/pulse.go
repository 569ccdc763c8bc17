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
	// pulseInterval is how often each end shows that it is there.
	pulseInterval = 2 * time.Second
	// silenceLimit is when a link without a pulse counts as dropped.
	silenceLimit = 15 * time.Second
)

var errSilent = errors.New("no answer")

// pulse sends pulses until that fails, or the link is over.
func pulse(interval time.Duration, over <-chan struct{}, send func(kind byte, payload []byte) error) {
	for {
		select {
		case <-over:
			return
		case <-time.After(interval):
			if send(framePulse, nil) != nil {
				return
			}
		}
	}
}

// A watchedReader gives up on the other end once that has fallen silent.
type watchedReader struct {
	pipe interface {
		io.Reader
		SetReadDeadline(time.Time) error
	}
	patience time.Duration // of each read
}

func (w *watchedReader) Read(p []byte) (n int, err error) {
	// Twice, since the time also runs out if it is this process that was held up.
	for _, patience := range []time.Duration{w.patience, 100 * time.Millisecond} {
		_ = w.pipe.SetReadDeadline(time.Now().Add(patience)) // a closed pipe fails the read too
		n, err = w.pipe.Read(p)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
	}
	return 0, fmt.Errorf("%w for %v", errSilent, w.patience)
}
