//go:build amd64 || arm64

package ready_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"localterm/host/ready"
	"localterm/registry/testkit"
)

func TestPromptIsToldFromSilentWork(t *testing.T) {
	t.Parallel()
	// Each command prints 42, which its echo lacks, and then waits in silence at a named pipe.
	const shell, python = "expr 6 \\* 7; cat gate\r", "print(6 * 7); open('gate').read()\r"
	for _, c := range []struct{ argv, work string }{
		{"bash --norc", shell},
		{"dash", shell},
		{"zsh -f", shell},
		{"ksh", shell},
		{"tcsh -f", shell},
		{"fish --no-config", shell},
		{"python3 -q", python},
		{"python3.13 -q", python},
		{"gdb -q -nx", "shell " + shell},
		{"vim -u NONE -i NONE -n", ":!" + shell},
	} {
		argv := strings.Fields(c.argv)
		t.Run(argv[0], func(t *testing.T) {
			t.Parallel()
			term := start(t, argv...)
			gate := filepath.Join(term.dir, "gate")
			if err := unix.Mkfifo(gate, 0o600); err != nil {
				t.Fatal(err)
			}
			term.await(ready.Prompt)
			term.send(c.work)
			term.awaitOutput("42\r\n")
			term.settlesIn(ready.Busy)
			if err := os.WriteFile(gate, nil, 0); err != nil {
				t.Fatal(err)
			}
			term.await(ready.Prompt)
		})
	}
}

func TestJobsOfAShell(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		command, needs string
		want           ready.State
	}{
		"a password":                      {"read -s", "bash", ready.Prompt},
		"a pager whose leader is gone":    {"seq 500 | less", "less", ready.Prompt},
		"a reader of /dev/tty":            {"cat /dev/tty </dev/null", "cat", ready.Prompt},
		"a pipeline fed by the keyboard":  {"cat | cat", "cat", ready.Prompt},
		"work in the background":          {"sleep 600 &", "sleep", ready.Prompt},
		"sleep":                           {"sleep 600", "sleep", ready.Busy},
		"a spinning loop":                 {"while :; do :; done", "bash", ready.Busy},
		"a reader of a pipe":              {"sleep 600 | cat", "cat", ready.Busy},
		"a pager whose input is not over": {"(seq 500; sleep 600) | less", "less", ready.Listening},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testkit.Need(t, c.needs)
			term := start(t, "bash", "--norc")
			term.await(ready.Prompt)
			term.send("echo $((6 * 7)); " + c.command + "\r")
			term.awaitOutput("42\r\n")
			term.settlesIn(c.want)
		})
	}
}

func TestReadersThatMayBeAtWorkAreListening(t *testing.T) {
	t.Parallel()
	for name, argv := range map[string][]string{
		"an event loop": {"node", "-e", "require('repl').start('asking')"},
		"a socket beside the terminal": {"python3", "-c",
			"import select, socket; a, b = socket.socketpair(); print('asking'); select.select([0, a], [], [])"},
		"a thread on a timer": {"python3", "-c",
			"import threading, time; threading.Thread(target=time.sleep, args=[600]).start(); input('asking')"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			term := start(t, argv...)
			term.awaitOutput("asking")
			term.settlesIn(ready.Listening)
		})
	}
}

// The probe starts as the keys are written, while the kernel may still be handing them over.
func TestPromptNeverComesBeforeTheWorkIsDone(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"bash":    "true | cat >%s\r",
		"dash":    ": >%s\r",
		"python3": "open('%s', 'w').close()\r",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			term := start(t, name)
			term.await(ready.Prompt)
			for turn := range 100 {
				proof := fmt.Sprint("proof", turn)
				term.send(fmt.Sprintf(command, proof))
				term.await(ready.Prompt)
				if _, err := os.Stat(filepath.Join(term.dir, proof)); err != nil {
					t.Fatalf("turn %d looked over too early: %v", turn, err)
				}
			}
		})
	}
}

func TestUnreadInputIsNoPrompt(t *testing.T) {
	t.Parallel()
	// With a minimum of five bytes, one leaves the reader asleep.
	term := start(t, "python3", "-c", "import os, select; os.system('stty -icanon min 5'); select.select([0], [], [])")
	term.await(ready.Prompt)
	term.send("a")
	if got := term.Probe(); got != ready.Busy {
		t.Errorf("Probe() = %s, want busy", got)
	}
	term.FlushInput()
	term.await(ready.Prompt)
}
