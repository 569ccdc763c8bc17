package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	megabyte = 1_000_000
	lastLine = "the build is over"
	// Every line of the build log has the first bytes of this, so the mask cannot pass over any.
	floodSecret = "sr-4f1d0c9be27a45d3"
)

func floodCases() []benchCase {
	return []benchCase{{"flood", "30 MB of coloured build output, with and without a secret to mask, against tmux and a bare read loop", measureFlood}}
}

// writeBuildLog writes at least size bytes of what a compiler prints, ending in lastLine.
func writeBuildLog(path string, size int) error {
	var log bytes.Buffer
	for n := 0; log.Len() < size; n++ {
		if n%10 == 9 {
			fmt.Fprintf(&log, "\x1b[1msrc/part%d/unit%d.c:%d:%d: \x1b[35mwarning:\x1b[0m unused variable ‘\x1b[1mcount%d\x1b[0m’ [\x1b[1;35m-Wunused-variable\x1b[0m]\n",
				n%97, n, n%811, n%61, n%13)
		} else {
			fmt.Fprintf(&log, "[%3d%%] \x1b[32mBuilding C object\x1b[0m src/part%d/CMakeFiles/part.dir/\x1b[1munit%d.c.o\x1b[0m\n",
				log.Len()/(size/100), n%97, n)
		}
	}
	log.WriteString(lastLine + "\n")
	return os.WriteFile(path, log.Bytes(), 0o600)
}

// measureFlood times each side from the key that starts the output until its last line can be read.
func measureFlood(l *lab) ([]result, error) {
	const size = 30 * megabyte
	if err := cmp.Or(writeBuildLog(l.path("build.log"), size), l.startTmux("first", "cat", "-")); err != nil {
		return nil, err
	}
	l.env = append(l.env, "LOCALTERM_SECRET_STORE=file")
	if _, err := l.localterm("secret", "set", "key", "-e", "KEY", "-v", floodSecret); err != nil {
		return nil, err
	}
	medians, err := race(5, l.floodTmux, l.floodBare, l.floodOurs(l.startFlood), l.floodOurs(l.startMaskedFlood))
	if err != nil {
		return nil, err
	}
	rate := func(i int) float64 { return size / megabyte / medians[i].Seconds() }
	var results []result
	for i, work := range []string{"30 MB of coloured output", "the same with a secret to mask"} {
		results = append(results,
			result{work: work, unit: "MB/s", ours: rate(2 + i), peer: "tmux", theirs: rate(0), target: atLeast(3.2)},
			result{work: work, unit: "MB/s", ours: rate(2 + i), peer: "bare", theirs: rate(1), target: atLeast(0.8)})
	}
	return results, nil
}

const floodOnEnter = "read go; cat build.log; read stay"

// awaitFlood starts the output of a session that runs floodOnEnter, and waits for all of it.
func (l *lab) awaitFlood(name string) error {
	if _, err := l.localterm("send", name, "\r"); err != nil {
		return err
	}
	for {
		if _, err := l.localterm("wait-idle", name); err != nil {
			return err
		}
		if end, err := l.localterm("tail", name, "--lines", "2"); err != nil || strings.Contains(end, lastLine) {
			return err
		}
	}
}

func (l *lab) startFlood(name string) error { return l.startOurs(name, "sh", "-c", floodOnEnter) }

// startMaskedFlood first answers a password prompt, so that the host masks that value from then on.
func (l *lab) startMaskedFlood(name string) error {
	const script = `stty -echo; printf 'Password: '; read key; stty echo; echo "got $key"; ` + floodOnEnter
	if err := l.startOurs(name, "sh", "-c", script); err != nil {
		return err
	}
	if _, err := l.localterm("send", name, "--secret", "key"); err != nil {
		return err
	}
	_, err := l.localterm("session", "wait", name, "--text", "got *")
	return err
}

func (l *lab) floodOurs(start func(name string) error) trial {
	return func(round int) (time.Duration, error) {
		if err := start("flood"); err != nil {
			return 0, err
		}
		took, err := timed(func(int) error { return l.awaitFlood("flood") })(round)
		return took, cmp.Or(err, l.remove("flood"))
	}
}

// floodTmux has the pane signal its end, since polling all along would slow tmux down.
func (l *lab) floodTmux(round int) (time.Duration, error) {
	name := fmt.Sprint("flood", round)
	if err := l.startTmux(name, "sh", "-c", "read go; cat build.log; tmux wait-for -S "+name+"; read stay"); err != nil {
		return 0, err
	}
	return timed(func(int) error {
		if _, err := l.tmux("send-keys", "-t", name, "Enter", ";", "wait-for", name); err != nil {
			return err
		}
		return l.pollTmux(name, lastLine)
	})(round)
}

// floodBare reads the PTY with blocking calls and throws the bytes away.
func (l *lab) floodBare(round int) (time.Duration, error) {
	cat := l.command("cat", "build.log")
	return timed(func(int) error {
		master, err := pty.StartWithSize(cat, &pty.Winsize{Cols: cols, Rows: rows})
		if err != nil {
			return err
		}
		defer master.Close()
		fd, buffer := int(master.Fd()), make([]byte, 64<<10)
		if err := unix.SetNonblock(fd, false); err != nil {
			return err
		}
		for {
			if n, err := unix.Read(fd, buffer); n <= 0 && !errors.Is(err, unix.EINTR) {
				return cat.Wait()
			}
		}
	})(round)
}
