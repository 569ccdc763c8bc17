package main_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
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
	u.fails(1, "nope", "reply", id, "nope", "will do")
	all := u.ok("inbox", id, "--all")
	contains(t, "conversation", all, "reply: will do")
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
		if equal(t, r.String(), r.code, 0); r.args[0] == "inbox" {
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
	if cmd.Stdout = writer; cmd.Run() == nil {
		t.Error("a write to a closed pipe succeeded")
	}
	contains(t, "inbox", u.ok("inbox", id), "keep me")
}
