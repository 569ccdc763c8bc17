package release_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"localterm/automation/task/github/githubfake"
	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// gives adds the shape of a JSON object or array, and returns the fields of an object.
func (c contract) gives(u *e2e.User, subject, text string) map[string]any {
	u.Helper()
	value := e2e.Decode[any](u, text)
	c.sample(subject+" gives $", value)
	fields, _ := value.(map[string]any)
	return fields
}

// verbs returns a function that calls one with --json.
func (c contract) verbs(u *e2e.User) func(verb string, args ...string) map[string]any {
	return func(verb string, args ...string) map[string]any {
		u.Helper()
		r := u.Try(slices.Concat(strings.Fields(verb), []string{"--json"}, args)...)
		if r.Stdout == "" { // a timeout fails, and still prints its JSON
			u.Fatal(r)
		}
		return c.gives(u, "localterm "+verb+" --json", r.Stdout)
	}
}

func (c contract) busCall(caller *e2e.Peer, tool, arguments string) map[string]any {
	caller.Helper()
	return c.gives(caller.User, "bus "+tool, caller.Call(tool, `{`+arguments+`}`))
}

func (c contract) observeVerbs(u *e2e.User) {
	call := c.verbs(u)
	call("status")
	id := fmt.Sprint(call("run", "--name", "cat", "--", "sh", "-c", `printf '\033[?1003hword\n'; exec cat`)["id"])
	u.AwaitText(id, "word")
	call("turn", id, "hello", "--until", "hello")
	call("wait-idle", id, "--quiet-ms", "1")
	call("wait-idle", id, "--quiet-ms", "60000", "--timeout-ms", "1")
	call("tail", id)
	call("urls", id)
	call("share", id, "--off")
	why := fmt.Sprint(call("message", id, "why?")["id"])
	call("reply", id, why, "because")
	call("reply", id, why, "that is all")
	call("inbox", id)
	call("ask", id, "may I?")
	call("session capture", id)
	call("session capture", id, "--png", "-o", "shot.png")
	call("session wait", id, "--text", "word")
	call("session mouse state", id)
	call("session mouse click", id, "--on-text", "word")
	call("session mouse click", id, "--on-text", "absent")
	call("session mouse drag", id, "--from-col", "0", "--from-row", "0", "--to-col", "1", "--to-row", "1")
	call("session mouse move", id, "--col", "1", "--row", "1")
	call("session mouse scroll", id, "up")
	call("status", id)
	u.OK("kill", id)
	call("wait", id)
	call("status", id)
	call("list")

	call("exec", "echo hello")
	shell := fmt.Sprint(call("session new")["id"])
	call("session ls")
	c.gives(u, "localterm session current --json", u.With("LOCALTERM_SESSION_ID="+shell).OK("session", "current", "--json"))
	call("session exec", shell, "exit 3")
	call("history", shell)
	call("history", shell, "1")
	call("grep", "-C", "1", "hello")

	u.SetSecret("key", "KEY", "a value")
	u.OK("process", "set", "tool", "-s", "key")
	call("secret list")
	call("process list")
	call("workspace add", "c")
	call("workspace ls")
	call("spawn", "c", "--agent", "fake")
	u.OK("snippet", "add", "hello", "Hello.")
	call("snippet ls")

	call("automation add", "job", "--schedule", "0 0 29 2 *", "--timezone", "UTC", "--prompt", "look", "--harness", "echo found")
	call("automation edit", "job", "--limit", "5")
	run := fmt.Sprint(call("automation run", "job", "--wait")["runId"])
	call("triage")
	call("triage", run)
	call("triage", "--mark-all-read")
	call("automation ls")
	for verb := range strings.FieldsSeq("show logs disable enable reset rm") {
		call("automation "+verb, "job")
	}
}

