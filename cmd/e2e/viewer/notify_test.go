package viewer_test

import (
	"fmt"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestNotificationsTellWhatHappened(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	r := u.Receive()
	u.OK("notify", "setup", "--webhook", r.URL+"/hook", "--on", "program,reply,exit,password")
	u.OK("kill", u.Start("cat"))

	id := u.Script(`echo on-screen; printf '\033]777;notify;Build;é <b>done</b>\007'; read a; stty -echo; read b; exit 3`, "--name", "job")
	first := r.Expect(id, "program", "Build: é <b>done</b>")
	e2e.Equal(t, "title", first.Title, "job (sh)")
	e2e.Equal(t, "link", first.URL, u.OwnerOrigin()+"/?sid="+id)
	e2e.Equal(t, "the screen or a token", strings.Contains(first.Body, "on-screen") || strings.Contains(first.Body, u.Status(id).Token), false)

	u.OK("reply", id, e2e.Ask[e2e.Message](u, "message", id, "how far?").ID, "nearly there")
	r.Expect(id, "reply", "nearly there")
	u.OK("ask", id, "may I?")
	r.Expect(id, "reply", "may I?")
	u.OK("send", id, "\r")
	r.Expect(id, "password", "password")

	u.OK("notify", "setup", "--webhook", r.URL, "--link", "watch", "--screen")
	u.OK("send", id, "\r")
	last := r.Expect(id, "exit", "exit code 3")
	e2e.Contains(t, "when asked", last.Text, "on-screen")
	e2e.Equal(t, "the link when asked", last.URL, e2e.Ask[e2e.SessionLinks](u, "urls", id).WatchURL)
}

func TestWaitingIsNewsOnlyAfterLongWork(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	r := u.Receive()
	u.OK("notify", "setup", "--webhook", r.URL, "--work-seconds", "1", "--on", "waiting")
	u.Start("cat")
	id := u.Script("sleep 3; echo done; read a")
	r.Expect(id, "waiting", "Waits for input")
}

func TestAFloodOfNotificationsIsCutShort(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	r := u.Receive()
	u.OK("notify", "setup", "--webhook", r.URL, "--on", "program,exit")
	u.Script(`for i in $(seq 100); do printf '\033]9;hey\007'; done`)
	var all []string
	for range 6 { // they are sent side by side
		all = append(all, r.Next().Text)
	}
	e2e.Equal(t, "how many came", strings.Count(fmt.Sprint(all), "hey"), 5)
	e2e.Contains(t, "the exit", fmt.Sprint(all), "exit code 0).\n(95 earlier")
}

func TestNotifySetUpAndTest(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	r := u.Receive()
	u.Fails(1, "notify setup", "notify", "test")
	u.API(409, "POST", "/api/notify/test", "")
	for flags, cause := range map[string]string{
		"--webhook ftp://127.0.0.1/x": "http", "--ntfy " + r.URL: "topic", "--ntfy a.b": "topic", "--ntfy a --webhook " + r.URL: "not both",
		"--on exit,lunch": "lunch", "--link all": "all", "--work-seconds 0": "--work-seconds", "--token-stdin": "no token",
		"--daily-limit -1": "daily limit",
	} {
		u.Fails(2, cause, append([]string{"notify", "setup"}, strings.Fields(flags)...)...)
	}

	u.Stdin("tk_1\n").OK("notify", "setup", "--ntfy", r.URL+"/ntfy/alerts", "--token-stdin")
	if kept := u.OK("notify", "setup", "--screen"); kept != r.URL+"/ntfy/alerts" {
		t.Fatalf("a flag has moved the notifications to %s", kept)
	}
	u.OK("notify", "test")
	n := r.Next()
	e2e.Equal(t, "the request", fmt.Sprint(n.Path, " ", n.Authorization, " ", n.Topic, " ", n.Message), "/ntfy/ Bearer tk_1 alerts Notifications work.")
	u.API(200, "POST", "/api/notify/test", "")

	u.OK("notify", "setup", "--webhook", r.URL+"/refusing/hush")
	e2e.Equal(t, "the URL in the error", strings.Contains(u.Fails(1, `403 "no entry"`, "notify", "test").Stderr, "hush"), false)

	// No session runs, so nothing is sent to the public server.
	topic := u.OK("notify", "setup")
	e2e.Contains(t, "a new topic", topic, "https://ntfy.sh/localterm-")
	e2e.Equal(t, "the same topic twice", u.OK("notify", "setup") == topic, false)
	u.OK("notify", "off")
	e2e.Equal(t, "the settings are kept", strings.Contains(u.StateFile("config.json"), "ntfy"), false)
}

func TestAQuestionIsNotified(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	r := u.Receive()
	u.OK("notify", "setup", "--webhook", r.URL, "--screen")
	id := u.Script("printf 'Overwrite prod.db? [y/N] '; read a")
	r.Expect(id, "question", "Asks: Overwrite prod.db? [y/N]")

	late := u.Script("printf 'Drop it too? [y/N] '; sleep 4.5; read a")
	r.Expect(late, "question", "Asks: Drop it too? [y/N]")
}

func TestTheDailyAllowanceKeepsRoomForQuestions(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	r := u.Receive()
	u.OK("notify", "setup", "--webhook", r.URL, "--on", "exit,reply", "--daily-limit", "5")
	for _, text := range []string{"Ended", "Ended", "Ended", "only questions are sent"} {
		r.Expect(u.Start("true"), "exit", text)
	}
	u.OK("restart")
	u.Start("true")
	testkit.Eventually(t, "a warning", func() bool { return strings.Contains(u.Try("status").Stderr, "(1 others were dropped)") })
	id := u.Start("cat")
	u.OK("ask", id, "may I?")
	r.Expect(id, "reply", "may I?")
}

func TestFailedNotificationsAreShown(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	r := u.Receive()
	u.OK("notify", "setup", "--webhook", r.URL+"/refusing/hush", "--on", "exit")
	u.Start("true")
	testkit.Eventually(t, "a warning", func() bool { return strings.Contains(u.Try("status").Stderr, `403 "no entry"`) })
	for _, shown := range []string{u.OK("status", "--json"), u.Try("doctor").Stdout} {
		e2e.Contains(t, "the cause", shown, "no entry")
		e2e.Equal(t, "the URL's path", strings.Contains(shown, "hush"), false)
	}
	u.OK("notify", "setup", "--webhook", r.URL)
	e2e.Equal(t, "with another receiver", u.Try("status").Stderr, "")
}
