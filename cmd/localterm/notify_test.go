package main_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"localterm/registry/testkit"
)

// A notification is a request to a receiver, in either format.
type notification struct {
	Event, Title, Text, URL, Topic, Message, Click string
	Session                                        string `json:"session_id"`
	path, authorization, body                      string
}

type receiver struct {
	*user
	url string
	got chan notification
}

func (u *user) receive() *receiver {
	r := &receiver{user: u, got: make(chan notification, 1000)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if strings.HasPrefix(request.URL.Path, "/refusing") {
			http.Error(w, "no entry", http.StatusForbidden)
			return
		}
		body, _ := io.ReadAll(request.Body)
		r.got <- notification{path: request.URL.Path, authorization: request.Header.Get("Authorization"), body: string(body)}
	}))
	u.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) next() notification {
	r.Helper()
	select {
	case n := <-r.got:
		r.must(json.Unmarshal([]byte(n.body), &n))
		return n
	case <-time.After(testkit.WaitOptions):
		r.Fatal("no notification came")
		return notification{}
	}
}

// expect checks the next one, so whatever should have sent none before it is checked too.
func (r *receiver) expect(id, event, text string) notification {
	r.Helper()
	n := r.next()
	equal(r, "session and event of "+n.body, n.Session+" "+n.Event, id+" "+event)
	contains(r, "text", n.Text, text)
	return n
}

func TestNotificationsTellWhatHappened(t *testing.T) {
	u := newUser(t)
	u.serve()
	r := u.receive()
	u.ok("notify", "setup", "--webhook", r.url+"/hook", "--on", "program,reply,exit,password")
	u.ok("kill", u.start("cat"))

	id := u.script(`echo on-screen; printf '\033]777;notify;Build;é <b>done</b>\007'; read a; stty -echo; read b; exit 3`, "--name", "job")
	first := r.expect(id, "program", "Build: é <b>done</b>")
	equal(t, "title", first.Title, "job (sh)")
	equal(t, "link", first.URL, "http://localterm.localhost:"+u.stateFile("server.port")+"/?sid="+id)
	equal(t, "the screen or a token", strings.Contains(first.body, "on-screen") || strings.Contains(first.body, u.status(id).Token), false)

	u.ok("reply", id, ask[message](u, "message", id, "how far?").ID, "nearly there")
	r.expect(id, "reply", "nearly there")
	u.ok("ask", id, "may I?")
	r.expect(id, "reply", "may I?")
	u.ok("send", id, "\r")
	r.expect(id, "password", "password")

	u.ok("notify", "setup", "--webhook", r.url, "--link", "watch", "--screen")
	u.ok("send", id, "\r")
	last := r.expect(id, "exit", "exit code 3")
	contains(t, "when asked", last.Text, "on-screen")
	equal(t, "the link when asked", last.URL, ask[sessionLinks](u, "urls", id).WatchURL)
}

func TestWaitingIsNewsOnlyAfterLongWork(t *testing.T) {
	u := newUser(t)
	u.serve()
	r := u.receive()
	u.ok("notify", "setup", "--webhook", r.url, "--work-seconds", "1", "--on", "waiting")
	u.start("cat")
	id := u.script("sleep 3; echo done; read a")
	r.expect(id, "waiting", "Waits for input")
}

func TestAFloodOfNotificationsIsCutShort(t *testing.T) {
	u := newUser(t)
	u.serve()
	r := u.receive()
	u.ok("notify", "setup", "--webhook", r.url, "--on", "program,exit")
	u.script(`for i in $(seq 100); do printf '\033]9;hey\007'; done`)
	var all []string
	for range 6 { // they are sent side by side
		all = append(all, r.next().Text)
	}
	equal(t, "how many came", strings.Count(fmt.Sprint(all), "hey"), 5)
	contains(t, "the exit", fmt.Sprint(all), "exit code 0).\n(95 earlier")
}

func TestNotifySetUpAndTest(t *testing.T) {
	u := newUser(t)
	u.serve()
	r := u.receive()
	u.fails(1, "notify setup", "notify", "test")
	u.api(409, "POST", "/api/notify/test", "")
	for flags, cause := range map[string]string{
		"--webhook ftp://127.0.0.1/x": "http", "--ntfy " + r.url: "topic", "--ntfy a.b": "topic", "--ntfy a --webhook " + r.url: "not both",
		"--on exit,lunch": "lunch", "--link all": "all", "--work-seconds 0": "--work-seconds", "--token-stdin": "no token",
	} {
		u.fails(2, cause, append([]string{"notify", "setup"}, strings.Fields(flags)...)...)
	}

	u.stdin("tk_1\n").ok("notify", "setup", "--ntfy", r.url+"/ntfy/alerts", "--token-stdin")
	if kept := u.ok("notify", "setup", "--screen"); kept != r.url+"/ntfy/alerts" {
		t.Fatalf("a flag has moved the notifications to %s", kept)
	}
	u.ok("notify", "test")
	n := r.next()
	equal(t, "the request", fmt.Sprint(n.path, " ", n.authorization, " ", n.Topic, " ", n.Message), "/ntfy/ Bearer tk_1 alerts Notifications work.")
	u.api(200, "POST", "/api/notify/test", "")

	u.ok("notify", "setup", "--webhook", r.url+"/refusing/hush")
	equal(t, "the URL in the error", strings.Contains(u.fails(1, `403 "no entry"`, "notify", "test").stderr, "hush"), false)

	// No session runs, so nothing is sent to the public server.
	topic := u.ok("notify", "setup")
	contains(t, "a new topic", topic, "https://ntfy.sh/localterm-")
	equal(t, "the same topic twice", u.ok("notify", "setup") == topic, false)
	u.ok("notify", "off")
	equal(t, "the settings are kept", strings.Contains(u.stateFile("config.json"), "ntfy"), false)
}
