package main_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

// The requests are the fixture's, and the replies and events are held to it.
func TestGatewayKeepsItsContract(t *testing.T) {
	c := newUser(t).openV1()
	events := c.stream("/v1/events")
	equal(t, "an empty snapshot", events.await("Snapshot"), `{"terminals":[],"warnings":[],"workspaces":[]}`)
	post := func(path, request, reply string) string {
		got := c.call(200, path, strings.ReplaceAll(c.pinned("requests", request), "/home/ada/shop", c.home))
		c.holdToContract("replies", reply, got)
		return got
	}
	await := func(name string, parts ...string) { c.holdToContract("events", name, events.await(name, parts...)) }
	c.holdToContract("replies", "info", c.call(200, "/v1/info", ""))
	contains(t, "a failed command", post("/v1/commands", "spawnAgent", "failure"), `"error":"no such workspace`)
	events.await("CommandFailed")
	post("/v1/commands", "create", "command")
	await("WorkspaceUpserted", `"key":"fix-login"`, `"pr":null`, `"gh_issues":[]`)
	c.call(404, "/v1/agents/output", c.pinned("requests", "output"))

	post("/v1/commands", "spawnAgent", "command")
	await("TerminalSpawned")
	events.await("AgentState", `"Idle"`)
	contains(t, "a second spawn", post("/v1/commands", "spawnAgent", "command"), `"reused":true`)
	contains(t, "a shell", post("/v1/commands", "spawnShell", "command"), `"terminal_id":2`)
	contains(t, "output", post("/v1/agents/output", "output", "output"), "token=none")
	post("/v1/agents/inject", "inject", "inject")
	await("AgentState", `"InputNeeded"`, `"Allow?"`)
	c.holdToContract("events", "Snapshot", c.stream("/v1/events").await("Snapshot"))
	agents := decode[struct{ Agents []object }](c.user, c.call(200, "/v1/agents", "")).Agents
	equal(t, "agents, without the shell", fmt.Sprint(len(agents), agents[0]["workspace_name"], agents[0]["state"], agents[0]["last_prompt"]), "1Fix loginInputNeededask")

	c.call(200, "/v1/agents/inject", `{"workspace":"fix-login","text":"yes","hold_ms":50}`)
	await("TerminalInputRejected", "Allow?")
	c.call(200, "/v1/agents/inject", `{"workspace":"fix-login","text":"later"}`)
	id := fmt.Sprint(agents[0]["session_id"])
	c.ok("send", id, "no\n")
	await("TerminalInputDelivered")
	contains(t, "the answer was a person's", c.awaitText(id, "got later"), "answer=no")
	contains(t, "a tail is brought into range", c.call(200, "/v1/agents/output", `{"workspace":"fix-login","tail":0}`), `"lines":1`)

	contains(t, "removal while in use", post("/v1/commands", "remove", "failure"), "is running")
	post("/v1/commands", "close", "command")
	events.await("AgentState", `"state":{"Exited":{"code":`)
	await("TerminalExited", "got later")
	c.run("Close", `{"terminal_id":2}`)
	post("/v1/commands", "remove", "command")
	await("WorkspaceRemoved", "fix-login")
}

func TestGatewayFollowsTheCLIAndOutlivesTheSupervisor(t *testing.T) {
	c := newUser(t).openV1()
	events, commands := c.stream("/v1/events"), c.stream("/v1/stream")
	events.await("Snapshot")
	c.ok("workspace", "add", "shop")
	events.await("WorkspaceUpserted", `"key":"shop"`)
	id := c.ok("spawn", "shop", "--agent", "fake")
	contains(t, "the agent", c.awaitText(id, "token="), "token=none")

	c.ok("restart")
	for _, stream := range []*v1Stream{events, commands} {
		_, err := io.Copy(io.Discard, stream)
		equal(t, "how a stream ends with the supervisor", err, nil)
	}
	events = c.stream("/v1/events")
	events.await("Snapshot", id)
	c.ok("tell", "shop", "quit")
	events.await("TerminalExited", `"exit_code":3`, "bye")
	c.ok("revive", id)
	events.await("TerminalSpawned", id)

	c.write("state/workspaces.json", `{"version":1,"workspaces":[{"key":7},{"key":"kept","name":"kept","dir":"/"}]}`)
	events.await("WorkspaceRemoved", "shop")
	for _, part := range []string{`"warnings":["row 1 of`, `"key":"kept"`} {
		contains(t, "on the supervisor's own port", c.api(200, "GET", "/v1/workspaces", ""), part)
	}
	c.write("state/workspaces.json", "{")
	contains(t, "a damaged file", c.call(200, "/v1/workspaces", ""), "workspaces.json")
}

