package session_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestInboxDeliversOnceAndSurvivesACrash(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("cat")
	e2e.Equal(t, "empty", u.OK("inbox", id, "--json"), "[]")
	const text = "skip \"the\" <slow>\ntests 語\x1b[2J"
	noteID := u.OK("message", id, text)
	u.Must(syscall.Kill(u.Status(id).PID, syscall.SIGKILL))
	u.AwaitExit(id)

	got := e2e.Ask[[]e2e.Message](u, "inbox", id)
	if len(got) != 1 || got[0].ID != noteID || got[0].Text != text || got[0].Source == "" || got[0].TS == 0 || got[0].DeliveredAt < got[0].TS {
		t.Fatalf("delivered %+v", got)
	}
	e2e.Equal(t, "again", u.OK("inbox", id, "--json"), "[]")
	e2e.Equal(t, "typed", u.OK("tail", id), "")
	u.OK("reply", id, noteID, "will do")
	u.OK("reply", id, noteID, "done")
	u.Fails(1, "nope", "reply", id, "nope", "will do")
	all := u.OK("inbox", id, "--all")
	e2e.Contains(t, "conversation", all, "reply: will do\n  reply: done")
	e2e.Equal(t, "an escape reaches the reader's terminal", strings.Contains(all, "\x1b"), false)
}

