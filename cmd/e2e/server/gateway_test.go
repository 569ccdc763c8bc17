package server_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// The requests are the fixture's, and the replies and events are held to it.
func TestGatewayKeepsItsContract(t *testing.T) {
	c := e2e.NewUser(t).OpenV1()
	events := c.Stream("/v1/events")
	e2e.Equal(t, "an empty snapshot", events.Await("Snapshot"), `{"terminals":[],"warnings":[],"workspaces":[]}`)
	post := func(path, request, reply string) string {
		got := c.Call(200, path, strings.ReplaceAll(c.Pinned("requests", request), "/home/ada/shop", c.Home))
		holdToContract(c.User, "replies", reply, got)
		return got
	}
	await := func(name string, parts ...string) {
		holdToContract(c.User, "events", name, events.Await(name, parts...))
	}
	holdToContract(c.User, "replies", "info", c.Call(200, "/v1/info", ""))
	e2e.Contains(t, "a failed command", post("/v1/commands", "spawnAgent", "failure"), `"error":"no such workspace`)
	events.Await("CommandFailed")
	post("/v1/commands", "create", "command")
	await("WorkspaceUpserted", `"key":"fix-login"`, `"pr":null`, `"gh_issues":[]`)
	c.Call(404, "/v1/agents/output", c.Pinned("requests", "output"))

	post("/v1/commands", "spawnAgent", "command")
	await("TerminalSpawned")
	events.Await("AgentState", `"Idle"`)
	e2e.Contains(t, "a second spawn", post("/v1/commands", "spawnAgent", "command"), `"reused":true`)
	e2e.Contains(t, "a shell", post("/v1/commands", "spawnShell", "command"), `"terminal_id":2`)
	e2e.Contains(t, "output", post("/v1/agents/output", "output", "output"), "token=none")
	post("/v1/agents/inject", "inject", "inject")
	await("AgentState", `"InputNeeded"`, `"Allow?"`)
	holdToContract(c.User, "events", "Snapshot", c.Stream("/v1/events").Await("Snapshot"))
	agents := e2e.Decode[struct{ Agents []e2e.Object }](c.User, c.Call(200, "/v1/agents", "")).Agents
	e2e.Equal(t, "agents, without the shell", fmt.Sprint(len(agents), agents[0]["workspace_name"], agents[0]["state"], agents[0]["last_prompt"]), "1Fix loginInputNeededask")

	c.Call(200, "/v1/agents/inject", `{"workspace":"fix-login","text":"yes","hold_ms":50}`)
	await("TerminalInputRejected", "Allow?")
	c.Call(200, "/v1/agents/inject", `{"workspace":"fix-login","text":"later"}`)
	id := fmt.Sprint(agents[0]["session_id"])
	c.OK("send", id, "no\n")
	await("TerminalInputDelivered")
	e2e.Contains(t, "the answer was a person's", c.AwaitText(id, "got later"), "answer=no")
	e2e.Contains(t, "a tail is brought into range", c.Call(200, "/v1/agents/output", `{"workspace":"fix-login","tail":0}`), `"lines":1`)

	e2e.Contains(t, "removal while in use", post("/v1/commands", "remove", "failure"), "is running")
	post("/v1/commands", "close", "command")
	events.Await("AgentState", `"state":{"Exited":{"code":`)
	await("TerminalExited", "got later")
	c.Run("Close", `{"terminal_id":2}`)
	post("/v1/commands", "remove", "command")
	await("WorkspaceRemoved", "fix-login")
}