func TestGatewayTellsWhatAgentsSendEachOther(t *testing.T) {
	c := newUser(t).openV1()
	events := c.stream("/v1/events")
	var asker string
	for _, name := range []string{"target", "asker"} {
		c.ok("workspace", "add", name)
		asker = c.ok("spawn", name, "--agent", "fake")
	}
	c.awaitText(asker, "ready")
	useTool := func(name, arguments string) {
		call := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, arguments)
		reply := c.fetch("POST", c.base()+"/mcp", call, "Authorization", "Bearer "+c.homeFile("bearer-"+asker),
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
		contains(t, name, reply.body, `"result"`)
	}
	useTool("ask_session", `{"workspace":"target","text":"why?","mode":"async"}`)
	events.await("AgentRequestReplied", `"session_key":"target"`)
	useTool("send_snippet", `{"workspace":"target","key":"test"}`)
	events.await("SnippetDelivered", `"session_key":"target","snippet_key":"test"`)
	for _, part := range []string{`"recent_snippets":["test"]`, `"snippet_count":1`} {
		contains(t, "workspaces", c.call(200, "/v1/workspaces", ""), part)
	}
}

func TestGatewayRefusesBadRequests(t *testing.T) {
	c := newUser(t).openV1()
	contains(t, "protocol", c.call(200, "/v1/protocol", "", "x-localterm-protocol-version", "4"), `"max_terminal_frame_bytes":2097177`)
	contains(t, "another version", c.call(426, "/v1/health", "", "x-localterm-protocol-version", "3"), `"requested":"3","supported":4`)
	for _, bad := range []struct {
		status           int
		path, body, want string
	}{
		{404, "/v1/nothing", "", "there is no route"},
		{400, "/v1/agents/output", "{", "not JSON"},
		{400, "/v1/agents/output", "{}", "workspace is missing"},
		{400, "/v1/agents/output", `{"workspace":"a","tail":"9"}`, "tail cannot be a JSON string"},
		{400, "/v1/agents/inject", `{"workspace":"a","text":" \n"}`, "text is blank"},
		{404, "/v1/agents/inject", `{"workspace":"a","text":"b"}`, "no such workspace"},
		{413, "/v1/commands", strings.Repeat(" ", 3<<20), "over the limit"},
		{400, "/v1/commands", "[]", "expected a JSON object"},
		{400, "/v1/commands", `{"type":"Command","payload":{}}`, "one name"},
		{400, "/v1/commands", v1Command("Dance", "{}"), "there is no command"},
		{400, "/v1/commands", v1Command("Write", "{}"), "/v1/terminal"},
		{400, "/v1/commands", v1Command("Spawn", `{"session_key":"a","kind":{}}`), "kind must be"},
		{200, "/v1/commands", v1Command("Spawn", `{"session_key":"a","kind":{"Agent":"x"},"client_request_id":"r1"}`), `"r1","completed":true,"error":"there is no agent`},
		{200, "/v1/commands", v1Command("Close", `{"terminal_id":9}`), "no terminal 9"},
	} {
		contains(t, bad.path, c.call(bad.status, bad.path, bad.body), bad.want)
	}

	var last *v1Stream
	for range 32 {
		last = c.stream("/v1/terminal")
	}
	contains(t, "one stream too many", c.call(503, "/v1/events", ""), "32 streams")
	c.call(200, "/v1/health", "")
	last.close()
	testkit.Eventually(t, "a closed stream makes room", func() bool { // this one is ended by its 257th line
		return c.fetch("POST", c.base()+"/v1/stream", strings.Repeat("x\n", 257)).status == 200
	})
}

