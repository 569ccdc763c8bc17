package viewer_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func watchToken(u *e2e.User, id string) string {
	u.Helper()
	record, err := os.ReadFile(u.File(id, "meta.json"))
	u.Must(err)
	return e2e.Decode[struct {
		Token string `json:"watch_token"`
	}](u, string(record)).Token
}

func TestWatchOnlyTokenOnlyWatches(t *testing.T) {
	u := e2e.NewUser(t)
	base, id := u.Serve(), u.Script("echo hello; cat")
	control, watch := u.Status(id).Token, watchToken(u, id)
	u.OK("message", id, "private")
	read := u.ReadFrames(base + "/view/" + watch)
	learned, _ := read(`"control":false`)

	for _, route := range []string{"POST /view/%s/input", "POST /view/%s/message", "POST /kill/%s", "GET /kill/%s"} {
		method, path, _ := strings.Cut(route, " ")
		for token, want := range map[string]int{watch: http.StatusForbidden, strings.Repeat("0", 32): http.StatusNotFound} {
			reply := u.Fetch(method, base+fmt.Sprintf(path, token), `{"key":"0123456789","text":"intruder","enter":true}`)
			e2e.Equal(t, route, reply.Status, want)
			learned += reply.Body
		}
	}
	for _, path := range []string{"", "/manifest.json", "/history?before=5"} {
		reply := u.Fetch("GET", base+"/view/"+watch+path, "")
		e2e.Equal(t, "the status of "+path, reply.Status, http.StatusOK)
		e2e.Equal(t, "the referrer policy", reply.Header.Get("Referrer-Policy"), "no-referrer")
		e2e.Contains(t, "the content policy", reply.Header.Get("Content-Security-Policy"), "default-src 'none'")
		learned += reply.Body
	}
	u.Turn(id, "later")
	more, _ := read("later")
	e2e.Contains(t, "the frames", more, "later")
	u.OK("urls", id, "--rotate")
	last, closed := read("never said")
	e2e.Equal(t, "rotating closes the socket", closed, true)
	e2e.Equal(t, "the old link", u.Fetch("GET", base+"/view/"+control, "").Status, http.StatusNotFound)
	e2e.Equal(t, "the new link", u.Fetch("GET", base+"/view/"+u.Status(id).Token, "").Status, http.StatusOK)
	for _, secret := range []string{control, u.Status(id).Token, "private", "intruder"} {
		e2e.Equal(t, "the watcher learned "+secret, strings.Contains(learned+more+last, secret), false)
	}
	e2e.Equal(t, "messages", len(e2e.Ask[[]e2e.Message](u, "inbox", id)), 1)
}

func TestKillLinkOnlyAsksOnGet(t *testing.T) {
	u := e2e.NewUser(t)
	base, id := u.Serve(), u.Script("cat")
	token := u.Status(id).Token
	e2e.Contains(t, "the page", u.Fetch("GET", base+"/kill/"+token, "").Body, `<form method="post">`)
	e2e.Equal(t, "after GET", u.Status(id).Status, "running")
	e2e.Equal(t, "POST", u.Fetch("POST", base+"/kill/"+token, "").Status, http.StatusOK)
	e2e.Equal(t, "after POST", u.Status(id).Reason, "killed")
	e2e.Contains(t, "the page", u.Fetch("GET", base+"/kill/"+token, "").Body, "has ended")
	e2e.Equal(t, "typing afterwards", u.Fetch("POST", base+"/view/"+token+"/input", `{"key":"0123456789","text":"x"}`).Status, http.StatusConflict)
}

func TestPhoneRoutesNameWhatIsWrong(t *testing.T) {
	u := e2e.NewUser(t)
	view := u.Serve() + "/view/" + u.Status(u.Script("cat")).Token
	e2e.Equal(t, "a message", u.Fetch("POST", view+"/message", `{"key":"aaaaaaaa","text":"one"}`).Status, http.StatusOK)
	for body, cause := range map[string]string{
		`[`:                               "JSON",
		`{"text":"x"}`:                    "key must be",
		`{"key":"--aaaaaaaa","text":"x"}`: "key must be",
		`{"key":"bbbbbbbb","text":" "}`:   "empty",
		`{"key":"aaaaaaaa","text":"two"}`: "another message",
	} {
		reply := u.Fetch("POST", view+"/message", body)
		e2e.Equal(t, body, reply.Status, http.StatusBadRequest)
		e2e.Contains(t, body, reply.Body, cause)
	}
}

func TestListPutsWhoNeedsYouFirst(t *testing.T) {
	u := e2e.NewUser(t)
	u.NeedProbe()
	base := u.Serve()
	u.AwaitExit(u.Script("echo broke; exit 3", "--name", "failed"))
	u.Script("echo compiling; sleep 600", "--name", "working")
	u.Script("printf '> '; read x", "--name", "waiting")
	u.OK("ask", u.Script("sleep 600", "--name", "question"), "Which branch?")
	u.Script("stty -echo; printf Password:; read x", "--name", "password")
	const want = "[{password Asking for a password Password:} {question Has a question Which branch?} " +
		"{waiting Waiting for input >} {working Working compiling} {failed Exited with code 3 broke}]"
	testkit.Eventually(t, want, func() bool {
		return want == fmt.Sprint(e2e.Decode[[]struct {
			Name, Words string
			LastLine    string `json:"last_line"`
		}](u, u.Fetch("GET", base+"/sessions.json", "").Body))
	})
	e2e.Equal(t, "through a proxy", u.Fetch("GET", base+"/sessions.json", "", "X-Forwarded-For", "192.0.2.1").Status, http.StatusForbidden)
}

func TestAskIsNotTheAgentsOwnMail(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("cat")
	u.OK("message", id, "earlier")
	u.OK("ask", id, "just so you know")
	u.Fails(1, "no answer", "ask", id, "anyone?", "--wait", "--timeout-ms", "50")
	asked := func(text string) *e2e.Background {
		waiting := u.Background("ask", id, text, "--wait")
		testkit.Eventually(t, "the question", func() bool { return strings.Contains(u.OK("inbox", id, "--all"), "agent: "+text) })
		return waiting
	}
	waiting := asked("which one?")
	u.OK("message", id, "the second")
	e2e.Equal(t, "the answer", waiting.Line(), "the second")
	if left := e2e.Ask[[]e2e.Message](u, "inbox", id); len(left) != 1 || left[0].Text != "earlier" {
		t.Errorf("the inbox holds %+v", left)
	}

	waiting = asked("still there?")
	u.OK("kill", id)
	_, code := waiting.Wait()
	e2e.Equal(t, "the exit code once the session has ended", code, 1)
}
