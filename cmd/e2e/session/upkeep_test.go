package session_test

import (
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
)

func TestNotesAndNamesAreShown(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	id := u.Start("--name", "web", "--note", "the dev\nserver", "cat")
	u.AwaitExit(u.Start("--name", "done", "true"))
	e2e.Contains(t, "the list", u.OK("list"), "cat  # the dev server")
	e2e.Equal(t, "the running ones", len(e2e.Ask[[]e2e.Session](u, "list", "--running")), 1)
	e2e.Contains(t, "session ls", u.OK("session", "ls"), id+"  web ")
	e2e.Contains(t, "over HTTP", u.API(200, "GET", "/api/sessions", ""), `"name":"web","note":"the dev\nserver"`)
	e2e.Contains(t, "a new one over HTTP", u.API(201, "POST", "/api/sessions", `{"note":"why"}`), `"note":"why"`)
	u.Fails(1, "session web is still running: end it first with `localterm kill web`", "rm", "web")
	e2e.Contains(t, "a kill", u.Try("kill", "web").Stderr, "web has ended")
	u.OK("revive", "web")
	e2e.Contains(t, "after a revival", u.OK("status", "web", "--json"), `"note":"the dev\nserver"`)
	u.Fails(1, "the limit is 1000", "run", "--note", strings.Repeat("x", 1001), "cat")
}

func TestKillAndRemoveTakeSeveral(t *testing.T) {
	u := e2e.NewUser(t)
	for _, name := range []string{"a", "b", "c", "unread", "lost", "stays"} {
		u.Start("--name", name, "cat")
	}
	u.OK("message", "unread", "Look at this.")
	u.LoseHost("lost", syscall.SIGKILL)
	u.Fails(1, `"nobody"`, "kill", "a", "nobody", "b", "c", "unread")
	u.Fails(1, "stays is still running", "rm", "a", "stays", "b")
	u.Fails(2, "not both", "rm", "c", "--ended")
	cleared := u.Try("rm", "--ended")
	for _, note := range []string{"removed: 1", "unread messages", "can be revived"} {
		e2e.Contains(t, "rm --ended", cleared.Stderr, note)
	}
	var left []string
	for _, s := range e2e.Ask[[]e2e.Session](u, "list") {
		left = append(left, s.Name)
	}
	e2e.Equal(t, "those left", strings.Join(left, " "), "unread lost stays")

	u.Serve()
	id := u.Status("stays").ID
	u.OK("kill", id)
	e2e.Contains(t, "over HTTP", u.API(200, "DELETE", "/api/ended-sessions", ""), `"removed":["`+id+`"]`)
}

func TestRestartEndsARunningSessionFirst(t *testing.T) {
	u := e2e.NewUser(t)
	u.Script(`echo "mode $MODE"; cat`, "--name", "web", "--env", "MODE=one")
	before := u.Status("web")
	u.Fails(1, "`localterm revive web --restart`", "revive", "web")
	u.Fails(2, "`localterm revive web --restart`", "restart", "web")
	u.Fails(1, "cannot work in", "revive", "web", "--restart", "--cwd", "nowhere")
	e2e.Equal(t, "the program after a refusal", u.Status("web").ChildPID, before.ChildPID)
	e2e.Equal(t, "the id", u.OK("revive", "web", "--restart", "--env", "MODE=two"), before.ID)
	e2e.Equal(t, "the new run", u.Wait("web", "--regex", "mode ...").Match, "mode two")
	e2e.Equal(t, "the old program runs", u.Alive(before.ChildPID), false)

	u.Serve()
	u.OK("session", "new", "--name", "dev", "--cmd", `echo run >> runs; echo "run $(($(wc -l < runs)))"; cat`)
	u.Wait("dev", "--text", "run 1")
	u.API(200, "POST", "/api/sessions/dev/revive", `{"restart":true}`)
	u.Wait("dev", "--text", "run 2")

	u.OK("session", "new", "--name", "shell")
	e2e.Contains(t, "from inside", u.Try("session", "exec", "shell", "localterm revive shell --restart").Stdout, "cannot be restarted from inside")
}

func TestAFlagOfAnotherVerbIsAnswered(t *testing.T) {
	u := e2e.NewUser(t)
	for line, meant := range map[string]string{
		"wait x --timeout 5":             "--timeout-ms",
		"exec true --timeout-ms=5":       "--timeout (give up after N seconds)",
		"wait-idle x --idle-ms 5":        "--quiet-ms",
		"session wait x --quiet-ms 5":    "--idle-ms",
		"turn x y --text z":              "--until ",
		"wait x --until-regex z":         "--regex",
		"tail x --folow":                 "--follow",
		"session exec x y --max-bytes 5": "--output-limit-bytes",
	} {
		u.Fails(2, "did you mean "+meant, strings.Fields(line)...)
	}
	u.Fails(2, "put -- before", "send", "x", "-rf")
}

func TestUpkeepOverMCP(t *testing.T) {
	u := e2e.NewUser(t)
	mcp := u.OpenMCP()
	mcp.Call("run", `{"name":"web","note":"Dev server","env":{"MODE":"one"},"command":["sh","-c","echo mode $MODE; cat"]}`)
	mcp.Call("run", `{"name":"other","command":["cat"]}`)
	e2e.Contains(t, "the variable", mcp.Call("wait", `{"session":"web","regex":"mode ..."}`), `"match":"mode one"`)
	e2e.Contains(t, "a filter", mcp.Call("list", `{"filter":"dev SERVER"}`), `"total":1`)
	e2e.Contains(t, "a restart", mcp.Call("revive", `{"session":"web","restart":true}`), `"status":"running"`)
	mcp.Call("kill", `{"session":"other"}`)
	e2e.Contains(t, "the running ones", mcp.Call("list", `{"running":true}`), `"total":1`)
	for _, test := range [][3]string{
		{"read", `{"session":"nobody"}`, "(see the list tool)"},
		{"read", `{"session":"web","since":"x"}`, "the result of read"},
		{"run", `{"name":"web"}`, "or the kill tool"},
		{"run", `{"env":{"A=B":"c"}}`, "is no variable"},
		{"turn", `{"session":"other","text":"x"}`, "session other has ended"},
		{"press", `{"session":"other","keys":"x"}`, "read it with the read tool"},
		{"revive", `{"session":"web"}`, "the revive tool (restart: true)"},
		{"rm", `{"session":"web"}`, "with the kill tool"},
		{"wait", `{"session":"web","new":true}`, "need a text or a regex"},
	} {
		failure := mcp.Call(test[0], test[1])
		e2e.Contains(t, test[0], failure, test[2])
		e2e.Equal(t, failure+" names a command", strings.Contains(failure, "localterm "), false)
	}
	e2e.Contains(t, "clearing up", mcp.Call("rm", `{"ended":true}`), `"removed":["`)
}
