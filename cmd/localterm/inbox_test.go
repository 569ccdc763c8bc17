package main_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

type message struct {
	ID, Text, Source, Reply string
	TS                      int64
	DeliveredAt             int64 `json:"delivered_at"`
}

func TestInboxDeliversOnceAndSurvivesACrash(t *testing.T) {
	u := newUser(t)
	id := u.start("cat")
	equal(t, "empty", u.ok("inbox", id, "--json"), "[]")
	const text = "skip \"the\" <slow>\ntests 語\x1b[2J"
	noteID := u.ok("message", id, text)
	u.must(syscall.Kill(u.status(id).PID, syscall.SIGKILL))
	u.awaitExit(id)

	got := ask[[]message](u, "inbox", id)
	if len(got) != 1 || got[0].ID != noteID || got[0].Text != text || got[0].Source == "" || got[0].TS == 0 || got[0].DeliveredAt < got[0].TS {
		t.Fatalf("delivered %+v", got)
	}
	equal(t, "again", u.ok("inbox", id, "--json"), "[]")
	equal(t, "typed", u.ok("tail", id), "")
	u.ok("reply", id, noteID, "will do")
	u.ok("reply", id, noteID, "done")
	u.fails(1, "nope", "reply", id, "nope", "will do")
	all := u.ok("inbox", id, "--all")
	contains(t, "conversation", all, "reply: will do\n  reply: done")
	equal(t, "an escape reaches the reader's terminal", strings.Contains(all, "\x1b"), false)
}

func TestEachMessageGoesToOneReader(t *testing.T) {
	u := newUser(t)
	id := u.start("cat")
	watchers := []*background{u.background("inbox", id, "--watch", "--json"), u.background("inbox", id, "--watch", "--json")}
	var printed string
	var want, got []string
	for _, r := range u.atOnce(24, func(i int) []string {
		if i%3 == 0 {
			return []string{"inbox", id, "--json"}
		}
		return []string{"message", id, fmt.Sprint("note ", i)}
	}) {
		equal(t, r.String(), r.code, 0)
		if r.args[0] == "inbox" {
			printed += r.stdout
		} else {
			want = append(want, r.args[2])
		}
	}
	u.ok("kill", id)
	for _, watcher := range watchers {
		rest, code := watcher.wait()
		equal(t, "a watcher's exit code", code, 0)
		printed += rest
	}
	for line := range strings.Lines(printed) {
		for _, m := range decode[[]message](u, line) {
			got = append(got, m.Text)
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	equal(t, "messages", fmt.Sprint(got), fmt.Sprint(want))
}

func TestWatchPrintsMessagesAsTheyCome(t *testing.T) {
	u := newUser(t)
	id := u.start("cat")
	watcher := u.background("inbox", id, "--watch")
	for _, text := range []string{"first", "second"} {
		u.stdin(text).ok("message", id, "--stdin")
		contains(t, "line", watcher.line(), text)
	}
}

func TestMessageOutlivesAClosedPipe(t *testing.T) {
	u := newUser(t)
	id := u.start("cat")
	u.ok("message", id, "keep me")
	reader, writer, err := os.Pipe()
	u.must(err)
	defer writer.Close()
	reader.Close()
	cmd := u.command(binary, "inbox", id)
	cmd.Stdout = writer
	if cmd.Run() == nil {
		t.Error("a write to a closed pipe succeeded")
	}
	contains(t, "inbox", u.ok("inbox", id), "keep me")
}

func TestMessageOutlivesAReaderThatIsKilledWhileItWrites(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"inbox","arguments":{"session":"desk"}}}` + "\n"
	const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}` + "\n"
	u := newUser(t)
	id := u.start("--name", "desk", "cat")
	for _, args := range [][]string{{"inbox", "desk", "--json"}, {"mcp"}} {
		long := u.stdin("start"+strings.Repeat("\x01", 200_000)).ok("message", id, "--stdin") // escaped, more than a pipe holds
		cmd := u.command(binary, args...)
		cmd.Stdin = strings.NewReader(hello + call)
		out, err := cmd.StdoutPipe()
		u.must(err)
		u.must(cmd.Start())
		_, err = io.ReadFull(out, make([]byte, 2000))
		u.must(err)

		u.ok("message", id, "later")
		beside := ask[[]message](u, "inbox", id)
		u.must(cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
		if len(beside) != 1 || beside[0].Text != "later" {
			t.Errorf("beside %s, a reader got %d messages", args[0], len(beside))
		}
		if after := ask[[]message](u, "inbox", id); len(after) != 1 || after[0].ID != long {
			t.Errorf("after %s, a reader got %d messages", args[0], len(after))
		}
	}
}

func TestMessageOutlivesAnHTTPReaderThatHangsUp(t *testing.T) {
	u := newUser(t)
	id := u.start("cat")
	for range 3 { // escaped, more than a connection holds
		u.stdin(strings.Repeat("\x01", 1<<20)).ok("message", id, "--stdin")
	}
	reply, err := http.Get(u.serve() + "/api/sessions/" + id + "/inbox")
	u.must(err)
	reply.Body.Close()
	testkit.Eventually(t, "the messages", func() bool { return len(ask[[]message](u, "inbox", id)) == 3 })
}

func TestInboxDeliversOnceOnAFullDisk(t *testing.T) {
	u := newUser(t)
	id := u.start("cat")
	u.ok("message", id, "read me")
	withNoRoom := func() string {
		r := u.finish(u.command("sh", "-c", `trap '' XFSZ; ulimit -f 0; exec "$0" inbox "$1"`, binary, id))
		equal(t, r.String(), r.code, 0)
		return r.stdout
	}
	contains(t, "the first read", withNoRoom(), "read me")
	equal(t, "the second", withNoRoom(), "")
	u.ok("message", id, "next")
	equal(t, "with room again", len(ask[[]message](u, "inbox", id)), 1)
}