func TestGatewayTakesAStreamOfCommands(t *testing.T) {
	c := newUser(t).openV1()
	s, other := c.stream("/v1/stream"), c.stream("/v1/stream")
	s.await("Snapshot")
	s.send("nonsense\n\n")
	s.await("CommandFailed", "not JSON")
	s.send(v1Command("CreateWorkspace", fmt.Sprintf(`{"name":"a","dir":%q,"client_request_id":"r1"}`, c.home)) + "\n")
	s.await("WorkspaceUpserted")
	s.await("CommandCompleted", `"r1"`)
	s.send(strings.Repeat("{}\n", 254) + v1Command("RemoveWorkspace", `{"session_key":"a","client_request_id":"r257"}`) + "\n")
	s.await("CommandFailed", "256 commands", `"r257"`)
	rest, err := io.ReadAll(s)
	equal(t, "after the limit", fmt.Sprint(len(rest), err), "0 <nil>")

	other.send(v1Command("Close", `{"terminal_id":5}`) + "\n")
	other.input.Close()
	contains(t, "the other stream's first failure", other.await("CommandFailed"), "no terminal 5")
	c.run("RemoveWorkspace", `{"session_key":"a"}`)
	other.await("WorkspaceRemoved")
}

func TestGatewayFrontGuardsItself(t *testing.T) {
	u := newUser(t)
	u.fails(1, "LOCALTERM_API_TOKEN", "server", "api", "127.0.0.1:0")
	u.with("LOCALTERM_API_TOKEN= ").fails(1, "--insecure-no-auth", "server", "api", "127.0.0.1:0")
	for _, address := range []string{"0.0.0.0:0", ":0", "[::]:0", "192.0.2.1:0", "box.example:0", "127.0.0.1"} {
		u.fails(1, "not a loopback address", "server", "api", address, "--insecure-no-auth")
	}
	u.with("LOCALTERM_API_ADDR=0.0.0.0:0").fails(1, "not a loopback address", "server", "api", "--insecure-no-auth")

	c := u.with("LOCALTERM_API_ADDR=0.0.0.0:0").openV1() // the argument outranks the variable
	c.call(200, "/v1/health", "")
	for _, bearer := range []string{"", "Bearer", "Bearer wrong", "Basic " + v1Token, "Bearer " + u.ok("token")} {
		c.call(401, "/v1/workspaces?token="+v1Token, "", "Authorization", bearer)
	}
	contains(t, "the page needs no token", c.call(200, "/", "", "Authorization", ""), "web control")
	for _, path := range []string{"/api/health", "/mcp", "/v1/../api/health", "/v1/%2e%2e/api/health"} {
		contains(t, path, c.call(404, path, ""), "only / and /v1/")
	}
	equal(t, "its token at the supervisor", u.fetch("GET", u.base()+"/v1/health", "", "Authorization", "Bearer "+v1Token).status, 401)
	u.ok("token", "--rotate")
	c.call(200, "/v1/health", "")

	open := u.with("LOCALTERM_API_ADDR=localhost:0").startFront("--insecure-no-auth")
	open.call(200, "/v1/health", "", "Authorization", "", "Host", "localhost:9", "Origin", "http://localhost:9")
	for _, front := range []*v1{c, open} {
		front.call(403, "/v1/commands", "{}", "Origin", "https://evil.example")
		front.call(403, "/v1/commands", "{}", "Origin", "http://127.0.0.1:1")
		front.call(403, "/v1/workspaces", "", "Host", "evil.example")
	}
}
