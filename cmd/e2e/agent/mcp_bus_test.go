package agent_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

func TestBusSuitsRealClientsAndRefusesBadCalls(t *testing.T) {
	a := e2e.NewUser(t).SpawnPeers("a")[0]
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	discovered := a.Post(e2e.Rpc("server/discover", "{"+meta+"}"), "MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "server/discover")
	e2e.Contains(t, "discovery", discovered.Body, `"supportedVersions":["2026-07-28"`)
	called := a.Post(e2e.Rpc("tools/call", `{"name":"whoami",`+meta+`}`), "MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "whoami")
	e2e.Contains(t, "a call after it", a.ToolOutcome(called.Body), `"session_key":"a"`)
	e2e.Contains(t, "discovery in an older version", a.Post(e2e.Rpc("server/discover", `{}`)).Body, `"code":-32601`)
	for _, version := range []string{"2025-06-18", "2025-11-25"} {
		reply := a.Post(e2e.Rpc("initialize", `{"protocolVersion":"`+version+`","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`))
		e2e.Contains(t, "initialize", reply.Body, `"protocolVersion":"`+version+`"`)
		e2e.Equal(t, "type and session", reply.Header.Get("Content-Type")+reply.Header.Get("Mcp-Session-Id"), "application/json")
	}
	e2e.Equal(t, "a notification", a.Post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`).Status, 202)
	e2e.Equal(t, "GET", a.Fetch("GET", a.URL, "", "Authorization", "Bearer "+a.Bearer, "Accept", "text/event-stream").Status, 405)
	tools := a.Post(e2e.Rpc("tools/list", `{}`), "Accept", "application/json").Body
	for tool := range strings.FieldsSeq("whoami list_sessions read_session post_note read_notes notify_session send_snippet ask_session reply_request poll_request report_blocker clear_blocker") {
		e2e.Contains(t, "the tools", tools, `"name":"`+tool+`"`)
	}

	for _, body := range []string{"", "{", "[]", "null", `{"id":1}`} {
		e2e.Equal(t, "the body "+body, a.Post(body).Status, 400)
	}
	e2e.Equal(t, "an oversized call", a.Post(e2e.ToolCall("post_note", `{"text":"`+e2e.Kilobytes(1024, 0)+`"}`)).Status, 413)
	a.Refused("nope", "nope", `{}`)
	a.Refused("must be an object", "whoami", `[]`)
	a.Refused("who is not a known field", "whoami", `{"who":"b"}`)
	a.Refused("text is missing", "post_note", `{"text":null}`)
	a.Refused("tail must be a whole number", "read_session", `{"workspace":"a","tail":"9"}`)
	e2e.Contains(t, "no arguments", a.ToolOutcome(a.Post(e2e.Rpc("tools/call", `{"name":"whoami"}`)).Body), `"session_key":"a"`)
}

func TestBusBearerIsOneAgentsAlone(t *testing.T) {
	u := e2e.NewUser(t)
	peers := u.SpawnPeers("a", "b")
	a, b := peers[0], peers[1]
	a.Becomes("working", "Working")
	const identity = `{"agent":"fake","repo":null,"session_key":"a","state":"Working","workspace_name":"A <a>"}`
	e2e.Equal(t, "a", a.Call("whoami", `{}`), identity)
	e2e.Contains(t, "b", b.Call("whoami", `{}`), `"session_key":"b"`)
	whoami := e2e.ToolCall("whoami", `{}`)
	for _, header := range []string{"", "Bearer", "Bearer x" + a.Bearer, "Basic " + a.Bearer, "Bearer " + u.OK("token")} {
		e2e.Equal(t, "the header "+header, a.Post(whoami, "Authorization", header).Status, 401)
	}
	for _, path := range []string{"/api/sessions", "/v1/workspaces", "/mcp/../api/sessions"} {
		e2e.Equal(t, path, u.Fetch("GET", u.Base()+path, "", "Authorization", "Bearer "+a.Bearer).Status, 401)
	}
	e2e.Equal(t, "files that hold it", u.Finish(u.Command("grep", "-rlF", "-D", "skip", "-e", a.Bearer, u.State)).Stdout, "")

	u.OK("restart")
	e2e.Equal(t, "after a restart", a.Call("whoami", `{}`), identity)
	u.OK("kill", a.ID)
	e2e.Equal(t, "after its end", a.Post(whoami).Status, 401)
	e2e.Contains(t, "as a target", b.Call("read_session", `{"workspace":"a"}`), "failed: ")
	old := *a
	u.OK("revive", a.ID)
	a.AwaitBearer()
	e2e.Contains(t, "the new bearer", a.Call("whoami", `{}`), `"session_key":"a"`)
	e2e.Equal(t, "the old bearer", old.Post(whoami).Status, 401)
}

func TestBusShowsAndNotifiesAgents(t *testing.T) {
	peers := e2e.NewUser(t).SpawnPeers("a", "b")
	a, b := peers[0], peers[1]
	b.Acts("seq 600")
	b.AwaitText(b.ID, "599\n600")
	for tail, lines := range map[string]string{"null": "40", "0": "1", "3": "3", "9999": "500"} {
		e2e.Contains(t, "the tail "+tail, a.Call("read_session", `{"workspace":"b","tail":`+tail+`}`), `"lines":`+lines+`,`)
	}
	e2e.Contains(t, "the output", a.Call("read_session", `{"workspace":"b"}`), `599\n600`)

	b.Becomes("blocked", "InputNeeded")
	e2e.Equal(t, "the handoff", a.Call("notify_session", `{"workspace":"b","text":"first"}`),
		`{"delivery_confirmed":false,"handed_off":true,"submit_requested":true,"workspace":"b"}`)
	b.Acts(":")
	e2e.Equal(t, "at a prompt", b.Heard(), "")
	b.Becomes("idle", "Idle")
	b.AwaitHeard("first\n")
	e2e.Contains(t, "no submit", a.Call("notify_session", `{"workspace":"b","text":"second","submit":false}`), `"submit_requested":false`)
	b.AwaitText(b.ID, "second")
	e2e.Equal(t, "what was submitted", b.Heard(), "first\n")
	for _, tool := range []string{"notify_session", "ask_session"} {
		a.Refused("your own", tool, `{"workspace":"a","text":"hi"}`)
		a.Refused("blank", tool, `{"workspace":"b","text":" \n"}`)
		a.Refused("16384", tool, `{"workspace":"b","text":"`+e2e.Kilobytes(16, 1)+`"}`)
		e2e.Contains(t, "nobody", a.Call(tool, `{"workspace":"c","text":"hi"}`), "failed: ")
	}

	e2e.Contains(t, "the default kind", b.Call("report_blocker", `{"reason":"which?"}`), `"kind":"decision"`)
	e2e.Contains(t, "an unknown kind", b.Call("report_blocker", `{"reason":"rain","kind":"weather"}`), `"kind":"other"`)
	b.Refused("blank", "report_blocker", `{"reason":""}`)
	e2e.Equal(t, "the sessions", strings.Count(a.Call("list_sessions", `{}`), "session_key"), 2)
	listed := a.Call("list_sessions", `{"filter":"b <B"}`)
	e2e.Equal(t, "the filtered sessions", strings.Count(listed, "session_key"), 1)
	e2e.Contains(t, "the prompt", listed, `"last_prompt":"first"`)
	e2e.Contains(t, "the blocker", listed, `"reason":"rain"`)
	e2e.Contains(t, "clearing", b.Call("clear_blocker", `{}`), `"cleared":true`)
	e2e.Contains(t, "clearing again", b.Call("clear_blocker", `{}`), `"cleared":false`)
}

func TestBusKeepsNotes(t *testing.T) {
	u := e2e.NewUser(t)
	peers := u.SpawnPeers("a", "b")
	a, b := peers[0], peers[1]
	e2e.Contains(t, "the first note", a.Call("post_note", `{"text":"own","tags":["x"]}`), `{"pruned":0,"scope":"a","seq":1,"ts":`)
	a.Call("post_note", `{"text":"forB","scope":"b","tags":["x","y"]}`)
	ts := e2e.Decode[struct{ TS int64 }](u, a.Call("post_note", `{"text":"all","scope":"global","tags":["z"]}`)).TS
	e2e.Equal(t, "a's", a.Notes(`{}`), "all own")
	e2e.Equal(t, "another's scope", b.Notes(`{"scope":"a"}`), "own")
	e2e.Equal(t, "any tag", b.Notes(`{"tags":["y","w"]}`), "forB")
	e2e.Equal(t, "since", b.Notes(fmt.Sprintf(`{"scope":"global","since":%d}`, ts)), "all")
	e2e.Equal(t, "later", b.Call("read_notes", fmt.Sprintf(`{"since":%d}`, ts+1)), `{"notes":[]}`)
	a.Refused("16384", "post_note", `{"text":"`+e2e.Kilobytes(16, 1)+`"}`)
	a.Refused("at most 16 items", "post_note", `{"text":"t","tags":[`+strings.Repeat(`"t",`, 16)+`"t"]}`)
	a.Refused("at most 64 characters", "post_note", `{"text":"t","tags":["`+e2e.Kilobytes(0, 65)+`"]}`)
	e2e.Contains(t, "the largest", a.Call("post_note", `{"scope":"../full","text":"`+e2e.Kilobytes(16, 0)+`"}`), `"seq":1,`)
	for seq := 2; seq <= 51; seq++ {
		e2e.Contains(t, "a note", a.Call("post_note", fmt.Sprintf(`{"scope":"../full","text":"%d"}`, seq)), fmt.Sprintf(`{"pruned":%d,"scope":"../full","seq":%d,`, seq/51, seq))
	}

	u.OK("kill", a.ID)
	u.KillSupervisor()
	u.Serve()
	e2e.Equal(t, "b's", b.Notes(`{}`), "all forB")
	e2e.Contains(t, "the author", b.Call("read_notes", `{}`), `{"author":"a","scope":"global","tags":["z"],"ts":`)
	kept := strings.Fields(b.Notes(`{"scope":"../full"}`))
	e2e.Equal(t, "the full scope", fmt.Sprint(len(kept), kept[:1], kept[len(kept)-1:]), "50 [51] [2]")
}

func TestBusSnippetsComeInLayers(t *testing.T) {
	u := e2e.NewUser(t)
	peers := u.SpawnPeers("a", "b")
	a, b := peers[0], peers[1]
	send := func(key, vars string) string {
		return a.Call("send_snippet", `{"workspace":"b","key":"`+key+`","vars":`+vars+`}`)
	}
	e2e.Contains(t, "the first", send("rebase", `{"base":"main"}`), `"count":1,`)
	b.AwaitHeard("Rebase your branch on main")
	u.OK("snippet", "add", "rebase", "user's {{base}} {{unfilled}}")
	send("rebase", `{"base":"{{base}}$1"}`)
	b.AwaitHeard("user's {{base}}$1 {{unfilled}}\n")
	u.Write("a/.localterm/snippets.json", `{"asker":"not the target's"}`)
	u.Write("b/.localterm/snippets.json", `{"rebase":"repository's","many":"{{v}}{{v}}"}`)
	send("rebase", "null")
	b.AwaitHeard("repository's\n")
	sent := send("status", "null")
	e2e.Contains(t, "the count", sent, `"count":4,`)
	e2e.Contains(t, "the recent ones", sent, `"recent":["status","rebase"]`)
	a.Call("ask_session", `{"workspace":"b","snippet":{"key":"many","vars":{"v":"ha"}},"mode":"async"}`)
	b.AwaitHeard("\nhaha\n")

	a.Refused("the nearest are status, ", "send_snippet", `{"workspace":"b","key":"statu"}`)
	a.Refused("no snippet", "send_snippet", `{"workspace":"b","key":"asker"}`)
	a.Refused("your own", "send_snippet", `{"workspace":"a","key":"status"}`)
	a.Refused("16384", "send_snippet", `{"workspace":"b","key":"many","vars":{"v":"`+e2e.Kilobytes(8, 1)+`"}}`)
	a.Refused("blank", "send_snippet", `{"workspace":"b","key":"many","vars":{"v":""}}`)
	a.Refused("not both", "ask_session", `{"workspace":"b","text":"hi","snippet":{"key":"status"}}`)
	a.Refused("not both", "ask_session", `{"workspace":"b"}`)

	u.Write("b/.git/HEAD", "")
	below := u.Command(e2e.Binary, "snippet", "ls", "--json")
	below.Dir = filepath.Dir(u.Write("b/src/file", ""))
	e2e.Contains(t, "below a repository's top", fmt.Sprint(e2e.Decode[[]struct{ Key, Source string }](u, u.Finish(below).Stdout)), "{rebase repository} {review built-in}")
	e2e.Contains(t, "elsewhere", u.OK("snippet", "ls"), "user's")
	u.OK("snippet", "rm", "rebase")
	u.Fails(1, "no snippet", "snippet", "rm", "rebase")
	u.Fails(1, "key", "snippet", "add", "a b", "text")
	u.Write("b/.localterm/snippets.json", `[`)
	e2e.Contains(t, "a damaged file", send("status", "null"), "snippets.json must be a JSON object")
}
