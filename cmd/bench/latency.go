package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"time"
)

func latencyCases() []benchCase {
	return []benchCase{
		{"version", "--version, against an empty Go program", measureVersion},
		{"turn", "one turn of a Python REPL, against send-keys and polled capture-pane", measureTurn},
		{"mcp", "that turn over one open MCP connection, against the same", measureMCPTurn},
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

func measureVersion(l *lab) ([]result, error) {
	if err := l.buildEmptyProgram("empty"); err != nil {
		return nil, err
	}
	medians, err := race(500,
		timed(func(int) error { return expect(".")(l.localterm("--version")) }),
		timed(func(int) error { return expect("")(output(l.command(l.path("empty")))) }))
	if err != nil {
		return nil, err
	}
	return []result{{
		work: "--version", unit: "ms", ours: milliseconds(medians[0]), peer: "empty", theirs: milliseconds(medians[1]), target: atMost(1.8),
	}}, nil
}

// buildEmptyProgram links a Go program that does nothing, as scripts/build links localterm, and copies it as the lab does.
func (l *lab) buildEmptyProgram(name string) error {
	if err := os.WriteFile(l.path("empty.go"), []byte("package main\n\nfunc main() {}\n"), 0o600); err != nil {
		return err
	}
	build := exec.CommandContext(l.ctx, "go", "build", "-trimpath", "-ldflags", "-s -w", "-o", l.path("linked"), l.path("empty.go"))
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if _, err := output(build); err != nil {
		return err
	}
	_, err := output(l.command("cp", "linked", name))
	return err
}

// startPythons starts a REPL named py on both sides.
func (l *lab) startPythons() error {
	// A version manager's shim would not find its Python from the lab's home.
	python, err := output(exec.CommandContext(l.ctx, "python3", "-c", "import sys; print(sys.executable, end='')"))
	if err != nil {
		return err
	}
	return cmp.Or(l.startBoth("py", python, "-q"), l.pollTmux("py", ">>>"))
}

// sum is a line for Python. Its answer is new each round, and the echo does not hold it.
func sum(round int) (question, answer string) {
	return fmt.Sprintf("%d+1000000", round+1), fmt.Sprint(round + 1 + 1000000)
}

func (l *lab) tmuxTurn(round int) error {
	question, answer := sum(round)
	if _, err := l.tmux("send-keys", "-t", "py", question, "Enter"); err != nil {
		return err
	}
	return l.pollTmux("py", answer+"\n")
}

func measureTurn(l *lab) ([]result, error) {
	if err := l.startPythons(); err != nil {
		return nil, err
	}
	turn := func(round int) error {
		question, answer := sum(round)
		return expect(answer + "\n")(l.localterm("turn", "py", question))
	}
	return raceTmux("turn of a Python REPL", atMost(1), 300, timed(turn), timed(l.tmuxTurn))
}

func measureMCPTurn(l *lab) ([]result, error) {
	if err := l.startPythons(); err != nil {
		return nil, err
	}
	server, err := l.connectMCP()
	if err != nil {
		return nil, err
	}
	defer server.close()
	turn := func(round int) error {
		question, answer := sum(round)
		return expect(answer)(server.call("tools/call", fmt.Sprintf(`{"name":"turn","arguments":{"session":"py","text":%q}}`, question)))
	}
	return raceTmux("that turn over MCP", atMost(0.25), 300, timed(turn), timed(l.tmuxTurn))
}

func measureList(l *lab) ([]result, error) {
	if err := l.startBoth("only", "cat", "-"); err != nil {
		return nil, err
	}
	return raceTmux("list of one session", atMost(1.5), 300,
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