func TestGatewayFollowsTheCLIAndOutlivesTheSupervisor(t *testing.T) {
	c := e2e.NewUser(t).OpenV1()
	events, commands := c.Stream("/v1/events"), c.Stream("/v1/stream")
	events.Await("Snapshot")
	c.OK("workspace", "add", "shop")
	events.Await("WorkspaceUpserted", `"key":"shop"`)
	id := c.OK("spawn", "shop", "--agent", "fake")
	e2e.Contains(t, "the agent", c.AwaitText(id, "token="), "token=none")

	c.OK("restart")
	for _, stream := range []*e2e.V1Stream{events, commands} {
		_, err := io.Copy(io.Discard, stream)
		e2e.Equal(t, "how a stream ends with the supervisor", err, nil)
	}
	events = c.Stream("/v1/events")
	events.Await("Snapshot", id)
	c.OK("tell", "shop", "quit")
	events.Await("TerminalExited", `"exit_code":3`, "bye")
	c.OK("revive", id)
	events.Await("TerminalSpawned", id)

	c.Write("state/workspaces.json", `{"version":1,"workspaces":[{"key":7},{"key":"kept","name":"kept","dir":"/"}]}`)
	events.Await("WorkspaceRemoved", "shop")
	for _, part := range []string{`"warnings":["row 1 of`, `"key":"kept"`} {
		e2e.Contains(t, "on the supervisor's own port", c.API(200, "GET", "/v1/workspaces", ""), part)
	}
	c.Write("state/workspaces.json", "{")
	e2e.Contains(t, "a damaged file", c.Call(200, "/v1/workspaces", ""), "workspaces.json")
}

func TestGatewayTellsWhatAgentsSendEachOther(t *testing.T) {
	c := e2e.NewUser(t).OpenV1()
	events := c.Stream("/v1/events")
	var asker string
	for _, name := range []string{"target", "asker"} {
		c.OK("workspace", "add", name)
		asker = c.OK("spawn", name, "--agent", "fake")
	}
	c.AwaitText(asker, "ready")
	useTool := func(name, arguments string) {
		call := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, arguments)
		reply := c.Fetch("POST", c.Base()+"/mcp", call, "Authorization", "Bearer "+c.HomeFile("bearer-"+asker),
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
		e2e.Contains(t, name, reply.Body, `"result"`)
	}
	useTool("ask_session", `{"workspace":"target","text":"why?","mode":"async"}`)
	events.Await("AgentRequestReplied", `"session_key":"target"`)
	useTool("send_snippet", `{"workspace":"target","key":"test"}`)
	events.Await("SnippetDelivered", `"session_key":"target","snippet_key":"test"`)
	for _, part := range []string{`"recent_snippets":["test"]`, `"snippet_count":1`} {
		e2e.Contains(t, "workspaces", c.Call(200, "/v1/workspaces", ""), part)
	}
}

func TestGatewayRefusesBadRequests(t *testing.T) {
	c := e2e.NewUser(t).OpenV1()
	e2e.Contains(t, "protocol", c.Call(200, "/v1/protocol", "", "x-localterm-protocol-version", "4"), `"max_terminal_frame_bytes":2097177`)
	e2e.Contains(t, "another version", c.Call(426, "/v1/health", "", "x-localterm-protocol-version", "3"), `"requested":"3","supported":4`)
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
		{400, "/v1/commands", e2e.V1Command("Dance", "{}"), "there is no command"},
		{400, "/v1/commands", e2e.V1Command("Write", "{}"), "/v1/terminal"},
		{400, "/v1/commands", e2e.V1Command("Spawn", `{"session_key":"a","kind":{}}`), "kind must be"},
		{200, "/v1/commands", e2e.V1Command("Spawn", `{"session_key":"a","kind":{"Agent":"x"},"client_request_id":"r1"}`), `"r1","completed":true,"error":"there is no agent`},
		{200, "/v1/commands", e2e.V1Command("Close", `{"terminal_id":9}`), "no terminal 9"},
	} {
		e2e.Contains(t, bad.path, c.Call(bad.status, bad.path, bad.body), bad.want)
	}

	var last *e2e.V1Stream
	for range 32 {
		last = c.Stream("/v1/terminal")
	}
	e2e.Contains(t, "one stream too many", c.Call(503, "/v1/events", ""), "32 streams")
	c.Call(200, "/v1/health", "")
	last.Close()
	testkit.Eventually(t, "a closed stream makes room", func() bool { // this one is ended by its 257th line
		return c.Fetch("POST", c.Base()+"/v1/stream", strings.Repeat("x\n", 257)).Status == 200
	})
}

