package session_test

import (
	"fmt"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

func TestWaitGivesTheLineAndGoesOnFromItsCursor(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`stty -echo; echo 'PASS 0'; while read -r result; do printf '\033c%s\n' "$result"; done`, "--name", "tests")
	last := u.Wait("tests", "--regex", "PASS|FAIL")
	e2e.Equal(t, "the first match", fmt.Sprint(last.ID, last.Name, last.Match), fmt.Sprint(id, "tests", "PASS 0"))
	e2e.Equal(t, "in plain form", u.OK("wait", "tests", "--text", "PASS"), "tests matched: PASS 0")
	first := last.Cursor
	for _, result := range []string{"FAIL 1", "FAIL 1", "PASS 2"} {
		u.Fails(1, "timeout", "wait", "tests", "--regex", "PASS|FAIL", "--since", last.Cursor, "--timeout-ms", "20")
		u.OK("send", "tests", result, "--enter")
		last = u.Wait("tests", "--regex", "PASS|FAIL", "--since", last.Cursor)
		e2e.Equal(t, "the next match", last.Match, result)
	}
	e2e.Equal(t, "the rest", u.OK("tail", "tests", "--since", last.Cursor), "")
	u.Fails(1, "timeout", "wait", "tests", "--text", "PASS", "--new", "--timeout-ms", "20")

	u.Serve()
	u.OK("kill", "tests")
	e2e.Equal(t, "after the end", u.Wait("tests", "--text", "FAIL", "--since", first).Match, "FAIL 1")
	u.Fails(1, "tests ended without a match", "wait", "tests", "--text", "PASS", "--since", last.Cursor)
	u.Fails(1, "tests ended without a match", "wait", "tests", "--text", "PASS", "--new")
	body := fmt.Sprintf(`{"mode":"regex","regex":"PASS .","since":%q}`, first)
	e2e.Contains(t, "over HTTP", u.API(200, "POST", "/api/sessions/tests/wait", body), `"match":"PASS 2","cursor":"`)
	e2e.Contains(t, "over MCP", u.OpenMCP().Call("wait", fmt.Sprintf(`{"session":"tests","regex":"^PASS .$","since":%q}`, first)), `"match":"PASS 2"`)

	u.Fails(2, "need --text or --regex", "wait", "tests", "--new")
	u.Fails(2, "one session", "wait", "tests", id, "--text", "x", "--since", first)
	u.Fails(2, "--since is empty", "wait", "tests", "--text", "x", "--since", "")
	u.Fails(1, "not a cursor", "wait", "tests", "--text", "x", "--since", "yesterday")
}

func TestWaitForNewOutputOfARepeatingProgram(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`while :; do printf '\033[H\033[2JPASS\n'; sleep 0.05; done`)
	u.Wait(id, "--text", "PASS")
	e2e.Equal(t, "the next", u.Wait(id, "--text", "PASS", "--new").Match, "PASS")
}

func TestWaitSinceReachesIntoTheLog(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`echo 'early FAIL'; seq 30000; echo over; read -r x; echo 'late FAIL'; read -r x`)
	u.Wait(id, "--text", "over")
	early := u.Wait(id, "--text", "FAIL", "--since", "0")
	e2e.Equal(t, "a line that the host no longer has", early.Match, "early FAIL")
	late := u.Later("wait", id, "--text", "FAIL", "--since", early.Cursor)
	u.OK("send", id, "go", "--enter")
	e2e.Equal(t, "the next", late().Stdout, id+" matched: late FAIL\n")
}

func TestListeningPortsAreTheSessionsOwn(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	u.Write("serve.py", "import socket\ns = socket.create_server(('127.0.0.1', 0))\nprint('port', s.getsockname()[1], 'is open', flush=True)\ns.accept()\n")
	u.Script(`read -r x; `+e2e.Python(t, "python3")+` serve.py; echo connected`, "--name", "web")
	other := u.Start("cat")
	u.Fails(1, "web listens on no TCP port", "wait", "web", "--listening", "--timeout-ms", "20")
	waited := u.Later("wait", other, "web", "--any", "--listening")
	u.OK("send", "web", "go", "--enter")
	port := strings.Fields(u.Wait("web", "--text", "is open").Match)[1]
	e2e.Equal(t, "the wait", waited().Stdout, "web listening: "+port+"\n")
	e2e.Contains(t, "the status", u.OK("status", "web", "--json"), `"listening_ports":[`+port+`]`)
	e2e.Contains(t, "another's", u.OK("status", other, "--json"), `"listening_ports":[]`)
	e2e.Contains(t, "over HTTP", u.API(200, "GET", "/api/sessions/web", ""), `"listeningPorts":[`+port+`]`)
	e2e.Contains(t, "a wait over HTTP", u.API(200, "POST", "/api/sessions/web/wait", `{"mode":"listening"}`), `"listeningPorts":[`+port+`]`)
	e2e.Contains(t, "a wait over MCP", u.OpenMCP().Call("wait", `{"session":"web","listening":true}`), `"listening_ports":[`+port+`]`)
	e2e.Equal(t, "something has connected", strings.Contains(u.OK("tail", "web"), "connected"), false)

	ended := u.Later("wait", other, "--listening")
	u.OK("kill", other)
	e2e.Contains(t, "a wait for a session that ends", ended().Stderr, "has ended, and listens on no port")
}
