// Record writes a trace of each program of the table, for the tests of host/session to replay:
//
//	go run ./cmd/internal/programs/record [REGEXP]
//
// It runs from the top of the project, as root for the rows that need it. The traces' README has their format.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"localterm/cmd/internal/programs"
	"localterm/host/vt"
)

const (
	silentWork = 2500 * time.Millisecond
	// pause is how long a program is left alone at its prompt. What it draws by then is part of its turn.
	pause = 400 * time.Millisecond
	// echoPause is the same between the echo of a line and its Enter.
	echoPause = 50 * time.Millisecond
)

func main() {
	dir := flag.String("dir", "host/session/testdata/traces", "the `FOLDER` to write to")
	flag.Parse()
	if err := recordAll(*dir, flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func recordAll(dir, pattern string) error {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	var failures []error
	matched := false
	for _, p := range programs.All() {
		if !wanted.MatchString(p.Name) {
			continue
		}
		matched = true
		fmt.Println(p.Name)
		if err := record(p, filepath.Join(dir, p.Name+".jsonl")); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", p.Name, err))
		}
	}
	if !matched {
		return fmt.Errorf("no program's name matches %q", pattern)
	}
	return errors.Join(failures...)
}

func record(p programs.Program, path string) error {
	in, err := p.Prepare()
	if err != nil {
		return err
	}
	defer in.Close()
	terminal, err := p.Start(in)
	if err != nil {
		return err
	}
	defer terminal.Close()
	r := newRecorder(terminal)
	if err := r.awaitTurnEnd(""); err != nil {
		return err
	}
	for _, line := range []programs.Line{p.Quick(1), p.Quick(2), p.Silent(3, silentWork), p.Quick(4)} {
		if err := r.turn(line); err != nil {
			return err
		}
	}
	trace, err := r.encode(in.Home)
	if err != nil {
		return err
	}
	return os.WriteFile(path, trace, 0o644)
}

func (r *recorder) turn(line programs.Line) error {
	if err := r.typeKeys(line.Text); err != nil {
		return err
	}
	err := r.terminal.Await("the echo", func(screen *vt.Terminal) bool {
		return strings.HasSuffix(screen.BeforeCursor(), line.Text)
	})
	if err != nil {
		return err
	}
	if _, err := r.terminal.Settle(echoPause); err != nil {
		return err
	}
	if err := r.typeKeys("\r"); err != nil {
		return err
	}
	return r.awaitTurnEnd(line.Answer)
}

func (r *recorder) awaitTurnEnd(answer string) error {
	if err := r.terminal.AwaitPrompt(answer); err != nil {
		return err
	}
	if _, err := r.terminal.Settle(pause); err != nil {
		return err
	}
	r.markWaiting()
	return nil
}
