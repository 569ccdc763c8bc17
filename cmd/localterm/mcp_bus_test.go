package main_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

// puppetScript is an agent that a test plays: it runs the lines that start with "!", writes down
// the others, and starts a turn when it is given a request.
const puppetScript = `state() { printf '\033]7501;state=%s:app=fake\033\\' "$1"; }
state idle
echo "$LOCALTERM_MCP_URL $LOCALTERM_MCP_TOKEN" > access.new; mv access.new access
while IFS= read -r line; do
	case $line in
	!*) eval "${line#!}" ;;
	*reply_request*) state working; printf '%s\n' "$line" >> heard ;;
	*) printf '%s\n' "$line" >> heard ;;
	esac
done`

// A peer is a spawned puppet, in whose name the test uses the bus.
type peer struct {
	*user
	key, id, url, bearer string
}

// spawnPeers starts a supervisor, and a puppet in a new workspace for each key.
func (u *user) spawnPeers(keys ...string) (peers []*peer) {
	u.Helper()
	u.write("state/config.json", `{"version":1,"agents":{"fake":{"command":["sh",`+asJSON(u.write("puppet", puppetScript))+`]}}}`)
	u.serve()
	for _, key := range keys {
		u.ok("workspace", "add", strings.ToUpper(key)+" <"+key+">", "--key", key, "--dir", filepath.Dir(u.write(key+"/heard", "")))
		p := &peer{user: u, key: key, id: u.ok("spawn", key, "--agent", "fake")}
		p.awaitBearer()
		peers = append(peers, p)
	}
	return peers
}

func (p *peer) awaitBearer() {
	p.Helper()
	old := p.bearer
	testkit.Eventually(p, "a new bearer", func() bool {
		p.url, p.bearer, _ = strings.Cut(strings.TrimSpace(p.homeFile(p.key+"/access")), " ")
		return p.bearer != old
	})
}

// acts has the puppet run a command, and waits until it has.
func (p *peer) acts(command string) {
	p.Helper()
	before := p.homeFile(p.key + "/acts")
	p.ok("send", p.id, "!"+command+"; echo >> acts\n")
	testkit.Eventually(p, command, func() bool { return p.homeFile(p.key+"/acts") != before })
}

// becomes has the puppet report a state, and waits until the bus has it by this name.
func (p *peer) becomes(state, name string) {
	p.Helper()
	p.acts("state " + state)
	testkit.Eventually(p, name, func() bool { return strings.Contains(p.call("whoami", `{}`), `"state":"`+name+`"`) })
}

func (p *peer) heard() string { return p.homeFile(p.key + "/heard") }

func (p *peer) awaitHeard(text string) {
	p.Helper()
	testkit.Eventually(p, p.key+" to hear "+text, func() bool { return strings.Contains(p.heard(), text) })
}

// post sends what the real clients do, less the session id and the version that some leave out.
func (p *peer) post(body string, headers ...string) response {
	p.Helper()
	usual := []string{"Authorization", "Bearer " + p.bearer, "Content-Type", "application/json", "Accept", "application/json, text/event-stream"}
	return p.fetch("POST", p.url, body, append(usual, headers...)...)
}

func rpc(method, params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + `}`
}

