package main_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"localterm/registry/testkit"
	"localterm/viewer/socket"
)

func (u *user) watchToken(id string) string {
	u.Helper()
	record, err := os.ReadFile(u.file(id, "meta.json"))
	u.must(err)
	return decode[struct {
		Token string `json:"watch_token"`
	}](u, string(record)).Token
}

// readFrames opens a page's socket. The function reads on until it has heard want, or the socket is closed.
func (u *user) readFrames(view string) func(want string) (heard string, closed bool) {
	u.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*testkit.WaitOptions)
	u.Cleanup(cancel)
	conn, _, err := socket.Dial(ctx, view+"/socket", nil)
	u.must(err)
	u.Cleanup(conn.Drop)
	return func(want string) (heard string, closed bool) {
		for !strings.Contains(heard, want) {
			data, _, err := conn.Read(ctx)
			if err != nil {
				u.must(ctx.Err())
				return heard, true
			}
			heard += string(data)
		}
		return heard, false
	}
}

func TestWatchOnlyTokenOnlyWatches(t *testing.T) {
	u := newUser(t)
	base, id := u.serve(), u.script("echo hello; cat")
	control, watch := u.status(id).Token, u.watchToken(id)
	u.ok("message", id, "private")
	read := u.readFrames(base + "/view/" + watch)
	learned, _ := read(`"control":false`)

	for _, route := range []string{"POST /view/%s/input", "POST /view/%s/message", "POST /kill/%s", "GET /kill/%s"} {
		method, path, _ := strings.Cut(route, " ")
		for token, want := range map[string]int{watch: http.StatusForbidden, strings.Repeat("0", 32): http.StatusNotFound} {
			reply := u.fetch(method, base+fmt.Sprintf(path, token), `{"key":"0123456789","text":"intruder","enter":true}`)
			equal(t, route, reply.status, want)
			learned += reply.body
		}
	}
	for _, path := range []string{"", "/manifest.json", "/history?before=5"} {
		reply := u.fetch("GET", base+"/view/"+watch+path, "")
		equal(t, "the status of "+path, reply.status, http.StatusOK)
		equal(t, "the referrer policy", reply.header.Get("Referrer-Policy"), "no-referrer")
		contains(t, "the content policy", reply.header.Get("Content-Security-Policy"), "default-src 'none'")
		learned += reply.body
	}
	u.turn(id, "later")
	more, _ := read("later")
	contains(t, "the frames", more, "later")
	u.ok("urls", id, "--rotate")
	last, closed := read("never said")
	equal(t, "rotating closes the socket", closed, true)
	equal(t, "the old link", u.fetch("GET", base+"/view/"+control, "").status, http.StatusNotFound)
	equal(t, "the new link", u.fetch("GET", base+"/view/"+u.status(id).Token, "").status, http.StatusOK)
	for _, secret := range []string{control, u.status(id).Token, "private", "intruder"} {
		equal(t, "the watcher learned "+secret, strings.Contains(learned+more+last, secret), false)
	}
	equal(t, "messages", len(ask[[]message](u, "inbox", id)), 1)
}

func TestKillLinkOnlyAsksOnGet(t *testing.T) {
	u := newUser(t)
	base, id := u.serve(), u.script("cat")
	token := u.status(id).Token
	contains(t, "the page", u.fetch("GET", base+"/kill/"+token, "").body, `<form method="post">`)
	equal(t, "after GET", u.status(id).Status, "running")
	equal(t, "POST", u.fetch("POST", base+"/kill/"+token, "").status, http.StatusOK)
	equal(t, "after POST", u.status(id).Reason, "killed")
	contains(t, "the page", u.fetch("GET", base+"/kill/"+token, "").body, "has ended")
	equal(t, "typing afterwards", u.fetch("POST", base+"/view/"+token+"/input", `{"key":"0123456789","text":"x"}`).status, http.StatusConflict)
}

func TestPhoneRoutesNameWhatIsWrong(t *testing.T) {
	u := newUser(t)
	view := u.serve() + "/view/" + u.status(u.script("cat")).Token
	equal(t, "a message", u.fetch("POST", view+"/message", `{"key":"aaaaaaaa","text":"one"}`).status, http.StatusOK)
	for body, cause := range map[string]string{
		`[`:                               "JSON",
		`{"text":"x"}`:                    "key must be",
		`{"key":"--aaaaaaaa","text":"x"}`: "key must be",
		`{"key":"bbbbbbbb","text":" "}`:   "empty",
		`{"key":"aaaaaaaa","text":"two"}`: "another message",
	} {
		reply := u.fetch("POST", view+"/message", body)
		equal(t, body, reply.status, http.StatusBadRequest)
		contains(t, body, reply.body, cause)
	}
}

func TestListPutsWhoNeedsYouFirst(t *testing.T) {
	u := newUser(t)
	u.needProbe()
	base := u.serve()
	u.awaitExit(u.script("echo broke; exit 3", "--name", "failed"))
	u.script("echo compiling; sleep 600", "--name", "working")
	u.script("printf 'Go on? '; read x", "--name", "waiting")
	u.ok("ask", u.script("sleep 600", "--name", "question"), "Which branch?")
	u.script("stty -echo; printf Password:; read x", "--name", "password")
	const want = "[{password Asking for a password Password:} {question Has a question Which branch?} " +
		"{waiting Waiting for input Go on?} {working Working compiling} {failed Exited with code 3 broke}]"
	testkit.Eventually(t, want, func() bool {
		return want == fmt.Sprint(decode[[]struct {
			Name, Words string
			LastLine    string `json:"last_line"`
		}](u, u.fetch("GET", base+"/sessions.json", "").body))
	})
	equal(t, "through a proxy", u.fetch("GET", base+"/sessions.json", "", "X-Forwarded-For", "192.0.2.1").status, http.StatusForbidden)
}

func TestAskIsNotTheAgentsOwnMail(t *testing.T) {
	u := newUser(t)
	id := u.script("cat")
	u.ok("message", id, "earlier")
	u.ok("ask", id, "just so you know")
	u.fails(1, "no answer", "ask", id, "anyone?", "--wait", "--timeout-ms", "50")
	asked := func(text string) *background {
		waiting := u.background("ask", id, text, "--wait")
		testkit.Eventually(t, "the question", func() bool { return strings.Contains(u.ok("inbox", id, "--all"), "agent: "+text) })
		return waiting
	}
	waiting := asked("which one?")
	u.ok("message", id, "the second")
	equal(t, "the answer", waiting.line(), "the second")
	if left := ask[[]message](u, "inbox", id); len(left) != 1 || left[0].Text != "earlier" {
		t.Errorf("the inbox holds %+v", left)
	}

	waiting = asked("still there?")
	u.ok("kill", id)
	_, code := waiting.wait()
	equal(t, "the exit code once the session has ended", code, 1)
}