func (c contract) observeTerminalTools(u *e2e.User) {
	server := u.OpenMCP()
	request := func(message string) string { server.Say(message); return server.Line() }
	c.observeTools(u, "mcp", request(e2e.Rpc("tools/list", `{}`)))
	call := func(tool, arguments string) map[string]any {
		u.Helper()
		return c.gives(u, "mcp "+tool, u.ToolOutcome(request(e2e.ToolCall(tool, `{`+arguments+`}`))))
	}
	const session = `"session":"tools"`
	call("run", `"name":"tools","command":["cat"]`)
	call("turn", session+`,"text":"hello","until":"hello"`)
	call("exec", `"command":"echo hello"`)
	call("press", session+`,"keys":"Enter"`)
	call("wait", session+`,"text":"hello"`)
	c.gives(u, "mcp screenshot", e2e.AsJSON(e2e.Decode[e2e.Object](u, request(e2e.ToolCall("screenshot", `{`+session+`}`)))["result"]))
	message := u.OK("message", "tools", "why?")
	call("inbox", session)
	call("reply", session+`,"text":"because","message_id":`+e2e.AsJSON(message))
	call("ask", session+`,"text":"which?","choices":["this"],"timeout_s":1`)
	call("read", session)
	call("history", session)
	call("history", session+`,"n":1`)
	call("grep", `"pattern":"hello","context":1`)
	call("kill", session)
	call("wait", session)
	call("list", "")
	call("revive", session)
	call("kill", session)
	call("rm", session)
}

func (c contract) observeBus(a, b *e2e.Peer) {
	c.observeTools(a.User, "bus", a.Post(e2e.Rpc("tools/list", `{}`)).Body)
	call := c.busCall
	const target = `"workspace":"b"`
	b.Becomes("done", "Done")
	call(b, "whoami", "")
	call(a, "post_note", `"text":"noted","tags":["tag"]`)
	call(a, "read_notes", "")
	call(a, "notify_session", target+`,"text":"hello"`)
	call(a, "send_snippet", target+`,"key":"status"`)
	request := `"request_id":` + e2e.AsJSON(call(a, "ask_session", target+`,"text":"why?","mode":"async"`)["request_id"])
	b.AwaitHeard(request[len(`"request_id":`):])
	call(b, "reply_request", request+`,"text":"because"`)
	call(a, "poll_request", request)
	call(a, "read_session", target)
	call(b, "report_blocker", `"reason":"stuck"`)
	call(a, "list_sessions", `"filter":"b"`)
	call(b, "clear_blocker", "")
}

func (c contract) observeTasks(u *e2e.User) {
	u, fake, _ := u.WithRepoServer()
	fake.Add("acme/shop", githubfake.Issue{Title: "change", Pull: &githubfake.Pull{Branch: "change", Mergeable: new(true), Checks: []string{"success"}}})
	u.SetSecret("github", "GH_ENTERPRISE_TOKEN", e2e.RepoToken)
	u.PlanEpic()
	lead := &e2e.Peer{User: u, Key: "lead", ID: u.In(filepath.Dir(u.Write("lead/heard", "")), "spawn", "--agent", "fake", "--role", "coordinator", "--epic", "ship")}
	lead.AwaitBearer()
	hired := c.busCall(lead, "spawn_worker", `"task":"local/app#2","brief":"Do it."`)
	worker := u.PeerAt(fmt.Sprint(hired["workspace"]), fmt.Sprint(hired["session_id"]))

	call := c.verbs(u)
	call("repo add", "acme/shop", "--secret", "github")
	call("repo ls")
	u.OK("remote", "add", "box", "--", "env")
	call("remote ls")
	call("doctor")
	u.OK("remote", "rm", "box")
	call("task add", "Test it", "--repo", "local/app", "--body", "All of it.", "--parent", "1", "--blocked-by", "2")
	call("task edit", "local/app#5", "--title", "Test it well")
	for verb := range strings.FieldsSeq("close reopen show") {
		call("task "+verb, "local/app#5")
	}
	call("task ls", "--repo", "local/app")
	call("task status", "local/app#2")
	call("epic add", "ship", "--name", "Ship it")
	for verb := range strings.FieldsSeq("ls status ready") {
		call("epic " + verb)
	}
	c.busCall(worker, "task", "")
	c.busCall(lead, "get_issue", `"repo":"acme/shop","number":1`)
	c.busCall(lead, "get_issue", `"repo":"acme/shop","number":99`)
	c.busCall(lead, "get_pr", `"repo":"acme/shop","number":3`)
	c.busCall(lead, "list_issues", `"repo":"acme/shop"`)
	c.busCall(lead, "task_status", `"task":"local/app#2"`)
	c.busCall(lead, "epic_status", "")
	c.busCall(lead, "epic_ready", "")
}

