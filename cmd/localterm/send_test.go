package main_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

// startPython runs source, and returns once it has printed "ready".
func (u *user) startPython(source string, flags ...string) string {
	u.Helper()
	id := u.start(append(flags, python(u, "python3"), "-c", "import hashlib, os, select, sys, time, tty\n"+source)...)
	u.awaitText(id, "ready")
	return id
}

// received returns, in hex, the bytes that a program in raw mode gets from sends. It prints setup first.
func (u *user) received(setup string, sends func(id string)) string {
	u.Helper()
	id := u.startPython(`
tty.setraw(0); os.write(1, b"` + setup + `ready\r\n"); got = b""
while not got.endswith(b"\0"): got += os.read(0, 4096)
print(got[:-1].hex())`)
	sends(id)
	u.stdin("\x00").ok("send", id, "--stdin")
	u.awaitExit(id)
	return u.ok("tail", id, "--lines", "1")
}

func TestSendWritesExactBytes(t *testing.T) {
	u := newUser(t)
	texts := []string{"--help", "- item", "select 1;", "Enter", "C-c", `a\nb`, "x\ny", "", "語\xff\x03"}
	got := u.received("", func(id string) {
		for _, text := range texts {
			u.ok("send", id, "--", text)
			u.stdin(text).ok("send", "--stdin", id)
		}
		u.ok("send", id, "- item")
	})
	want := ""
	for _, text := range texts {
		want += text + text
	}
	equal(t, "bytes", got, fmt.Sprintf("%x", want+"- item"))
}

func TestSendBracketsOnlyWhereAskedFor(t *testing.T) {
	u := newUser(t)
	for setup, want := range map[string]string{
		"":            "a\nb\nc\rd",
		`\033[?2004h`: "\x1b[200~a\nb\nc\x1b[201~\r\x1b[200~d\x1b[201~",
	} {
		equal(t, "bytes after "+setup, u.received(setup, func(id string) {
			u.ok("send", id, "a\nb\nc", "--enter")
			u.ok("send", "--paste", id, "d")
		}), fmt.Sprintf("%x", want))
	}
}

func TestEnterComesApartFromTheText(t *testing.T) {
	u := newUser(t)
	id := u.startPython(`
tty.setraw(0); os.write(1, b"ready\r\n")
print(os.read(0, 99), os.read(0, 99))`)
	u.ok("send", id, "hello", "--enter")
	u.awaitExit(id)
	equal(t, "reads", u.ok("tail", id), "ready\nb'hello' b'\\r'")
}

func TestParallelSendsStayWhole(t *testing.T) {
	u := newUser(t)
	id := u.script("stty -echo; echo ready; exec head -n 20")
	u.awaitText(id, "ready")
	want := []string{"ready"}
	for _, r := range u.atOnce(20, func(i int) []string { return []string{"send", id, fmt.Sprint("msg", i), "--enter"} }) {
		equal(t, r.String(), r.code, 0)
		want = append(want, r.args[2])
	}
	u.awaitExit(id)
	got := slices.Sorted(strings.SplitSeq(u.ok("tail", id), "\n"))
	equal(t, "lines", fmt.Sprint(got), fmt.Sprint(slices.Sorted(slices.Values(want))))
}

func TestLongLineArrivesWhole(t *testing.T) {
	t.Parallel()
	for _, probe := range []string{"on", "off"} {
		t.Run("probe "+probe, func(t *testing.T) {
			u := newUser(t, "LOCALTERM_PROBE="+probe)
			id := u.startPython(`
print("ready")
while True: print("got", len(input()))`)
			for _, length := range []int{4079, 4080, 4081, 4096, 5000, 8160, 100000} {
				u.ok("wait-idle", id, "--quiet-ms", "20")
				u.ok("send", id, strings.Repeat("a", length), "--enter")
				u.awaitText(id, fmt.Sprint("got ", length))
			}
			equal(t, "by a turn", u.turn(id, strings.Repeat("語", 3000), "--until", "got 3000").Output, "got 3000")
		})
	}
}

func TestLongLineIsRefusedWhileNobodyReads(t *testing.T) {
	u := newUser(t)
	u.needProbe()
	id := u.start("sleep", "300")
	u.fails(1, "line mode", "send", id, strings.Repeat("a", 5000), "--enter")
	equal(t, "echo", u.ok("tail", id), "")
}

func TestStalledSendIsHeldAndBlocksNothing(t *testing.T) {
	u := newUser(t)
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	id := u.startPython(`
tty.setraw(0); os.write(1, b"ready\r\n")
while not os.path.exists("go"): time.sleep(.01)
print(hashlib.sha256(sys.stdin.buffer.read(1 << 20)).hexdigest())`)
	r := u.stdin(string(data)).try("send", id, "--stdin")
	equal(t, "exit code", r.code, 0)
	contains(t, "stderr", r.stderr, "not reading")
	equal(t, "status", u.status(id).Status, "running")
	u.write("go", "")
	u.awaitText(id, fmt.Sprintf("%x", sha256.Sum256(data)))
}

func TestInterruptGetsPastUnreadInput(t *testing.T) {
	u := newUser(t)
	id := u.script("stty -echo; echo ready; exec sleep 300")
	u.awaitText(id, "ready")
	u.stdin(strings.Repeat("line\n", 100000)).ok("send", id, "--stdin")
	u.ok("send", id, "\x03")
	equal(t, "exit code", exitCode(u.awaitExit(id).ExitCode), 130)
}

func TestKeyTypesOnlyOnce(t *testing.T) {
	u := newUser(t)
	id := u.start(testkit.Need(t, "dash"))
	u.turn(id, "n=0")
	for range 2 {
		u.ok("send", id, "n=$((n+1))", "--enter", "--key", "a")
		equal(t, "output", u.turn(id, "echo $((n+=10))", "--key", "b").Output, "11")
	}
	equal(t, "output", u.turn(id, "echo $n").Output, "11")
}

func TestSendRefusals(t *testing.T) {
	u := newUser(t)
	id := u.start("cat")
	u.fails(2, `"world"`, "send", id, "hello", "world")
	u.stdin(strings.Repeat("a", 16<<20+1)).fails(1, "16 MiB", "send", id, "--stdin")
	equal(t, "echo", u.ok("tail", id), "")
	u.ok("kill", id)
	u.fails(1, "ended", "send", id, "hello")
	u.fails(1, "ended", "turn", id, "hello")
}

func TestQueriesAreAnsweredWithNoViewer(t *testing.T) {
	u := newUser(t)
	got := u.received(`\033[5;7H\033[6n\033[c`, func(string) {})
	if want := fmt.Sprintf("%x", "\x1b[5;7R\x1b[?"); !strings.HasPrefix(got, want) || !strings.HasSuffix(got, "63") {
		t.Errorf("the answers are %s", got)
	}
}