func TestEachMessageGoesToOneReader(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("cat")
	watchers := []*e2e.Background{u.Background("inbox", id, "--watch", "--json"), u.Background("inbox", id, "--watch", "--json")}
	var printed string
	var want, got []string
	for _, r := range u.AtOnce(24, func(i int) []string {
		if i%3 == 0 {
			return []string{"inbox", id, "--json"}
		}
		return []string{"message", id, fmt.Sprint("note ", i)}
	}) {
		e2e.Equal(t, r.String(), r.Code, 0)
		if r.Args[0] == "inbox" {
			printed += r.Stdout
		} else {
			want = append(want, r.Args[2])
		}
	}
	u.OK("kill", id)
	for _, watcher := range watchers {
		rest, code := watcher.Wait()
		e2e.Equal(t, "a watcher's exit code", code, 0)
		printed += rest
	}
	for line := range strings.Lines(printed) {
		for _, m := range e2e.Decode[[]e2e.Message](u, line) {
			got = append(got, m.Text)
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	e2e.Equal(t, "messages", fmt.Sprint(got), fmt.Sprint(want))
}

func TestWatchPrintsMessagesAsTheyCome(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("cat")
	watcher := u.Background("inbox", id, "--watch")
	for _, text := range []string{"first", "second"} {
		u.Stdin(text).OK("message", id, "--stdin")
		e2e.Contains(t, "line", watcher.Line(), text)
	}
}

func TestMessageOutlivesAClosedPipe(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("cat")
	u.OK("message", id, "keep me")
	reader, writer, err := os.Pipe()
	u.Must(err)
	defer writer.Close()
	reader.Close()
	cmd := u.Command(e2e.Binary, "inbox", id)
	cmd.Stdout = writer
	if cmd.Run() == nil {
		t.Error("a write to a closed pipe succeeded")
	}
	e2e.Contains(t, "inbox", u.OK("inbox", id), "keep me")
}

func TestMessageOutlivesAReaderThatIsKilledWhileItWrites(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"inbox","arguments":{"session":"desk"}}}` + "\n"
	const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}` + "\n"
	u := e2e.NewUser(t)
	id := u.Start("--name", "desk", "cat")
	for _, args := range [][]string{{"inbox", "desk", "--json"}, {"mcp"}} {
		long := u.Stdin("start"+strings.Repeat("\x01", 200_000)).OK("message", id, "--stdin") // escaped, more than a pipe holds
		cmd := u.Command(e2e.Binary, args...)
		cmd.Stdin = strings.NewReader(hello + call)
		out, err := cmd.StdoutPipe()
		u.Must(err)
		u.Must(cmd.Start())
		_, err = io.ReadFull(out, make([]byte, 2000))
		u.Must(err)

		u.OK("message", id, "later")
		beside := e2e.Ask[[]e2e.Message](u, "inbox", id)
		u.Must(cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
		if len(beside) != 1 || beside[0].Text != "later" {
			t.Errorf("beside %s, a reader got %d messages", args[0], len(beside))
		}
		if after := e2e.Ask[[]e2e.Message](u, "inbox", id); len(after) != 1 || after[0].ID != long {
			t.Errorf("after %s, a reader got %d messages", args[0], len(after))
		}
	}
}

func TestMessageOutlivesAnHTTPReaderThatHangsUp(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("cat")
	for range 3 { // escaped, more than a connection holds
		u.Stdin(strings.Repeat("\x01", 1<<20)).OK("message", id, "--stdin")
	}
	reply, err := http.Get(u.Serve() + "/api/sessions/" + id + "/inbox")
	u.Must(err)
	reply.Body.Close()
	testkit.Eventually(t, "the messages", func() bool { return len(e2e.Ask[[]e2e.Message](u, "inbox", id)) == 3 })
}

func TestAnswerOutlivesAnHTTPAskerThatHangsUp(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("cat")
	url := u.Serve() + "/api/sessions/" + id + "/ask"
	hungUp := make(chan error, 1)
	go func() { // escaped, the question and its answer are more than a connection holds
		body := `{"wait":true,"text":"` + strings.Repeat(`\u0001`, 1<<20) + `"}`
		reply, err := http.Post(url, "application/json", strings.NewReader(body))
		if err == nil {
			err = reply.Body.Close()
		}
		hungUp <- err
	}()
	testkit.Eventually(t, "the question", func() bool { return len(e2e.Ask[[]e2e.Message](u, "inbox", id, "--all")) == 1 })
	u.Stdin(strings.Repeat("\x01", 1<<20)).OK("message", id, "--stdin")
	u.Must(<-hungUp)
	testkit.Eventually(t, "the answer", func() bool { return len(e2e.Ask[[]e2e.Message](u, "inbox", id)) == 1 })
}

func TestAnswerToAnMCPAskWaitsForWhoeverFetchesIt(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("cat")
	mcp := u.OpenMCP("--patience-ms", "50")
	askAndAnswer := func(answer string) (wait string) {
		t.Helper()
		handle := regexp.MustCompile(`call-\w+`).FindString(mcp.Call("ask", `{"session":"`+id+`","text":"Which?"}`))
		u.OK("message", id, answer)
		testkit.Eventually(t, "the ask to find its answer", func() bool {
			all := e2e.Ask[[]struct{ Answers string }](u, "inbox", id, "--all")
			return all[len(all)-1].Answers != ""
		})
		return `{"handle":"` + handle + `"}`
	}
	shows := func(tool, arguments, text string) {
		t.Helper()
		testkit.Eventually(t, text+" from "+tool, func() bool { return strings.Contains(mcp.Call(tool, arguments), text) })
	}
	session := `{"session":"` + id + `"}`

	wait := askAndAnswer("first")
	shows("inbox", session, "first")
	shows("wait", wait, "first")

	shows("wait", askAndAnswer("second"), "second")
	testkit.Eventually(t, "the answer to be marked", func() bool { return e2e.Ask[[]e2e.Message](u, "inbox", id, "--all")[3].DeliveredAt != 0 })
}

func TestInboxDeliversOnceOnAFullDisk(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Start("cat")
	u.OK("message", id, "read me")
	withNoRoom := func() string {
		r := u.Finish(u.Command("sh", "-c", `trap '' XFSZ; ulimit -f 0; exec "$0" inbox "$1"`, e2e.Binary, id))
		e2e.Equal(t, r.String(), r.Code, 0)
		return r.Stdout
	}
	e2e.Contains(t, "the first read", withNoRoom(), "read me")
	e2e.Equal(t, "the second", withNoRoom(), "")
	u.OK("message", id, "next")
	e2e.Equal(t, "with room again", len(e2e.Ask[[]e2e.Message](u, "inbox", id)), 1)
}
