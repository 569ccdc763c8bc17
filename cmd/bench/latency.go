package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"time"
)

func latencyCases() []benchCase {
	return []benchCase{
		{"turn", "one turn of a Python REPL, against send-keys and polled capture-pane", measureTurn},
		{"list", "list of one session, against tmux ls", measureList},
		{"run", "starting a session, against tmux new -d with its server up", measureRun},
	}
}

// raceTmux compares the times of whole command-line processes.
func raceTmux(work string, limit target, rounds int, ours, tmux trial) ([]result, error) {
	medians, err := race(rounds, ours, tmux)
	if err != nil {
		return nil, err
	}
	ms := func(d time.Duration) float64 { return d.Seconds() * 1e3 }
	return []result{{work: work, unit: "ms", ours: ms(medians[0]), peer: "tmux", theirs: ms(medians[1]), target: limit}}, nil
}

func measureTurn(l *lab) ([]result, error) {
	// A version manager's shim would not find its Python from the lab's home.
	python, err := output(exec.CommandContext(l.ctx, "python3", "-c", "import sys; print(sys.executable, end='')"))
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(l.startBoth("py", python, "-q"), l.pollTmux("py", ">>>")); err != nil {
		return nil, err
	}
	// The answer is new each round, and the echo does not hold it.
	question := func(round int) string { return fmt.Sprintf("%d+1000000", round+1) }
	answer := func(round int) string { return fmt.Sprintf("%d\n", round+1+1000000) }
	return raceTmux("turn of a Python REPL", atMost(1.5), 300,
		timed(func(round int) error { return expect(answer(round))(l.localterm("turn", "py", question(round))) }),
		timed(func(round int) error {
			if _, err := l.tmux("send-keys", "-t", "py", question(round), "Enter"); err != nil {
				return err
			}
			return l.pollTmux("py", answer(round))
		}))
}

func measureList(l *lab) ([]result, error) {
	if err := l.startBoth("only", "cat", "-"); err != nil {
		return nil, err
	}
	return raceTmux("list of one session", atMost(2), 300,
		timed(func(int) error { return expect("only")(l.localterm("list")) }),
		timed(func(int) error { return expect("only")(l.tmux("ls")) }))
}

func measureRun(l *lab) ([]result, error) {
	// This one keeps tmux's server up, and brings the supervisor up. Given two words or more, tmux starts no shell.
	if err := l.startBoth("first", "cat", "-"); err != nil {
		return nil, err
	}
	startThenEnd := func(start func(string, ...string) error, end func(string) error) trial {
		return func(round int) (time.Duration, error) {
			took, err := timed(func(int) error { return start("new", "cat", "-") })(round)
			if err != nil {
				return 0, err
			}
			return took, end("new")
		}
	}
	return raceTmux("run", atMost(5), 100,
		startThenEnd(l.startOurs, l.remove),
		startThenEnd(l.startTmux, func(name string) error {
			_, err := l.tmux("kill-session", "-t", name)
			return err
		}))
}
