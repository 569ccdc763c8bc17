package server_test

import (
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

type apiSession struct {
	ID, Shell, ShellName, Cwd, Title, State string
	PID, Clients                            int
	Pinned                                  bool
}

// postSession makes a session over HTTP, and returns it and its path.
func postSession(u *e2e.User, body string) (apiSession, string) {
	u.Helper()
	s := e2e.Decode[struct{ Session apiSession }](u, u.API(201, "POST", "/api/sessions", body)).Session
	return s, "/api/sessions/" + s.ID
}

func apiSessions(u *e2e.User) []apiSession {
	u.Helper()
	return e2e.Decode[struct{ Sessions []apiSession }](u, u.API(200, "GET", "/api/sessions", "")).Sessions
}

func TestCurlDrivesSessions(t *testing.T) {
	testkit.Need(t, "curl")
	u := e2e.NewUser(t, "LOCALTERM_SHELL="+testkit.Need(t, "bash"))
	u.State = filepath.Join(u.Home, ".localterm")
	u.Serve()
	u.Write("project/src/main.ts", "")
	r := u.Finish(u.Command("sh", "-ec", `
		BASE="http://127.0.0.1:$(cat ~/.localterm/server.port 2>/dev/null || echo 3417)/api"
		post() { curl -s -X POST "$BASE/$1" -H 'content-type: application/json' -d "$2"; echo; }
		curl -s "$BASE/health"; echo
		curl -s "$BASE/sessions"; echo
		post exec '{ "command": "ls 2>&1 | tail -20", "cwd": "'$HOME'/project", "timeoutMs": 60000 }'
		SID=$(post sessions '{ "cwd": "'$HOME'/project" }' | cut -d'"' -f6)
		post sessions/$SID/exec '{ "command": "cd src && pwd" }'
		post sessions/$SID/exec '{ "command": "ls *.ts" }'
		post sessions/$SID/input '{ "data": "echo $((6*7))x\n" }'
		curl -s "$BASE/sessions/$SID/wait" -d '{"mode":"text","text":"42x"}' | cut -d, -f1
		curl -s "$BASE/sessions/$SID/pane?lines=200" | grep -o 42x
		curl -s -X DELETE "$BASE/sessions/$SID"; echo
		curl -s "$BASE/sessions"`))
	ran := func(output string) string {
		return `{"exitCode":0,"output":"` + output + `","timedOut":false,"truncated":false,"durationMs":`
	}
	lines := strings.Split(r.Stdout, "\n")
	for i, want := range []string{
		`{"ok":true,"sessions":0}`, `{"sessions":[]}`, ran("src"), ran(u.Home + "/project/src"), ran("main.ts"),
		`{"ok":true}`, `{"matched":true`, "42x", `{"ok":true}`, `{"sessions":[]}`,
	} {
		if i >= len(lines) || !strings.HasPrefix(lines[i], want) {
			t.Fatalf("line %d is not %s: %v", i+1, want, r)
		}
	}
}

func TestAPIAndCLIShareSessions(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	byCLI := u.Start("--name", "cli", "cat")
	made, path := postSession(u, "\ufeff"+`{"name":"web","cols":50,"rows":10,"command":"echo began$X","env":{"X":"1"}}`)
	e2e.Equal(t, "item", made, apiSession{made.ID, "/bin/sh", "sh", u.Home, "web", made.State, u.Status("web").ChildPID, 0, true})
	listed := apiSessions(u)
	e2e.Equal(t, "order", fmt.Sprint(len(listed), listed[0].ID, " ", listed[1].ID), "2"+byCLI+" "+made.ID)
	e2e.Contains(t, "by name", u.API(200, "GET", "/api/sessions/cli", ""), byCLI)
	e2e.Equal(t, "health", u.API(200, "GET", "/api/health", ""), `{"ok":true,"sessions":2}`)
	u.AwaitText("web", "began1")

	e2e.Contains(t, "renamed", u.API(200, "PATCH", path, `{"name":" new ","pinned":false}`), `"title":"new"`)
	e2e.Contains(t, "a blank name", u.API(200, "PATCH", path, `{"name":" ","pinned":true}`), `"title":"new"`)
	u.API(200, "POST", path+"/resize", `{"cols":61,"rows":11}`)
	e2e.Equal(t, "size", u.PostExec(path, "stty size").Output, "11 61")
	u.API(200, "POST", path+"/input", `{"data":"echo Space $((6*7)) Enter","named":true}`)
	e2e.Contains(t, "regex", u.API(200, "POST", path+"/wait", `{"mode":"regex","regex":"\\n42\\n"}`), `"matched":true`)
	e2e.Contains(t, "idle", u.API(200, "POST", path+"/wait", `{"mode":"idle","idleMs":50}`), `"matched":true`)
	e2e.Contains(t, "timeout", u.API(200, "POST", path+"/wait", `{"mode":"text","text":"never","timeoutMs":1}`), `"matched":false`)
	e2e.Contains(t, "pane", u.API(200, "GET", path+"/pane?lines=99999999999", ""), `\n42\n`)
	_, err := png.Decode(strings.NewReader(u.API(200, "GET", path+"/pane?format=png", "")))
	u.Must(err)
	e2e.Contains(t, "mouse", u.API(200, "POST", path+"/mouse", `{"action":"click","col":0,"row":0}`), `"reason":"mouse_disabled"`)
	u.PostExec(path, `printf '\033[?1000h\033[?1006h'`)
	e2e.Equal(t, "mouse state", u.API(200, "GET", path+"/mouse/state", ""), `{"enabled":true,"cols":61,"rows":11}`)
	e2e.Contains(t, "mouse", u.API(200, "POST", path+"/mouse", `{"action":"scroll","direction":"up"}`), `"ok":true,"mode":"sgr"`)

	e2e.Equal(t, "delete", u.API(200, "DELETE", path, ""), `{"ok":true}`)
	e2e.Contains(t, "ended", u.API(404, "GET", path, ""), `"error":"not_found"`)
	u.API(404, "DELETE", path, "")
	e2e.Equal(t, "listed", len(apiSessions(u)), 1)
	e2e.Contains(t, "tail after the end", u.API(200, "GET", path+"/tail", ""), "began1")
}

func TestAPIExecReportsHowItEnded(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	once := func(body string) e2e.ApiExec {
		return e2e.Decode[e2e.ApiExec](u, u.API(200, "POST", "/api/exec", body))
	}
	e2e.Equal(t, "default cwd", u.PostExec("/api", "pwd").Output, u.Home)
	e2e.Equal(t, "exit", e2e.ExitCode(u.PostExec("/api", "exit 7").ExitCode), 7)
	e2e.Equal(t, "blank", e2e.ExitCode(u.PostExec("/api", " ").ExitCode), 0)
	e2e.Equal(t, "env", once(`{"command":"echo $A $TERM","env":{"A":"b c","TERM":"dumb"}}`).Output, "b c xterm-256color")
	cut := once(`{"command":"echo ééé","outputLimitBytes":5}`)
	e2e.Equal(t, "cut", fmt.Sprint(cut.Output, cut.Truncated), "éétrue")
	late := once(`{"command":"sleep 99","timeoutMs":300}`)
	e2e.Equal(t, "timeout", fmt.Sprint(late.TimedOut, late.ExitCode), "true <nil>")
	e2e.Equal(t, "left behind", u.OK("list", "--json"), "[]")
}

func TestAPITurnTailAndInbox(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	path := "/api/sessions/" + u.Start("--name", "s", "sh")
	note := e2e.Decode[struct{ Message struct{ ID string } }](u, u.API(201, "POST", path+"/inbox", `{"text":"<b>look</b>"}`)).Message
	first := e2e.Decode[struct {
		Output, Cursor  string
		PendingMessages int
	}](u, u.API(200, "POST", path+"/turn", `{"text":"echo one"}`))
	e2e.Equal(t, "turn", fmt.Sprint(first.Output, first.PendingMessages), "one1")
	e2e.Contains(t, "until", u.API(200, "POST", path+"/turn", `{"text":"seq 21 23; sleep 99","untilRegex":"^23$"}`), `"reason":"matched"`)
	e2e.Contains(t, "since", u.API(200, "GET", path+"/tail?grep=^[2o]&since="+first.Cursor, ""), `"text":"21\n22\n23"`)

	e2e.Contains(t, "a look", u.API(200, "GET", path+"/inbox?all=true", ""), `"deliveredAt":null`)
	e2e.Contains(t, "inbox", u.API(200, "GET", path+"/inbox", ""), `"text":"<b>look</b>"`)
	e2e.Equal(t, "inbox again", u.API(200, "GET", path+"/inbox", ""), `{"messages":[]}`)
	u.API(200, "POST", path+"/inbox/"+note.ID+"/reply", `{"text":"seen"}`)
	e2e.Contains(t, "the CLI's view", u.OK("inbox", "s", "--all"), "seen")
	u.API(404, "POST", path+"/inbox/nothing/reply", `{"text":"seen"}`)
	u.API(404, "POST", path+"/inbox/nothing/seen", "")

	ask := e2e.Decode[struct{ Message struct{ ID string } }](u, u.API(200, "POST", path+"/ask", `{"text":"The build is green."}`)).Message
	u.API(200, "POST", path+"/inbox/"+ask.ID+"/seen", "")
	e2e.Contains(t, "a seen ask", u.OK("inbox", "s", "--all", "--json"), "seen_at")
}

func TestAPIRefusesBadInputByName(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	u.Start("--name", "s", "cat")
	const s, invalid = "/api/sessions/s", "400 invalid_body"
	for _, c := range []struct{ request, body, want, names string }{
		{"POST /api/sessions", "", invalid, "body is missing"},
		{"POST /api/sessions", "{", invalid, "not JSON"},
		{"POST /api/sessions", "{} {}", invalid, "not JSON"},
		{"POST /api/sessions", "[]", invalid, "an object"},
		{"POST /api/sessions", "null", invalid, "an object"},
		{"POST /api/sessions", strings.Repeat("[", 100_000), invalid, "not JSON"},
		{"POST /api/sessions", `{"CWD":"/"}`, invalid, "CWD"},
		{"POST /api/sessions", `{"cwd":null}`, invalid, "cwd"},
		{"POST /api/sessions", `{"cols":1.5}`, invalid, "cols"},
		{"POST /api/sessions", `{"rows":1001}`, invalid, "rows"},
		{"POST /api/sessions", `{"command":"a\u0000b"}`, invalid, "command"},
		{"POST /api/sessions", `{"cwd":"tmp","shell":"sh"}`, "400 invalid_cwd", "cwd"},
		{"POST /api/sessions", `{"cwd":"/dev/null"}`, "400 invalid_cwd", "cwd"},
		{"POST /api/sessions", `{"shell":"sh"}`, "400 invalid_shell", "shell"},
		{"POST /api/sessions", `{"shell":"/tmp"}`, "400 invalid_shell", "/tmp"},
		{"POST /api/exec", `{}`, invalid, "command"},
		{"POST /api/exec", `{"command":"x","timeoutMs":"1"}`, invalid, "timeoutMs"},
		{"POST /api/exec", `{"command":"x","env":{"A":1}}`, invalid, "env.A"},
		{"POST /api/exec", `{"command":"x","env":{"A=B":""}}`, invalid, "env.A=B"},
		{"POST /api/exec", `{"command":"x","env":{"A":"` + strings.Repeat("x", 1<<20) + `"}}`, invalid, "env.A"},
		{"POST /api/exec", `{"command":"x","shell":"/usr/bin/false"}`, "400 invalid_shell", "/usr/bin/false"},
		{"POST /api/exec", `{"command":"` + strings.Repeat("x", 1<<20+1) + `"}`, invalid, "command"},
		{"POST /api/exec", strings.Repeat(" ", 2<<20+1), "413 too_large", "2 MiB"},
		{"POST /api/sessions/nobody/resize", `{"cols":1}`, invalid, "rows"},
		{"POST /api/sessions/nobody/resize", `{"cols":1,"rows":1}`, "404 not_found", "nobody"},
		{"POST /api/sessions/nobody/wait", `{"mode":"regex","regex":"(?=x)"}`, invalid, "lookaround"},
		{"GET /api/sessions/..%2F..", "", "404 not_found", ".."},
		{"POST " + s + "/wait", `{"mode":"idle","text":"x"}`, invalid, "text"},
		{"POST " + s + "/mouse", `{"action":"move","col":1}`, invalid, "row"},
		{"POST " + s + "/turn", `{"text":"","until":"a","untilRegex":"b"}`, invalid, "untilRegex"},
		{"POST " + s + "/inbox", `{"text":""}`, invalid, "text"},
		{"GET " + s + "/pane?lines=0", "", "400 invalid_lines", "lines"},
		{"GET " + s + "/pane?format=gif", "", invalid, "format"},
		{"GET " + s + "/tail?since=soon", "", invalid, "cursor"},
		{"PUT /api/config", `{"graceSeconds":-1}`, invalid, "graceSeconds"},
		{"POST /pty", `{"args":["a",1]}`, invalid, "args[1]"},
		{"POST /pty", `{"command":"no-such-program"}`, "400 cannot_start", "no-such-program"},
		{"POST /pty?directory=here", `{}`, "400 invalid_cwd", "here"},
		{"PUT /pty/s", `{"size":{"rows":1,"cols":1,"deep":1}}`, invalid, "size.deep"},
		{"GET /pty/s/connect", "", "426 upgrade_required", "websocket"},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		reply := u.Fetch(method, u.Base()+path, c.body, "Content-Type", "text/plain")
		var refusal struct{ Error, Message string }
		_ = json.Unmarshal([]byte(reply.Body), &refusal) // the comparison shows it
		what := fmt.Sprintf("%s %.60s", c.request, c.body)
		e2e.Equal(t, what, fmt.Sprint(reply.Status, " ", refusal.Error), c.want)
		e2e.Contains(t, what, refusal.Message, c.names)
	}
	e2e.Equal(t, "sessions", len(e2e.Ask[[]e2e.Session](u, "list")), 1)
}

func TestAPIConfigAndCapacity(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("state/config.json", `{"maxSessions":2,"later":"kept"}`)
	u.Serve()
	e2e.Contains(t, "defaults", u.API(200, "GET", "/api/config", ""), `{"cdpPort":null,"graceSeconds":30,"defaultShell":"/bin/sh","shells":["/bin/sh"`)
	u.API(200, "PUT", "/api/config", `{"graceSeconds":null}`)
	e2e.Contains(t, "changed", u.API(200, "PUT", "/api/config", `{"cdpPort":9222}`), `{"cdpPort":9222,"graceSeconds":null,`)
	e2e.Contains(t, "file", u.StateFile("config.json"), "kept")

	postSession(u, `{}`)
	_, evicted := postSession(u, `{"pinned":false}`)
	_, last := postSession(u, `{}`)
	u.API(404, "GET", evicted, "")
	for path, body := range map[string]string{"/api/sessions": `{}`, "/api/exec": `{"command":"true"}`, "/pty": `{}`} {
		e2e.Contains(t, path, u.API(409, "POST", path, body), `"error":"capacity"`)
	}
	u.API(200, "PATCH", last, `{"pinned":false}`)
	u.API(200, "PUT", "/api/config", `{"graceSeconds":0}`)
	testkit.Eventually(t, "the new grace", func() bool { return len(apiSessions(u)) == 1 })
}

func TestEnvHooksRunForEveryTerminal(t *testing.T) {
	u := e2e.NewUser(t)
	hook := func(name, script string) string {
		return u.Write("state/hooks/shell-env.d/"+name, "#!/bin/sh\n"+script)
	}
	hook("10-first", `echo "WHERE=$1"; echo WHO=first; echo TERM=dumb; echo LOCALTERM_SESSION_ID=forged`)
	hook("20-second", `printf '# note\r\n\r\nexport WHO=%s+second=x\r\nhush hush\n' "$WHO"`)
	hook("30-fails", "echo WHO=failed; exit 3")
	hook("40-floods", "exec yes WHO=flood")
	u.Must(os.Chmod(hook("50-off", "echo WHO=off"), 0o644))
	u.Serve()
	const show = `echo "$WHERE $WHO $TERM $MINE" $(echo $LOCALTERM_SESSION_ID | grep -c forged)`
	const want = "/usr first+second=x xterm-256color kept 0"
	body := func(fields map[string]any) string {
		fields["cwd"], fields["env"] = "/usr", map[string]string{"WHO": "caller", "MINE": "kept"}
		text, _ := json.Marshal(fields)
		return string(text)
	}
	e2e.Contains(t, "exec", u.API(200, "POST", "/api/exec", body(map[string]any{"command": show})), want)
	u.AwaitText(e2e.Decode[terminalItem](u, u.API(200, "POST", "/pty", body(map[string]any{"args": []string{"-c", show}}))).ID, want)
	e2e.Contains(t, "log", u.StateFile("server.log"), "30-fails")

	hook("60-slow", "exec sleep 99")
	r := u.Try("run", "--cwd", "/usr", "--env", "MINE=kept", "--", "sh", "-c", show)
	u.AwaitText(strings.TrimSpace(r.Stdout), want)
	for _, warning := range []string{"line 4 from", "30-fails was left out", "40-floods was left out", "60-slow was left out"} {
		e2e.Contains(t, "warnings", r.Stderr, warning)
	}
	e2e.Equal(t, "a hook's line in the warnings", strings.Contains(r.Stderr, "hush"), false)
}
