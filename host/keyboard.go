package host

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"localterm/host/drive"
	"localterm/host/ready"
	"localterm/host/wire"
)

const (
	// lineLimit is where a long line is handed over in parts, a little short of what the kernel would cut.
	lineLimit = ready.MaxLine - 15
	// maxReplyBytes bounds the answers held for a program that asks and does not read.
	maxReplyBytes = 64 << 10
	writeChunk    = 16 << 10
)

var errInterrupted = &wire.Error{Code: wire.CodeBusy, Message: "Ctrl-C dropped the input that the program had not read"}

// keyboard writes to the program. A program that does not read blocks only those who type.
type keyboard struct {
	terminal *terminal
	prober   *ready.Prober
	running  context.Context

	writeLock  drive.Queue // held for one write
	lineLen    int         // under writeLock: bytes since the last end of line
	typedBytes byteCounter
	writers    atomic.Int32 // writes under way
	blocked    atomic.Bool  // a write waits for the program to read

	mu           sync.Mutex
	replies      []byte
	inputContext context.Context // what waits to be typed is dropped when this ends
	dropInput    context.CancelCauseFunc
}

// A byteCounter counts the bytes typed. Writing and counting are one step, so that
// whoever sees the program's answer to a key also finds that key counted.
type byteCounter struct {
	mu    sync.Mutex
	bytes int64
}

func (t *byteCounter) Load() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.bytes
}

// write writes as much as a descriptor that never blocks will take.
func (t *byteCounter) write(fd uintptr, data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n, err := syscall.Write(int(fd), data)
	n = max(n, 0) // it is -1 after an error
	t.bytes += int64(n)
	return n, err
}

func newKeyboard(running context.Context, t *terminal, prober *ready.Prober) *keyboard {
	k := &keyboard{terminal: t, prober: prober, running: running, writeLock: drive.NewQueue()}
	k.inputContext, k.dropInput = context.WithCancelCause(running)
	return k
}

func (k *keyboard) activity() (typedBytes int64, typing bool) {
	return k.typedBytes.Load(), k.writers.Load() > 0
}

// context lasts until the program ends or an interrupt drops what waits.
func (k *keyboard) context() context.Context {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.inputContext
}

// flushOnInterrupt drops unread input when keys is Ctrl-C and could not get past it, as a terminal does on an interrupt.
func (k *keyboard) flushOnInterrupt(keys []byte) {
	if len(keys) != 1 || keys[0] >= ' ' {
		return
	}
	if line := k.prober.Line(); !line.Signals || keys[0] != line.Interrupt {
		return
	}
	if k.blocked.Load() {
		k.mu.Lock()
		k.dropInput(errInterrupted)
		k.inputContext, k.dropInput = context.WithCancelCause(k.running)
		k.mu.Unlock()
		if k.writeLock.Enter(k.running) == nil {
			defer k.writeLock.Leave()
		}
	}
	k.prober.FlushInput()
}

// reply answers a terminal query. It runs inside the emulator, so it must not block.
func (k *keyboard) reply(answer []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.replies)+len(answer) > maxReplyBytes {
		return
	}
	k.replies = append(k.replies, answer...)
	if len(k.replies) > len(answer) {
		return // these go with the ones that wait already
	}
	k.writers.Add(1)
	go func() {
		defer k.writers.Add(-1)
		if k.writeLock.Enter(k.running) != nil {
			return
		}
		defer k.writeLock.Leave()
		k.mu.Lock()
		replies, ctx := k.replies, k.inputContext
		k.replies = nil
		k.mu.Unlock()
		k.lineLen += len(replies)
		_ = k.put(ctx, replies) // the program has ended or was interrupted
	}()
}

// write types data whole. In line mode the kernel drops what is past 4,095 bytes of a line, so
// a longer one is handed over in parts.
func (k *keyboard) write(ctx context.Context, data []byte) error {
	if err := k.writeLock.Enter(ctx); err != nil {
		return err
	}
	defer k.writeLock.Leave()
	for len(data) > 0 {
		n, lineLen, full := fitLine(data, k.lineLen)
		put := k.put
		if full {
			put = k.putAndPush
		}
		if err := put(ctx, data[:n]); err != nil {
			return err
		}
		data = data[n:]
		k.lineLen = lineLen
	}
	return nil
}

// fitLine says how much of data can follow lineLen bytes of a line, and whether that fills the line.
func fitLine(data []byte, lineLen int) (n, newLineLen int, full bool) {
	for i, c := range data {
		lineLen++
		switch {
		case c == '\n' || c == '\r':
			lineLen = 0
		case lineLen >= lineLimit && isText(c):
			return i + 1, 0, true
		}
	}
	return len(data), lineLen, false
}

// isText is false for the control characters that may edit a line.
func isText(c byte) bool { return c >= ' ' && c != 0x7f || c == '\t' }

// putAndPush types text that fills a line. It waits until it is clear in which mode the program reads, and pushes the line out if need be.
func (k *keyboard) putAndPush(ctx context.Context, text []byte) error {
	last := text[len(text)-1]
	if err := k.put(ctx, text[:len(text)-1]); err != nil {
		return err
	}
	putLast := func() error { return k.put(ctx, []byte{last}) }
	defer k.blocked.Store(false)
	for pause := 20 * time.Microsecond; ctx.Err() == nil; pause = min(2*pause, 20*time.Millisecond) {
		if !k.prober.InputPending() {
			if !k.prober.Line().Canonical {
				return putLast()
			}
			state := k.prober.Probe()
			line := k.prober.Line()
			switch {
			case !line.Canonical, state == ready.Busy:
			case state == ready.Unknown: // it may leave line mode before it reads, and would then get an end-of-file key as text
				return k.prober.WithLineEnd(last, putLast)
			default: // this key ends nothing when a character stands before it
				return k.put(ctx, []byte{last, line.EOF})
			}
		}
		k.blocked.Store(true)
		sleepPrecisely(pause)
	}
	return context.Cause(ctx)
}

func (k *keyboard) put(ctx context.Context, data []byte) error {
	defer k.blocked.Store(false)
	for len(data) > 0 && ctx.Err() == nil {
		var n int
		var failure error
		attempt := func(fd uintptr) bool {
			n, failure = k.typedBytes.write(fd, data[:min(len(data), writeChunk)])
			return !errors.Is(failure, syscall.EAGAIN)
		}
		// A deadline wakes the scheduler, so only a write that has to wait gets one.
		err := k.terminal.raw.Control(func(fd uintptr) { attempt(fd) })
		if errors.Is(failure, syscall.EAGAIN) {
			_ = k.terminal.master.SetWriteDeadline(time.Now().Add(100 * time.Millisecond)) // a closed PTY fails the write too
			err = k.terminal.raw.Write(attempt)
		}
		cause := cmp.Or(err, failure)
		canRetry := errors.Is(cause, os.ErrDeadlineExceeded) || errors.Is(cause, syscall.EINTR)
		if cause != nil && !canRetry {
			return drive.ErrEnded
		}
		data = data[n:]
		k.blocked.Store(err != nil)
	}
	if len(data) > 0 {
		return context.Cause(ctx)
	}
	return nil
}
