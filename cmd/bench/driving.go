package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/creack/pty"
)

func drivingCases() []benchCase {
	return []benchCase{
		{"oneshot", "exec true in a new bash, against that shell's own start-up", measureOneShot},
		{"exec", "session exec true, against list", measureExec},
		{"png", "a picture of a full, coloured 120x32 screen", measurePicture},
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1e3 }

func measureOneShot(l *lab) ([]result, error) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return nil, err
	}
	medians, err := race(200,
		timed(func(int) error { return expect("")(l.localterm("exec", "--shell", bash, "true")) }),
		timed(func(int) error { return l.startAndLeave(bash) }))
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("one-shot exec, over bash's %.1f ms", milliseconds(medians[1]))
	return []result{{work: work, unit: "ms", ours: milliseconds(medians[0] - medians[1]), target: atMost(10)}}, nil
}

// startAndLeave has a login shell on a terminal read its files, draw a prompt and exit.
func (l *lab) startAndLeave(shell string) error {
	cmd := l.command(shell, "-l")
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: cols, Rows: rows})
	if err != nil {
		return err
	}
	defer master.Close()
	_, err = master.WriteString("unset HISTFILE; exit 0\r")
	_, _ = io.Copy(io.Discard, master) // the shell's end reads as an error
	return cmp.Or(cmd.Wait(), err)
}

func measureExec(l *lab) ([]result, error) {
	if err := l.startOurs("work", "bash"); err != nil {
		return nil, err
	}
	medians, err := race(300,
		timed(func(int) error { return expect("")(l.localterm("session", "exec", "work", "true")) }),
		timed(func(int) error { return expect("work")(l.localterm("list")) }))
	if err != nil {
		return nil, err
	}
	return []result{{
		work: "session exec", unit: "ms", ours: milliseconds(medians[0]), peer: "list", theirs: milliseconds(medians[1]), target: atMost(1.5),
	}}, nil
}

func measurePicture(l *lab) ([]result, error) {
	var screen bytes.Buffer
	for cell := range cols*rows - len(lastLine) {
		fmt.Fprintf(&screen, "\x1b[%d;3%dm%c", cell/50%2, 1+cell/7%7, '!'+cell*7%94)
	}
	if err := cmp.Or(os.WriteFile(l.path("screen"), append(screen.Bytes(), lastLine...), 0o600), l.startOurs("full", "cat", "screen", "-")); err != nil {
		return nil, err
	}
	if _, err := l.localterm("session", "wait", "full", "--text", lastLine); err != nil {
		return nil, err
	}
	medians, err := race(50, timed(func(int) error {
		return expect("shot.png")(l.localterm(strings.Fields("session capture full --png -o shot.png")...))
	}))
	if err != nil {
		return nil, err
	}
	return []result{{work: "PNG of 120x32", unit: "ms", ours: milliseconds(medians[0]), target: atMost(60)}}, nil
}