func toolCall(tool, arguments string) string {
	return rpc("tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`)
}

// toolOutcome is a tool's text, after "failed: " if it has the error flag, or a protocol error after its code.
func (u *user) toolOutcome(body string) string {
	u.Helper()
	reply := decode[struct {
		Error *struct {
			Code    int
			Message string
		}
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}](u, body)
	switch {
	case reply.Error != nil:
		return fmt.Sprint(reply.Error.Code, ": ", reply.Error.Message)
	case len(reply.Result.Content) != 1:
		u.Fatalf("not one block: %.2000s", body)
	case reply.Result.IsError:
		return "failed: " + reply.Result.Content[0].Text
	}
	return reply.Result.Content[0].Text
}

func (p *peer) call(tool, arguments string) string {
	p.Helper()
	return p.toolOutcome(p.post(toolCall(tool, arguments)).body)
}

// refused makes a call whose arguments are bad for this cause.
func (p *peer) refused(cause, tool, arguments string) {
	p.Helper()
	if got := p.call(tool, arguments); !strings.HasPrefix(got, "-32602: ") || !strings.Contains(got, cause) {
		p.Errorf("%s %.100s: want a refusal with %q, got %.300s", tool, arguments, cause, got)
	}
}

// notes is the texts that read_notes gives.
func (p *peer) notes(arguments string) string {
	p.Helper()
	var texts []string
	for _, note := range decode[struct{ Notes []struct{ Text string } }](p.user, p.call("read_notes", arguments)).Notes {
		texts = append(texts, note.Text)
	}
	return strings.Join(texts, " ")
}

func kilobytes(count, more int) string { return strings.Repeat("x", count<<10+more) }

func TestBusSuitsRealClientsAndRefusesBadCalls(t *testing.T) {
	a := newUser(t).spawnPeers("a")[0]
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	discovered := a.post(rpc("server/discover", "{"+meta+"}"), "MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "server/discover")
	contains(t, "discovery", discovered.body, `"supportedVersions":["2026-07-28"`)
	called := a.post(rpc("tools/call", `{"name":"whoami",`+meta+`}`), "MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "whoami")
	contains(t, "a call after it", a.toolOutcome(called.body), `"session_key":"a"`)
	contains(t, "discovery in an older version", a.post(rpc("server/discover", `{}`)).body, `"code":-32601`)
	for _, version := range []string{"2025-06-18", "2025-11-25"} {
		reply := a.post(rpc("initialize", `{"protocolVersion":"`+version+`","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`))
		contains(t, "initialize", reply.body, `"protocolVersion":"`+version+`"`)
		equal(t, "type and session", reply.header.Get("Content-Type")+reply.header.Get("Mcp-Session-Id"), "application/json")
	}
	equal(t, "a notification", a.post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`).status, 202)
	equal(t, "GET", a.fetch("GET", a.url, "", "Authorization", "Bearer "+a.bearer, "Accept", "text/event-stream").status, 405)
	tools := a.post(rpc("tools/list", `{}`), "Accept", "application/json").body
	for tool := range strings.FieldsSeq("whoami list_sessions read_session post_note read_notes notify_session send_snippet ask_session reply_request poll_request report_blocker clear_blocker") {
		contains(t, "the tools", tools, `"name":"`+tool+`"`)
	}

	for _, body := range []string{"", "{", "[]", "null", `{"id":1}`} {
		equal(t, "the body "+body, a.post(body).status, 400)
	}
	equal(t, "an oversized call", a.post(toolCall("post_note", `{"text":"`+kilobytes(1024, 0)+`"}`)).status, 413)
	a.refused("nope", "nope", `{}`)
	a.refused("must be an object", "whoami", `[]`)
	a.refused("who is not a known field", "whoami", `{"who":"b"}`)
	a.refused("text is missing", "post_note", `{"text":null}`)
	a.refused("tail must be a whole number", "read_session", `{"workspace":"a","tail":"9"}`)
	contains(t, "no arguments", a.toolOutcome(a.post(rpc("tools/call", `{"name":"whoami"}`)).body), `"session_key":"a"`)
}

func TestBusBearerIsOneAgentsAlone(t *testing.T) {
	u := newUser(t)
	peers := u.spawnPeers("a", "b")
	a, b := peers[0], peers[1]
	a.becomes("working", "Working")
	const identity = `{"agent":"fake","repo":null,"session_key":"a","state":"Working","workspace_name":"A <a>"}`
	equal(t, "a", a.call("whoami", `{}`), identity)
	contains(t, "b", b.call("whoami", `{}`), `"session_key":"b"`)
	whoami := toolCall("whoami", `{}`)
	for _, header := range []string{"", "Bearer", "Bearer x" + a.bearer, "Basic " + a.bearer, "Bearer " + u.ok("token")} {
		equal(t, "the header "+header, a.post(whoami, "Authorization", header).status, 401)
	}
	for _, path := range []string{"/api/sessions", "/v1/workspaces", "/mcp/../api/sessions"} {
		equal(t, path, u.fetch("GET", u.base()+path, "", "Authorization", "Bearer "+a.bearer).status, 401)
	}
	equal(t, "files that hold it", u.finish(u.command("grep", "-rlF", "-D", "skip", "-e", a.bearer, u.state)).stdout, "")

	u.ok("restart")
	equal(t, "after a restart", a.call("whoami", `{}`), identity)
	u.ok("kill", a.id)
	equal(t, "after its end", a.post(whoami).status, 401)
	contains(t, "as a target", b.call("read_session", `{"workspace":"a"}`), "failed: ")
	old := *a
	u.ok("revive", a.id)
	a.awaitBearer()
	contains(t, "the new bearer", a.call("whoami", `{}`), `"session_key":"a"`)
	equal(t, "the old bearer", old.post(whoami).status, 401)
}

func TestBusShowsAndNotifiesAgents(t *testing.T) {
	peers := newUser(t).spawnPeers("a", "b")
	a, b := peers[0], peers[1]
	b.acts("seq 600")
	b.awaitText(b.id, "599\n600")
	for tail, lines := range map[string]string{"null": "40", "0": "1", "3": "3", "9999": "500"} {
		contains(t, "the tail "+tail, a.call("read_session", `{"workspace":"b","tail":`+tail+`}`), `"lines":`+lines+`,`)
	}
	contains(t, "the output", a.call("read_session", `{"workspace":"b"}`), `599\n600`)

	b.becomes("blocked", "InputNeeded")
	equal(t, "the handoff", a.call("notify_session", `{"workspace":"b","text":"first"}`),
		`{"delivery_confirmed":false,"handed_off":true,"submit_requested":true,"workspace":"b"}`)
	b.acts(":")
	equal(t, "at a prompt", b.heard(), "")
	b.becomes("idle", "Idle")
	b.awaitHeard("first\n")
	contains(t, "no submit", a.call("notify_session", `{"workspace":"b","text":"second","submit":false}`), `"submit_requested":false`)
	b.awaitText(b.id, "second")
	equal(t, "what was submitted", b.heard(), "first\n")
	for _, tool := range []string{"notify_session", "ask_session"} {
		a.refused("your own", tool, `{"workspace":"a","text":"hi"}`)
		a.refused("blank", tool, `{"workspace":"b","text":" \n"}`)
		a.refused("16384", tool, `{"workspace":"b","text":"`+kilobytes(16, 1)+`"}`)
		contains(t, "nobody", a.call(tool, `{"workspace":"c","text":"hi"}`), "failed: ")
	}

	contains(t, "the default kind", b.call("report_blocker", `{"reason":"which?"}`), `"kind":"decision"`)
	contains(t, "an unknown kind", b.call("report_blocker", `{"reason":"rain","kind":"weather"}`), `"kind":"other"`)
	b.refused("blank", "report_blocker", `{"reason":""}`)
	equal(t, "the sessions", strings.Count(a.call("list_sessions", `{}`), "session_key"), 2)
	listed := a.call("list_sessions", `{"filter":"b <B"}`)
	equal(t, "the filtered sessions", strings.Count(listed, "session_key"), 1)
	contains(t, "the prompt", listed, `"last_prompt":"first"`)
	contains(t, "the blocker", listed, `"reason":"rain"`)
	contains(t, "clearing", b.call("clear_blocker", `{}`), `"cleared":true`)
	contains(t, "clearing again", b.call("clear_blocker", `{}`), `"cleared":false`)
}

func TestBusKeepsNotes(t *testing.T) {
	u := newUser(t)
	peers := u.spawnPeers("a", "b")
	a, b := peers[0], peers[1]
	contains(t, "the first note", a.call("post_note", `{"text":"own","tags":["x"]}`), `{"pruned":0,"scope":"a","seq":1,"ts":`)
	a.call("post_note", `{"text":"forB","scope":"b","tags":["x","y"]}`)
	ts := decode[struct{ TS int64 }](u, a.call("post_note", `{"text":"all","scope":"global","tags":["z"]}`)).TS
	equal(t, "a's", a.notes(`{}`), "all own")
	equal(t, "another's scope", b.notes(`{"scope":"a"}`), "own")
	equal(t, "any tag", b.notes(`{"tags":["y","w"]}`), "forB")
	equal(t, "since", b.notes(fmt.Sprintf(`{"scope":"global","since":%d}`, ts)), "all")
	equal(t, "later", b.call("read_notes", fmt.Sprintf(`{"since":%d}`, ts+1)), `{"notes":[]}`)
	a.refused("16384", "post_note", `{"text":"`+kilobytes(16, 1)+`"}`)
	a.refused("at most 16 items", "post_note", `{"text":"t","tags":[`+strings.Repeat(`"t",`, 16)+`"t"]}`)
	a.refused("at most 64 characters", "post_note", `{"text":"t","tags":["`+kilobytes(0, 65)+`"]}`)
	contains(t, "the largest", a.call("post_note", `{"scope":"../full","text":"`+kilobytes(16, 0)+`"}`), `"seq":1,`)
	for seq := 2; seq <= 51; seq++ {
		contains(t, "a note", a.call("post_note", fmt.Sprintf(`{"scope":"../full","text":"%d"}`, seq)), fmt.Sprintf(`{"pruned":%d,"scope":"../full","seq":%d,`, seq/51, seq))
	}

	u.ok("kill", a.id)
	u.killSupervisor()
	u.serve()
	equal(t, "b's", b.notes(`{}`), "all forB")
	contains(t, "the author", b.call("read_notes", `{}`), `{"author":"a","scope":"global","tags":["z"],"ts":`)
	kept := strings.Fields(b.notes(`{"scope":"../full"}`))
	equal(t, "the full scope", fmt.Sprint(len(kept), kept[:1], kept[len(kept)-1:]), "50 [51] [2]")
}

func TestBusSnippetsComeInLayers(t *testing.T) {
	u := newUser(t)
	peers := u.spawnPeers("a", "b")
	a, b := peers[0], peers[1]
	send := func(key, vars string) string {
		return a.call("send_snippet", `{"workspace":"b","key":"`+key+`","vars":`+vars+`}`)
	}
	contains(t, "the first", send("rebase", `{"base":"main"}`), `"count":1,`)
	b.awaitHeard("Rebase your branch on main")
	u.ok("snippet", "add", "rebase", "user's {{base}} {{unfilled}}")
	send("rebase", `{"base":"{{base}}$1"}`)
	b.awaitHeard("user's {{base}}$1 {{unfilled}}\n")
	u.write("a/.localterm/snippets.json", `{"asker":"not the target's"}`)
	u.write("b/.localterm/snippets.json", `{"rebase":"repository's","many":"{{v}}{{v}}"}`)
	send("rebase", "null")
	b.awaitHeard("repository's\n")
	sent := send("status", "null")
	contains(t, "the count", sent, `"count":4,`)
	contains(t, "the recent ones", sent, `"recent":["status","rebase"]`)
	a.call("ask_session", `{"workspace":"b","snippet":{"key":"many","vars":{"v":"ha"}},"mode":"async"}`)
	b.awaitHeard("\nhaha\n")

	a.refused("the nearest are status, ", "send_snippet", `{"workspace":"b","key":"statu"}`)
	a.refused("no snippet", "send_snippet", `{"workspace":"b","key":"asker"}`)
	a.refused("your own", "send_snippet", `{"workspace":"a","key":"status"}`)
	a.refused("16384", "send_snippet", `{"workspace":"b","key":"many","vars":{"v":"`+kilobytes(8, 1)+`"}}`)
	a.refused("blank", "send_snippet", `{"workspace":"b","key":"many","vars":{"v":""}}`)
	a.refused("not both", "ask_session", `{"workspace":"b","text":"hi","snippet":{"key":"status"}}`)
	a.refused("not both", "ask_session", `{"workspace":"b"}`)

	u.write("b/.git/HEAD", "")
	below := u.command(binary, "snippet", "ls", "--json")
	below.Dir = filepath.Dir(u.write("b/src/file", ""))
	contains(t, "below a repository's top", fmt.Sprint(decode[[]struct{ Key, Source string }](u, u.finish(below).stdout)), "{rebase repository} {review built-in}")
	contains(t, "elsewhere", u.ok("snippet", "ls"), "user's")
	u.ok("snippet", "rm", "rebase")
	u.fails(1, "no snippet", "snippet", "rm", "rebase")
	u.fails(1, "key", "snippet", "add", "a b", "text")
	u.write("b/.localterm/snippets.json", `[`)
	contains(t, "a damaged file", send("status", "null"), "snippets.json must be a JSON object")
}
