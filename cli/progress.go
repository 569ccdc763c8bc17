package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// progressInterval is how long a wait goes on before it shows, and how often it is redrawn.
const progressInterval = time.Second

// awaited is what a verb waits for, and for how long at most. It is zero if this call does not wait.
type awaited struct {
	what  string
	limit time.Duration
}

// A progressLine says on a terminal's standard error what a long wait is for.
type progressLine struct {
	mu    sync.Mutex // guards the fields, and is held while anything is printed
	timer *time.Timer
	shown bool
	ended bool
}

// showProgress has the line appear if the verb waits for long. It stays until the verb ends.
func showProgress(c *invocation) {
	if c.verb.Progress == nil || c.caller != nil {
		return
	}
	personTypesInput := c.Bool("stdin") && isTerminal(os.Stdin)
	if personTypesInput || !supportsEscapes(os.Stderr) {
		return
	}
	if wait := c.verb.Progress(c); wait.what != "" {
		c.progress.start(wait)
	}
}

func (p *progressLine) start(wait awaited) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		return
	}
	began := time.Now()
	p.timer = time.AfterFunc(progressInterval, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !p.ended {
			p.drawLocked(wait, time.Since(began))
			p.timer.Reset(progressInterval)
		}
	})
}

func (p *progressLine) drawLocked(wait awaited, elapsed time.Duration) {
	if inBackground() { // it would draw over what the user types
		p.shown = false
		return
	}
	room := columnsOf(os.Stderr) - 1 // a line that wraps could not be erased
	times := fmt.Sprintf(" (%s of %s)", formatClock(elapsed), formatClock(wait.limit))
	subject := clip("waiting for "+oneLine(wait.what), max(room-len(times), 1))
	line := clip(subject+times, room)
	if allowsColour(os.Stderr) {
		line = faint.paint(line)
	}
	fmt.Fprint(os.Stderr, "\r", line, "\x1b[K")
	p.shown = true
}

func inBackground() bool {
	foreground, err := unix.IoctlGetInt(unix.Stderr, unix.TIOCGPGRP)
	return err == nil && foreground != syscall.Getpgrp()
}

// formatClock shows a time as 0:07 or 1:30:00.
func formatClock(d time.Duration) string {
	s := int64(d.Round(time.Second) / time.Second)
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}

func (p *progressLine) eraseLocked() {
	if p.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		p.shown = false
	}
}

func (p *progressLine) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.eraseLocked()
	p.ended = true
}

// An erasingWriter erases the progress line before each write.
type erasingWriter struct {
	progress *progressLine
	out      io.Writer
}

func (w erasingWriter) Write(data []byte) (int, error) {
	w.progress.mu.Lock()
	defer w.progress.mu.Unlock()
	w.progress.eraseLocked()
	return w.out.Write(data)
}
