package session_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// startPython runs source, and returns once it has printed "ready".
func startPython(u *e2e.User, source string, flags ...string) string {
	u.Helper()
	id := u.Start(append(flags, e2e.Python(u, "python3"), "-c", "import hashlib, os, select, sys, time, tty\n"+source)...)
	u.AwaitText(id, "ready")
	return id
}

// received returns, in hex, the bytes that a program in raw mode gets from sends. It prints setup first.
func received(u *e2e.User, setup string, sends func(id string)) string {
	u.Helper()
	id := startPython(u, `
tty.setraw(0); os.write(1, b"`+setup+`ready\r\n"); got = b""
while not got.endswith(b"\0"): got += os.read(0, 4096)
print(got[:-1].hex())`)
	sends(id)
	u.Stdin("\x00").OK("send", id, "--stdin")
	u.AwaitExit(id)
	return u.OK("tail", id, "--lines", "1")
}

func TestSendWritesExactBytes(t *testing.T) {
	u := e2e.NewUser(t)
	texts := []string{"--help", "- item", "select 1;", "Enter", "C-c", `a\nb`, "x\ny", "", "語\xff\x03"}
	got := received(u, "", func(id string) {
		for _, text := range texts {
			u.OK("send", id, "--", text)
			u.Stdin(text).OK("send", "--stdin", id)
		}
		u.OK("send", id, "- item")
	})
	want := ""
	for _, text := range texts {
		want += text + text
	}
	e2e.Equal(t, "bytes", got, fmt.Sprintf("%x", want+"- item"))
}

func TestSendBracketsOnlyWhereAskedFor(t *testing.T) {
	u := e2e.NewUser(t)
	for setup, want := range map[string]string{
		"":            "a\nb\nc\rd",
		`\033[?2004h`: "\x1b[200~a\nb\nc\x1b[201~\r\x1b[200~d\x1b[201~",
	} {
		e2e.Equal(t, "bytes after "+setup, received(u, setup, func(id string) {
			u.OK("send", id, "a\nb\nc", "--enter")
			u.OK("send", "--paste", id, "d")
		}), fmt.Sprintf("%x", want))
	}
}

func TestEnterComesApartFromTheText(t *testing.T) {
	u := e2e.NewUser(t)
	id := startPython(u, `
tty.setraw(0); os.write(1, b"ready\r\n")
print(os.read(0, 99), os.read(0, 99))`)
	u.OK("send", id, "hello", "--enter")
	u.AwaitExit(id)
	e2e.Equal(t, "reads", u.OK("tail", id), "ready\nb'hello' b'\\r'")
}

func TestParallelSendsStayWhole(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("stty -echo; echo ready; exec head -n 20")
	u.AwaitText(id, "ready")
	want := []string{"ready"}
	for _, r := range u.AtOnce(20, func(i int) []string { return []string{"send", id, fmt.Sprint("msg", i), "--enter"} }) {
		e2e.Equal(t, r.String(), r.Code, 0)
		want = append(want, r.Args[2])
	}
	u.AwaitExit(id)
	got := slices.Sorted(strings.SplitSeq(u.OK("tail", id), "\n"))
	e2e.Equal(t, "lines", fmt.Sprint(got), fmt.Sprint(slices.Sorted(slices.Values(want))))
}

func TestLongLineArrivesWhole(t *testing.T) {
	t.Parallel()
	for _, probe := range []string{"on", "off"} {
		t.Run("probe "+probe, func(t *testing.T) {
			u := e2e.NewUser(t, "LOCALTERM_PROBE="+probe)
			id := startPython(u, `
print("ready")
while True: print("got", len(input()))`)
			for _, length := range []int{4079, 4080, 4081, 4096, 5000, 8160, 100000} {
				u.OK("wait-idle", id, "--quiet-ms", "20")
				u.OK("send", id, strings.Repeat("a", length), "--enter")
				u.AwaitText(id, fmt.Sprint("got ", length))
			}
			e2e.Equal(t, "by a turn", u.Turn(id, strings.Repeat("語", 3000), "--until", "got 3000").Output, "got 3000")
		})
	}
}

func TestLongLineGainsNoKeyWhenItsReaderLeavesLineMode(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_PROBE=off")
	id := startPython(u, `
import select, termios
keys = termios.tcgetattr(0)[6][termios.VEOL]
print("ready")
select.select([0], [], [])
tty.setcbreak(0, termios.TCSANOW)
data = b""
while not data.endswith(b"."): data += os.read(0, 1)
print("\ngot", len(data), set(data) - set(b"ab."), end=" ")
os.read(0, 1)
print(termios.tcgetattr(0)[6][termios.VEOL] == keys)`)
	u.OK("send", id, strings.Repeat("ab", 5000)+".")
	u.OK("send", id, "x")
	u.AwaitText(id, "got 10001 set() True")
}

func TestLongLineIsRefusedWhileNobodyReads(t *testing.T) {
	u := e2e.NewUser(t)
	u.NeedProbe()
	id := u.Start("sleep", "300")
	u.Fails(1, "line mode", "send", id, strings.Repeat("a", 5000), "--enter")
	e2e.Equal(t, "echo", u.OK("tail", id), "")
}

func TestStalledSendIsHeldAndBlocksNothing(t *testing.T) {
	u := e2e.NewUser(t)
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	id := startPython(u, `
tty.setraw(0); os.write(1, b"ready\r\n")
while not os.path.exists("go"): time.sleep(.01)
print(hashlib.sha256(sys.stdin.buffer.read(1 << 20)).hexdigest())`)
	r := u.Stdin(string(data)).Try("send", id, "--stdin")
	e2e.Equal(t, "exit code", r.Code, 0)
	e2e.Contains(t, "stderr", r.Stderr, "not reading")
	e2e.Equal(t, "status", u.Status(id).Status, "running")
	u.Write("go", "")
	u.AwaitText(id, fmt.Sprintf("%x", sha256.Sum256(data)))
}

func TestInterruptGetsPastUnreadInput(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("stty -echo; echo ready; exec sleep 300")
	u.AwaitText(id, "ready")
	u.Stdin(strings.Repeat("line\n", 100000)).OK("send", id, "--stdin")
	u.OK("send", id, "\x03")
	e2e.Equal(t, "exit code", e2e.ExitCode(u.AwaitExit(id).ExitCode), 130)
}

func TestKeyTypesOnlyOnce(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start(testkit.Need(t, "dash"))
	u.Turn(id, "n=0")
	for range 2 {
		u.OK("send", id, "n=$((n+1))", "--enter", "--key", "a")
		e2e.Equal(t, "output", u.Turn(id, "echo $((n+=10))", "--key", "b").Output, "11")
	}
	e2e.Equal(t, "output", u.Turn(id, "echo $n").Output, "11")
}

func TestSendRefusals(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("cat")
	u.Fails(2, `"world"`, "send", id, "hello", "world")
	u.Stdin(strings.Repeat("a", 16<<20+1)).Fails(1, "16 MiB", "send", id, "--stdin")
	e2e.Equal(t, "echo", u.OK("tail", id), "")
	u.OK("kill", id)
	u.Fails(1, "ended", "send", id, "hello")
	u.Fails(1, "ended", "turn", id, "hello")
}

func TestQueriesAreAnsweredWithNoViewer(t *testing.T) {
	u := e2e.NewUser(t)
	got := received(u, `\033[5;7H\033[6n\033[c`, func(string) {})
	if want := fmt.Sprintf("%x", "\x1b[5;7R\x1b[?"); !strings.HasPrefix(got, want) || !strings.HasSuffix(got, "63") {
		t.Errorf("the answers are %s", got)
	}
}
