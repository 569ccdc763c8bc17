//go:build amd64 || arm64

package ready_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"localterm/host/procs"
	"localterm/host/ready"
	"localterm/registry/testkit"
)

var relayTurns = flag.Int("relay-turns", 50, "quick turns to take through each relay")

const spawn = "import pty; pty.spawn(['dash'])"

// relays each run dash on a terminal of their own.
var relays = map[string][]string{
	"script":    {"script", "-qc", "exec dash", "/dev/null"},
	"sudo":      {"sudo", "dash"},
	"su":        {"su", "-P", "-s", "/bin/sh", "-c", "exec dash"},
	"pty.spawn": {"python3", "-c", spawn},
	"nested":    {"script", "-qc", "script -qc 'exec dash' /dev/null", "/dev/null"},
	"threads": {"python3", "-c", `
import os, pty, threading, tty
pid, master = pty.fork()
if pid == 0: os.execlp('dash', 'dash')
tty.setraw(0)
def copy(source, to):
    while True: os.write(to, os.read(source, 999))
threading.Thread(target=copy, args=[0, master], daemon=True).start()
copy(master, 1)`},
}

func forEachRelay(t *testing.T, test func(*testing.T, *terminal)) {
	t.Helper()
	for name, argv := range relays {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if (name == "sudo" || name == "su") && os.Getuid() != 0 {
				t.Skip("only root is asked for no password")
			}
			testkit.Need(t, "dash")
			term := start(t, argv...)
			term.awaitLook(ready.Prompt)
			test(t, term)
		})
	}
}

func TestLookFollowsARelay(t *testing.T) {
	t.Parallel()
	forEachRelay(t, func(t *testing.T, term *terminal) {
		facts := term.awaitLook(ready.Prompt)
		if facts.Inner == nil || !slices.Equal(facts.Inner.Job.Args, []string{"dash"}) {
			t.Fatalf("Inner = %+v, want dash", facts.Inner)
		}
		if facts.Line.Canonical || !facts.Inner.Line.Canonical || facts.Pending {
			t.Errorf("got %+v and %+v, want line mode inside only, and nothing pending", facts, facts.Inner)
		}

		gate := filepath.Join(term.dir, "gate")
		if err := unix.Mkfifo(gate, 0o600); err != nil {
			t.Fatal(err)
		}
		term.send("expr 6 \\* 7; cat gate; stty -echo; read secret\r")
		term.awaitOutput("42\r\n")
		term.lookSettlesIn(ready.Busy)
		term.send("ahead\r")
		for range 10 {
			if !term.Look().Pending {
				t.Fatal("a line that nobody has read is not pending")
			}
		}
		if err := os.WriteFile(gate, nil, 0); err != nil {
			t.Fatal(err)
		}
		facts = term.awaitLook(ready.Prompt)
		if !facts.Inner.Line.Password() {
			t.Errorf("the inner line is %+v, want no echo", facts.Inner.Line)
		}

		term.send("exit\r")
		testkit.Eventually(t, "the relay's end", func() bool {
			term.Look()
			return procs.Args(term.pid) == nil
		})
	})
}

// The first prompt counts: all output must have reached the session's terminal by then.
func TestPromptThroughARelayComesAfterAllOutput(t *testing.T) {
	t.Parallel()
	forEachRelay(t, func(t *testing.T, term *terminal) {
		for turn := range *relayTurns {
			term.send(fmt.Sprintf("echo is-$((%d))\r", turn))
			testkit.Eventually(t, "a prompt", func() bool {
				for range 50 { // with no pause, to catch the bytes on their way
					if term.Look().State == ready.Prompt {
						return true
					}
				}
				return false
			})
			printed := term.drained()
			answered := strings.HasSuffix(strings.TrimRight(printed, "#$ "), fmt.Sprintf("is-%d\r\n", turn))
			if !answered || !strings.HasSuffix(printed, " ") {
				t.Fatalf("turn %d looked over too early", turn)
			}
		}
	})
}