func TestGatewayTakesAStreamOfCommands(t *testing.T) {
	c := e2e.NewUser(t).OpenV1()
	s, other := c.Stream("/v1/stream"), c.Stream("/v1/stream")
	s.Await("Snapshot")
	s.Send("nonsense\n\n")
	s.Await("CommandFailed", "not JSON")
	s.Send(e2e.V1Command("CreateWorkspace", fmt.Sprintf(`{"name":"a","dir":%q,"client_request_id":"r1"}`, c.Home)) + "\n")
	s.Await("WorkspaceUpserted")
	s.Await("CommandCompleted", `"r1"`)
	s.Send(strings.Repeat("{}\n", 254) + e2e.V1Command("RemoveWorkspace", `{"session_key":"a","client_request_id":"r257"}`) + "\n")
	s.Await("CommandFailed", "256 commands", `"r257"`)
	rest, err := io.ReadAll(s)
	e2e.Equal(t, "after the limit", fmt.Sprint(len(rest), err), "0 <nil>")

	other.Send(e2e.V1Command("Close", `{"terminal_id":5}`) + "\n")
	other.Input.Close()
	e2e.Contains(t, "the other stream's first failure", other.Await("CommandFailed"), "no terminal 5")
	c.Run("RemoveWorkspace", `{"session_key":"a"}`)
	other.Await("WorkspaceRemoved")
}

func TestGatewayFrontGuardsItself(t *testing.T) {
	u := e2e.NewUser(t)
	u.Fails(1, "LOCALTERM_API_TOKEN", "server", "api", "127.0.0.1:0")
	u.With("LOCALTERM_API_TOKEN= ").Fails(1, "--insecure-no-auth", "server", "api", "127.0.0.1:0")
	for _, address := range []string{"0.0.0.0:0", ":0", "[::]:0", "192.0.2.1:0", "box.example:0", "127.0.0.1"} {
		u.Fails(1, "not a loopback address", "server", "api", address, "--insecure-no-auth")
	}
	u.With("LOCALTERM_API_ADDR=0.0.0.0:0").Fails(1, "not a loopback address", "server", "api", "--insecure-no-auth")

	c := u.With("LOCALTERM_API_ADDR=0.0.0.0:0").OpenV1() // the argument outranks the variable
	c.Call(200, "/v1/health", "")
	for _, bearer := range []string{"", "Bearer", "Bearer wrong", "Basic " + e2e.V1Token, "Bearer " + u.OK("token")} {
		c.Call(401, "/v1/workspaces?token="+e2e.V1Token, "", "Authorization", bearer)
	}
	e2e.Contains(t, "the page needs no token", c.Call(200, "/", "", "Authorization", ""), "web control")
	for _, path := range []string{"/api/health", "/mcp", "/v1/../api/health", "/v1/%2e%2e/api/health"} {
		e2e.Contains(t, path, c.Call(404, path, ""), "only / and /v1/")
	}
	e2e.Equal(t, "its token at the supervisor", u.Fetch("GET", u.Base()+"/v1/health", "", "Authorization", "Bearer "+e2e.V1Token).Status, 401)
	u.OK("token", "--rotate")
	c.Call(200, "/v1/health", "")

	open := u.With("LOCALTERM_API_ADDR=localhost:0").StartFront("--insecure-no-auth")
	open.Call(200, "/v1/health", "", "Authorization", "", "Host", "localhost:9", "Origin", "http://localhost:9")
	for _, front := range []*e2e.V1{c, open} {
		front.Call(403, "/v1/commands", "{}", "Origin", "https://evil.example")
		front.Call(403, "/v1/commands", "{}", "Origin", "http://127.0.0.1:1")
		front.Call(403, "/v1/workspaces", "", "Host", "evil.example")
	}
}
