package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"

	"localterm/host/client"
	"localterm/host/wire"
)

// progressInterval is how long a wait goes on before it shows, and how often it is redrawn.
const progressInterval = time.Second

// progress is the line on a terminal's standard error that says what a long wait is for.
var progress struct {
	mu    sync.Mutex // held while anything is printed
	timer *time.Timer
	shown bool
	over  bool
}

// awaited says what a verb waits for, and for how long at most. It is empty for one that does not wait.
func awaited(c *cli.Context) (what string, limit time.Duration) {
	id, seconds := c.Args().First(), time.Duration(c.Int64("timeout"))*time.Second
	limit = time.Duration(c.Int64("timeout-ms")) * time.Millisecond
	pattern := cmp.Or(c.String("until"), c.String("until-regex"), c.String("text"), c.String("regex"))
	switch verb := verbOf(c); {
	case verb == "wait" && pattern == "":
		return strings.Join(c.Args().Slice(), ", ") + " to exit", limit
	case verb == "wait":
		return fmt.Sprintf("%q in %s", pattern, strings.Join(c.Args().Slice(), ", ")), limit
	case verb == "turn" && pattern != "":
		return fmt.Sprintf("%q in %s", pattern, id), limit
	case verb == "turn":
		return "the prompt of " + id, limit
	case verb == "wait-idle":
		return id + " to be idle", limit
	case verb == "session wait" && pattern != "":
		return fmt.Sprintf("%q in %s", pattern, id), cmp.Or(seconds, client.DefaultScreenWait)
	case verb == "session wait":
		return "the output of " + id + " to stop", cmp.Or(seconds, client.DefaultScreenWait)
	case verb == "exec":
		return "the command to end", cmp.Or(seconds, wire.DefaultTimeout)
	case verb == "session exec":
		return "the command in " + id + " to end", cmp.Or(seconds, wire.DefaultTimeout)
	case verb == "ask" && c.Bool("wait"):
		return "a person's answer in " + id, limit
	case verb == "tell" && c.Bool("wait"):
		return id + " to take the text", limit
	}
	return "", 0
}

// showWait has the line appear if the verb waits for long. It stays until endWait.
func showWait(c *cli.Context) {
	progress.mu.Lock()
	defer progress.mu.Unlock()
	if progress.timer != nil || caller != nil || c.Bool("stdin") && isTerminal(os.Stdin) {
		return
	}
	what, limit := awaited(c)
	if what == "" || !takesSequences(os.Stderr) {
		return
	}
	began := time.Now()
	progress.timer = time.AfterFunc(progressInterval, func() {
		progress.mu.Lock()
		defer progress.mu.Unlock()
		if !progress.over {
			drawWait(what, fmt.Sprintf(" (%s of %s)", clock(time.Since(began)), clock(limit)))
			progress.timer.Reset(progressInterval)
		}
	})
}

func drawWait(what, times string) {
	if front, err := unix.IoctlGetInt(unix.Stderr, unix.TIOCGPGRP); err == nil && front != syscall.Getpgrp() {
		progress.shown = false // a background job would draw over what the user types
		return
	}
	room := columnsOf(os.Stderr) - 1 // a line that wraps could not be erased
	line := clip(clip("waiting for "+oneLine(what), max(room-len(times), 1))+times, room)
	if colourful(os.Stderr) {
		line = faint.paint(line)
	}
	fmt.Fprint(os.Stderr, "\r", line, "\x1b[K")
	progress.shown = true
}

// clock shows a time as 0:07 or 1:30:00.
func clock(d time.Duration) string {
	s := int64(d.Round(time.Second) / time.Second)
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}

// eraseWait needs progress.mu.
func eraseWait() {
	if progress.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		progress.shown = false
	}
}

func endWait() {
	progress.mu.Lock()
	defer progress.mu.Unlock()
	eraseWait()
	progress.over = true
}

// clearOfWait writes to a file once the line is out of the way.
type clearOfWait struct{ io.Writer }

func (w clearOfWait) Write(p []byte) (int, error) {
	progress.mu.Lock()
	defer progress.mu.Unlock()
	eraseWait()
	return w.Writer.Write(p)
}