func TestOwnerOfAPTYIsNoRelay(t *testing.T) {
	t.Parallel()
	const owner = `
import os, pty, select, socket, sys, tty
pid, master = pty.fork()
if pid == 0: os.execlp('sh', 'sh', '-c', 'echo; exec ' + sys.argv[1])
os.read(master, 99)
`
	for _, inner := range []string{"cat", "sleep 600"} {
		for name, argv := range map[string][]string{
			"nvim":     {"nvim", "--clean", "-n", "-c", "terminal echo asking; " + inner},
			"vim":      {"vim", "--clean", "-n", "-c", `call term_start(['sh', '-c', 'echo asking; ` + inner + `'])`},
			"a menu":   {"python3", "-c", owner + "tty.setcbreak(0); print('asking'); select.select([0, master], [], [])", inner},
			"a timer":  {"python3", "-c", owner + "tty.setraw(0); print('asking'); select.select([0, master], [], [], 600)", inner},
			"a server": {"python3", "-c", owner + "tty.setraw(0); s = socket.create_server(('127.0.0.1', 0)); print('asking'); select.select([0, master, s], [], [])", inner},
		} {
			t.Run(name+" with "+inner, func(t *testing.T) {
				t.Parallel()
				term := start(t, argv...)
				term.awaitOutput("asking")
				testkit.Eventually(t, "listening", func() bool { return term.Look().State == ready.Listening })
				if facts := term.lookSettlesIn(ready.Listening); facts.Inner != nil {
					t.Errorf("Inner = %+v, want none", facts.Inner)
				}
			})
		}
	}
}

func TestProbeOffFollowsNoRelay(t *testing.T) {
	t.Setenv("LOCALTERM_PROBE", "off")
	term := start(t, "script", "-qc", "echo asking; cat", "/dev/null")
	term.awaitOutput("asking")
	if facts := term.Look(); facts.State != ready.Unknown || facts.Inner != nil {
		t.Errorf("Look() = %+v, want unknown and no inner terminal", facts)
	}
}

func TestEndOfALongSleepIsNoPolling(t *testing.T) {
	t.Parallel()
	term := start(t, "python3", "-c", "import time, tty; tty.setraw(0); time.sleep(0.6); input()")
	testkit.Eventually(t, "the prompt", func() bool {
		facts := term.Look()
		if facts.State == ready.Unknown {
			t.Fatal("the state is unknown, want busy")
		}
		return facts.State == ready.Prompt && !facts.Line.Canonical
	})
}

func TestJobThatDoesNotReadItsTerminal(t *testing.T) {
	t.Parallel()
	python := func(code string) []string {
		return []string{"python3", "-c", "import os, select, signal, socket, time, tty; a, b = socket.socketpair(); " + code}
	}
	const raw = "tty.setraw(0); print('asking'); "
	for name, c := range map[string]struct {
		argv []string
		want ready.State
	}{
		"tmux":                    {[]string{"tmux", "-S", "socket", "-f", "/dev/null", "new", "sh", "-c", "echo asking; cat", ";", "set", "destroy-unattached"}, ready.Unknown},
		"waits for a server":      {python(raw + "a.recv(1)"), ready.Unknown},
		"waits for a signal":      {python(raw + "signal.pause()"), ready.Unknown},
		"waits in line mode":      {python("print('asking'); a.recv(1)"), ready.Busy},
		"waits for the network":   {python(raw + "s = socket.create_server(('127.0.0.1', 0)); select.select([s], [], [])"), ready.Busy},
		"waits with a time limit": {python(raw + "select.select([a], [], [], 600)"), ready.Busy},
		"polls with FIONREAD":     {python(raw + "import fcntl, termios\nwhile fcntl.ioctl(0, termios.FIONREAD, b'1234'): time.sleep(0.05)"), ready.Unknown},
		"polls with select":       {python(raw + "\nwhile not select.select([0], [], [], 0)[0]: select.select([], [], [], 0.05)"), ready.Unknown},
		"polls with VMIN 0":       {[]string{"sh", "-c", "stty raw -echo min 0; echo asking; while :; do cat; sleep 0.2; done"}, ready.Unknown},
		"spins while it sleeps":   {python(raw + "import threading; threading.Thread(target=time.sleep, args=[600]).start()\nwhile True: time.sleep(0.05)"), ready.Busy},
		"naps in line mode":       {python("print('asking')\nwhile True: time.sleep(0.05)"), ready.Busy},
		"sleeps":                  {python(raw + "time.sleep(600)"), ready.Busy},
		"computes":                {python(raw + "sum(range(10**15))"), ready.Busy},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			term := start(t, c.argv...)
			term.awaitOutput("asking")
			term.lookSettlesIn(c.want)
		})
	}
}
