package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"localterm/host/vt"
	"localterm/host/wire"
)

const (
	// greetingTimeout leaves time to answer a prompt of ssh.
	greetingTimeout = time.Minute
	// maxBannerBytes is how much a remote shell's start-up files may print.
	maxBannerBytes = 1 << 20
	// exitTimeout is how long a transport that has failed gets to end, and say why.
	exitTimeout = 2 * time.Second
)

// A link is one run of a remote's transport.
type link struct {
	transport    *exec.Cmd
	ended        chan struct{} // closed when the transport has ended
	in, out      *os.File
	frames       *bufio.Reader
	reader       timeoutReader // of out
	stderr       tailBuffer    // the transport's standard error
	build        string        // of the far end
	stopWatching func() bool
}

// dial starts the transport and waits for the greeting. The link breaks when ctx ends.
func (r Remote) dial(ctx context.Context) (*link, error) {
	l, err := start(ctx, r.Argv())
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", r.Name, err)
	}
	var banner tailBuffer
	if err := l.awaitGreeting(&banner); err != nil {
		_ = l.drop(err) // unreachable gives a fuller account
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		// Both streams, as a transport with a terminal brings the remote's errors on standard output.
		return nil, r.unreachable(err, l.transport.ProcessState, strings.TrimSpace(banner.String()+"\n"+l.stderr.String()))
	}
	l.reader.timeout = silenceLimit
	return l, nil
}

func start(ctx context.Context, argv []string) (*link, error) {
	theirIn, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	out, theirOut, err := os.Pipe()
	if err != nil {
		in.Close()
		return nil, err
	}
	defer theirOut.Close()
	l := &link{transport: exec.Command(argv[0], argv[1:]...), ended: make(chan struct{}), in: in, out: out, reader: timeoutReader{out, greetingTimeout}}
	l.frames = bufio.NewReaderSize(&l.reader, 64<<10)
	l.transport.Stdin = theirIn
	l.transport.Stdout = theirOut
	l.transport.Stderr = &l.stderr
	l.transport.WaitDelay = 100 * time.Millisecond // a shared connection's master may keep standard error open
	if err := l.transport.Start(); err != nil {
		in.Close()
		out.Close()
		return nil, err
	}
	go func() {
		_ = l.transport.Wait() // ProcessState has it
		close(l.ended)
	}()
	l.stopWatching = context.AfterFunc(ctx, func() { out.Close() })
	return l, nil
}

func (l *link) awaitGreeting(banner io.Writer) error {
	for skipped := 0; skipped <= maxBannerBytes; {
		line, err := l.frames.ReadSlice('\n')
		var protocol int // any will do, as it only grows
		if rest, found := bytes.CutPrefix(line, []byte(greeting)); found && err == nil {
			number, build, _ := strings.Cut(strings.TrimSpace(string(rest)), " ")
			if _, err := fmt.Sscan(number, &protocol); err == nil {
				l.build = build
				return nil
			}
		}
		n, _ := banner.Write(line)
		skipped += n
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
	return fmt.Errorf("it printed over %d MiB and no greeting", maxBannerBytes>>20)
}

// unreachable explains a transport that brought no greeting.
func (r Remote) unreachable(cause error, transport *os.ProcessState, stderr string) error {
	const notFoundStatus = 127 // of shells; kubectl and docker say it in words
	lower := strings.ToLower(lastLine(stderr))
	saysMissing := strings.Contains(lower, strings.ToLower(strings.TrimPrefix(r.bin(), "~"))) &&
		(strings.Contains(lower, "not found") || strings.Contains(lower, "no such file"))
	if stderr != "" {
		stderr = ": " + strings.ReplaceAll(stderr, "\n", "; ")
	}
	switch {
	case !errors.Is(cause, io.EOF):
		return fmt.Errorf("cannot reach %s: %w%s", r.Name, cause, stderr)
	case strings.Contains(lower, `unknown verb "`+Verb):
		return fmt.Errorf("the localterm on %s is too old to be a remote: install this version there", r.Name)
	case transport.ExitCode() == notFoundStatus || saysMissing:
		return fmt.Errorf("%s has no localterm%s\n"+
			"To install it there, use the .deb or .rpm, copy the one binary for that system into its PATH, or run `go install ./cmd/localterm` in a clone.\n"+
			"If it is there, but not on the PATH of a command that logs in, run `localterm remote rm %[1]s`, and add it again with --bin PATH", r.Name, stderr)
	}
	return fmt.Errorf("cannot reach %s: %s ended with %v%s", r.Name, filepath.Base(r.Command[0]), transport, stderr)
}

// sendRequest sends the request, and then heartbeats. That is in the background, where a link that has stalled cannot
// hold up the caller, and output that nobody reads cannot hold up the heartbeats.
func (l *link) sendRequest(request Request) {
	interval := heartbeatInterval
	go func() {
		body, _ := json.Marshal(request) // it has only bytes, strings and numbers
		if l.send(frameRequest, body) == nil {
			sendHeartbeats(interval, l.ended, l.send)
		}
	}()
}

func (l *link) send(kind byte, payload []byte) error { return wire.WriteFrame(l.in, kind, payload) }

// hangUp lets the transport end by itself, since it may carry other links: ssh that is a shared
// connection's master. It waits only a moment, as closing can take a round trip.
func (l *link) hangUp() { l.closeWithin(10 * time.Millisecond) }

func (l *link) closeWithin(limit time.Duration) {
	l.stopWatching()
	l.in.Close()
	select {
	case <-l.ended:
	case <-time.After(limit):
	}
	l.out.Close()
}

// drop ends a link that has failed, and returns the best account of why.
func (l *link) drop(cause error) error {
	closed := errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF)
	if !closed {
		_ = l.transport.Process.Signal(syscall.SIGTERM) // ssh may have a prompt to take down; it may also have ended
	}
	l.closeWithin(exitTimeout)
	_ = l.transport.Process.Kill() // it has most likely ended
	<-l.ended
	if closed {
		return errors.New(cmp.Or(lastLine(l.stderr.String()), "it was closed"))
	}
	return cause
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// tailBuffer keeps the end of what is written to it.
type tailBuffer struct {
	mu   sync.Mutex
	text []byte
}

func (w *tailBuffer) Write(p []byte) (int, error) {
	const keptBytes = 2048
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = append(w.text, p...)
	w.text = w.text[max(len(w.text)-keptBytes, 0):]
	return len(p), nil
}

// String is the last few lines, fit to be shown.
func (w *tailBuffer) String() string {
	const keptLines = 3
	w.mu.Lock()
	defer w.mu.Unlock()
	var lines []string
	for line := range bytes.Lines(w.text) {
		if shown := strings.TrimSpace(vt.Printable(line, len(line))); shown != "" {
			lines = append(lines, shown)
		}
	}
	return strings.Join(lines[max(len(lines)-keptLines, 0):], "\n")
}