func (c contract) observeGateway(u *e2e.User) {
	gateway := &e2e.V1{User: u, URL: u.Base(), Token: u.StateFile("token")}
	events := gateway.Stream("/v1/events")
	event := func(name string, parts ...string) {
		u.Helper()
		c.gives(u, "/v1/events "+name, events.Await(name, parts...))
	}
	call := func(status int, path, body string) {
		u.Helper()
		c.gives(u, fmt.Sprint(path, " ", e2e.V1Method(body != ""), " ", status), gateway.Call(status, path, body))
	}
	event("Snapshot")
	call(200, "/v1/commands", e2e.V1Command("CreateWorkspace", `{"name":"d","dir":`+e2e.AsJSON(u.Home)+`,"client_request_id":"1"}`))
	event("WorkspaceUpserted", `"key":"d"`)
	event("CommandCompleted")
	call(200, "/v1/commands", e2e.V1Command("Spawn", `{"session_key":"d","kind":{"Agent":"fake"}}`))
	spawned := c.gives(u, "/v1/events TerminalSpawned", events.Await("TerminalSpawned", `"session_key":"d"`))
	testkit.Eventually(u, "the agent's state", func() bool {
		return e2e.Ask[e2e.AgentNews](u, "status", fmt.Sprint(spawned["session_id"])).State == "idle"
	})
	call(200, "/v1/agents/inject", `{"workspace":"d","text":"hello"}`)
	event("TerminalInputDelivered", `"session_key":"d"`)
	call(200, "/v1/agents/output", `{"workspace":"d"}`)
	call(404, "/v1/agents/output", `{"workspace":"none"}`)
	for route := range strings.FieldsSeq("health protocol info workspaces agents") {
		call(200, "/v1/"+route, "")
	}
	call(200, "/v1/commands", e2e.V1Command("RemoveWorkspace", `{"session_key":"d"}`))
	event("CommandFailed")
	call(200, "/v1/commands", e2e.V1Command("Close", `{"terminal_id":`+e2e.AsJSON(spawned["terminal_id"])+`}`))
	event("AgentState", "Exited", `"session_key":"d"`)
	event("TerminalExited", `"session_key":"d"`)
	call(200, "/v1/commands", e2e.V1Command("RemoveWorkspace", `{"session_key":"d"}`))
	event("WorkspaceRemoved")
	for _, route := range []string{"/v1/stream", "/v1/terminal"} {
		gateway.Stream(route).Close()
		c.add("%s POST answers 200", route)
	}
}

// observeLinks also takes the session's events, whose stream has no schema.
func (c contract) observeLinks(u *e2e.User) {
	feed := u.FollowEvents("")
	session := u.Status(u.Script(`printf '\033]2;a title\007\033]9;a notice\007'; read -r line; exit 3`))
	for _, route := range []string{"/", "/view/{token}", "/kill/{token}"} {
		c.add("%s GET answers %d", route, u.Fetch("GET", u.Base()+strings.Replace(route, "{token}", session.Token, 1), "").Status)
	}
	u.AwaitTitle(session.ID, "a title")
	u.OK("message", session.ID, "hello")
	u.OK("send", session.ID, "\n")
	for kind := ""; kind != "exited" && feed.Lines.Scan(); {
		if data, ok := strings.CutPrefix(feed.Lines.Text(), "data: "); ok && strings.Contains(data, session.ID) {
			kind = e2e.Decode[e2e.FeedEvent](u, data).Type
			if slices.Contains(strings.Fields("created title notification inbox exited"), kind) {
				c.gives(u, "/api/events "+kind, data)
			}
		}
	}
}
